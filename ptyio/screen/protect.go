package screen

// protection is how cells were last marked as protected, which decides the erasures that spare them.
// The rules are xterm's: see do_erase_line in its util.c.
type protection uint8

const (
	unprotected   protection = iota
	decProtection            // DECSCA: only DECSED and DECSEL spare them
	isoProtection            // SPA: so do ED, EL and ECH
)

// protect starts or stops marking the cells that are written.
func (s *Screen) protect(how protection, on bool) {
	s.modes.protection = how
	s.cur.pen.Attrs &^= protected
	if on {
		s.cur.pen.Attrs |= protected
	}
}

// spares reports whether an erasure leaves protected cells alone.
func (s *Screen) spares(selective bool) bool {
	return s.modes.protection == isoProtection || selective && s.modes.protection == decProtection
}

// eraseSparing runs ED (J), EL (K) or ECH (X) on the cells that are not protected.
func (s *Screen) eraseSparing(final byte) {
	const toEnd, toStart, all = 0, 1, 2
	which, x, y := s.parser.param(0, toEnd), s.cur.x, s.cur.y
	if final == 'X' {
		s.cur.wrapNext = false
		s.eraseUnprotected(x, min(x+s.parser.param(0, 1), s.cols), y)
		return
	}
	var top, end int // the whole rows that ED takes
	switch which {
	case toEnd:
		top, end = y+1, s.rows
		if !s.cur.wrapNext {
			s.eraseUnprotected(x, s.cols, y)
		}
	case toStart:
		end = y
		s.eraseUnprotected(0, x+1, y)
	case all:
		end = s.rows
		s.eraseUnprotected(0, s.cols, y)
	default:
		s.edit(final) // it takes no cells
	}
	for ; final == 'J' && top < end; top++ {
		s.eraseUnprotected(0, s.cols, top)
	}
}

// eraseUnprotected blanks the stretches between protected cells, from column x up to end.
func (s *Screen) eraseUnprotected(x, end, y int) {
	for x < end {
		stop := x
		for stop < end && s.table.styles.values[s.buf.at(stop, y).style()].Attrs&protected == 0 {
			stop++
		}
		if stop > x {
			s.buf.erase(x, stop, y, s.eraser())
		}
		x = stop + 1
	}
}
