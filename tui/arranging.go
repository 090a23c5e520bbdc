package tui

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"tiller/config"
	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/grid"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/service"
	"tiller/tui/internal/theme"
)

const (
	// repeatTime is how long after a resize its keys need no prefix. It outlasts the delay before a held key repeats.
	repeatTime = time.Second
	// longStep is how many cells a border moves, unless the key has Ctrl. Both are as in tmux.
	longStep = 5
)

var resizes = map[config.Action][2]int{
	config.ResizeLeft: {-1, 0}, config.ResizeRight: {1, 0}, config.ResizeUp: {0, -1}, config.ResizeDown: {0, 1},
}

// arranging is the operator's commands on the layout.
type arranging struct {
	svc   *service.Services
	grid  *grid.Model
	until time.Time  // when resizing needs the prefix again
	chord config.Key // the modifiers that go on resizing till then
}

func (a *arranging) report(err error) {
	if err != nil {
		a.svc.Notices.Inform(err.Error())
	}
}

// do runs an action on the focused pane, and reports whether it was one of these. Opened is given a split's new shell.
func (a *arranging) do(action config.Action, e *roster.Entry, r *roster.Roster, t *theme.Theme, opened func(id string)) bool {
	switch action {
	case config.SplitRight, config.SplitDown:
		a.split(e, action == config.SplitDown, opened)
	case config.BringRight, config.BringDown:
		a.bring(e, r, t, action == config.BringDown)
	case config.SwapPrevious:
		a.report(a.grid.Swap(-1))
	case config.SwapNext:
		a.report(a.grid.Swap(1))
	case config.Hide:
		a.hide(r.Get(r.Lead(e.ID)))
	default:
		return a.resize(action, config.Key{})
	}
	return true
}

func (a *arranging) split(e *roster.Entry, down bool, opened func(id string)) {
	split, err := a.grid.PlanSplit(down)
	if err != nil {
		a.report(err)
		return
	}
	a.grid.Await(split)
	failed := func(err error) {
		a.grid.Fill(split, "")
		a.svc.Notices.Complain(err)
	}
	open := wire.OpenShell{Target: wire.Target{ID: e.ID}, Cols: split.Cols, Rows: split.Rows}
	service.Submit(a.svc, a.svc.Client.OpenShell, open, failed, func(shell wire.Agent) {
		a.grid.Fill(split, shell.ID)
		opened(shell.ID)
	})
}

// bring splits a pane, and asks which other of its project goes there.
func (a *arranging) bring(e *roster.Entry, r *roster.Roster, t *theme.Theme, down bool) {
	others := slices.DeleteFunc(slices.Clone(r.ProjectOf(e.ID).Panes), func(other *roster.Entry) bool { return other.ID == r.Lead(e.ID) })
	if len(others) == 0 {
		a.svc.Notices.Inform("this project has no other agent; " + a.svc.KeysFor(config.New) + " starts one")
		return
	}
	split, err := a.grid.PlanSplit(down)
	if err != nil {
		a.report(err)
		return
	}
	title := "Bring to the right of " + e.Name
	if down {
		title = "Bring below " + e.Name
	}
	a.svc.Overlays.Open(dialog.NewPicker(title, agentChoices(t, r, others, func(other *roster.Entry) {
		a.grid.Fill(split, other.ID)
		a.grid.SetFocus(other.ID)
	})))
}

func (a *arranging) hide(e *roster.Entry) {
	if err := a.grid.Hide(); err != nil {
		a.report(err)
		return
	}
	way := a.svc.KeysFor(config.Pick)
	if e.Number > 0 && e.Number <= 9 {
		way = a.svc.Settings.Prefix.String() + " " + strconv.Itoa(e.Number)
	}
	a.svc.Notices.Inform(fmt.Sprintf("%s is hidden, and goes on; %s brings it back", e.Name, way))
}

// resize reports whether the action is one of the four. Only a chord repeats, as a plain key is likely meant for the agent.
func (a *arranging) resize(action config.Action, key config.Key) bool {
	by, ok := resizes[action]
	if !ok {
		return false
	}
	step := longStep
	if key.Ctrl {
		step = 1
	}
	a.report(a.grid.Resize(by[0]*step, by[1]*step))
	if key.Ctrl || key.Alt {
		key.Name = ""
		a.chord, a.until = key, time.Now().Add(repeatTime)
		a.svc.After(repeatTime, func() {}) // the status bar says when it is over
	}
	return true
}

func (a *arranging) repeating() bool { return !a.until.IsZero() && time.Now().Before(a.until) }

// repeat takes any key, paste or click. It reports whether that went on resizing; if not, resizing is over.
func (a *arranging) repeat(key config.Key) bool {
	if a.repeating() {
		chord := key
		chord.Name = ""
		for action := range resizes {
			if chord == a.chord && slices.Contains(a.svc.Settings.Keys[action], key) {
				return a.resize(action, key)
			}
		}
	}
	a.until = time.Time{}
	return false
}
