// Package overlay is the interface of all that opens over the panes, and the stack of those that are open.
package overlay

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

const (
	maxWidth = 78
	padding  = 4 // a border and a blank on each side
)

// Overlay is something open over the panes. It must be a pointer.
type Overlay interface {
	// Update takes a message, and reports whether the overlay is over. Keys, pastes,
	// the mouse and Beat go to the top one. All get Tick, each new *roster.Roster,
	// and each wire.Event that is neither a roster nor a frame.
	Update(msg tea.Msg) (done bool)
	// Content returns what to show in at most this much room.
	Content(t *theme.Theme, width, height int) Content
	// Traits is asked after every message, so it must be cheap.
	Traits() Traits
}

type (
	// Tick comes each second.
	Tick struct{}
	// Beat comes as often as Traits.Beat asks.
	Beat struct{}
)

// Content is an overlay's picture. Without a box it has only Rows, which fill the room exactly.
type Content struct {
	Title, Keys string
	Rows        []string
	KeyRows     int // of a Page: how many of its last rows tell its keys, if more than one
}

// Shape is how an overlay takes its room.
type Shape int

// The shapes. The prefix key closes all but a Page.
const (
	Box  Shape = iota
	Wide       // a box of the whole width
	Full       // the whole area, with no box
	Page       // in place of the panes: notices show over it, above its keys
)

// Traits is what the console must know of an overlay.
type Traits struct {
	Shape Shape
	Agent string        // of a Page: whose screen is kept current, and whom a command acts on
	Beat  time.Duration // zero for none
}

// Stack is the open overlays.
type Stack struct {
	open    []Overlay // the top one last
	beating bool      // a Beat is on its way
}

// Open puts an overlay on top.
func (s *Stack) Open(o Overlay) { s.open = append(s.open, o) }

// Close takes an overlay away, wherever it is.
func (s *Stack) Close(o Overlay) {
	s.open = slices.DeleteFunc(s.open, func(other Overlay) bool { return other == o })
}

// CloseAll empties the stack.
func (s *Stack) CloseAll() { s.open = nil }

// CloseDialogs leaves only the pages.
func (s *Stack) CloseDialogs() {
	s.open = slices.DeleteFunc(s.open, func(o Overlay) bool { return o.Traits().Shape != Page })
}

// Top returns the overlay that has the keyboard, or nil.
func (s *Stack) Top() Overlay {
	if len(s.open) == 0 {
		return nil
	}
	return s.open[len(s.open)-1]
}

// Page returns the page that shows in place of the panes, or nil.
func (s *Stack) Page() Overlay {
	for _, o := range slices.Backward(s.open) {
		if o.Traits().Shape == Page {
			return o
		}
	}
	return nil
}

// Send gives an overlay a message, and closes it if it is over.
func (s *Stack) Send(o Overlay, msg tea.Msg) {
	if o.Update(msg) {
		s.Close(o)
	}
}

// Broadcast sends every overlay a message.
func (s *Stack) Broadcast(msg tea.Msg) {
	for _, o := range slices.Clone(s.open) {
		s.Send(o, msg)
	}
}

// KeepBeat sets a timer for the top overlay's next Beat, if it wants one.
func (s *Stack) KeepBeat(after func(time.Duration, func())) {
	top := s.Top()
	if top == nil || s.beating || top.Traits().Beat == 0 {
		return
	}
	s.beating = true
	after(top.Traits().Beat, func() {
		s.beating = false
		if s.Top() == top {
			s.Send(top, Beat{})
		}
	})
}

// DrawDialog draws the top overlay over the rows, unless it is a page. It reports whether it drew.
func (s *Stack) DrawDialog(rows []string, t *theme.Theme, width int) bool {
	top := s.Top()
	if top == nil || top.Traits().Shape == Page {
		return false
	}
	boxWidth := width
	switch top.Traits().Shape {
	case Full:
		copy(rows, top.Content(t, width, len(rows)).Rows)
		return true
	case Box:
		boxWidth = min(width, maxWidth)
	}
	box := boxed(top.Content(t, boxWidth-padding, len(rows)-2), t, boxWidth, len(rows))
	x, y := (width-boxWidth)/2, (len(rows)-len(box))/3
	margin := text.Spaces(min(x, 1)) // or the letters beside it would run into its border
	for i, row := range box {
		rows[y+i] = text.Splice(rows[y+i], margin+row+margin, x-len(margin), width)
	}
	return true
}

func boxed(c Content, t *theme.Theme, width, height int) []string {
	lines := lipgloss.DoubleBorder()
	rows, side := []string{Edge(t, lines.TopLeft, t.Bold.Render(text.Label(c.Title)), lines.TopRight, width)}, t.Accent.Render(lines.Left)
	for _, row := range c.Rows[:min(len(c.Rows), height-2)] {
		rows = append(rows, side+" "+text.Fit(text.Even(row), width-padding)+" "+side)
	}
	return append(rows, Edge(t, lines.BottomLeft, t.Muted.Render(text.CutKeys(c.Keys, width-padding)), lines.BottomRight, width))
}

// Edge draws the top or the bottom of a box, between its corners.
func Edge(t *theme.Theme, left, label, right string, width int) string {
	label = " " + text.Cut(label, width-padding) + " "
	return t.Accent.Render(left) + label + t.Accent.Render(strings.Repeat(lipgloss.DoubleBorder().Top, width-2-text.Width(label))+right)
}
