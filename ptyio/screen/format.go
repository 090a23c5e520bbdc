package screen

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An encoded snapshot is the version as one byte, the magic, the fields in the
// order of codec.state, the rows of history after their count, and a CRC-32 of
// all that. A number is a uvarint; a string or a list follows its length.
//
// Snapshots are stored, so any change here needs a new version, and the old
// ones in testdata must still open.
const (
	snapshotVersion = 2 // 1 had no protected cells
	snapshotMagic   = "screen"
)

var errDamaged = errors.New("the screen snapshot is damaged")

// Encode returns the snapshot in the form that Restore reads.
func (sn Snapshot) Encode() []byte { return sn.Append(nil) }

// Append adds what Encode returns to dst.
func (sn Snapshot) Append(dst []byte) []byte {
	size := sn.cols * sn.rows // a guess, which saves growing step by step
	for _, b := range sn.history.blocks {
		size += b.bytes
	}
	c := &codec{version: snapshotVersion, data: append(append(slices.Grow(dst, size), snapshotVersion), snapshotMagic...)}
	c.state(&sn)
	c.count(sn.history.Len(), math.MaxInt)
	var l Line
	for i := range sn.history.Len() {
		sn.history.row(i).unpack(&l)
		c.line(&l)
	}
	return binary.BigEndian.AppendUint32(c.data, crc32.ChecksumIEEE(c.data[len(dst):]))
}

// codec writes fields, or reads and checks them, so that the format is spelled
// out once. Writing never stores through a pointer. After an error, reading
// leaves every field as it is.
type codec struct {
	version byte
	reading bool
	data    []byte // written so far, or still to read
	err     error
}

func newDecoder(data []byte) (*codec, error) {
	start, end := 1+len(snapshotMagic), len(data)-crc32.Size
	switch {
	case end < start || !bytes.HasPrefix(data[1:], []byte(snapshotMagic)):
		return nil, errDamaged
	case data[0] == 0 || data[0] > snapshotVersion:
		return nil, fmt.Errorf("the screen snapshot has format %d, and this tiller reads formats up to %d", data[0], snapshotVersion)
	case crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]):
		return nil, errDamaged
	}
	return &codec{version: data[0], reading: true, data: data[start:end]}, nil
}

func (c *codec) require(ok bool) {
	if c.reading && !ok {
		c.data, c.err = nil, errDamaged
	}
}

func number[T ~int | ~uint8 | ~uint32 | ~uint64](c *codec, v *T, most T) {
	if !c.reading {
		c.data = binary.AppendUvarint(c.data, uint64(*v))
		return
	}
	got, n := binary.Uvarint(c.data)
	if c.require(n > 0 && got <= uint64(most)); c.err == nil {
		*v, c.data = T(got), c.data[n:]
	}
}

// count writes n, or reads a length that the rest of the data can hold.
func (c *codec) count(n, most int) int {
	number(c, &n, most)
	if c.require(n <= len(c.data)); c.err != nil {
		return 0
	}
	return n
}

func list[T any](c *codec, items *[]T, most int, item func(*T)) {
	if n := c.count(len(*items), most); c.reading && n > 0 {
		*items = make([]T, n)
	}
	for i := range *items {
		item(&(*items)[i])
	}
}

// flags packs booleans into one number, the first in the lowest bit.
func (c *codec) flags(flags ...*bool) {
	bits := 0
	for i, f := range flags {
		if *f {
			bits |= 1 << i
		}
	}
	if number(c, &bits, 1<<len(flags)-1); c.reading {
		for i, f := range flags {
			*f = bits>>i&1 != 0
		}
	}
}

func (c *codec) text(v *string, most int) {
	if n := c.count(len(*v), most); c.reading {
		*v, c.data = string(c.data[:n]), c.data[n:]
	} else {
		c.data = append(c.data, *v...)
	}
}

func (c *codec) state(sn *Snapshot) {
	number(c, &sn.cols, MaxCols)
	number(c, &sn.rows, MaxRows)
	c.require(sn.cols >= MinCols && sn.rows >= MinRows)
	holding := sn.held != nil
	c.flags(&sn.onAlt, &holding)
	for _, b := range []*bufferState{&sn.main, &sn.alt} {
		c.lines(&b.lines)
		c.require(len(b.lines) == sn.rows || b == &sn.alt && b.lines == nil && !sn.onAlt)
		c.cursor(&b.saved, sn)
		list(c, &b.kitty, maxKittyStack, func(flags *int) { number(c, flags, kittySupported) })
	}
	c.cursor(&sn.cur, sn)
	number(c, &sn.bottom, sn.rows-1)
	number(c, &sn.top, sn.bottom)
	list(c, &sn.tabs, MaxCols, func(stop *bool) { c.flags(stop) })
	c.require(len(sn.tabs) >= sn.cols)
	c.modes(&sn.modes)
	number(c, &sn.colors.Foreground, 0xffffff)
	number(c, &sn.colors.Background, 0xffffff)
	c.text(&sn.last, maxCluster)
	c.require(sn.last == "" || drawable(sn.last) && isCluster(sn.last))
	c.text(&sn.unfinished, 2*maxClipboardOSC)
	number(c, &sn.holds, math.MaxUint64)
	if holding {
		c.require(sn.modes.synchronized)
		c.held(sn)
	}
}

func (c *codec) held(sn *Snapshot) {
	if c.reading {
		sn.held = &View{Cols: sn.cols}
	}
	v := sn.held
	c.lines(&v.Lines)
	c.require(len(v.Lines) == sn.rows)
	c.flags(&v.Alt, &v.Cursor.Visible)
	number(c, &v.Cursor.X, sn.cols-1)
	number(c, &v.Cursor.Y, sn.rows-1)
	number(c, &v.Cursor.Shape, maxCursorShape)
}

func (c *codec) modes(m *modes) {
	c.flags(&m.insert, &m.newline, &m.autoWrap, &m.reverseWrap, &m.cursorVisible, &m.synchronized,
		&m.appCursor, &m.bracketedPaste, &m.focus, &m.schemeReports, &m.mouseSGR, &m.altScroll)
	number(c, &m.cursorShape, maxCursorShape)
	number(c, &m.otherKeys, 2)
	number(c, &m.mouse, modeMouseMotion)
	c.require(slices.Contains([]int{0, modeMouseX10, modeMouseClicks, modeMouseDrags, modeMouseMotion}, m.mouse))
	if c.version > 1 {
		number(c, &m.protection, isoProtection)
	}
}

func (c *codec) cursor(cur *cursor, sn *Snapshot) {
	number(c, &cur.x, sn.cols-1)
	number(c, &cur.y, sn.rows-1)
	c.flags(&cur.wrapNext, &cur.origin)
	c.require(!cur.wrapNext || cur.x == sn.cols-1)
	c.style(&cur.pen)
	for i := range cur.charsets {
		number(c, &cur.charsets[i], del)
	}
	number(c, &cur.shift, len(cur.charsets)-1)
}

func (c *codec) style(st *Style) {
	for _, color := range [...]*Color{&st.FG, &st.BG, &st.UnderlineColor} {
		number(c, color, rgbColor|0xffffff)
		c.require(*color == 0 || *color&^0xff == paletteColor || *color >= rgbColor)
	}
	number(c, &st.Attrs, math.MaxUint8)
	number(c, &st.Underline, dashedUnderline)
	c.text(&st.Link, maxLink)
	c.require(!strings.ContainsFunc(st.Link, func(r rune) bool { return r <= ' ' || r >= del }))
}

func (c *codec) lines(lines *[]*Line) {
	list(c, lines, MaxRows, func(l **Line) {
		if c.reading {
			*l = new(Line)
		}
		c.line(*l)
	})
}

func (c *codec) line(l *Line) {
	c.flags(&l.Wrapped)
	c.text(&l.Text, MaxCols*maxCluster)
	rest := len(l.Text)
	list(c, &l.Runs, MaxCols, func(run *Run) {
		number(c, &run.Len, rest)
		rest -= run.Len
		c.require(run.Len > 0)
		c.style(&run.Style)
	})
	if c.require(rest == 0 || l.Runs == nil); c.reading && c.err == nil {
		for text := range l.Spans() {
			c.require(drawable(text))
		}
	}
}

// drawable reports whether a program could have put text on a screen.
func drawable(text string) bool {
	if asciiPrefix([]byte(text)) == len(text) {
		return true
	}
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) || reserved(r) }) {
		return false
	}
	for text != "" {
		cluster, _ := firstCluster(text)
		if len(cluster) > maxCluster {
			return false
		}
		text = text[len(cluster):]
	}
	return true
}

func isCluster(text string) bool {
	cluster, _ := firstCluster(text)
	return cluster == text
}
