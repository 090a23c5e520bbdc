// Package grid is the area of panes: which agents show, where, and which one has the focus.
//
// What shows follows from the focus: its project, and the page of that project's layout that has it.
// A layout places leads, which are all panes but the shells beside agents. Such a shell shares its lead's box.
// In the grid and on the wall a lead has a seat, which stays as a gap when it closes, until another takes it.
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
	Box  layout.Rect // with its border
	Size layout.Rect // as in layout.Slot
	*pane.Model
	Agent *roster.Entry
}

// inputs is all that the picture depends on.
type inputs struct {
	Layout string // the automatic one
	Zoom   bool

	roster  *roster.Roster
	seats   *roster.Seatings
	area    layout.Rect
	focus   string // an agent's id
	own     own
	pending bool // a split waits for its shell, which must not be put elsewhere first
}

// Model is the area of panes. Call Arrange after changing it.
type Model struct {
	inputs
	Wall wall.Model

	arranged   inputs
	plan       plan
	project    string // the key of the one on show
	anchor     int    // the index in the plan of the lead whose page shows
	page       layout.Page
	placed     []Placed
	gaps       []gap
	cards      roster.Seating // on the wall, since it was put up
	panes      map[string]*pane.Model
	beforeWall string            // the layout to go back to
	last       string            // the id that had the focus before
	lastIn     map[string]string // the id that last had it, by project
}

// New returns a grid that goes on from an arrangement.
func New(last wire.Arrangement) *Model {
	m := &Model{beforeWall: config.LayoutGrid, panes: map[string]*pane.Model{}, lastIn: map[string]string{}}
	m.inputs = inputs{Layout: last.Layout, Zoom: last.Zoom, roster: &roster.Roster{}, seats: &roster.Seatings{}, focus: last.Focus, own: ownFrom(last.Own)}
	return m
}

// Arrangement returns the grid's part of what the server keeps.
func (m *Model) Arrangement() wire.Arrangement {
	return wire.Arrangement{Layout: m.Layout, Zoom: m.Zoom, Focus: m.focus, Own: m.own.Layouts}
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

// Project returns the one on show, or nil if there are no agents.
func (m *Model) Project() *roster.Project { return m.plan.project }

// Own returns what has been arranged by hand.
func (m *Model) Own() *wire.Layouts { return m.own.Layouts }

// Seats returns the order of each project's panes.
func (m *Model) Seats() *roster.Seatings { return m.seats }

// IsOwn reports whether the project's layout is the operator's own, and if so whether the area is too small to show it.
func (m *Model) IsOwn() (isOwn, cramped bool) { return m.plan.pages != nil, m.plan.cramped }

// Arrange lays the agents out in an area. It does nothing if nothing has changed.
func (m *Model) Arrange(r *roster.Roster, area layout.Rect) {
	m.roster, m.area = r, area
	if m.inputs == m.arranged {
		return
	}
	if r != m.arranged.roster || m.seats != m.arranged.seats {
		m.seats = m.seats.Follow(r)
	}
	lead, project := r.Lead(m.focus), r.ProjectOf(m.focus)
	if project == nil {
		project = m.nearestProject()
	} else {
		m.lastIn[project.Key] = m.focus
		m.own = m.own.showing(lead)
	}
	if m.Layout == config.LayoutWall {
		m.cards = m.cards.Follow(wallOrder(r))
	}
	m.plan = m.planFor(project)
	if project != nil {
		m.project = project.Key
	}
	if m.plan.added {
		m.own = m.own.withPages(m.own.layoutOf(project), m.plan.pages, r)
	}
	if at := m.plan.index(lead); at >= 0 {
		m.anchor = at
	}
	m.anchor = max(0, min(m.anchor, len(m.plan.leads)-1))
	m.page, m.placed, m.gaps = layout.Page{}, nil, nil
	if m.Walled() {
		m.Wall.Arrange(m.plan.seating.Seats, area, m.anchorSeat())
	} else if len(m.plan.leads) > 0 {
		m.place()
	}
	for id := range m.panes {
		if r.Get(id) == nil {
			delete(m.panes, id)
		}
	}
	m.arranged = m.inputs
}

func (m *Model) anchorSeat() int {
	if len(m.plan.leads) == 0 {
		return 0
	}
	return m.plan.seating.Index(m.plan.leads[m.anchor].ID)
}

func (m *Model) place() {
	m.page = m.plan.pageOf(m.anchor)
	if m.Zoom {
		m.page = layout.Zoom(m.area, m.anchor)
	}
	for _, slot := range m.page.Slots {
		if slot.Index < 0 {
			m.gaps = append(m.gaps, gap{box: slot.Box, before: len(m.placed)})
			continue
		}
		lead := m.plan.leads[slot.Index]
		shell, share := m.roster.ShellOf(lead.ID), m.own.Shares[lead.ID]
		add := func(e *roster.Entry, box, size layout.Rect) {
			m.placed = append(m.placed, Placed{box, size, m.Pane(e.ID), e})
		}
		if shell == nil {
			add(lead, slot.Box, slot.Size)
			continue
		}
		// A preview has the sizes that it will have in the large box.
		leadSize, shellSize := slot.Size, slot.Size
		if d, fits := layout.Beside(slot.Size.Outer(), share); fits && !m.Zoom {
			first, second := d.Halves()
			leadSize, shellSize = first.Inner(), second.Inner()
		}
		switch d, fits := layout.Beside(slot.Box, share); {
		case fits && !m.Zoom:
			first, second := d.Halves()
			add(lead, first, leadSize)
			add(shell, second, shellSize)
		case m.focus == shell.ID:
			add(shell, slot.Box, shellSize)
		default:
			add(lead, slot.Box, leadSize)
		}
	}
	m.page.Slots = slices.DeleteFunc(m.page.Slots, func(s layout.Slot) bool { return s.Index < 0 })
}

// Pane returns the copy of an agent's screen. It is kept while the agent is
// out of sight, as the server may still be sending changes to it.
func (m *Model) Pane(id string) *pane.Model {
	if m.panes[id] == nil {
		m.panes[id] = &pane.Model{}
	}
	return m.panes[id]
}

// SizeOfNext returns the size that one more agent would get in the project on show.
func (m *Model) SizeOfNext() (cols, rows int) {
	size := m.area.Inner()
	if m.Zoom || m.Walled() {
		return size.W, size.H
	}
	var project roster.Project
	if m.plan.project != nil {
		project = *m.plan.project
	}
	next := &roster.Entry{Agent: wire.Agent{ID: "next"}}
	project.Panes = append(slices.Clip(project.Panes), next)
	plan := m.planFor(&project)
	if at := plan.index(next.ID); at >= 0 {
		slots := plan.pageOf(at).Slots
		size = slots[slices.IndexFunc(slots, func(s layout.Slot) bool { return s.Index == at })].Size
	}
	return size.W, size.H
}

// SizeOfShell returns the size that a shell beside an agent would get.
func (m *Model) SizeOfShell(id string) (cols, rows int) {
	box, shows := m.boxOf(id)
	if !shows {
		box = m.area
	}
	if d, fits := layout.Beside(box, m.own.Shares[id]); fits && !m.Zoom {
		_, box = d.Halves()
	}
	return box.Inner().W, box.Inner().H
}

// boxOf returns the box that a lead has, with its shell, if it is on show.
func (m *Model) boxOf(lead string) (layout.Rect, bool) {
	for _, slot := range m.page.Slots {
		if m.plan.leads[slot.Index].ID == lead {
			return slot.Box, true
		}
	}
	return layout.Rect{}, false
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

// Draw adds the panes to the terminal's rows.
func (m *Model) Draw(canvas *text.Canvas, look pane.Look, marked map[string]bool, now time.Time) {
	if m.Walled() {
		canvas.Add(m.area.Y, m.Wall.View(look.Theme, m.roster, m.focus, marked, now))
	} else if len(m.placed) == 0 {
		canvas.Add(m.area.Y, slices.Repeat([]string{text.Spaces(m.area.W)}, m.area.H))
	}
	for i, p := range m.placed {
		m.drawGaps(canvas, look, i)
		look.Agent, look.Box, look.Focused, look.Marked = p.Agent, p.Box, p.Agent.ID == m.focus, marked[p.Agent.ID]
		canvas.Add(p.Box.Y, p.View(look, now))
	}
	m.drawGaps(canvas, look, len(m.placed))
}
