package tui

import (
	tea "charm.land/bubbletea/v2"

	"tiller/session/wire"
	"tiller/tui/internal/grid"
	"tiller/tui/internal/host"
	"tiller/tui/internal/scroll"
)

// pointer is a mouse button that is down. What follows belongs to the pane
// that it went down in, wherever the mouse moves.
type pointer struct {
	agent     string
	x, y      int  // in the pane
	forwarded bool // the agent gets it; otherwise it selects
	selecting bool
}

func (m *model) mouse(msg tea.MouseMsg) {
	if m.dialog != nil || m.inbox != nil {
		return
	}
	at := msg.Mouse()
	under, over := m.grid.At(at.X, at.Y)
	held, holding := m.grid.Showing(m.pointer.agent)
	switch msg.(type) {
	case tea.MouseWheelMsg:
		if over {
			m.wheel(under, at)
		}
	case tea.MouseClickMsg:
		m.present()
		m.keyboard.prefixed, m.pointer = false, pointer{}
		if over {
			m.press(under, at)
		} else {
			m.clickBars(at)
		}
	case tea.MouseMotionMsg:
		if holding {
			m.drag(held, at)
		} else if over && under.Hover && under.Scroll == nil && under.Agent.ID == m.grid.Focus() && at.Button == tea.MouseNone {
			m.forward(under, at, wire.MouseMotion)
		}
	case tea.MouseReleaseMsg:
		if holding {
			m.release(held, at)
		}
		m.pointer = pointer{}
	}
}

func (m *model) clickBars(at tea.Mouse) {
	if alerts := m.roster.Alerts(); at.Y == m.window.height-1 && len(alerts) > 0 {
		m.grid.SetFocus(alerts[0].ID)
	} else if m.grid.Walled() && len(m.roster.All) > 0 {
		if e := m.grid.Wall.At(at.X, at.Y); e != nil {
			m.grid.Zoom = e.ID == m.grid.Focus()
			m.grid.SetFocus(e.ID)
		}
	} else if e := m.sidebar.At(at.Y); e != nil && at.X < m.paneArea().X {
		m.grid.SetFocus(e.ID)
	}
}

func (m *model) forward(p grid.Placed, at tea.Mouse, action wire.MouseAction) {
	inner := p.Box.Inner()
	m.send(p.Agent.ID, wire.Input{Mouse: &wire.Mouse{
		X: at.X - inner.X + p.Left(inner.W), Y: at.Y - inner.Y + p.Top(inner.H), Button: uint8(at.Button), Action: action, Mods: host.Mods(at.Mod),
	}})
}

// wheel goes by the pane's live mode, and never moves the focus.
func (m *model) wheel(p grid.Placed, at tea.Mouse) {
	up := at.Button == tea.MouseWheelUp
	switch {
	case p.Scroll == nil && (p.Mouse || p.Alt) && p.Agent.State != wire.Exited:
		m.forward(p, at, wire.MousePress)
	case p.Scroll == nil && up:
		m.openScroll(p, func(s *scroll.Model) {
			s.Peek = true
			s.Wheel(true)
		})
	case p.Scroll != nil && (up || at.Button == tea.MouseWheelDown):
		if p.Scroll.Wheel(up) {
			p.Scroll = nil
		}
	}
}

// press gives an agent no click that moves the focus, which could answer a dialog unread.
func (m *model) press(p grid.Placed, at tea.Mouse) {
	inner, focused := p.Box.Inner(), p.Agent.ID == m.grid.Focus()
	m.grid.SetFocus(p.Agent.ID)
	if !inner.Contains(at.X, at.Y) {
		return
	}
	down := pointer{agent: p.Agent.ID, x: at.X - inner.X, y: at.Y - inner.Y}
	switch {
	case focused && p.Mouse && p.Scroll == nil:
		down.forwarded = true
		m.pointer = down
		m.forward(p, at, wire.MousePress)
	case at.Button == tea.MouseLeft && inner == p.Size: // a preview is about to move
		if m.pointer = down; p.Scroll != nil {
			p.Scroll.Click(down.x, down.y)
		}
	}
}

func (m *model) drag(p grid.Placed, at tea.Mouse) {
	if m.pointer.forwarded {
		m.forward(p, at, wire.MouseMotion)
		return
	}
	inner := p.Box.Inner()
	if p.Scroll == nil {
		p.Scroll = scroll.New(p.Freeze(inner.W, inner.H), inner.W, inner.H)
		p.Scroll.Peek = true
	}
	m.pointer.selecting = true
	p.Scroll.Drag(m.pointer.x, m.pointer.y, at.X-inner.X, at.Y-inner.Y)
}

func (m *model) release(p grid.Placed, at tea.Mouse) {
	if m.pointer.forwarded {
		m.forward(p, at, wire.MouseRelease)
	} else if m.pointer.selecting && p.Scroll != nil {
		if m.copy(p.Scroll.Take(), ""); p.Scroll.Resting() {
			p.Scroll = nil
		}
	}
}
