package tui

import (
	tea "charm.land/bubbletea/v2"

	"tiller/session/wire"
	"tiller/tui/internal/grid"
	"tiller/tui/internal/scroll"
)

// pointer is the mouse in the grid.
type pointer struct {
	sender
	grid *grid.Model
	down button
}

// button is a mouse button that is down. What follows belongs to the pane or
// the border that it went down on, wherever the mouse moves.
type button struct {
	agent     string
	x, y      int  // in the pane, or for a border in the window
	forwarded bool // the agent gets it; otherwise it selects
	selecting bool

	border  *grid.Grip
	pulling bool // the border has been moved
}

// update reports false for a click that is on no pane.
func (p *pointer) update(msg tea.MouseMsg) bool {
	at := msg.Mouse()
	under, over := p.grid.At(at.X, at.Y)
	held, holding := p.grid.Showing(p.down.agent)
	switch msg.(type) {
	case tea.MouseWheelMsg:
		if over {
			p.wheel(under, at)
		}
	case tea.MouseClickMsg:
		p.down = button{}
		if over {
			p.press(under, at)
		}
		return over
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
		p.down = button{}
	}
	return true
}

// letGo drops a border, as the button's release may never come.
func (p *pointer) letGo() {
	if p.down.border != nil {
		p.down = button{}
	}
}

// cursor returns that of the focused pane, and whether its program follows the mouse.
func (p *pointer) cursor() (cursor *tea.Cursor, hover bool) {
	if placed, ok := p.grid.Showing(p.grid.Focus()); ok {
		return placed.CursorIn(placed.Box.Inner()), placed.Hover
	}
	return nil, false
}

func (p *pointer) wantsHover(placed grid.Placed) bool {
	return placed.Hover && placed.Scroll == nil && placed.Agent.ID == p.grid.Focus()
}

func (p *pointer) forward(placed grid.Placed, at tea.Mouse, action wire.MouseAction) {
	p.send(placed.Agent.ID, wire.Input{Mouse: placed.MouseIn(placed.Box.Inner(), at, action)})
}

// wheel goes by the pane's live mode, and never moves the focus.
func (p *pointer) wheel(placed grid.Placed, at tea.Mouse) {
	up := at.Button == tea.MouseWheelUp
	switch {
	case placed.Scroll == nil && (placed.Mouse || placed.Alt) && placed.Agent.State != wire.Exited:
		p.forward(placed, at, wire.MousePress)
	case placed.Scroll == nil && up:
		openScroll(p.svc, placed, true)
	case placed.Scroll != nil && (up || at.Button == tea.MouseWheelDown):
		if placed.Scroll.Wheel(up) {
			placed.Scroll = nil
		}
	}
}

// press gives an agent no click that moves the focus, which could answer a dialog unread.
func (p *pointer) press(placed grid.Placed, at tea.Mouse) {
	inner, focused := placed.Box.Inner(), placed.Agent.ID == p.grid.Focus()
	if border, ok := p.grid.GripAt(at.X, at.Y); ok && at.Button == tea.MouseLeft {
		p.down = button{agent: placed.Agent.ID, x: at.X, y: at.Y, border: &border}
		return
	}
	p.grid.SetFocus(placed.Agent.ID)
	if !inner.Contains(at.X, at.Y) {
		return
	}
	down := button{agent: placed.Agent.ID, x: at.X - inner.X, y: at.Y - inner.Y}
	switch {
	case focused && placed.Mouse && placed.Scroll == nil:
		down.forwarded = true
		p.down = down
		p.forward(placed, at, wire.MousePress)
	case at.Button == tea.MouseLeft && inner == placed.Size: // not in a preview, which the click is about to move
		p.down = down
		if placed.Scroll != nil {
			placed.Scroll.Click(down.x, down.y)
		}
	}
}

func (p *pointer) drag(placed grid.Placed, at tea.Mouse) {
	if p.down.border != nil {
		p.down.pulling = true
		p.grid.Pull(*p.down.border, at.X-p.down.x, at.Y-p.down.y)
		return
	}
	if p.down.forwarded {
		p.forward(placed, at, wire.MouseMotion)
		return
	}
	inner := placed.Box.Inner()
	if placed.Scroll == nil {
		placed.Scroll = scroll.New(placed.Freeze(inner.W, inner.H), inner.W, inner.H)
		placed.Scroll.Peek = true
	}
	p.down.selecting = true
	placed.Scroll.Drag(p.down.x, p.down.y, at.X-inner.X, at.Y-inner.Y)
}

func (p *pointer) release(placed grid.Placed, at tea.Mouse) {
	switch {
	case p.down.border != nil && !p.down.pulling:
		p.grid.SetFocus(placed.Agent.ID) // it was only a click
	case p.down.forwarded:
		p.forward(placed, at, wire.MouseRelease)
	case p.down.selecting && placed.Scroll != nil:
		p.svc.Copy(placed.Scroll.Take(), "")
		if placed.Scroll.Resting() {
			placed.Scroll = nil
		}
	}
}
