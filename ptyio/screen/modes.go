package screen

import (
	"bytes"
	"slices"
)

// DEC private modes that are more than a flag.
const (
	modeOrigin       = 6
	modeMouseX10     = 9
	modeAlt          = 47
	modeMouseClicks  = 1000
	modeMouseDrags   = 1002
	modeMouseMotion  = 1003
	modeFocus        = 1004
	modeAltClear     = 1047
	modeSaveCursor   = 1048
	modeAltAndCursor = 1049
	modeSynchronized = 2026
	modeGraphemes    = 2027
)

const (
	maxCursorShape    = 6
	otherKeysResource = 4  // modifyOtherKeys, among xterm's key modifier options
	maxKittyStack     = 16 // past this the oldest entry goes, as the protocol allows
)

type modes struct {
	insert, newline       bool
	autoWrap, reverseWrap bool
	cursorVisible         bool
	cursorShape           int
	synchronized          bool
	protection            protection

	appCursor           bool
	bracketedPaste      bool
	focus               bool
	schemeReports       bool
	otherKeys           int // the modifyOtherKeys level
	mouse               int // the tracking mode's number, or 0
	mouseSGR, altScroll bool
}

var defaultModes = modes{autoWrap: true, cursorVisible: true, altScroll: true}

func (m *modes) ansiFlag(mode int) *bool {
	switch mode {
	case 4:
		return &m.insert
	case 20:
		return &m.newline
	}
	return nil
}

func (m *modes) flag(mode int) *bool {
	switch mode {
	case 1:
		return &m.appCursor
	case 7:
		return &m.autoWrap
	case 25:
		return &m.cursorVisible
	case 45:
		return &m.reverseWrap
	case modeFocus:
		return &m.focus
	case 1006:
		return &m.mouseSGR
	case 1007:
		return &m.altScroll
	case 2004:
		return &m.bracketedPaste
	case 2031:
		return &m.schemeReports
	}
	return nil
}

// mode reports a DEC private mode, and whether we implement it.
func (s *Screen) mode(mode int) (on, known bool) {
	switch mode {
	case modeOrigin:
		return s.cur.origin, true
	case modeMouseX10, modeMouseClicks, modeMouseDrags, modeMouseMotion:
		return s.modes.mouse == mode, true
	case modeAlt, modeAltClear, modeAltAndCursor:
		return s.buf == &s.alt, true
	case modeSynchronized:
		return s.modes.synchronized, true
	}
	flag := s.modes.flag(mode)
	return flag != nil && *flag, flag != nil
}

func (s *Screen) setMode(mode int, on bool) {
	switch mode {
	case modeOrigin:
		s.cur.origin = on
		s.setMargins(s.top, s.bottom)
	case modeMouseX10, modeMouseClicks, modeMouseDrags, modeMouseMotion:
		s.modes.mouse = 0
		if on {
			s.modes.mouse = mode
		}
		s.notify(Event{Kind: Modes})
	case modeAlt, modeAltClear, modeAltAndCursor:
		s.switchBuffer(mode, on)
	case modeSaveCursor:
		if on {
			s.buf.saved = s.cur
		} else {
			s.restoreCursor()
		}
	case modeSynchronized:
		s.synchronize(on)
	default:
		if flag := s.modes.flag(mode); flag != nil {
			*flag = on
		}
		if mode == modeFocus {
			s.notify(Event{Kind: Modes})
		}
	}
}

func (s *Screen) switchBuffer(mode int, toAlt bool) {
	if toAlt == (s.buf == &s.alt) {
		return
	}
	if !toAlt {
		if mode == modeAltClear {
			s.eraseRows(0, s.rows)
		}
		s.buf, s.alt.kitty = &s.main, nil
		if mode == modeAltAndCursor {
			s.restoreCursor()
			s.cur.wrapNext = s.main.saved.wrapNext // or the next character would overwrite the last
		}
		return
	}
	if s.alt.grid == nil {
		s.alt.grid = newGrid(s.cols, s.rows)
	}
	s.buf = &s.alt
	if mode == modeAltAndCursor {
		s.main.saved = s.cur
		s.eraseRows(0, s.rows)
	}
}

// synchronize keeps the current frame on show while the next one is drawn.
func (s *Screen) synchronize(on bool) {
	if !on {
		s.Release()
		return
	}
	if s.modes.synchronized {
		return
	}
	// Nobody can look before this write ends, so a frame that closes within
	// it needs no copy of the one before.
	if !bytes.Contains(s.parser.rest, []byte("\x1b[?2026l")) {
		view := s.frame(s.cur.x, s.cur.y)
		s.held = &view
	}
	s.modes.synchronized = true
	s.holds++
}

func (s *Screen) softReset() {
	m := &s.modes
	m.insert, m.appCursor, m.reverseWrap = false, false, false
	m.autoWrap, m.cursorVisible, m.protection = true, true, unprotected
	s.top, s.bottom = 0, s.rows-1
	s.cur = cursor{x: s.cur.x, y: s.cur.y}
	s.buf.saved = cursor{}
}

func (s *Screen) setOtherKeys(level int) {
	s.modes.otherKeys = min(level, 2)
	s.notify(Event{Kind: Modes})
}

func (s *Screen) kittyFlags() int {
	if n := len(s.buf.kitty); n > 0 {
		return s.buf.kitty[n-1]
	}
	return 0
}

// changeKitty pushes (>), pops (<) or alters (=) the kitty keyboard flags.
func (s *Screen) changeKitty(op byte, n, how int) {
	stack, flags := s.buf.kitty, n&kittySupported
	switch op {
	case '<':
		stack = stack[:max(0, len(stack)-max(n, 1))]
	case '=':
		switch how {
		case 2:
			flags |= s.kittyFlags()
		case 3:
			flags = s.kittyFlags() &^ flags
		}
		stack = append(stack[:max(0, len(stack)-1)], flags)
	default:
		stack = append(slices.Delete(stack, 0, len(stack)/maxKittyStack), flags)
	}
	s.buf.kitty = stack
	s.notify(Event{Kind: Modes})
}

// AltersInput reports whether a mode is on that would make keys, the mouse or
// a change of focus show up as junk in a program that did not ask for it.
func (s *Screen) AltersInput() bool {
	return s.kittyFlags() != 0 || s.modes.otherKeys != 0 || s.modes.mouse != 0 || s.modes.focus
}

// ResetInput turns those modes off, for a program that died without doing so.
func (s *Screen) ResetInput() {
	m := &s.modes
	s.main.kitty, s.alt.kitty = nil, nil
	m.otherKeys, m.mouse, m.mouseSGR, m.focus, m.schemeReports = 0, 0, false, false, false
	m.cursorVisible, m.cursorShape = true, 0
}

// ResetModes returns to the main screen and the default modes, keeping the text.
func (s *Screen) ResetModes() {
	s.switchBuffer(modeAltAndCursor, false)
	s.ResetInput()
	s.softReset()
	s.Release()
	s.parser, s.modes = parser{}, defaultModes
}
