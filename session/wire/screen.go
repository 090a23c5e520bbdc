package wire

import "strings"

// Color is "" for the terminal's default, a palette index such as "9", or "#rrggbb".
type Color string

// Style is how text looks.
type Style struct {
	FG             Color  `json:"fg,omitempty"`
	BG             Color  `json:"bg,omitempty"`
	Bold           bool   `json:"bold,omitempty"`
	Dim            bool   `json:"dim,omitempty"`
	Italic         bool   `json:"italic,omitempty"`
	Blink          bool   `json:"blink,omitempty"`
	Reverse        bool   `json:"reverse,omitempty"`
	Hidden         bool   `json:"hidden,omitempty"`
	Strike         bool   `json:"strike,omitempty"`
	Underline      uint8  `json:"underline,omitempty"` // 1 to 5: single, double, curly, dotted, dashed
	UnderlineColor Color  `json:"underline_color,omitempty"`
	Link           string `json:"link,omitempty"`
}

// Span is text in one style. No grapheme cluster spans two.
type Span struct {
	Text string `json:"text"`
	Style
}

// Row is one row of a screen.
type Row struct {
	Spans   []Span `json:"spans,omitempty"`
	Wrapped bool   `json:"wrapped,omitempty"` // the line goes on in the next row
}

// Text returns the row without its styles.
func (r Row) Text() string {
	var b strings.Builder
	for _, s := range r.Spans {
		b.WriteString(s.Text)
	}
	return b.String()
}

// Cursor is a terminal's cursor, counted from 0.
type Cursor struct {
	X       int  `json:"x"`
	Y       int  `json:"y"`
	Visible bool `json:"visible"`
	Shape   int  `json:"shape,omitempty"` // the DECSCUSR parameter
}

// Terminal is the state of a terminal apart from its text.
type Terminal struct {
	Cols   int    `json:"cols"`
	Rows   int    `json:"rows"`
	Cursor Cursor `json:"cursor"`
	Alt    bool   `json:"alt,omitempty"`   // the alternate screen is in use
	Mouse  bool   `json:"mouse,omitempty"` // the program wants mouse events
	Hover  bool   `json:"hover,omitempty"` // even with no button down
}

// Screen is all that a terminal shows.
type Screen struct {
	Terminal
	History []Row `json:"history,omitempty"` // oldest first
	Lines   []Row `json:"lines"`
}

// Frame is a change to a screen. The first one, and one of a new size, has every row.
type Frame struct {
	Terminal
	Changed []ChangedRow `json:"changed,omitempty"`
}

// ChangedRow is a row and its place.
type ChangedRow struct {
	Y int `json:"y"`
	Row
}
