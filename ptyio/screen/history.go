package screen

import (
	"encoding/binary"
	"slices"
)

// History is also bounded in bytes, because one wrapped line can be endless.
// The allowance is many times what coloured output needs.
const (
	historyBytesPerLine = 2 << 10
	historyBytesExtra   = 1 << 20
	packedOverhead      = 16 // a string header
)

// packed is a row in one allocation: a wrapped flag, its width and the length
// of its text as 16 bits each, the text, then its runs as varints.
type packed string

const packedHeader = 5

func (p packed) wrapped() bool { return p[0] != 0 }
func (p packed) width() int    { return int(p[1])<<8 | int(p[2]) }
func (p packed) text() string {
	return string(p[packedHeader : packedHeader+int(p[3])<<8+int(p[4])])
}

func (p packed) line() *Line {
	l := &Line{Text: p.text(), Wrapped: p.wrapped()}
	rest := []byte(p[packedHeader+len(l.Text):])
	next := func() uint64 {
		v, n := binary.Uvarint(rest)
		rest = rest[n:]
		return v
	}
	for len(rest) > 0 {
		run := Run{Len: int(next())}
		st := &run.Style
		st.FG, st.BG, st.UnderlineColor = Color(next()), Color(next()), Color(next())
		flags := next()
		st.Attrs, st.Underline = Attrs(flags), uint8(flags>>8)
		n := next()
		st.Link, rest = string(rest[:n]), rest[n:]
		l.Runs = append(l.Runs, run)
	}
	return l
}

// Rows is a fixed copy of history.
type Rows struct{ rows []packed }

// Len returns the number of rows.
func (r Rows) Len() int { return len(r.rows) }

// Line decodes row i.
func (r Rows) Line(i int) *Line { return r.rows[i].line() }

// history holds the rows that left the main screen, wrapped at its width.
type history struct {
	limit int // in lines
	rows  []packed
	lines int // rows that end a line
	bytes int
	buf   []byte
}

func (h *history) snapshot() Rows { return Rows{slices.Clone(h.rows)} }

func (h *history) clear() { *h = history{limit: h.limit} }

// pack relies on MaxCols*maxCluster fitting in 16 bits.
func (h *history) pack(b *rowBuilder, wrapped bool) packed {
	buf := h.buf[:0]
	buf = append(buf, 0, byte(b.width>>8), byte(b.width), byte(len(b.text)>>8), byte(len(b.text)))
	if wrapped {
		buf[0] = 1
	}
	buf = append(buf, b.text...)
	for _, run := range b.styledRuns() {
		st := &run.Style
		for _, v := range [...]uint64{
			uint64(run.Len), uint64(st.FG), uint64(st.BG), uint64(st.UnderlineColor),
			uint64(st.Attrs) | uint64(st.Underline)<<8, uint64(len(st.Link)),
		} {
			buf = binary.AppendUvarint(buf, v)
		}
		buf = append(buf, st.Link...)
	}
	h.buf = buf
	return packed(buf)
}

func (h *history) count(row packed, sign int) {
	h.bytes += sign * (len(row) + packedOverhead)
	if !row.wrapped() {
		h.lines += sign
	}
}

func (h *history) push(row packed) {
	if h.limit <= 0 {
		return
	}
	h.rows = append(h.rows, row)
	h.count(row, 1)
	for h.lines > h.limit || h.bytes > h.limit*historyBytesPerLine+historyBytesExtra {
		h.count(h.rows[0], -1)
		h.rows[0], h.rows = "", h.rows[1:]
	}
}

func (h *history) pop() packed {
	last := len(h.rows) - 1
	row := h.rows[last]
	h.rows[last], h.rows = "", h.rows[:last]
	h.count(row, -1)
	return row
}

// open reports whether the newest row continues on the screen.
func (h *history) open() bool { return len(h.rows) > 0 && h.rows[len(h.rows)-1].wrapped() }

// endLine makes the newest row the end of its line.
func (h *history) endLine() {
	if h.open() {
		h.push("\x00" + h.pop()[1:])
	}
}
