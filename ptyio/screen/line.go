package screen

import (
	"iter"
	"slices"
	"unicode/utf8"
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
		if l.Runs == nil && l.Text != "" {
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

// maxRowLinks bounds the bytes of link targets in one row, which every run of
// a link repeats on the wire and in history.
const maxRowLinks = 16 << 10

// rowBuilder assembles a row from cells, reusing its memory.
type rowBuilder struct {
	text      []byte
	runs      []Run
	width     int
	lastAt    int // where the last cell's text begins
	linkBytes int
}

func (b *rowBuilder) reset() {
	*b = rowBuilder{text: b.text[:0], runs: b.runs[:0]}
}

// extend takes the text appended since start as one cell. A nil style is that
// of the cell before.
func (b *rowBuilder) extend(start, width int, style *Style) {
	n := len(b.runs)
	// Two cells drawn apart may read as one cluster; a new run keeps them two.
	fused := n > 0 && (b.text[start] >= utf8.RuneSelf || b.text[b.lastAt] >= utf8.RuneSelf) &&
		fuses(b.text[b.lastAt:], start-b.lastAt)
	if n == 0 || fused || style != nil && *style != b.runs[n-1].Style {
		if style == nil {
			style = &b.runs[n-1].Style
		}
		run := Run{Style: *style}
		if b.linkBytes += len(style.Link); b.linkBytes > maxRowLinks {
			run.Style.Link = ""
		}
		b.runs = append(b.runs, run)
	}
	b.runs[len(b.runs)-1].Len += len(b.text) - start
	b.width += width
	b.lastAt = start
}

func (b *rowBuilder) add(c cell) {
	start := len(b.text)
	b.text = append(b.text, c.text...)
	b.extend(start, c.width, &c.style)
}

// styledRuns returns nil for a row that is one plain run.
func (b *rowBuilder) styledRuns() []Run {
	if len(b.runs) == 0 || len(b.runs) == 1 && b.runs[0].Style == (Style{}) {
		return nil
	}
	return b.runs
}

func (b *rowBuilder) line(wrapped bool) *Line {
	return &Line{Text: string(b.text), Runs: slices.Clone(b.styledRuns()), Wrapped: wrapped}
}

func (s *Screen) lines(g *grid) []*Line {
	lines := make([]*Line, g.rows)
	for y := range lines {
		lines[y] = s.line(g, y)
	}
	return lines
}

// line returns row y of g, reading it from vt10x only if it has changed.
func (s *Screen) line(g *grid, y int) *Line {
	row := &g.meta[y]
	if row.line == nil {
		s.read(g, y)
		row.line = s.scratch.line(row.wrapped)
	}
	return row.line
}

// read fills s.scratch with row y of g.
func (s *Screen) read(g *grid, y int) {
	b, end := &s.scratch, g.meta[y].used
	b.reset()
	switch {
	case g.meta[y].padded:
		end = g.cols - 1
	case g.meta[y].wrapped:
		end = g.cols
	default:
		for ; end > 0; end-- {
			if glyph, id := g.at(end-1, y); id != 0 || glyph != ' ' {
				break
			}
		}
	}
	var lastID styleID
	for x := range end {
		glyph, id := g.at(x, y)
		if glyph == spacerGlyph {
			b.width++
			continue
		}
		start := len(b.text)
		b.text = s.table.appendText(b.text, glyph)
		if start > 0 && id == lastID {
			b.extend(start, 1, nil)
		} else {
			b.extend(start, 1, &s.table.styles.values[id])
		}
		lastID = id
	}
}
