package paint

import tea "charm.land/bubbletea/v2"

// Model is one that uses the alternate screen, and is changed in place by its Update.
type Model interface {
	tea.Model
	// Rows is View with the text apart. Each row begins with no style.
	Rows() ([]string, tea.View)
}

type model struct {
	Model
	screen *Screen
}

// Showing returns a model whose view goes to the screen.
func (s *Screen) Showing(m Model) tea.Model { return model{m, s} }

func (m model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	m.screen.update(msg)
	_, cmd := m.Model.Update(msg)
	return m, cmd
}

func (m model) View() tea.View {
	rows, v := m.Rows()
	m.screen.paint(rows, cursorOf(v.Cursor))
	v.Cursor = nil
	return v
}
