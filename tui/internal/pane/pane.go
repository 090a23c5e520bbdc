// Package pane shows one agent's screen in a titled box.
package pane

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"tiller/session/wire"
	"tiller/tui/internal/layout"
	"tiller/tui/internal/scroll"
	"tiller/tui/internal/text"
)

// maxRows guards against a frame of absurd size.
const maxRows = 1000

// Model is the console's copy of one screen.
type Model struct {
	wire.Terminal
	Scroll *scroll.Model // nil while the pane is live

	rows []wire.Row

	// Each row as last drawn, "" if it has changed, and what it was drawn for.
	painted     []string
	paintedFor  rowLook
	paintedLeft int

	border border
}

type rowLook struct {
	painter text.Painter
	width   int
	side    string // of the border
}

// Apply takes a frame.
func (m *Model) Apply(f *wire.Frame) {
	if m.Terminal = f.Terminal; len(m.rows) != f.Rows {
		n := max(0, min(f.Rows, maxRows))
		m.rows, m.painted = make([]wire.Row, n), make([]string, n)
	}
	for _, c := range f.Changed {
		if c.Y >= 0 && c.Y < len(m.rows) {
			m.rows[c.Y], m.painted[c.Y] = c.Row, ""
		}
	}
}

// Top returns the first row that shows in a window of this height. A screen
// that is taller is cropped to where the action is: its last text, or its cursor.
func (m *Model) Top(height int) int {
	if len(m.rows) <= height {
		return 0
	}
	last := len(m.rows) - 1
	for last > 0 && strings.TrimSpace(m.rows[last].Text()) == "" {
		last--
	}
	top := last - height + 1
	if m.Cursor.Visible {
		top = max(min(top, m.Cursor.Y), m.Cursor.Y-height+1)
	}
	return max(0, min(top, len(m.rows)-height))
}

// Left returns the first column that shows in a window of this width. It moves
// by half a window, and only to keep the cursor in sight.
func (m *Model) Left(width int) int {
	if !m.Cursor.Visible || m.Cursor.X < width || m.Cols <= width {
		return 0
	}
	step := max(1, width/2)
	return min((m.Cursor.X-width)/step*step+step, m.Cols-width)
}

// from returns a row without its first columns.
func from(row wire.Row, left int) (rest wire.Row) {
	if left == 0 {
		return row
	}
	for cell := range text.Cells(row) {
		if cell.X >= left {
			rest.Spans = append(rest.Spans, wire.Span{Text: cell.Text, Style: cell.Style})
		} else if over := cell.X + cell.Width - left; over > 0 {
			rest.Spans = append(rest.Spans, wire.Span{Text: text.Spaces(over)})
		}
	}
	return rest
}

// Freeze returns what a window of this size shows.
func (m *Model) Freeze(width, height int) (s wire.Screen) {
	top := m.Top(height)
	for _, row := range m.rows[top:min(top+height, len(m.rows))] {
		s.Lines = append(s.Lines, from(row, m.Left(width)))
	}
	return s
}

// AppendBody adds the screen's rows, each between two sides, for a box that another draws.
func (m *Model) AppendBody(rows []string, painter text.Painter, area layout.Rect, side string) []string {
	m.endScrollIfResized(area)
	return m.appendBody(rows, rowLook{painter, area.W, side}, area.H)
}

func (m *Model) endScrollIfResized(area layout.Rect) {
	if m.Scroll != nil && !m.Scroll.Fits(area.W, area.H) {
		m.Scroll = nil
	}
}

// appendBody adds the rows between the top and the bottom of the border.
func (m *Model) appendBody(rows []string, look rowLook, height int) []string {
	if m.Scroll != nil {
		for _, row := range m.Scroll.View(look.painter) {
			rows = append(rows, look.side+row+look.side)
		}
		return rows
	}
	if left := m.Left(look.width); look != m.paintedFor || left != m.paintedLeft {
		m.paintedFor, m.paintedLeft = look, left
		clear(m.painted)
	}
	top := m.Top(height)
	for y := top; y < top+height; y++ {
		if y >= len(m.rows) {
			rows = append(rows, look.side+text.Spaces(look.width)+look.side)
			continue
		}
		if m.painted[y] == "" {
			m.painted[y] = look.side + look.painter.Row(from(m.rows[y], m.paintedLeft), look.width, 0, 0) + look.side
		}
		rows = append(rows, m.painted[y])
	}
	return rows
}

// hostDefaultShape is the shape that Bubble Tea encodes as DECSCUSR 0, which
// keeps the cursor that the operator has chosen.
const hostDefaultShape tea.CursorShape = -1

// CursorIn returns the cursor of a pane whose inside is at area, or nil.
func (m *Model) CursorIn(area layout.Rect) *tea.Cursor {
	c := m.Cursor
	if c.X, c.Y = c.X-m.Left(area.W), c.Y-m.Top(area.H); m.Scroll != nil {
		c = wire.Cursor{}
		c.X, c.Y, c.Visible = m.Scroll.Cursor()
	}
	if !c.Visible || !area.Contains(area.X+c.X, area.Y+c.Y) {
		return nil
	}
	cursor := &tea.Cursor{Position: tea.Position{X: area.X + c.X, Y: area.Y + c.Y}, Shape: hostDefaultShape}
	if c.Shape >= 1 && c.Shape <= 6 {
		cursor.Shape, cursor.Blink = tea.CursorShape((c.Shape-1)/2), c.Shape%2 == 1
	}
	return cursor
}
