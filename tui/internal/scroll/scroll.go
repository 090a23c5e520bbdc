// Package scroll is scroll mode: a still copy of a pane and its history, in
// which the operator moves, searches and selects.
package scroll

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/text"
)

// wheelRows is how far one notch of the wheel scrolls.
const wheelRows = 3

// endOfRow is a column beyond any row.
const endOfRow = math.MaxInt32

type position struct{ x, y int }

func (p position) before(q position) bool { return p.y < q.y || p.y == q.y && p.x < q.x }

// span is a stretch of text, both ends included.
type span struct{ from, to position }

// Model is scroll mode in one pane.
type Model struct {
	// Peek is set when the mouse, not a key, opened it. Then typing leaves it
	// and goes to the agent, as in any terminal.
	Peek bool

	rows          []wire.Row
	width, height int
	top           int
	cursor        position

	anchor   *position // where the selection began
	linewise bool

	prompt   dialog.Query // while a search is typed
	query    string
	backward bool
	found    *span
	missed   bool
}

// New opens at the bottom of a screen, in a window of the given size.
func New(screen wire.Screen, width, height int) *Model {
	// Of a screen that is cropped, the blank rows at the bottom would push its text out of the window.
	lines := screen.Lines
	for len(lines) > max(height, screen.Cursor.Y+1, 0) && strings.TrimSpace(lines[len(lines)-1].Text()) == "" {
		lines = lines[:len(lines)-1]
	}
	m := &Model{rows: slices.Concat(screen.History, lines), width: width, height: height}
	if len(m.rows) == 0 {
		m.rows = []wire.Row{{}}
	}
	m.top = m.lastTop()
	m.moveTo(position{screen.Cursor.X, len(screen.History) + screen.Cursor.Y})
	return m
}

// Fits reports whether the window still has this size.
func (m *Model) Fits(width, height int) bool { return m.width == width && m.height == height }

func (m *Model) lastTop() int { return max(0, len(m.rows)-m.height) }

// moveTo moves the cursor, and the window if it must.
func (m *Model) moveTo(p position) {
	m.cursor = position{max(0, min(p.x, m.width-1)), max(0, min(p.y, len(m.rows)-1))}
	m.top = max(m.cursor.y-m.height+1, min(m.top, m.cursor.y))
}

// scroll moves the window and the cursor together.
func (m *Model) scroll(rows int) {
	m.top = max(0, min(m.top+rows, m.lastTop()))
	m.moveTo(position{m.cursor.x, max(m.top, min(m.cursor.y+rows, m.top+m.height-1))})
}

// Wheel scrolls by a notch, and reports whether a peek is back at the bottom.
func (m *Model) Wheel(up bool) (done bool) {
	if up {
		m.scroll(-wheelRows)
	} else {
		m.scroll(wheelRows)
	}
	return m.Resting()
}

// Resting reports whether a peek shows nothing that the live pane would not.
func (m *Model) Resting() bool { return m.Peek && m.top == m.lastTop() && m.anchor == nil }

// Drag selects from one cell of the window to another, which may lie outside
// it. The first cell counts only when a drag begins.
func (m *Model) Drag(fromX, fromY, x, y int) {
	if m.anchor == nil {
		m.anchor, m.linewise = &position{fromX, min(m.top+fromY, len(m.rows)-1)}, false
	}
	m.moveTo(position{x, m.top + y})
}

// Click moves the cursor to a cell of the window, and drops the selection.
func (m *Model) Click(x, y int) {
	m.anchor = nil
	m.moveTo(position{x, m.top + y})
}

// line returns the first and last row of the wrapped line that row y is in.
func (m *Model) line(y int) (first, last int) {
	for first = y; first > 0 && m.rows[first-1].Wrapped; {
		first--
	}
	for last = y; last < len(m.rows)-1 && m.rows[last].Wrapped; {
		last++
	}
	return first, last
}

// selection returns the selected text's span; with no selection, the cursor's line.
func (m *Model) selection() span {
	s := span{m.cursor, m.cursor}
	if m.anchor != nil && m.anchor.before(m.cursor) {
		s.from = *m.anchor
	} else if m.anchor != nil {
		s.to = *m.anchor
	}
	if m.anchor == nil || m.linewise {
		first, _ := m.line(s.from.y)
		_, last := m.line(s.to.y)
		s = span{position{0, first}, position{endOfRow, last}}
	}
	return s
}

// columns returns the part of row y that is in the span, as a half-open range.
func (s span) columns(y int) (start, end int) {
	if y < s.from.y || y > s.to.y {
		return 0, 0
	}
	start, end = 0, endOfRow
	if y == s.from.y {
		start = s.from.x
	}
	if y == s.to.y {
		end = min(s.to.x, endOfRow-1) + 1
	}
	return start, end
}

// Take returns the selected text, with a wrapped line as one, and drops the selection.
func (m *Model) Take() string {
	var lines []string
	var line strings.Builder
	s := m.selection()
	for y := s.from.y; y <= s.to.y; y++ {
		start, end := s.columns(y)
		for c := range text.Cells(m.rows[y]) {
			if c.X+c.Width > start && c.X < end {
				line.WriteString(c.Text)
			}
		}
		if !m.rows[y].Wrapped || y == s.to.y {
			lines = append(lines, strings.TrimRight(line.String(), " "))
			line.Reset()
		}
	}
	m.anchor = nil
	return strings.Join(lines, "\n")
}

// View draws the window.
func (m *Model) View(p text.Painter) []string {
	marked := span{to: position{y: -1}}
	if m.anchor != nil {
		marked = m.selection()
	} else if m.found != nil {
		marked = *m.found
	}
	view := make([]string, m.height)
	for i := range view {
		var row wire.Row
		if m.top+i < len(m.rows) {
			row = m.rows[m.top+i]
		}
		start, end := marked.columns(m.top + i)
		view[i] = p.Row(row, m.width, start, end)
	}
	return view
}

// Cursor returns the cursor's cell in the window, if it shows.
func (m *Model) Cursor() (x, y int, visible bool) {
	return m.cursor.x, m.cursor.y - m.top, !m.Peek && !m.prompt.Open()
}

// Footer returns the line for the pane's bottom border, with any more hints before its own.
func (m *Model) Footer(width int, hints ...string) string {
	if m.prompt.Open() {
		return text.Even(m.prompt.View(m.width / 2))
	}
	where := fmt.Sprintf("scroll %d/%d · ", m.lastTop()-m.top, m.lastTop())
	switch {
	case m.missed:
		return where + "not found: " + text.Label(m.query)
	case m.Peek:
		return where + "type or Esc to return"
	case m.anchor != nil:
		return where + "y copy · Esc cancel"
	}
	return where + text.CutKeys(strings.Join(append(hints, "/ search", "v select", "y copy", "q leave"), " · "), width-text.Width(where))
}
