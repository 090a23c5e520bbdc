package screen

import (
	"iter"
	"slices"
)

// Color is the terminal's default (the zero value), a palette entry or RGB.
type Color uint32

const (
	paletteColor Color = 1 << 24
	rgbColor     Color = 2 << 24
)

// Palette returns the palette index, if c is one.
func (c Color) Palette() (index uint8, ok bool) { return uint8(c), c&paletteColor != 0 }

// RGB returns the colour as 0xRRGGBB, if c is a true colour.
func (c Color) RGB() (rgb uint32, ok bool) { return uint32(c) & 0xffffff, c&rgbColor != 0 }

// Attrs is a set of text attributes.
type Attrs uint8

// The text attributes.
const (
	Bold Attrs = 1 << iota
	Dim
	Italic
	Blink
	Reverse
	Hidden
	Strike
	protected // from erasure; it does not show
)

// Style is how a cell looks.
type Style struct {
	FG, BG, UnderlineColor Color
	Attrs                  Attrs
	Underline              uint8  // as in SGR 4:n: none, single, double, curly, dotted, dashed
	Link                   string // an OSC 8 target in printable ASCII
}

// Run gives a style to the next Len bytes of a line. No grapheme cluster
// spans two runs.
type Run struct {
	Len   int
	Style Style
}

// Line is one row.
type Line struct {
	Text    string // without trailing blanks, unless they are styled or the row is wrapped
	Runs    []Run  // cover Text; nil if it is all one plain run
	Wrapped bool   // the text goes on in the next row
}

// Equal reports whether two lines look the same.
func (l *Line) Equal(other *Line) bool {
	return l == other || l.Text == other.Text && l.Wrapped == other.Wrapped && slices.Equal(l.Runs, other.Runs)
}

// Spans yields the text of each run with its style.
func (l *Line) Spans() iter.Seq2[string, Style] {
	return func(yield func(string, Style) bool) {
		if len(l.Runs) == 0 && l.Text != "" {
			yield(l.Text, Style{})
		}
		at := 0
		for _, r := range l.Runs {
			if !yield(l.Text[at:at+r.Len], r.Style) {
				return
			}
			at += r.Len
		}
	}
}

// cell is one grapheme cluster of a line.
type cell struct {
	text  string
	width int
	style Style
}

func (l *Line) cells() iter.Seq[cell] {
	return func(yield func(cell) bool) {
		for text, style := range l.Spans() {
			for text != "" {
				cluster, width := firstCluster(text)
				if !yield(cell{cluster, width, style}) {
					return
				}
				text = text[len(cluster):]
			}
		}
	}
}
