package grid

import (
	"slices"

	"tiller/config"
	"tiller/tui/internal/layout"
	"tiller/tui/internal/roster"
)

// plan is a project's layout in an area, with all of its pages.
type plan struct {
	project *roster.Project
	area    layout.Rect
	main    bool
	leads   []*roster.Entry // those that show, in the layout's order; on the wall, every project's

	// These are set only for a layout of the operator's own.
	pages   layout.Pages
	tilings []layout.Tiling // of the pages that have anything to show
	added   bool            // the pages have panes that the stored ones lack
	cramped bool            // they do not fit, so the grid shows in their place
}

// countAgents takes panes that have the agents first.
func countAgents(panes []*roster.Entry) int {
	if at := slices.IndexFunc(panes, func(e *roster.Entry) bool { return e.Minor }); at >= 0 {
		return at
	}
	return len(panes)
}

func (m *Model) planFor(project *roster.Project) plan {
	p := plan{project: project, area: m.area, main: m.Layout == config.LayoutMain}
	if project == nil {
		return p
	}
	p.leads = slices.Clone(project.Panes)
	if m.Layout == config.LayoutWall {
		p.leads = wallOrder(m.roster)
	}
	p.leads = slices.DeleteFunc(p.leads, func(e *roster.Entry) bool { return m.own.hides(e.ID) })
	if l := m.own.layoutOf(project); l.Pages != nil && !l.Off && m.Layout != config.LayoutWall {
		p.follow(l.Pages, m.pending)
		p.cramped = p.cramped || slices.ContainsFunc(p.tilings, func(t layout.Tiling) bool { return t.Squeezed(p.area, l.Cols, l.Rows) })
	}
	return p
}

// wallOrder has every project's agents before any shell or server.
func wallOrder(r *roster.Roster) []*roster.Entry {
	var agents, minor []*roster.Entry
	for _, p := range r.Projects {
		n := countAgents(p.Panes)
		agents, minor = append(agents, p.Panes[:n]...), append(minor, p.Panes[n:]...)
	}
	return append(agents, minor...)
}

// follow makes the plan one of the operator's own, and fits in the leads that are new to it.
func (p *plan) follow(pages layout.Pages, pending bool) {
	leads := map[string]*roster.Entry{}
	for _, e := range p.leads {
		leads[e.ID] = e
	}
	shows := func(id string) bool { return leads[id] != nil }
	known := pages.IDs()
	for _, e := range p.leads {
		if !pending && !slices.Contains(known, e.ID) {
			pages, p.added = pages.Add(e.ID, p.area, shows), true
		}
	}
	p.pages, p.leads, p.main = pages, nil, false
	for _, id := range pages.IDs() {
		if shows(id) {
			p.leads = append(p.leads, leads[id])
		}
	}
	for _, page := range pages {
		tiling, fits := layout.Tile(page, p.area, shows)
		p.cramped = p.cramped || !fits
		if len(tiling.Boxes) > 0 {
			p.tilings = append(p.tilings, tiling)
		}
	}
}

func (p *plan) index(id string) int {
	return slices.IndexFunc(p.leads, func(e *roster.Entry) bool { return e.ID == id })
}

// pageOf returns the page that has a lead.
func (p *plan) pageOf(lead int) layout.Page {
	switch {
	case p.main:
		return layout.Main(p.area, len(p.leads), lead)
	case p.cramped:
		return layout.Grid(p.area, len(p.leads), lead)
	case p.pages == nil:
		return layout.AgentsFirst(p.area, countAgents(p.leads), len(p.leads), lead)
	}
	page, first := layout.Page{Number: 1, Count: len(p.tilings)}, 0
	for _, tiling := range p.tilings {
		if lead < first+len(tiling.Boxes) {
			break
		}
		page.Number, first = page.Number+1, first+len(tiling.Boxes)
	}
	for i, b := range p.tilings[page.Number-1].Boxes {
		page.Slots = append(page.Slots, layout.Slot{Index: first + i, Box: b.Rect, Size: b.Inner()})
	}
	return page
}

// asOwn returns the plan as a layout of the operator's own that looks the same while a lead has the focus.
func (p *plan) asOwn(focus int) plan {
	if p.pages != nil {
		return *p
	}
	var pages layout.Pages
	for first := 0; first < len(p.leads); {
		page := p.pageOf(first)
		if p.main { // its one page lacks the previews for which there is no room
			page, first = p.pageOf(focus), len(p.leads)
		}
		var boxes []layout.Box
		for _, slot := range page.Slots {
			boxes = append(boxes, layout.Box{ID: p.leads[slot.Index].ID, Rect: slot.Box})
		}
		pages, first = append(pages, layout.TreeOf(boxes, p.area)), first+len(boxes)
	}
	if placed := pages.IDs(); p.main {
		var rest layout.Pages // on later pages, so that the one on show stays as it is
		for _, e := range p.leads {
			if !slices.Contains(placed, e.ID) {
				rest = rest.Add(e.ID, p.area, func(string) bool { return true })
			}
		}
		pages = append(pages, rest...)
	}
	own := *p
	own.follow(pages, false)
	return own
}
