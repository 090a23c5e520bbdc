// Package screen is the terminal that an agent draws on. It is a part of the
// tiller application, not an API.
//
// Output is parsed once, here. The cells live in vt10x, one instance each for
// the main and the alternate screen, which only ever sees the few well-formed
// sequences that it gets right (store.go), and those only when somebody looks
// (grid.go). This front layer owns what vt10x lacks: grapheme clusters, styles,
// modes, history, reflow and queries. It also encodes input for the modes that
// the program has set.
//
// A Screen does no I/O, has no clock and is not safe for concurrent use.
package screen

import (
	"fmt"
	"runtime/debug"
)

// Size limits. A wide character needs two columns; the maxima are beyond any
// real display and bound the memory of one screen.
const (
	MinCols = 2
	MinRows = 1
	MaxCols = 1000
	MaxRows = 500
)

// Options configure a Screen. The callbacks may be nil and run inside Write.
type Options struct {
	Cols, Rows int
	Scrollback int    // lines of history; a wrapped line counts once
	Version    string // reported by XTVERSION

	Reply  func([]byte) // gets each answer to a query, whole, to keep
	Notify func(Event)
	// Scrolled gets each row that leaves the top of the main screen. The text
	// is a part of a block of history: clone it to keep it for long.
	Scrolled func(text string, wrapped bool)
}

// EventKind says what an Event reports.
type EventKind uint8

// The kinds of Event.
const (
	Title     EventKind = iota + 1 // Data is the title, without control characters
	Bell                           //
	Clipboard                      // Data is the decoded text of an OSC 52 write
	Command                        // a status or notification OSC: Code, and in Data what follows it
	Reset                          // a full reset
	Modes                          // the program changed how input is encoded
)

// Event is something that a program said beside drawing.
type Event struct {
	Kind EventKind
	Code int
	Data string
}

// Cursor is the cursor as a viewer should draw it.
type Cursor struct {
	X, Y    int
	Visible bool
	Shape   int // the DECSCUSR parameter, 0 to 6
}

// View is a whole frame. Its lines are never modified, and a row that did not
// change between two views has the same pointer in both.
type View struct {
	Cols   int
	Lines  []*Line
	Cursor Cursor
	Alt    bool
}

// cursor is the state that DECSC saves.
type cursor struct {
	x, y     int
	wrapNext bool // the last column was just filled
	origin   bool
	pen      Style
	charsets [4]byte
	shift    int
}

// buffer is the main or the alternate screen.
type buffer struct {
	*grid
	saved cursor
	kitty []int // the kitty keyboard protocol keeps a stack per screen
}

// Screen is a terminal emulator.
type Screen struct {
	opt        Options
	cols, rows int
	parser     parser

	main, alt   buffer  // alt has no grid until first used
	buf         *buffer // the one in use
	cur         cursor
	top, bottom int // the scroll region, inclusive
	tabs        []bool
	modes       modes
	colors      Colors

	table   *table
	penID   styleID
	penFor  Style // the style that penID stands for
	last    rune  // the glyph printed last, for REP
	joining bool  // nothing but text and SGR came since, so it may still grow

	history history

	// Memory that is used again for each row.
	scratch rowBuilder
	tiles   []tile
	packed  []byte

	holds uint64 // counts synchronized frames
	held  *View  // the frame from before the open one
}

// New returns a blank screen. Its size is clamped to the limits.
func New(opt Options) *Screen {
	s := &Screen{opt: opt, colors: DefaultColors, history: history{limit: opt.Scrollback}}
	s.cols, s.rows = clampSize(opt.Cols, opt.Rows)
	s.rebuild()
	return s
}

func clampSize(cols, rows int) (int, int) {
	return clamp(cols, MinCols, MaxCols), clamp(rows, MinRows, MaxRows)
}

func clamp(v, low, high int) int { return max(low, min(v, high)) }

// rebuild starts over with nothing of the old state but history.
func (s *Screen) rebuild() {
	s.parser = parser{}
	s.table = newTable()
	s.penID, s.penFor = 0, Style{}
	s.main = buffer{grid: newGrid(s.cols, s.rows)}
	s.fullReset()
}

func (s *Screen) fullReset() {
	s.main = buffer{grid: s.main.grid}
	s.alt = buffer{}
	s.buf = &s.main
	s.cur, s.last, s.joining = cursor{}, 0, false
	s.top, s.bottom = 0, s.rows-1
	s.modes = defaultModes
	s.tabs = nil
	s.growTabs()
	s.eraseRows(0, s.rows)
	s.Release()
}

// Write interprets output. An error means that the emulator failed and has
// reset itself; the screen is still usable.
func (s *Screen) Write(p []byte) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("terminal emulator failed and was reset: %v\n%s", cause, debug.Stack())
			s.rebuild()
		}
	}()
	s.parse(p)
	return nil
}

// Size returns the columns and rows.
func (s *Screen) Size() (cols, rows int) { return s.cols, s.rows }

// View returns the last whole frame: while a synchronized frame is open, the
// one before it.
func (s *Screen) View() View {
	if s.held != nil {
		return *s.held
	}
	s.buf.commit()
	return s.frame(s.buf.store.park(s.cur.x, s.cur.y))
}

func (s *Screen) frame(x, y int) View {
	return View{
		Cols:   s.cols,
		Lines:  s.lines(s.buf.grid),
		Cursor: Cursor{X: x, Y: y, Visible: s.modes.cursorVisible, Shape: s.modes.cursorShape},
		Alt:    s.buf == &s.alt,
	}
}

// History returns the rows above the main screen, oldest first. Taking it is
// cheap; the rows are decoded on demand and may be read from any goroutine.
func (s *Screen) History() Rows { return s.history.snapshot() }

// Hold identifies the open synchronized frame, and is 0 if there is none. The
// caller has the clock, and calls Release when a frame stays open too long.
func (s *Screen) Hold() uint64 {
	if !s.modes.synchronized {
		return 0
	}
	return s.holds
}

// Release ends the open synchronized frame.
func (s *Screen) Release() {
	s.modes.synchronized, s.held = false, nil
}

// Rest tells the screen that its program has gone quiet, so that it may trade
// time for memory. It changes nothing that can be seen.
func (s *Screen) Rest() {
	s.main.rest()
	if s.alt.grid != nil {
		s.alt.rest()
	}
	s.history.compress()
	s.scratch, s.tiles, s.packed = rowBuilder{}, nil, nil
}

// Unpacked returns how many bytes have gone to history since the last Rest.
func (s *Screen) Unpacked() int { return s.history.unpacked }

func (s *Screen) notify(e Event) {
	if s.opt.Notify != nil {
		s.opt.Notify(e)
	}
}
