package screen

// csi runs a control sequence. One that we do not know is dropped.
func (s *Screen) csi(final byte) {
	p := &s.parser
	s.tidy()
	plain := p.prefix == 0 && p.intermediate == 0
	switch {
	case plain && final == 'm':
		s.selectGraphics()
		return
	case plain && final == 'b':
		s.repeat(p.param(0, 1))
	case plain && s.spares(false) && (final == 'J' || final == 'K' || final == 'X'):
		s.eraseSparing(final)
	case plain:
		if !s.motion(final) && !s.edit(final) {
			s.setting(final)
		}
	default:
		s.extension(final)
	}
	s.joining = false
}

func (s *Screen) motion(final byte) bool {
	p := &s.parser
	n := p.param(0, 1)
	switch final {
	case 'A':
		s.moveRows(-n)
	case 'B':
		s.moveRows(n)
	case 'C', 'a':
		s.setColumn(s.cur.x + n)
	case 'D':
		s.setColumn(s.cur.x - n)
	case 'E':
		s.moveRows(n)
		s.setColumn(0)
	case 'F':
		s.moveRows(-n)
		s.setColumn(0)
	case 'G', '`':
		s.setColumn(n - 1)
	case 'H', 'f':
		s.setRow(n - 1)
		s.setColumn(p.param(1, 1) - 1)
	case 'I':
		s.tabForward(n)
	case 'Z':
		s.tabBack(n)
	case 'd':
		s.setRow(n - 1)
	case 'e':
		s.setRow(s.row() + n)
	default:
		return false
	}
	return true
}

func (s *Screen) edit(final byte) bool {
	p := &s.parser
	n := p.param(0, 1)
	switch final {
	case '@':
		s.shiftCells(n)
	case 'P':
		s.shiftCells(-n)
	case 'X':
		s.cur.wrapNext = false
		s.buf.erase(s.cur.x, min(s.cur.x+n, s.cols), s.cur.y, s.eraser())
	case 'J':
		s.eraseDisplay(p.param(0, 0))
	case 'K':
		s.eraseLine(p.param(0, 0))
	case 'L':
		s.shiftLines(-n)
	case 'M':
		s.shiftLines(n)
	case 'S':
		s.scrollUp(n)
	case 'T':
		if p.count <= 1 { // with more it is xterm's highlight tracking
			s.scroll(s.top, -n)
		}
	default:
		return false
	}
	return true
}

func (s *Screen) setting(final byte) {
	p := &s.parser
	switch final {
	case 'g':
		s.clearTabs(p.param(0, 0))
	case 'h', 'l':
		for _, mode := range p.params[:p.count] {
			if flag := s.modes.ansiFlag(mode); flag != nil {
				*flag = final == 'h'
			}
		}
	case 'r':
		if top, bottom := p.param(0, 1)-1, min(p.param(1, s.rows), s.rows)-1; top < bottom {
			s.setMargins(top, bottom)
		}
	case 's':
		s.buf.saved = s.cur
	case 'u':
		s.restoreCursor()
	default:
		s.query(final)
	}
}

// extension runs a sequence with a private prefix or an intermediate byte.
func (s *Screen) extension(final byte) {
	p := &s.parser
	switch [3]byte{p.prefix, p.intermediate, final} {
	case [3]byte{'?', 0, 'h'}, [3]byte{'?', 0, 'l'}:
		for _, mode := range p.params[:p.count] {
			s.setMode(mode, final == 'h')
		}
	case [3]byte{'?', 0, 'J'}, [3]byte{'?', 0, 'K'}: // DECSED, DECSEL
		if s.spares(true) {
			s.eraseSparing(final)
		} else {
			s.edit(final)
		}
	case [3]byte{0, '"', 'q'}: // DECSCA
		if how := p.param(0, 0); how <= 2 {
			s.protect(decProtection, how == 1)
		}
	case [3]byte{0, ' ', 'q'}:
		if shape := p.param(0, 0); shape <= maxCursorShape {
			s.modes.cursorShape = shape
		}
	case [3]byte{0, ' ', '@'}: // SL
		s.shiftColumns(0, -p.param(0, 1))
	case [3]byte{0, ' ', 'A'}: // SR
		s.shiftColumns(0, p.param(0, 1))
	case [3]byte{0, '\'', '}'}: // DECIC
		s.shiftColumns(s.cur.x, p.param(0, 1))
	case [3]byte{0, '\'', '~'}: // DECDC
		s.shiftColumns(s.cur.x, -p.param(0, 1))
	case [3]byte{0, '!', 'p'}:
		s.softReset()
	case [3]byte{'>', 0, 'u'}, [3]byte{'<', 0, 'u'}, [3]byte{'=', 0, 'u'}:
		s.changeKitty(p.prefix, p.param(0, 0), p.param(1, 1))
	case [3]byte{'>', 0, 'm'}:
		if p.param(0, otherKeysResource) == otherKeysResource {
			s.setOtherKeys(p.param(1, 0))
		}
	case [3]byte{'>', 0, 'n'}:
		if p.param(0, 0) == otherKeysResource {
			s.setOtherKeys(0)
		}
	default:
		s.query(final)
	}
}
