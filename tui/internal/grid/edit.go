package grid

import (
	"errors"
	"slices"

	"tiller/config"
	"tiller/session/wire"
	"tiller/tui/internal/layout"
)

var (
	errCramped = errors.New("the window is too small for your own layout, which comes back when there is room")
	errAlone   = errors.New("this is the project's only pane on show")
	errNoFocus = errors.New("no agent has the focus")
)

// editable leaves the zoom and the wall, and returns the layout as one of the operator's own.
func (m *Model) editable() (plan, error) {
	if m.Layout == config.LayoutWall {
		m.setLayout(m.beforeWall)
	}
	m.Zoom = false
	m.Arrange(m.roster, m.area)
	at := m.plan.index(m.roster.Lead(m.focus))
	if at < 0 {
		return plan{}, errNoFocus
	}
	own := m.plan.asOwn(at)
	if own.cramped {
		return own, errCramped
	}
	return own, nil
}

func (m *Model) keep(project string, pages layout.Pages) {
	m.own = m.own.withPages(wire.OwnLayout{Project: project, Cols: m.area.W, Rows: m.area.H}, pages, m.roster)
}

// Swap exchanges the focused pane with the next, or with a step of -1 the previous.
func (m *Model) Swap(step int) error {
	own, err := m.editable()
	if err != nil {
		return err
	}
	n := len(own.leads)
	if n < 2 {
		return errAlone
	}
	at := own.index(m.roster.Lead(m.focus))
	m.keep(m.project, own.pages.Swap(own.leads[at].ID, own.leads[(at+step+n)%n].ID))
	return nil
}

// Hide takes the focused pane out of the layout until it has the focus again.
func (m *Model) Hide() error {
	lead := m.roster.Lead(m.focus)
	at := m.plan.index(lead)
	switch {
	case at < 0:
		return errNoFocus
	case len(m.plan.leads) < 2:
		return errAlone
	case at == len(m.plan.leads)-1:
		m.SetFocus(m.along(at, -1).ID)
	default:
		m.SetFocus(m.along(at, 1).ID)
	}
	m.own = m.own.hiding(lead, m.roster)
	return nil
}

// Split is half of a pane's box, which waits for another pane.
type Split struct {
	Cols, Rows int // that the other will have

	project, lead string
	pages         layout.Pages
	down          bool
}

// PlanSplit changes nothing of the layout until Fill.
func (m *Model) PlanSplit(down bool) (Split, error) {
	own, err := m.editable()
	if err != nil {
		return Split{}, err
	}
	lead := m.roster.Lead(m.focus)
	box, _ := m.boxOf(lead)
	if !layout.CanSplit(box, down) {
		return Split{}, errors.New("this pane is too small to split")
	}
	if down {
		box.H /= 2
	} else {
		box.W /= 2
	}
	return Split{Cols: box.Inner().W, Rows: box.Inner().H, project: m.project, lead: lead, pages: own.pages, down: down}, nil
}

// Await keeps new panes out of the layout, so that none is resized for the one that a split is about to get.
func (m *Model) Await(s Split) {
	m.keep(s.project, s.pages)
	m.pending = true
}

// Fill puts a pane in a split. With no id, it only ends the wait.
func (m *Model) Fill(s Split, id string) {
	m.pending = false
	if id != "" {
		m.keep(s.project, s.pages.Split(s.lead, id, s.down))
	}
}

// Grip is a border that can be moved.
type Grip struct {
	divider layout.Divider
	project string
	pages   layout.Pages // that the divider is in
	lead    string       // or else the agent that it parts from its shell
}

// grips returns those of the page on show.
func (m *Model) grips(own plan) (grips []Grip) {
	lead := m.plan.leads[m.anchor].ID
	for _, tiling := range own.tilings {
		if slices.ContainsFunc(tiling.Boxes, func(b layout.Box) bool { return b.ID == lead }) {
			for _, d := range tiling.Dividers {
				grips = append(grips, Grip{divider: d, project: m.project, pages: own.pages})
			}
		}
	}
	for _, slot := range m.page.Slots {
		id := m.plan.leads[slot.Index].ID
		d, fits := layout.Beside(slot.Box, m.own.Shares[id])
		if isPreview := slot.Box.Inner() != slot.Size; fits && !isPreview && m.roster.ShellOf(id) != nil {
			grips = append(grips, Grip{divider: d, lead: id})
		}
	}
	return grips
}

// GripAt returns the border that covers a cell, if it can be moved.
func (m *Model) GripAt(x, y int) (Grip, bool) {
	under, _ := m.At(x, y)
	if m.Zoom || m.plan.cramped || len(m.page.Slots) == 0 || under.Box.Inner().Contains(x, y) {
		return Grip{}, false
	}
	grips := m.grips(m.plan.asOwn(m.anchor))
	if at := slices.IndexFunc(grips, func(g Grip) bool { return g.divider.Covers(x, y) }); at >= 0 {
		return grips[at], true
	}
	return Grip{}, false
}

// Pull moves a border from where it was gripped. Of dx and dy, only the one across it counts.
func (m *Model) Pull(g Grip, dx, dy int) {
	to := g.divider.At + dx
	if g.divider.Down {
		to = g.divider.At + dy
	}
	switch {
	case g.lead != "":
		m.own = m.own.withShare(g.lead, g.divider.ShareAt(to), m.roster)
	case to != g.divider.At || m.plan.pages != nil:
		m.keep(g.project, g.pages.Move(g.divider, to))
	}
}

// Resize moves a border of the focused pane, by dx or dy.
func (m *Model) Resize(dx, dy int) error {
	own, err := m.editable()
	if err != nil {
		return err
	}
	if m.HasGaps() { // an own layout has none, so its borders are not those on show
		m.keep(m.project, own.pages)
		m.Arrange(m.roster, m.area)
		own = m.plan
	}
	grips := m.grips(own)
	var dividers []layout.Divider
	for _, g := range grips {
		dividers = append(dividers, g.divider)
	}
	focused, _ := m.Showing(m.focus)
	d, found := layout.Nearest(dividers, focused.Box, dy != 0)
	if !found {
		return errors.New("this pane has no neighbour that way to give room or take it")
	}
	m.Pull(grips[slices.Index(dividers, d)], dx, dy)
	return nil
}
