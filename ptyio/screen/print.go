package screen

import (
	"bytes"
	"unicode/utf8"
)

// decGraphics is the DEC special graphics set, from '`' to '~'.
var decGraphics = []rune("◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·")

func translate(charset, b byte) rune {
	switch {
	case charset == '0' && b >= '`':
		return decGraphics[b-'`']
	case charset == '0' && b == '_':
		return ' '
	case charset == 'A' && b == '#':
		return '£'
	}
	return rune(b)
}

func (s *Screen) printASCII(text []byte) {
	if charset := s.cur.charsets[s.cur.shift]; charset != 0 || s.modes.insert {
		for _, b := range text {
			s.print(translate(charset, b), 1)
		}
		return
	}
	s.tidy()
	s.last, s.joining = rune(text[len(text)-1]), true
	for len(text) > 0 {
		s.makeRoom(1)
		n := min(len(text), s.cols-s.cur.x)
		s.buf.putASCII(s.cur.x, s.cur.y, text[:n], s.pen())
		s.advance(n)
		text = text[n:]
	}
}

// printSimple prints, in one go, the characters at the start of data that are
// a cluster each and fit in the row. It returns how many bytes they were.
func (s *Screen) printSimple(data []byte) (n int) {
	if s.cur.wrapNext || s.modes.insert || s.cur.charsets[s.cur.shift] != 0 || s.joining && s.endsInJoiner(s.last) {
		return 0
	}
	s.tidy()
	tiles, room, id := s.tiles[:0], s.cols-s.cur.x, s.pen()
	last, width, wide := rune(0), 0, false
	for n < len(data) {
		r, size := utf8.DecodeRune(data[n:])
		switch {
		case r >= ' ' && r < del:
			width = 1
		case r < 0xa0 || !standsAlone(r):
			width = 0
		case r != last: // rules and bars repeat one character
			width = runeWidth(r)
		}
		if width == 0 || len(tiles)+width > room {
			break
		}
		if tiles = append(tiles, tileOf(r, id)); width == 2 {
			tiles, wide = append(tiles, tileOf(spacerGlyph, id)), true
		}
		last, n = r, n+size
	}
	if s.tiles = tiles; n > 0 {
		s.last, s.joining = last, true
		s.buf.putTiles(s.cur.x, s.cur.y, tiles, wide)
		s.advance(len(tiles))
	}
	return n
}

func (s *Screen) printRune(r rune) {
	if r < 0xa0 { // C1 controls
		return
	}
	if reserved(r) {
		r = utf8.RuneError
	}
	width := runeWidth(r)
	mayJoin := width == 0 || s.joining && (!standsAlone(r) || s.endsInJoiner(s.last))
	if mayJoin && s.join(r) {
		return
	}
	// What has no width and joins nothing, such as a bidi override, is dropped.
	if width > 0 {
		s.print(r, width)
	}
}

func (s *Screen) endsInJoiner(glyph rune) bool {
	if !reserved(glyph) {
		return false
	}
	r, _ := utf8.DecodeLastRuneInString(s.table.clusters.values[glyph-firstStandIn])
	return r == zeroWidthJoiner
}

func (s *Screen) print(glyph rune, width int) {
	s.last, s.joining = glyph, true
	s.tidy()
	s.makeRoom(width)
	if s.modes.insert {
		s.buf.shift(s.cur.x, s.cur.y, width, 0)
	}
	s.buf.put(s.cur.x, s.cur.y, glyph, width, s.pen())
	s.advance(width)
}

// join adds r to the cluster before the cursor, if it belongs there.
func (s *Screen) join(r rune) bool {
	s.tidy()
	x, y, oldWidth := s.cur.x-1, s.cur.y, 1
	if s.cur.wrapNext {
		x++
	}
	if x < 0 {
		return false
	}
	if s.buf.at(x, y).glyph() == spacerGlyph {
		x, oldWidth = x-1, 2
	}
	before := s.buf.at(x, y)
	glyph, id := before.glyph(), before.style()
	var room [maxCluster + utf8.UTFMax]byte
	text := s.table.appendText(room[:0], glyph)
	at := len(text)
	if text = utf8.AppendRune(text, r); !fuses(text, at) {
		return false
	}
	if len(text) > maxCluster {
		return true
	}

	cluster := string(text)
	s.last = s.table.glyph(cluster)
	width := clusterWidth(cluster)
	if width == oldWidth {
		s.buf.put(x, y, s.last, width, id)
		return true
	}
	// A variation selector changed the width, so the cluster is placed anew.
	s.cur.x, s.cur.wrapNext = x, false
	s.makeRoom(width)
	if s.modes.insert && width == 2 && s.cur.y == y && s.cur.x == x {
		s.buf.shift(x, y, 1, 0)
	}
	s.buf.put(s.cur.x, s.cur.y, s.last, width, id)
	s.advance(width)
	return true
}

// makeRoom wraps, if a glyph of this width does not fit at the cursor.
func (s *Screen) makeRoom(width int) {
	if !s.cur.wrapNext && s.cur.x+width <= s.cols {
		return
	}
	if !s.modes.autoWrap {
		s.cur.x = s.cols - width
		return
	}
	if !s.cur.wrapNext {
		s.buf.pad(s.cur.y)
	}
	// Below the scroll region, the last row wraps onto itself.
	s.buf.setWrapped(s.cur.y, s.cur.y == s.bottom || s.cur.y < s.rows-1)
	s.index()
	s.cur.x = 0
}

func (s *Screen) advance(n int) {
	s.cur.wrapNext = s.cur.x+n >= s.cols
	s.cur.x = min(s.cur.x+n, s.cols-1)
}

// maxRepeatRows bounds REP, so that a few bytes cannot cost much time.
const maxRepeatRows = 4

func (s *Screen) repeat(n int) {
	if !s.joining {
		return
	}
	n = min(n, maxRepeatRows*s.cols)
	if s.last < del {
		s.printASCII(bytes.Repeat([]byte{byte(s.last)}, n))
		return
	}
	width := clusterWidth(string(s.table.appendText(nil, s.last)))
	for range n {
		s.print(s.last, width)
	}
}
