package paint

import (
	"time"

	tea "charm.land/bubbletea/v2"
)

// echoWait is how long the view after a key waits for another message. Most keys go to an agent
// and change nothing until their echo comes, and to draw meanwhile would only hold that up.
const echoWait = 3 * time.Millisecond

// due says that no message has followed a key.
type due struct{}

// Model is one that uses the alternate screen, and is changed in place by its Update.
type Model interface {
	tea.Model
	// Rows is View with the text apart. Each row begins with no style.
	Rows() ([]string, tea.View)
}

type model struct {
	Model
	screen *Screen
	timer  *time.Timer // sends due
	typed  bool        // the last message was a key
	waits  bool        // the timer runs
	modes  tea.View    // as Bubble Tea was last given them
}

// Showing returns a model whose view goes to the screen. send is its program's.
func (s *Screen) Showing(m Model, send func(tea.Msg)) tea.Model {
	timer := time.AfterFunc(time.Hour, func() { send(due{}) })
	timer.Stop()
	return &model{Model: m, screen: s, timer: timer}
}

func (m *model) Update(msg tea.Msg) (_ tea.Model, cmd tea.Cmd) {
	_, m.typed = msg.(tea.KeyPressMsg)
	if _, isOwn := msg.(due); !isOwn {
		m.screen.update(msg)
		_, cmd = m.Model.Update(msg)
	}
	return m, cmd
}

func (m *model) View() tea.View {
	if m.typed {
		if !m.waits {
			m.waits = true
			m.timer.Reset(echoWait)
		}
		return m.modes
	}
	rows, v := m.Rows()
	m.screen.paint(rows, cursorOf(v.Cursor))
	m.timer.Stop()
	v.Cursor = nil
	m.waits, m.modes = false, v
	return v
}
