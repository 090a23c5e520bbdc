package screen

import (
	"encoding/binary"
	"strings"
)

// packed is a row of history. It starts with three numbers of 16 bits: its
// width with the wrapped flag, and the sizes of the text and the runs that
// follow. MaxCols, maxCluster and maxRowLinks keep them in range.
//
// A run is its length, a byte that says which parts of its style are set, and
// those parts.
type packed string

const (
	packedHeader = 6
	wrappedFlag  = 1 << 15
)

const (
	hasFG = 1 << iota
	hasBG
	hasUnderlineColor
	hasAttrs
	hasLink
)

func (p packed) u16(at int) int { return int(p[at]) | int(p[at+1])<<8 }
func (p packed) wrapped() bool  { return p.u16(0)&wrappedFlag != 0 }
func (p packed) width() int     { return p.u16(0) &^ wrappedFlag }
func (p packed) text() string   { return string(p[packedHeader : packedHeader+p.u16(2)]) }

// firstPacked returns the first of the rows in data.
func firstPacked(data string) packed {
	p := packed(data)
	return p[:packedHeader+p.u16(2)+p.u16(4)]
}

// appendPlain packs a row that has no runs.
func appendPlain(dst, text []byte, width int) []byte {
	dst = append(dst, byte(width), byte(width>>8), byte(len(text)), byte(len(text)>>8), 0, 0)
	return append(dst, text...)
}

func appendPacked(dst []byte, b *rowBuilder, wrapped bool) []byte {
	start, width := len(dst), b.width
	if wrapped {
		width |= wrappedFlag
	}
	dst = appendPlain(dst, b.text, width)
	textEnd, runs := len(dst), b.styledRuns()
	for i := range runs {
		dst = appendRun(dst, &runs[i])
	}
	binary.LittleEndian.PutUint16(dst[start+4:], uint16(len(dst)-textEnd))
	return dst
}

func appendRun(dst []byte, run *Run) []byte {
	st, le := &run.Style, binary.LittleEndian
	dst = append(dst, byte(run.Len), byte(run.Len>>8), 0)
	at, has := len(dst)-1, byte(0)
	if st.FG != 0 {
		dst, has = le.AppendUint32(dst, uint32(st.FG)), has|hasFG
	}
	if st.BG != 0 {
		dst, has = le.AppendUint32(dst, uint32(st.BG)), has|hasBG
	}
	if st.UnderlineColor != 0 {
		dst, has = le.AppendUint32(dst, uint32(st.UnderlineColor)), has|hasUnderlineColor
	}
	if st.Attrs != 0 || st.Underline != 0 {
		dst, has = append(dst, byte(st.Attrs), st.Underline), has|hasAttrs
	}
	if st.Link != "" {
		dst, has = append(le.AppendUint16(dst, uint16(len(st.Link))), st.Link...), has|hasLink
	}
	dst[at] = has
	return dst
}

// unpack fills l, reusing its runs. Its text and links are parts of p.
func (p packed) unpack(l *Line) {
	l.Text, l.Wrapped, l.Runs = p.text(), p.wrapped(), l.Runs[:0]
	for p = p[packedHeader+len(l.Text):]; p != ""; {
		run, has := Run{Len: p.u16(0)}, p[2]
		p = p[3:]
		st := &run.Style
		for i, color := range [...]*Color{&st.FG, &st.BG, &st.UnderlineColor} {
			if has&(hasFG<<i) != 0 {
				*color, p = Color(p.u16(0)|p.u16(2)<<16), p[4:]
			}
		}
		if has&hasAttrs != 0 {
			st.Attrs, st.Underline, p = Attrs(p[0]), p[1], p[2:]
		}
		if has&hasLink != 0 {
			end := 2 + p.u16(0)
			st.Link, p = string(p[2:end]), p[end:]
		}
		l.Runs = append(l.Runs, run)
	}
}

// line returns the row in memory of its own, so that it keeps no block alive.
func (p packed) line() *Line {
	l := new(Line)
	packed(strings.Clone(string(p))).unpack(l)
	return l
}
