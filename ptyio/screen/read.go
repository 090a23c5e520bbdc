package screen

import (
	"slices"
	"unicode/utf8"
)

// maxRowLinks bounds the bytes of link targets in one row, which every run of
// a link repeats on the wire and in history.
const maxRowLinks = 16 << 10

// rowBuilder assembles a row from cells, reusing its memory.
type rowBuilder struct {
	text      []byte
	runs      []Run
	width     int
	lastAt    int    // where the last cell's text begins
	link      string // of the last run, even if that went without
	linkBytes int
}

func (b *rowBuilder) reset() {
	b.text, b.runs, b.width, b.linkBytes = b.text[:0], b.runs[:0], 0, 0
}

// extend takes the text appended since start as cells of one style, the last
// of them size bytes long. They are known not to fuse with each other.
func (b *rowBuilder) extend(start, size, width int, style *Style) {
	if !b.continues(start, style) {
		b.runs, b.link = append(b.runs, Run{Style: *style}), style.Link
		if b.linkBytes += len(style.Link); b.linkBytes > maxRowLinks {
			b.runs[len(b.runs)-1].Style.Link = ""
		}
	}
	b.runs[len(b.runs)-1].Len += len(b.text) - start
	b.width += width
	b.lastAt = len(b.text) - size
}

// continues reports whether the text from start on belongs to the last run.
func (b *rowBuilder) continues(start int, style *Style) bool {
	if start == 0 {
		return false
	}
	last := &b.runs[len(b.runs)-1].Style
	if last.FG != style.FG || last.BG != style.BG || last.Attrs != style.Attrs ||
		last.Underline != style.Underline || last.UnderlineColor != style.UnderlineColor || b.link != style.Link {
		return false
	}
	// Two cells drawn apart may read as one cluster; a new run keeps them two.
	return b.text[start]|b.text[b.lastAt] < utf8.RuneSelf || !fuses(b.text[b.lastAt:], start-b.lastAt)
}

func (b *rowBuilder) add(c cell) {
	start := len(b.text)
	b.text = append(b.text, c.text...)
	b.extend(start, len(c.text), c.width, &c.style)
}

func (b *rowBuilder) addASCII(text string, style *Style) {
	start := len(b.text)
	b.text = append(b.text, text...)
	b.extend(start, 1, len(text), style)
}

// addTiles takes as many cells at a time as have one style and cannot fuse.
func (b *rowBuilder) addTiles(tiles []tile, t *table) {
	for len(tiles) > 0 {
		first, start := tiles[0], len(b.text)
		var n, size int
		if standsAlone(first.glyph()) {
			n, size = b.appendAlike(tiles)
		} else {
			b.text = t.appendText(b.text, first.glyph())
			if n, size = 1, len(b.text)-start; len(tiles) > 1 && tiles[1].glyph() == spacerGlyph {
				n = 2
			}
		}
		b.extend(start, size, n, &t.styles.values[first.style()])
		tiles = tiles[n:]
	}
}

// appendAlike appends the text of the first tiles that stand alone and share a
// style. It returns their number and the size of the last character.
func (b *rowBuilder) appendAlike(tiles []tile) (n, size int) {
	style, at := tileOf(0, tiles[0].style()), len(b.text)
	text := slices.Grow(b.text, len(tiles)*utf8.UTFMax)
	text = text[:cap(text)]
	for n < len(tiles) {
		switch c := tiles[n] ^ style; {
		case c < utf8.RuneSelf:
			ascii := narrow(text[at:], tiles[n:], style)
			n, at, size = n+ascii, at+ascii, 1
		case c == tile(spacerGlyph):
			n++
		case c.style() == 0 && standsAlone(c.glyph()):
			size = utf8.EncodeRune(text[at:], c.glyph())
			n, at = n+1, at+size
		default:
			tiles = nil
		}
	}
	b.text = text[:at]
	return n, size
}

// narrow copies the first tiles that are ASCII in the given style.
func narrow(dst []byte, tiles []tile, style tile) int {
	dst = dst[:len(tiles)]
	for i, t := range tiles {
		if t^style >= utf8.RuneSelf {
			return i
		}
		dst[i] = byte(t)
	}
	return len(tiles)
}

// styledRuns returns nil for a row that is one plain run.
func (b *rowBuilder) styledRuns() []Run {
	if len(b.runs) == 0 || len(b.runs) == 1 && b.runs[0].Style == (Style{}) {
		return nil
	}
	return b.runs
}

func (s *Screen) lines(g *grid) []*Line {
	lines := make([]*Line, g.rows)
	for y := range lines {
		lines[y] = s.line(g, y)
	}
	return lines
}

// line returns row y of g: the same pointer as last time if it looks the same.
func (s *Screen) line(g *grid, y int) *Line {
	r := g.meta[y]
	if r.fresh {
		return r.line
	}
	b := s.read(g, y)
	if l := r.line; l == nil || l.Text != string(b.text) || l.Wrapped != r.wrapped || !slices.Equal(l.Runs, b.styledRuns()) {
		r.line = &Line{Text: string(b.text), Runs: slices.Clone(b.styledRuns()), Wrapped: r.wrapped}
	}
	r.fresh = true
	return r.line
}

// read returns row y of g, which is good until the next call.
func (s *Screen) read(g *grid, y int) *rowBuilder {
	var tiles []tile
	switch r := g.meta[y]; {
	case r.padded:
		tiles = g.tiles(y, g.cols-1, &s.tiles)
	case r.wrapped:
		tiles = g.tiles(y, g.cols, &s.tiles)
	default:
		tiles = g.tiles(y, r.used, &s.tiles)
		for len(tiles) > 0 && tiles[len(tiles)-1] == blank {
			tiles = tiles[:len(tiles)-1]
		}
	}
	s.scratch.reset()
	s.scratch.addTiles(tiles, s.table)
	return &s.scratch
}
