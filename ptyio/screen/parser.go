package screen

import (
	"bytes"
	"strconv"
	"unicode/utf8"
)

// Limits on one sequence. What goes past them is swallowed or, for a
// parameter's value, clamped.
const (
	maxParams       = 64 // two true colours with every attribute need about 30
	maxParamValue   = 65535
	maxOSC          = 16 << 10
	maxClipboardOSC = 2 << 20 // base64, so 1.5 MiB of text
)

const (
	bel = 0x07
	can = 0x18
	sub = 0x1a
	esc = 0x1b
	del = 0x7f
)

type parserState uint8

const (
	inGround parserState = iota
	inEscape
	inCSI
	inOSC
	inString // DCS, SOS, PM or APC, which are all swallowed
)

// parser is the DEC state machine for UTF-8. We have our own because the one
// in x/ansi ends a string at byte 0x9C even inside a character.
type parser struct {
	state   parserState
	partial []byte // an unfinished UTF-8 character
	rest    []byte // the input after the sequence being dispatched

	prefix, intermediate byte
	invalid              bool // swallow this sequence
	params               [maxParams]int
	isSub                [maxParams]bool // the parameter follows a colon
	count                int
	osc                  []byte
}

// param returns parameter i, or def if it is absent or zero.
func (p *parser) param(i, def int) int {
	if i >= p.count || p.params[i] == 0 {
		return def
	}
	return p.params[i]
}

func (p *parser) enter(state parserState) {
	p.state, p.prefix, p.intermediate, p.invalid, p.count = state, 0, 0, false, 0
}

// unfinished returns input that brings a new parser to the state of this one.
func (p *parser) unfinished() string {
	switch {
	case p.state == inGround:
		return string(p.partial)
	case p.state == inString:
		return "\x1bP"
	case p.state == inOSC && p.invalid:
		return "\x1b]" + string(p.osc) + " " // one byte too many
	case p.state == inOSC:
		return "\x1b]" + string(p.osc)
	}
	seq := []byte{esc}
	if p.state == inCSI {
		seq = append(seq, '[')
	}
	if p.invalid {
		return string(seq) + "  " // one intermediate too many
	}
	if p.prefix != 0 {
		seq = append(seq, p.prefix)
	}
	for i, v := range p.params[:p.count] {
		if p.isSub[i] {
			seq = append(seq, ':')
		} else if i > 0 {
			seq = append(seq, ';')
		}
		seq = strconv.AppendInt(seq, int64(v), 10)
	}
	if p.intermediate != 0 {
		seq = append(seq, p.intermediate)
	}
	return string(seq)
}

func (s *Screen) parse(data []byte) {
	p := &s.parser
	unseen := len(data) // flood has been through the rest
	for len(data) > 0 {
		b, n := data[0], 1
		switch {
		case len(p.partial) > 0:
			n = s.continueRune(b)
		case p.state == inCSI && b >= '0' && b <= ';' && p.intermediate == 0:
			n = p.scanParams(data)
		case p.state != inGround:
			p.rest = data[1:]
			s.step(b)
		case b >= ' ' && b < del:
			n = asciiPrefix(data)
			s.printASCII(data[:n])
		case b >= utf8.RuneSelf:
			if n = s.printSimple(data); n > 0 {
				break
			}
			var r rune
			if r, n = utf8.DecodeRune(data); n == 1 && !utf8.FullRune(data) {
				p.partial = append(p.partial, data...)
				return
			}
			s.printRune(r)
		case b == esc && len(data) > 1 && data[1] == '[':
			n = 2 + s.startCSI(data[2:])
		case b == '\n':
			if s.control(b); len(data) <= unseen {
				taken, seen := s.flood(data[1:])
				n, unseen = 1+taken, len(data)-1-seen
			}
		case b == '\r':
			s.control(b)
		default:
			s.step(b)
		}
		data = data[n:]
	}
	p.rest = nil
}

// startCSI takes as much of a control sequence as is in the usual form, which
// is mostly all of it, and returns how many bytes that was.
func (s *Screen) startCSI(data []byte) (n int) {
	p := &s.parser
	p.enter(inCSI)
	if len(data) > 0 && data[0] == '?' {
		p.prefix, n = '?', 1
	}
	if n += p.scanParams(data[n:]); n == len(data) || data[n] < '@' || data[n] >= del || p.invalid {
		return n
	}
	if p.state = inGround; p.prefix != 0 {
		p.rest = data[n+1:]
	}
	s.csi(data[n])
	return n + 1
}

// scanParams takes the digits and separators that data starts with.
func (p *parser) scanParams(data []byte) (n int) {
	if len(data) == 0 || data[0] < '0' || data[0] > ';' {
		return 0
	}
	if p.count == 0 {
		p.params[0], p.isSub[0], p.count = 0, false, 1
	}
	i := p.count - 1
	v := p.params[i]
	for ; n < len(data) && data[n]-'0' <= ';'-'0'; n++ {
		switch b := data[n]; {
		case b <= '9':
			v = min(v*10+int(b-'0'), maxParamValue)
		case i == maxParams-1:
			p.invalid = true
		default:
			p.params[i], p.isSub[i+1] = v, b == ':'
			i, v = i+1, 0
		}
	}
	p.params[i], p.count = v, i+1
	return n
}

// continueRune adds b to a character that a read cut short. It returns 0 if b
// does not belong to it.
func (s *Screen) continueRune(b byte) int {
	p := &s.parser
	p.partial = append(p.partial, b)
	if !utf8.FullRune(p.partial) {
		return 1
	}
	r, size := utf8.DecodeRune(p.partial)
	held := len(p.partial) - 1
	p.partial = p.partial[:0]
	if size > 1 {
		s.printRune(r)
		return 1
	}
	for range held {
		s.printRune(utf8.RuneError)
	}
	return 0
}

// step takes one byte that is not text.
func (s *Screen) step(b byte) {
	p := &s.parser
	switch {
	case b == esc:
		if p.state == inOSC {
			s.endOSC("\x1b\\")
		}
		p.enter(inEscape)
	case b == can || b == sub:
		p.state, p.osc = inGround, nil
	case p.state == inOSC:
		s.stepOSC(b)
	case p.state == inString, b == del:
	case b < ' ':
		s.control(b)
	case b >= utf8.RuneSelf:
		p.state = inGround
	case b < '0':
		p.invalid = p.invalid || p.intermediate != 0
		p.intermediate = b
	case p.state == inEscape:
		s.stepEscape(b)
	case b < '@': // a prefix, or a parameter after an intermediate byte
		p.invalid = p.invalid || p.intermediate != 0 || p.prefix != 0 || p.count > 0
		p.prefix = b
	default:
		p.state = inGround
		if !p.invalid {
			s.csi(b)
		}
	}
}

func (s *Screen) stepEscape(b byte) {
	p := &s.parser
	p.state = inGround
	switch {
	case p.invalid:
	case p.intermediate != 0:
		s.escapeWith(p.intermediate, b)
	case b == '[':
		p.state = inCSI
	case b == ']':
		p.state = inOSC
	case b == 'P', b == 'X', b == '^', b == '_':
		p.state = inString
	default:
		s.escape(b)
	}
}

func (s *Screen) stepOSC(b byte) {
	p := &s.parser
	switch {
	case b == bel:
		s.endOSC("\a")
		p.state = inGround
	case b < ' ':
	case len(p.osc) < maxOSC, len(p.osc) < maxClipboardOSC && bytes.HasPrefix(p.osc, []byte("52;")):
		p.osc = append(p.osc, b)
	default:
		p.invalid = true
	}
}

func (s *Screen) endOSC(terminator string) {
	p := &s.parser
	if !p.invalid {
		s.osc(string(p.osc), terminator)
	}
	if p.osc = p.osc[:0]; cap(p.osc) > 2*maxOSC {
		p.osc = nil
	}
}
