package screen

import "bytes"

const tabWidth = 8

// control runs a C0 control character.
func (s *Screen) control(b byte) {
	s.joining = false
	switch b {
	case bel:
		s.notify(Event{Kind: Bell})
	case '\b':
		s.backspace()
	case '\t':
		s.tabForward(1)
	case '\n', '\v', '\f':
		s.index()
		if s.modes.newline {
			s.cur.x = 0
		}
	case '\r':
		s.setColumn(0)
	case 0x0e: // SO
		s.cur.shift = 1
	case 0x0f: // SI
		s.cur.shift = 0
	}
}

// escape runs ESC followed by one byte.
func (s *Screen) escape(final byte) {
	s.joining = false
	switch final {
	case '7':
		s.buf.saved = s.cur
	case '8':
		s.restoreCursor()
	case 'D':
		s.index()
	case 'E':
		s.index()
		s.cur.x = 0
	case 'H':
		s.tabs[s.cur.x] = true
	case 'M':
		s.reverseIndex()
	case 'V', 'W': // SPA, EPA
		s.protect(isoProtection, final == 'V')
	case 'Z':
		s.reply(primaryAttributes)
	case 'c':
		s.fullReset()
		s.notify(Event{Kind: Reset})
	case 'n':
		s.cur.shift = 2
	case 'o':
		s.cur.shift = 3
	}
}

// escapeWith runs ESC followed by an intermediate and a final byte.
func (s *Screen) escapeWith(intermediate, final byte) {
	s.joining = false
	switch intermediate {
	case '(', ')', '*', '+':
		if final != '0' && final != 'A' {
			final = 0
		}
		s.cur.charsets[intermediate-'('] = final
	case '#':
		if final == '8' { // DECALN
			row := bytes.Repeat([]byte{'E'}, s.cols)
			for y := range s.rows {
				s.buf.putASCII(0, y, row, 0)
			}
			s.setMargins(0, s.rows-1)
		}
	}
}

func (s *Screen) setColumn(x int) {
	s.cur.x, s.cur.wrapNext = clamp(x, 0, s.cols-1), false
}

// setRow counts from the top margin in origin mode.
func (s *Screen) setRow(y int) {
	if s.cur.origin {
		s.cur.y = clamp(y+s.top, s.top, s.bottom)
	} else {
		s.cur.y = clamp(y, 0, s.rows-1)
	}
	s.cur.wrapNext = false
}

// row is the inverse of setRow.
func (s *Screen) row() int {
	if s.cur.origin {
		return s.cur.y - s.top
	}
	return s.cur.y
}

// moveRows stops at a margin, unless the cursor is already beyond it.
func (s *Screen) moveRows(n int) {
	low, high := 0, s.rows-1
	if s.cur.y >= s.top {
		low = s.top
	}
	if s.cur.y <= s.bottom {
		high = s.bottom
	}
	s.cur.y, s.cur.wrapNext = clamp(s.cur.y+n, low, high), false
}

func (s *Screen) backspace() {
	switch {
	case !s.modes.reverseWrap || !s.modes.autoWrap:
		s.setColumn(s.cur.x - 1)
	case s.cur.wrapNext:
		s.cur.wrapNext = false
	case s.cur.x == 0 && s.cur.y > s.top && s.buf.meta[s.cur.y-1].wrapped:
		s.cur.x, s.cur.y = s.cols-1, s.cur.y-1
	default:
		s.setColumn(s.cur.x - 1)
	}
}

func (s *Screen) restoreCursor() {
	link := s.cur.pen.Link // not an attribute, so not saved
	s.cur = s.buf.saved
	s.cur.pen.Link, s.cur.wrapNext = link, false
	if s.cur.origin {
		s.cur.y = clamp(s.cur.y, s.top, s.bottom)
	}
}

func (s *Screen) setMargins(top, bottom int) {
	s.top, s.bottom = top, bottom
	s.setColumn(0)
	s.setRow(0)
}

// growTabs gives the columns that have none yet their default stops.
func (s *Screen) growTabs() {
	for x := len(s.tabs); x < s.cols; x++ {
		s.tabs = append(s.tabs, x%tabWidth == 0)
	}
}

// tabForward leaves a pending wrap as it is, as xterm does.
func (s *Screen) tabForward(n int) {
	for n > 0 && s.cur.x < s.cols-1 {
		if s.cur.x++; s.tabs[s.cur.x] {
			n--
		}
	}
}

func (s *Screen) tabBack(n int) {
	s.cur.wrapNext = false
	for n > 0 && s.cur.x > 0 {
		if s.cur.x--; s.tabs[s.cur.x] {
			n--
		}
	}
}

func (s *Screen) clearTabs(which int) {
	switch which {
	case 0:
		s.tabs[s.cur.x] = false
	case 3:
		clear(s.tabs)
	}
}
