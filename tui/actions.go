package tui

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"tiller/config"
	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/grid"
	"tiller/tui/internal/inbox"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/scroll"
)

var directions = map[config.Action][2]int{
	config.Left: {-1, 0}, config.Right: {1, 0}, config.Up: {0, -1}, config.Down: {0, 1},
	config.Previous: {-1, -1}, config.Next: {1, 1},
}

const readOnlyNotice = "this console is read-only; attach without --read-only to change anything"

// do runs an action, from its key or from the palette.
func (m *model) do(action config.Action) {
	// The server would refuse these too, but only after the operator had typed it all.
	if m.attached.ReadOnly && slices.Contains([]config.Action{config.New, config.Send, config.Rename}, action) {
		m.inform(readOnlyNotice)
		return
	}
	switch action {
	case config.Detach:
		m.quit()
	case config.New:
		m.openForm()
	case config.Help:
		m.dialog = dialog.NewSheet("Keys: press "+m.opt.Settings.Prefix.String()+", then", m.helpRows)
	case config.Palette:
		m.openPalette()
	case config.Pick:
		m.openPicker()
	case config.Zoom:
		m.grid.Zoom = !m.grid.Zoom
	case config.Sidebar:
		m.showSidebar = !m.showSidebar
	case config.Layout:
		layouts := []string{config.LayoutGrid, config.LayoutMain, config.LayoutWall}
		m.setLayout(layouts[(slices.Index(layouts, m.grid.Layout)+1)%len(layouts)])
	case config.Wall:
		if m.grid.Walled() {
			m.setLayout(m.beforeWall)
		} else {
			m.setLayout(config.LayoutWall)
		}
	case config.Inbox:
		m.inbox = &inbox.Model{ReadOnly: m.attached.ReadOnly}
	case config.Workflow:
		m.openRun()
	case config.Search:
		m.openSearch()
	case config.Switch:
		m.openWorkspaces()
	case config.Hosts:
		m.openHosts()
	case config.Resume:
		m.openResume()
	case config.Queue:
		m.openQueue()
	case config.Attention:
		m.attend()
	case config.Last:
		if m.roster.Get(m.grid.Last()) != nil {
			m.grid.SetFocus(m.grid.Last())
		}
	default:
		if d, ok := directions[action]; ok {
			m.moveFocus(d[0], d[1])
		} else if e := m.roster.Get(m.grid.Focus()); e != nil {
			m.doTo(e, action)
		} else {
			m.inform("no agent has the focus; " + m.keysFor(config.New) + " starts one")
		}
	}
}

func (m *model) setLayout(layout string) {
	if m.grid.Layout != config.LayoutWall {
		m.beforeWall = m.grid.Layout
	}
	m.grid.Layout, m.grid.Zoom = layout, false
	m.pollWall()
}

// moveFocus goes to the neighbouring pane, or where there is none, along the numbers.
func (m *model) moveFocus(dx, dy int) {
	from, all := m.roster.Get(m.grid.Focus()), m.roster.All
	straight := dx == 0 || dy == 0
	_, pages := m.grid.Page()
	to, found := m.grid.Neighbour(dx, dy)
	switch {
	case len(all) == 0:
	case from == nil:
		m.grid.SetFocus(m.grid.Nearest(m.roster).ID)
	case straight && m.grid.Walled():
		if card := m.grid.Wall.Step(from, dx, dy); card != nil {
			m.grid.SetFocus(card.ID)
		}
	case straight && found:
		m.grid.SetFocus(to.Agent.ID)
	case !straight || pages > 1 || m.grid.Zoom || m.grid.Layout == config.LayoutMain:
		step := max(-1, min(dx+dy, 1))
		m.grid.SetFocus(all[(from.Number-1+step+len(all))%len(all)].ID)
	}
}

// attend goes round the agents that need the operator, most urgent first.
func (m *model) attend() {
	needy := m.roster.Needy()
	if len(needy) == 0 {
		m.inform("nobody needs you")
		return
	}
	at := slices.IndexFunc(needy, func(e *roster.Entry) bool { return e.ID == m.grid.Focus() })
	m.goTo(needy[(at+1)%len(needy)].ID)
}

// request runs a call off the main loop, and its continuation on it.
func request[Arg, Result any](m *model, call func(context.Context, Arg) (Result, error), arg Arg, then func(Result, error)) {
	m.cmds = append(m.cmds, func() tea.Msg {
		result, err := call(m.ctx, arg)
		return later(func() { then(result, err) })
	})
}

func (m *model) report(_ wire.Agent, err error) {
	if err != nil {
		m.complain(err)
	}
}

// doTo runs an action on one agent, which stays its target wherever the focus goes.
func (m *model) doTo(e *roster.Entry, action config.Action) {
	target := wire.Target{ID: e.ID}
	confirm := func(verb, consequence string, call func(context.Context, wire.Target) (wire.Agent, error)) {
		if e.State != wire.Exited {
			consequence = "It is still running; its processes will be ended. " + consequence
		}
		m.dialog = &dialog.Confirm{Title: verb + " " + e.Name + "?", Question: consequence, Yes: func() {
			m.keyboard.lastTyped = time.Time{} // the operator expects the focus to move on
			request(m, call, target, m.report)
		}}
	}
	switch action {
	case config.Close:
		confirm("Close", "Its screen and scrollback go; its files stay.", m.client.Release)
	case config.Kill:
		confirm("End", "Its pane stays.", m.client.Kill)
	case config.Restart:
		confirm("Restart", "Its command starts again on a clean screen, in the same conversation.", func(ctx context.Context, t wire.Target) (wire.Agent, error) {
			return m.client.Restart(ctx, wire.Restart{Target: t})
		})
	case config.Reset:
		request(m, m.client.Reset, target, m.report)
	case config.Ack:
		request(m, m.client.Ack, wire.Ack{Target: target}, m.report)
	case config.Send:
		m.openComposer(e)
	case config.Mark:
		m.setMark(e.ID, !m.marked[e.ID])
	case config.Interrupt:
		m.interrupt(e)
	case config.Mute:
		request(m, m.client.Mute, wire.Mute{Target: target, Off: e.Muted}, m.report)
	case config.Rename:
		m.openRename(e)
	case config.Explain:
		m.openExplanation(e)
	case config.Diff:
		m.openDiff(e)
	case config.Rewind:
		m.openRewind(wire.Rewind{Target: target}, nil)
	case config.Fit:
		m.fit(e)
	case config.Scroll:
		if p, ok := m.grid.Showing(e.ID); ok && p.Scroll != nil {
			p.Scroll.Peek = false
		} else if ok {
			m.openScroll(p, func(*scroll.Model) {})
		}
	}
}

func (m *model) openScroll(p grid.Placed, prepare func(*scroll.Model)) {
	m.hold()
	request(m, m.client.Read, wire.Read{Target: wire.Target{ID: p.Agent.ID}, History: true}, func(screen wire.Screen, err error) {
		if err != nil {
			m.dropHeld()
			m.complain(err)
			return
		}
		m.keyboard.holding = false
		s := scroll.New(screen, p.Box.Inner().W, p.Box.Inner().H)
		if prepare(s); !s.Resting() {
			p.Scroll = s
		}
	})
}

func (m *model) openRename(e *roster.Entry) {
	var prompt *dialog.Prompt
	prompt = dialog.NewPrompt("Rename "+e.Name, "new name", func(name string) {
		m.hold()
		request(m, m.client.Rename, wire.Rename{Target: wire.Target{ID: e.ID}, To: name}, func(_ wire.Agent, err error) {
			if err != nil {
				m.dropHeld()
				prompt.Reject(err)
				return
			}
			m.dialog, m.keyboard.holding = nil, false
		})
	})
	m.dialog = prompt
}

func (m *model) openForm() {
	dir, err := os.Getwd()
	if err != nil {
		dir = "/"
		m.complain(fmt.Errorf("the console's own directory is gone (%w); type one", err))
	}
	var form *dialog.Form
	form = dialog.NewForm(dir, m.client.Hosts(), func(spec wire.Spec) {
		if err := m.client.CheckName(spec.Name); spec.Name != "" && err != nil {
			form.Reject(err)
			return
		}
		spec.Environ = wire.Convert[wire.Bytes](os.Environ())
		if m.window.usable() {
			spec.Cols, spec.Rows = m.grid.SizeOfNext(m.roster, m.paneArea())
		}
		m.hold()
		request(m, m.client.Spawn, spec, func(a wire.Agent, err error) {
			if err != nil {
				m.dropHeld()
				form.Reject(err)
				return
			}
			m.dialog, m.keyboard.arriving = nil, a.ID
		})
	})
	m.dialog = form
}
