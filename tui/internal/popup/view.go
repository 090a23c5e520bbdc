package popup

import (
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"tiller/config"
	"tiller/session/wire"
	"tiller/tui/internal/overlay"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

// Draw puts the top pop-up over the rows, if there is one.
func (m *Model) Draw(rows []string, t *theme.Theme, painter text.Painter) {
	if !m.Shows() {
		return
	}
	w := m.top()
	box, lines := m.box(w.Popup), lipgloss.DoubleBorder()
	title := t.Bold.Render(text.Label(w.Popup.Title)) + t.Muted.Render(text.Label(" · "+where(&w.Agent)))
	drawn := []string{overlay.Edge(t, lines.TopLeft, title, lines.TopRight, box.W)}
	drawn = w.screen.AppendBody(drawn, painter, box.Inner(), t.Accent.Render(lines.Left))
	drawn = append(drawn, overlay.Edge(t, lines.BottomLeft, m.footer(w, t, box.Inner().W-2), lines.BottomRight, box.W))
	for i, row := range drawn {
		rows[box.Y+i] = text.Splice(rows[box.Y+i], row, box.X, m.area.W)
	}
}

func where(a *wire.Agent) string {
	if a.Branch != nil {
		return *a.Branch
	}
	return text.Place(a.Cwd)
}

func (m *Model) footer(w *window, t *theme.Theme, width int) string {
	status, _ := (&roster.Entry{Agent: w.Agent}).Status()
	switch {
	case w.screen.Scroll != nil:
		return w.screen.Scroll.Footer(width)
	case w.StaleSince != nil:
		return t.Error.Render("its host is out of reach")
	case w.State == wire.Exited:
		return t.Error.Render(text.Label(status)) + t.Muted.Render(" · q closes · "+m.svc.KeysFor(config.Scroll)+" scrolls")
	}
	return t.Muted.Render(m.svc.KeysFor(config.Close) + " ends it")
}

// Cursor returns the top pop-up's cursor, or nil, and whether it wants to hear of every move of the mouse.
func (m *Model) Cursor() (cursor *tea.Cursor, hover bool) {
	w := m.top()
	if w.State == wire.Exited && w.screen.Scroll == nil {
		return nil, false
	}
	return w.screen.CursorIn(m.box(w.Popup).Inner()), w.screen.Hover
}
