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
	seating roster.Seating  // of the automatic layouts; on the wall, every project's
	leads   []*roster.Entry // those that show, in the layout's order

	// These are set only for a layout of the operator's own.
	pages   layout.Pages
	tilings []layout.Tiling // of the pages that have anything to show
	added   bool            // the pages have panes that the stored ones lack
	cramped bool            // they do not fit, so the grid shows in their place
}

func (m *Model) planFor(project *roster.Project) plan {
	p := plan{project: project, area: m.area, main: m.Layout == config.LayoutMain}
	if project == nil {
		return p
	}
	// The seats may be of an earlier roster, or lack a pane that is only planned for.
	if m.Layout == config.LayoutWall {
		p.seating = m.cards.Follow(wallOrder(m.roster))
	} else {
		p.seating = m.seats.Of(project).Follow(project.Panes)
	}
	p.seating = p.seating.Without(m.own.hides)
	p.leads = p.seating.Panes()
	if l := m.own.layoutOf(project); l.Pages != nil && !l.Off && m.Layout != config.LayoutWall {
		p.follow(l.Pages, m.pending)
		p.cramped = p.cramped || slices.ContainsFunc(p.tilings, func(t layout.Tiling) bool { return t.Squeezed(p.area, l.Cols, l.Rows) })
	}
	return p
}

// wallOrder has each project's panes together.
func wallOrder(r *roster.Roster) (panes []*roster.Entry) {
	for _, p := range r.Projects {
		panes = append(panes, p.Panes...)
	}
	return panes
}

// follow makes the plan one of the operator's own, and fits in the leads that are new to it.
func (p *plan) follow(pages layout.Pages, pending bool) {
	leads := map[string]*roster.Entry{}
	for _, e := range p.leads {
		leads[e.ID] = e
	}
	shows := func(id string) bool { return leads[id] != nil }
	closed := func(id string) bool {
		return !slices.ContainsFunc(p.project.Panes, func(e *roster.Entry) bool { return e.ID == id })
	}
	known := pages.IDs()
	for _, e := range p.leads {
		if !pending && !slices.Contains(known, e.ID) {
			pages, p.added = pages.Admit(e.ID, p.area, shows, closed), true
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
		return p.gridPage(lead)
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

// seatPages returns the pages of the grid that have any pane. Their slots count seats, not leads.
func (p *plan) seatPages() (pages []layout.Page) {
	seats := p.seating.Seats
	for first := 0; first < len(seats); {
		page := layout.AgentsFirst(p.area, p.seating.Agents, len(seats), first)
		first += len(page.Slots)
		taken := slices.DeleteFunc(slices.Clone(page.Slots), func(s layout.Slot) bool { return seats[s.Index].Free })
		if len(taken) == 1 { // it has nobody to keep its place among
			page = layout.Zoom(p.area, taken[0].Index)
		}
		if len(taken) > 0 {
			pages = append(pages, page)
		}
	}
	return pages
}

// gridPage returns the page of the grid that has a lead. A free seat's slot has the index -1.
func (p *plan) gridPage(lead int) layout.Page {
	pages, seat := p.seatPages(), p.seating.Index(p.leads[lead].ID)
	at := slices.IndexFunc(pages, func(page layout.Page) bool { return page.Slots[len(page.Slots)-1].Index >= seat })
	page := layout.Page{Slots: pages[at].Slots, Number: at + 1, Count: len(pages)}
	for i, slot := range page.Slots {
		page.Slots[i].Index = p.index(p.seating.Seats[slot.Index].ID)
	}
	return page
}

// asOwn returns the plan as a layout of the operator's own that looks the same while a lead has the focus, but for its gaps.
func (p *plan) asOwn(focus int) plan {
	if p.pages != nil {
		return *p
	}
	shown, seating := p.seatPages(), p.seating
	if p.main { // its one page lacks the previews for which there is no room
		shown, seating.Seats = []layout.Page{p.pageOf(focus)}, slices.DeleteFunc(slices.Clone(seating.Seats), func(s roster.Seat) bool { return s.Free })
	}
	var pages layout.Pages
	for _, page := range shown {
		var boxes []layout.Box
		for _, slot := range page.Slots {
			boxes = append(boxes, layout.Box{ID: seating.Seats[slot.Index].ID, Rect: slot.Box})
		}
		pages = append(pages, layout.TreeOf(boxes, p.area))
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
