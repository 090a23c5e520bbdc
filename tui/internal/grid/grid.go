// Package grid is the area of panes: which agents show, where, and which one
// has the focus.
package grid

import (
	"slices"
	"time"

	"tiller/config"
	"tiller/session/wire"
	"tiller/tui/internal/layout"
	"tiller/tui/internal/pane"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
	"tiller/tui/internal/wall"
)

// Placed is a pane on show.
type Placed struct {
	layout.Slot
	*pane.Model
	Agent *roster.Entry
}

// Model is the area of panes. Call Arrange after changing it.
type Model struct {
	Layout string
	Zoom   bool

	focus, last string // agents' ids
	anchor      int    // the index of the agent whose page shows
	page        layout.Page
	placed      []Placed
	Wall        wall.Model
	panes       map[string]*pane.Model
}

// Focus returns the id of the agent that gets the keys, if any.
func (m *Model) Focus() string { return m.focus }

// Last returns the id of the agent that had the focus before.
func (m *Model) Last() string { return m.last }

// SetFocus moves the focus; the empty id gives it to nobody.
func (m *Model) SetFocus(id string) {
	if id != m.focus && m.focus != "" {
		m.last = m.focus
	}
	m.focus = id
}

// Nearest returns the agent that is, or now stands, where the focus last was.
func (m *Model) Nearest(r *roster.Roster) *roster.Entry {
	if len(r.All) == 0 {
		return nil
	}
	return r.All[min(m.anchor, len(r.All)-1)]
}

// Page returns the number of the page on show, and how many there are.
func (m *Model) Page() (number, count int) {
	if m.Walled() {
		return m.Wall.Page()
	}
	return m.page.Number, m.page.Count
}

// Walled reports whether cards show in place of panes.
func (m *Model) Walled() bool { return m.Layout == config.LayoutWall && !m.Zoom }

func (m *Model) pageFor(area layout.Rect, n, focus int) layout.Page {
	switch {
	case n == 0:
		return layout.Page{}
	case m.Zoom, m.Layout == config.LayoutWall:
		return layout.Zoom(area, focus)
	case m.Layout == config.LayoutMain:
		return layout.Main(area, n, focus)
	}
	return layout.Grid(area, n, focus)
}

// Arrange lays the agents out in an area.
func (m *Model) Arrange(r *roster.Roster, area layout.Rect) {
	if e := r.Get(m.focus); e != nil {
		m.anchor = e.Number - 1
	}
	m.anchor = max(0, min(m.anchor, len(r.All)-1))
	m.page, m.placed = m.pageFor(area, len(r.All), m.anchor), m.placed[:0]
	if m.Walled() {
		m.Wall.Arrange(r, area, m.anchor)
		m.page = layout.Page{}
	}
	for _, slot := range m.page.Slots {
		e := r.All[slot.Index]
		m.placed = append(m.placed, Placed{slot, m.Pane(e.ID), e})
	}
	for id := range m.panes {
		if r.Get(id) == nil {
			delete(m.panes, id)
		}
	}
}

// Pane returns the copy of an agent's screen. It is kept while the agent is
// out of sight, as the server may still be sending changes to it.
func (m *Model) Pane(id string) *pane.Model {
	if m.panes == nil {
		m.panes = map[string]*pane.Model{}
	}
	if m.panes[id] == nil {
		m.panes[id] = &pane.Model{}
	}
	return m.panes[id]
}

// SizeOfNext returns the size that one more agent would get.
func (m *Model) SizeOfNext(r *roster.Roster, area layout.Rect) (cols, rows int) {
	n := len(r.All)
	slots := m.pageFor(area, n+1, n).Slots
	size := slots[slices.IndexFunc(slots, func(s layout.Slot) bool { return s.Index == n })].Size
	return size.W, size.H
}

// Wanted lists the panes on show for the server.
func (m *Model) Wanted() []wire.Pane {
	panes := make([]wire.Pane, len(m.placed))
	for i, p := range m.placed {
		panes[i] = wire.Pane{ID: p.Agent.ID, Cols: p.Size.W, Rows: p.Size.H}
	}
	return panes
}

func (m *Model) find(match func(Placed) bool) (Placed, bool) {
	if i := slices.IndexFunc(m.placed, match); i >= 0 {
		return m.placed[i], true
	}
	return Placed{}, false
}

// Showing returns an agent's pane, if it is on show.
func (m *Model) Showing(id string) (Placed, bool) {
	return m.find(func(p Placed) bool { return p.Agent.ID == id })
}

// At returns the pane that covers a cell.
func (m *Model) At(x, y int) (Placed, bool) {
	return m.find(func(p Placed) bool { return p.Box.Contains(x, y) })
}

// Neighbour returns the pane beside the focused one, in a direction given by
// dx and dy of -1, 0 or 1. Only the even grid has neighbours.
func (m *Model) Neighbour(dx, dy int) (Placed, bool) {
	from, ok := m.Showing(m.focus)
	if !ok || m.Layout == config.LayoutMain {
		return Placed{}, false
	}
	b := from.Box
	xs, ys := [...]int{b.X - 1, b.X + (b.W-1)/3, b.X + b.W}, [...]int{b.Y - 1, b.Y + b.H/2, b.Y + b.H}
	return m.At(xs[dx+1], ys[dy+1])
}

// Draw adds the panes to the terminal's rows.
func (m *Model) Draw(canvas *text.Canvas, look pane.Look, marked map[string]bool, now time.Time) {
	if m.Walled() {
		canvas.Add(0, m.Wall.View(look.Theme, m.focus, marked, now))
	}
	for _, p := range m.placed {
		look.Agent, look.Box, look.Focused, look.Marked = p.Agent, p.Box, p.Agent.ID == m.focus, marked[p.Agent.ID]
		canvas.Add(p.Box.Y, p.View(look, now))
	}
}
