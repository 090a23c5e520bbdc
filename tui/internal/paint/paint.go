// Package paint puts a Bubble Tea model's view on the terminal.
//
// Bubble Tea's renderer looks at every cell for each paint, and then waits for its next frame.
// So it is given the view without its text and cursor, and keeps the terminal's modes, title and
// clipboard. A Screen is its output, and between its writes sends the cells that have changed.
package paint

import (
	"bytes"
	"slices"
	"sync"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
)

// cursor is the terminal's. Its zero value is hidden.
type cursor struct {
	x, y    int
	visible bool
	shape   int // the parameter of DECSCUSR; 0 is the operator's own
}

func cursorOf(c *tea.Cursor) cursor {
	if c == nil {
		return cursor{}
	}
	shape := int(c.Shape)*2 + 2
	if c.Blink {
		shape--
	}
	return cursor{c.X, c.Y, true, shape}
}

// Screen is the operator's terminal.
type Screen struct {
	term.File

	mu     sync.Mutex
	ready  bool // false from a change of size until Bubble Tea has erased the screen, as it then does
	synced bool // the terminal can hold a paint back until it is whole
	method ansi.Method
	brush  brush

	rows, shown         []string
	cursor, shownCursor cursor
	old, cells          []cell // room for one row
}

// New returns a screen that is silent until it has been told its size.
func New(terminal term.File) *Screen { return &Screen{File: terminal, method: ansi.WcWidth} }

// update takes the messages that describe the terminal.
func (s *Screen) update(msg tea.Msg) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		s.ready, s.shown = false, make([]string, msg.Height)
		s.old, s.cells = make([]cell, msg.Width), make([]cell, msg.Width)
	case tea.ColorProfileMsg:
		s.brush.profile, s.brush.reduced = msg.Profile, nil
		s.startOver()
	case tea.ModeReportMsg:
		s.synced = s.synced || msg.Mode == ansi.ModeSynchronizedOutput && msg.Value == ansi.ModeReset
		if HasGraphemes(msg) && s.method != ansi.GraphemeWidth {
			s.method = ansi.GraphemeWidth
			s.brush.write(ansi.SetModeUnicodeCore) // Bubble Tea resets it, but would set it only with its next write
			s.startOver()
		}
	}
}

// HasGraphemes reports whether a terminal has said that it can measure whole clusters.
func HasGraphemes(report tea.ModeReportMsg) bool {
	return report.Mode == ansi.ModeUnicodeCore && (report.Value.IsSet() || report.Value == ansi.ModeReset)
}

// startOver has the next paint draw everything.
func (s *Screen) startOver() {
	if s.ready && slices.ContainsFunc(s.shown, func(row string) bool { return row != "" }) {
		s.brush.write(ansi.EraseEntireScreen)
		clear(s.shown)
	}
}

func (s *Screen) paint(rows []string, c cursor) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rows, s.cursor = rows, c
	_ = s.flush() // a terminal that has gone is noticed by its reader
}

// Write is for Bubble Tea. What that erases is painted again at once.
func (s *Screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !bytes.Contains(p, []byte(ansi.EraseEntireScreen)) {
		return s.File.Write(p)
	}
	s.brush.out, s.brush.x, s.ready = append(s.brush.out, p...), unknown, true
	clear(s.shown)
	return len(p), s.flush()
}

func (s *Screen) flush() error {
	if !s.ready {
		return nil
	}
	b := &s.brush
	s.drawRows()
	s.drawCursor()
	if len(b.out) == 0 {
		return nil
	}
	_, err := s.File.Write(b.out)
	b.out = b.out[:0]
	return err
}

func (s *Screen) drawRows() {
	b, begun := &s.brush, false
	for y, shown := range s.shown {
		var row string
		if y < len(s.rows) {
			row = s.rows[y]
		}
		if row == shown {
			continue
		}
		if !begun {
			begun = true
			s.begin()
		}
		split(s.old, shown, s.method)
		split(s.cells, row, s.method)
		b.row(y, s.old, s.cells)
		s.shown[y] = row
	}
	if begun {
		s.end()
	}
}

// begin turns wrapping off, so that a row that the terminal finds too wide disturbs no other.
func (s *Screen) begin() {
	if s.synced {
		s.brush.write(ansi.SetModeSynchronizedOutput)
	} else if s.shownCursor.visible {
		s.brush.write(ansi.HideCursor)
		s.shownCursor.visible = false
	}
	s.brush.write(ansi.ResetModeAutoWrap)
}

func (s *Screen) end() {
	s.brush.take(pen{})
	s.brush.write(ansi.SetModeAutoWrap)
	s.drawCursor()
	if s.synced {
		s.brush.write(ansi.ResetModeSynchronizedOutput)
	}
}

func (s *Screen) drawCursor() {
	b, want, shown := &s.brush, s.cursor, &s.shownCursor
	if want.visible {
		b.moveTo(want.x, want.y)
	}
	if want.visible && want.shape != shown.shape {
		b.write(ansi.SetCursorStyle(want.shape))
		shown.shape = want.shape
	}
	switch {
	case want.visible == shown.visible:
	case want.visible:
		b.write(ansi.ShowCursor)
	default:
		b.write(ansi.HideCursor)
	}
	shown.visible = want.visible
}
