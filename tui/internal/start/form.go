package start

import (
	"cmp"
	"slices"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"tiller/config"
	"tiller/session/fleet"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/host"
	"tiller/tui/internal/overlay"
)

// field is a part of the form, in the order of Tab.
type field int

const (
	taskField field = iota
	hostField       // only where there are several
	agentField
	dirField
	nameField
	wayField
	fieldCount
)

// way is how a task is started.
type way int

const (
	inWorktree way = iota
	inBacklog
	inPlace
	wayCount
)

// form asks for a task, and how to start it.
type form struct {
	desk *Desk

	current field
	task    dialog.Area
	host    string
	agent   combo
	dir     combo
	name    textinput.Model
	way     way // as chosen; see actualWay

	survey  survey
	kept    bool   // it has been opened again, with what was typed before
	busy    string // what it waits for. Keys go nowhere meanwhile
	spent   bool   // the backlog has its task, which has failed there. It stays open only to say so, and takes no keys
	problem string
}

func newForm(d *Desk, host string) *form {
	return &form{desk: d, host: host, task: dialog.NewArea(), agent: newCombo(), dir: newCombo(), name: dialog.NewField("")}
}

func (f *form) text() string { return strings.TrimSpace(f.task.Value()) }

func (f *form) typedName() string { return strings.TrimSpace(f.name.Value()) }

func (f *form) blank() bool { return f.text()+f.agent.typed()+f.dir.typed()+f.typedName() == "" }

// target is the host to start on. One in the name, as in HOST/NAME, goes before the field's.
func (f *form) target() string {
	named, hosts := fleet.HostOf(f.typedName()), f.desk.Hosts
	if at := slices.IndexFunc(hosts, func(h string) bool { return strings.EqualFold(cmp.Or(h, config.LocalHost), named) }); at >= 0 {
		return hosts[at]
	}
	return f.host
}

// actualWay is the chosen one, unless a worktree cannot be had.
func (f *form) actualWay() way {
	if f.way == inWorktree && f.survey.place.NoWorktree != "" {
		return inPlace
	}
	return f.way
}

// commands returns the offers of the agent's field.
func (f *form) commands() (offers []string) {
	place := f.survey.place
	for _, command := range slices.Concat([]string{f.desk.habit(f.target()).Command}, place.Programs, []string{place.Shell}) {
		if command != "" && !slices.Contains(offers, command) {
			offers = append(offers, command)
		}
	}
	return offers
}

func (f *form) reject(err error) { f.problem, f.busy = err.Error(), "" }

// Traits implements overlay.Overlay.
func (f *form) Traits() overlay.Traits { return overlay.Traits{} }

// Update implements overlay.Overlay.
func (f *form) Update(msg tea.Msg) (done bool) {
	key := ""
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		key = host.Latin(msg).String()
	case tea.PasteMsg:
	default:
		return false
	}
	if key == "esc" || key == "ctrl+c" {
		return true
	}
	if f.busy == "" && !f.spent {
		f.problem, f.kept = "", false
		f.take(key, msg)
		f.look()
	}
	return false
}

func (f *form) take(key string, msg tea.Msg) {
	switch key {
	case "enter":
		f.settle(func() { f.desk.submit(f) })
	case "ctrl+r":
		f.settle(func() { f.desk.offerEarlier(f) })
	case "ctrl+t":
		f.stepWay(1)
	case "ctrl+l":
		f.task.Reset()
		f.name.Reset()
		f.current, f.agent, f.dir = taskField, newCombo(), newCombo()
	case "shift+tab":
		f.move(-1)
	case "tab":
		if f.current == dirField && f.dir.typed() != "" {
			f.settle(f.complete)
		} else {
			f.move(1)
		}
	default:
		f.edit(key, msg)
	}
}

func (f *form) move(by field) {
	f.current = (f.current + by + fieldCount) % fieldCount
	if f.current == hostField && len(f.desk.Hosts) < 2 {
		f.move(by)
	}
}

func (f *form) stepWay(by way) {
	f.way = (f.actualWay() + by + wayCount) % wayCount
	if f.way != f.actualWay() {
		f.way = (f.way + by + wayCount) % wayCount
	}
}

func (f *form) edit(key string, msg tea.Msg) {
	vertical := map[string]int{"up": -1, "ctrl+p": -1, "down": 1, "ctrl+n": 1}[key]
	either := vertical + map[string]int{"left": -1, "right": 1, "space": 1}[key]
	switch f.current {
	case taskField:
		if err := f.task.Type(msg); err != nil {
			f.reject(err)
		}
	case hostField:
		if hosts := f.desk.Hosts; either != 0 {
			f.host = hosts[(slices.Index(hosts, f.host)+either+len(hosts))%len(hosts)]
			f.agent.picked, f.dir.picked = "", "" // those were the other host's
		}
	case agentField:
		switch {
		case vertical != 0:
			f.agent.step(f.commands(), vertical)
			f.agent.field.Reset()
		case key == "right" && f.agent.typed() == "":
			f.agent.set(f.agent.value(f.commands()) + " ")
		default:
			f.agent.edit(msg)
		}
	case dirField:
		switch {
		case vertical != 0:
			f.settle(func() { f.dir.step(f.directories(), vertical) })
		case key == "right" && f.dir.typed() == "":
			f.settle(func() { f.dir.set(strings.TrimSuffix(f.dir.value(f.directories()), "/") + "/") })
		default:
			f.dir.edit(msg)
		}
	case nameField:
		f.name, _ = f.name.Update(msg)
	default:
		if either != 0 {
			f.stepWay(way(either))
		}
	}
}
