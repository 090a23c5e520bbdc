package grid

import (
	"slices"

	"tiller/config"
	"tiller/tui/internal/roster"
)

// Focus returns the id of the agent that gets the keys, if any.
func (m *Model) Focus() string { return m.focus }

// Last returns the id of the agent that had the focus before.
func (m *Model) Last() string { return m.last }

// SetFocus moves the focus; the empty id gives it to nobody. A hidden pane comes back with it.
func (m *Model) SetFocus(id string) {
	if id != m.focus && m.focus != "" {
		m.last = m.focus
	}
	m.focus = id
}

// nearestProject returns the one that was on show, or else the first.
func (m *Model) nearestProject() *roster.Project {
	all := m.roster.Projects
	if len(all) == 0 {
		return nil
	}
	return all[max(0, slices.IndexFunc(all, func(p *roster.Project) bool { return p.Key == m.project }))]
}

// Nearest returns the agent of a roster that is, or now stands, where the focus last was.
func (m *Model) Nearest(r *roster.Roster) *roster.Entry {
	if lead := m.roster.Lead(m.focus); r.ProjectOf(lead) != nil {
		return r.Get(lead) // its shell has closed
	}
	gone := m.roster.Get(m.focus)
	if _, shows := m.Showing(m.last); shows && gone != nil && gone.Minor && r.Get(m.last) != nil {
		return r.Get(m.last) // from which it was split
	}
	m.roster = r
	project := m.nearestProject()
	if project == nil {
		return nil
	}
	if m.plan.project == nil { // the console has just opened, on the project of the oldest agent
		project = r.ProjectOf(r.All[0].ID)
	}
	leads := m.planFor(project).leads
	if len(leads) == 0 {
		return project.Panes[0]
	}
	return leads[min(m.anchor, len(leads)-1)]
}

// Enter shows a project, with the focus where it last was there.
func (m *Model) Enter(p *roster.Project) {
	shows := func(e *roster.Entry) bool { return !m.own.hides(e.ID) }
	id := m.lastIn[p.Key]
	if m.roster.ProjectOf(id) != p || m.own.hides(m.roster.Lead(id)) {
		id = p.Panes[max(0, slices.IndexFunc(p.Panes, shows))].ID
	}
	m.SetFocus(id)
}

// Turn enters the next project, or the previous. It reports false if there is no other.
func (m *Model) Turn(forward bool) bool {
	all, step := m.roster.Projects, -1
	if forward {
		step = 1
	}
	if len(all) < 2 {
		return false
	}
	m.Enter(all[(slices.Index(all, m.plan.project)+step+len(all))%len(all)])
	return true
}

// Move takes the focus to the neighbouring pane, by dx and dy of -1, 0 or 1.
// With both set, or where the neighbours are on other pages, it goes along the layout's order.
func (m *Model) Move(dx, dy int) {
	straight := dx == 0 || dy == 0
	at := m.plan.index(m.roster.Lead(m.focus))
	to, found := m.neighbour(dx, dy)
	switch {
	case len(m.roster.All) == 0:
	case at < 0:
		m.SetFocus(m.Nearest(m.roster).ID)
	case straight && m.Walled():
		if card := m.Wall.Step(m.anchorSeat(), dx, dy); card != nil {
			m.SetFocus(card.ID)
		}
	case straight && found:
		m.SetFocus(to.Agent.ID)
	case !straight || m.mayLackNeighbours():
		m.SetFocus(m.along(at, max(-1, min(dx+dy, 1))).ID)
	}
}

// mayLackNeighbours reports whether there may be panes that no straight move leads to.
func (m *Model) mayLackNeighbours() bool {
	return m.page.Count > 1 || m.Zoom || m.plan.main || len(m.gaps) > 0
}

// along returns the lead after another, or with a step of -1 before it.
func (m *Model) along(at, step int) *roster.Entry {
	return m.plan.leads[(at+step+len(m.plan.leads))%len(m.plan.leads)]
}

// neighbour does not count a preview, which would not stay where it is. It looks past gaps.
func (m *Model) neighbour(dx, dy int) (Placed, bool) {
	from, ok := m.Showing(m.focus)
	if !ok {
		return Placed{}, false
	}
	var x, y int
	for b, empty := from.Box, true; empty; b, empty = m.gapAt(x, y) {
		x, y = [...]int{b.X - 1, b.X + (b.W-1)/3, b.X + b.W}[dx+1], [...]int{b.Y - 1, b.Y + b.H/2, b.Y + b.H}[dy+1]
	}
	to, found := m.At(x, y)
	return to, found && (!m.plan.main || m.roster.Lead(to.Agent.ID) == m.roster.Lead(m.focus))
}

// NextLayout goes round the automatic layouts, and the project's own if it has one.
func (m *Model) NextLayout() {
	m.CloseUp()
	automatic := []string{config.LayoutGrid, config.LayoutMain, config.LayoutWall}
	next := automatic[(slices.Index(automatic, m.Layout)+1)%len(automatic)]
	if m.plan.project != nil {
		if l := m.own.layoutOf(m.plan.project); l.Pages != nil && (!l.Off || m.Layout == config.LayoutWall) {
			next, l.Off = config.LayoutGrid, m.Layout != config.LayoutWall
			m.own = m.own.with(l)
		}
	}
	m.setLayout(next)
}

// ToggleWall shows the wall, or goes back from it.
func (m *Model) ToggleWall() {
	if m.Walled() {
		m.setLayout(m.beforeWall)
	} else {
		m.setLayout(config.LayoutWall)
	}
}

func (m *Model) setLayout(layout string) {
	if m.Layout != config.LayoutWall {
		m.beforeWall, m.cards = m.Layout, roster.Seating{}
	}
	m.Layout, m.Zoom = layout, false
}
