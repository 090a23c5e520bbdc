package scroll

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"tiller/tui/internal/host"
	"tiller/tui/internal/text"
)

// Outcome is what the pane should do after input.
type Outcome int

// The outcomes.
const (
	Stay    Outcome = iota
	Leave           // go back to the live pane
	Copy            // copy what Take returns, and leave
	Forward         // leave, and give the input to the agent
)

// Update takes a key or a paste.
func (m *Model) Update(msg tea.Msg) Outcome {
	if m.prompt.Open() {
		m.updatePrompt(msg)
		return Stay
	}
	var key string
	if press, ok := msg.(tea.KeyPressMsg); ok {
		key = host.Latin(press).String()
	}
	if m.Peek && !slices.Contains([]string{"esc", "up", "down", "pgup", "pgdown"}, key) {
		return Forward
	}
	m.missed = false
	switch key {
	case "esc":
		if m.anchor == nil {
			return Leave
		}
		m.anchor = nil
	case "q", "ctrl+c":
		return Leave
	case "y", "enter":
		return Copy
	case "v", "V", "space":
		if m.anchor != nil && m.linewise == (key == "V") {
			m.anchor = nil
		} else if m.linewise = key == "V"; m.anchor == nil {
			m.anchor = new(m.cursor)
		}
	case "/", "?":
		m.openPrompt(key)
	case "n", "N":
		m.search(m.backward != (key == "N"))
	default:
		m.move(key)
	}
	return Stay
}

func (m *Model) move(key string) {
	x, y := m.cursor.x, m.cursor.y
	if m.Peek && (key == "up" || key == "down") { // it has no cursor to move
		key = map[string]string{"up": "ctrl+y", "down": "ctrl+e"}[key]
	}
	switch key {
	case "up", "k":
		m.moveTo(position{x, y - 1})
	case "down", "j":
		m.moveTo(position{x, y + 1})
	case "left", "h":
		m.moveTo(position{m.cellAt(x-1, y).X, y})
	case "right", "l":
		c := m.cellAt(x, y)
		m.moveTo(position{c.X + c.Width, y})
	case "0", "^", "home":
		m.moveTo(position{0, y})
	case "$", "end":
		m.moveTo(position{text.Width(strings.TrimRight(m.rows[y].Text(), " ")) - 1, y})
	case "w", "b", "e":
		m.moveByWord(key)
	case "g":
		m.moveTo(position{})
	case "G":
		m.moveTo(position{0, len(m.rows)})
	case "ctrl+y":
		m.scroll(-1)
	case "ctrl+e":
		m.scroll(1)
	case "ctrl+u":
		m.scroll(-m.height / 2)
	case "ctrl+d":
		m.scroll(m.height / 2)
	case "pgup", "ctrl+b":
		m.scroll(-m.height)
	case "pgdown", "ctrl+f":
		m.scroll(m.height)
	}
}

// cellAt returns the cell that covers a column, which is a blank past the row's end.
func (m *Model) cellAt(x, y int) text.Cell {
	for c := range text.Cells(m.rows[y]) {
		if x < c.X+c.Width {
			return c
		}
	}
	return text.Cell{Text: " ", X: x, Width: 1}
}

// moveByWord takes a word for whatever stands between blanks, so that a path
// or a URL is one.
func (m *Model) moveByWord(key string) {
	step := 1
	if key == "b" {
		step = -1
	}
	for y := m.cursor.y; y >= 0 && y < len(m.rows); y += step {
		cells := slices.Collect(text.Cells(m.rows[y]))
		blank := func(i int) bool { return i < 0 || i >= len(cells) || cells[i].Text == " " }
		var stops []position
		for i, c := range cells {
			if !blank(i) && (key == "e" && blank(i+1) || key != "e" && blank(i-1)) {
				stops = append(stops, position{c.X, y})
			}
		}
		if step < 0 {
			slices.Reverse(stops)
		}
		for _, p := range stops {
			if step > 0 && m.cursor.before(p) || step < 0 && p.before(m.cursor) {
				m.moveTo(p)
				return
			}
		}
	}
}
