package grid

import (
	"slices"

	"tiller/tui/internal/layout"
	"tiller/tui/internal/pane"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

// gap is the place that a closed pane has left on the page.
type gap struct {
	box    layout.Rect
	before int // the index of the placed pane that is drawn after it

	theme *theme.Theme // that rows were drawn in
	rows  []string
}

func (g *gap) draw(canvas *text.Canvas, look pane.Look) {
	if g.theme != look.Theme {
		g.theme, g.rows = look.Theme, slices.Repeat([]string{text.Spaces(g.box.W)}, g.box.H)
		hint := text.Cut("free for the next agent · "+look.LayoutKeys+" closes up", g.box.W)
		g.rows[g.box.H/2] = text.Fit(text.Spaces((g.box.W-text.Width(hint))/2)+look.Theme.Muted.Render(hint), g.box.W)
	}
	canvas.Add(g.box.Y, g.rows)
}

// drawGaps draws those that come before a placed pane.
func (m *Model) drawGaps(canvas *text.Canvas, look pane.Look, before int) {
	for i := range m.gaps {
		if m.gaps[i].before == before {
			m.gaps[i].draw(canvas, look)
		}
	}
}

func (m *Model) gapAt(x, y int) (layout.Rect, bool) {
	if i := slices.IndexFunc(m.gaps, func(g gap) bool { return g.box.Contains(x, y) }); i >= 0 {
		return m.gaps[i].box, true
	}
	return layout.Rect{}, false
}

// HasGaps reports whether a closed pane's place is on show.
func (m *Model) HasGaps() bool { return len(m.gaps) > 0 || m.Walled() && m.plan.seating.HasFree() }

// CloseUp seats every project's panes afresh, by their numbers.
func (m *Model) CloseUp() { m.seats, m.cards = &roster.Seatings{}, roster.Seating{} }
