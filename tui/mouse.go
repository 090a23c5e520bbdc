package tui

import (
	tea "charm.land/bubbletea/v2"

	"tiller/session/wire"
	"tiller/tui/internal/grid"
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

func (p *panes) mouse(msg tea.MouseMsg) {
	at := msg.Mouse()
	under, over := p.grid.At(at.X, at.Y)
	held, holding := p.grid.Showing(p.pointer.agent)
	switch msg.(type) {
	case tea.MouseWheelMsg:
		if over {
			p.wheel(under, at)
		}
	case tea.MouseClickMsg:
		p.pointer = pointer{}
		if over {
			p.press(under, at)
		} else {
			p.clickBars(at)
		}
	case tea.MouseMotionMsg:
		if holding {
			p.drag(held, at)
		} else if over && at.Button == tea.MouseNone && p.wantsHover(under) {
			p.forward(under, at, wire.MouseMotion)
		}
	case tea.MouseReleaseMsg:
		if holding {
			p.release(held, at)
		}
		p.pointer = pointer{}
	}
}

func (p *panes) wantsHover(placed grid.Placed) bool {
	return placed.Hover && placed.Scroll == nil && placed.Agent.ID == p.grid.Focus()
}

func (p *panes) clickBars(at tea.Mouse) {
	if alerts := p.roster.Alerts(); at.Y == p.height-1 && len(alerts) > 0 {
		p.focus(alerts[0].ID)
	} else if p.grid.Walled() && len(p.roster.All) > 0 {
		if e := p.grid.Wall.At(at.X, at.Y); e != nil {
			p.grid.Zoom = e.ID == p.grid.Focus()
			p.focus(e.ID)
		}
	} else if e := p.sidebar.At(at.Y); e != nil && at.X < p.area().X {
		p.focus(e.ID)
	}
}

func (p *panes) forward(placed grid.Placed, at tea.Mouse, action wire.MouseAction) {
	p.send(placed.Agent.ID, wire.Input{Mouse: placed.MouseIn(placed.Box.Inner(), at, action)})
}

// wheel goes by the pane's live mode, and never moves the focus.
func (p *panes) wheel(placed grid.Placed, at tea.Mouse) {
	up := at.Button == tea.MouseWheelUp
	switch {
	case placed.Scroll == nil && (placed.Mouse || placed.Alt) && placed.Agent.State != wire.Exited:
		p.forward(placed, at, wire.MousePress)
	case placed.Scroll == nil && up:
		p.openScroll(placed, true)
	case placed.Scroll != nil && (up || at.Button == tea.MouseWheelDown):
		if placed.Scroll.Wheel(up) {
			placed.Scroll = nil
		}
	}
}

// press gives an agent no click that moves the focus, which could answer a dialog unread.
func (p *panes) press(placed grid.Placed, at tea.Mouse) {
	inner, focused := placed.Box.Inner(), placed.Agent.ID == p.grid.Focus()
	p.focus(placed.Agent.ID)
	if !inner.Contains(at.X, at.Y) {
		return
	}
	down := pointer{agent: placed.Agent.ID, x: at.X - inner.X, y: at.Y - inner.Y}
	switch {
	case focused && placed.Mouse && placed.Scroll == nil:
		down.forwarded = true
		p.pointer = down
		p.forward(placed, at, wire.MousePress)
	case at.Button == tea.MouseLeft && inner == placed.Size: // not in a preview, which the click is about to move
		p.pointer = down
		if placed.Scroll != nil {
			placed.Scroll.Click(down.x, down.y)
		}
	}
}

func (p *panes) drag(placed grid.Placed, at tea.Mouse) {
	if p.pointer.forwarded {
		p.forward(placed, at, wire.MouseMotion)
		return
	}
	inner := placed.Box.Inner()
	if placed.Scroll == nil {
		placed.Scroll = scroll.New(placed.Freeze(inner.W, inner.H), inner.W, inner.H)
		placed.Scroll.Peek = true
	}
	p.pointer.selecting = true
	placed.Scroll.Drag(p.pointer.x, p.pointer.y, at.X-inner.X, at.Y-inner.Y)
}

func (p *panes) release(placed grid.Placed, at tea.Mouse) {
	if p.pointer.forwarded {
		p.forward(placed, at, wire.MouseRelease)
	} else if p.pointer.selecting && placed.Scroll != nil {
		p.svc.Copy(placed.Scroll.Take(), "")
		if placed.Scroll.Resting() {
			placed.Scroll = nil
		}
	}
}
