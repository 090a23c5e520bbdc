package screen

import "fmt"

// primaryAttributes claims a VT220 with ANSI colour and clipboard writes.
const primaryAttributes = "\x1b[?62;22;52c"

// DECRPM values.
const (
	modeUnknown = iota
	modeSet
	modeReset
	modeAlwaysSet
)

// Colors are the default colours of the operator's terminal, as 0xRRGGBB.
type Colors struct{ Foreground, Background uint32 }

// DefaultColors are reported until the operator's are known.
var DefaultColors = Colors{Foreground: 0xe5e5e5, Background: 0x000000}

// scheme is 1 for a dark background and 2 for a light one, as in mode 2031.
func (c Colors) scheme() int {
	r, g, b := c.Background>>16&0xff, c.Background>>8&0xff, c.Background&0xff
	if 299*r+587*g+114*b < 128_000 {
		return 1
	}
	return 2
}

// SetColors sets the answers to colour queries, and tells a program that
// asked to be told.
func (s *Screen) SetColors(c Colors) {
	changed := c != s.colors
	s.colors = c
	if changed && s.modes.schemeReports {
		s.reportScheme()
	}
}

func (s *Screen) reportScheme() { s.reply(fmt.Sprintf("\x1b[?997;%dn", s.colors.scheme())) }

func (s *Screen) reply(text string) {
	if s.opt.Reply != nil {
		s.opt.Reply([]byte(text))
	}
}

// query answers a control sequence that asks something.
func (s *Screen) query(final byte) {
	p := &s.parser
	type ask struct {
		prefix, final byte
		param         int
	}
	n := p.param(0, 0)
	if p.intermediate != 0 {
		if p.intermediate == '$' && final == 'p' {
			s.reportMode(p.prefix, n)
		}
		return
	}
	switch (ask{p.prefix, final, n}) {
	case ask{0, 'c', 0}:
		s.reply(primaryAttributes)
	case ask{'>', 'c', 0}:
		s.reply("\x1b[>1;10;0c")
	case ask{'>', 'q', 0}:
		s.reply("\x1bP>|tiller " + s.opt.Version + "\x1b\\")
	case ask{0, 'n', 5}:
		s.reply("\x1b[0n")
	case ask{0, 'n', 6}:
		s.reply(fmt.Sprintf("\x1b[%d;%dR", s.row()+1, s.cur.x+1))
	case ask{'?', 'n', 6}:
		s.reply(fmt.Sprintf("\x1b[?%d;%dR", s.row()+1, s.cur.x+1))
	case ask{'?', 'n', 996}:
		s.reportScheme()
	case ask{'?', 'u', 0}:
		s.reply(fmt.Sprintf("\x1b[?%du", s.kittyFlags()))
	case ask{'?', 'm', otherKeysResource}:
		s.reply(fmt.Sprintf("\x1b[>4;%dm", s.modes.otherKeys))
	case ask{0, 't', 18}:
		s.reply(fmt.Sprintf("\x1b[8;%d;%dt", s.rows, s.cols))
	}
}

// reportMode answers DECRQM.
func (s *Screen) reportMode(prefix byte, mode int) {
	var on, known bool
	var private string
	switch prefix {
	case '?':
		private = "?"
		on, known = s.mode(mode)
	case 0:
		flag := s.modes.ansiFlag(mode)
		on, known = flag != nil && *flag, flag != nil
	default:
		return
	}
	value := modeUnknown
	switch {
	case prefix == '?' && mode == modeGraphemes:
		value = modeAlwaysSet
	case on:
		value = modeSet
	case known:
		value = modeReset
	}
	s.reply(fmt.Sprintf("\x1b[%s%d;%d$y", private, mode, value))
}
