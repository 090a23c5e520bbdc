package screen

import (
	"strconv"
	"unicode/utf8"

	"github.com/hinshun/vt10x"
)

const (
	// vt10x takes as long over a byte of a command as over a character, so a
	// command pays only where it saves about this many characters.
	commandCost = 8

	// maxPending bounds the commands that are batched for vt10x, in bytes.
	maxPending = 1024

	// A style id is split between a cell's two colours. The low bits, which
	// change most, get the foreground's 16 short codes.
	foregroundBits = 4
)

// store drives one vt10x. Every operation takes coordinates that are in range
// and becomes a sequence that vt10x gets right. Its own wrapping is off.
type store struct {
	vt   vt10x.Terminal
	cols int
	used []int // for each row, the cells from here on are plain blanks

	// Commands not yet written, and the state of vt10x once they are.
	pending     []byte
	x, y        int
	pen         styleID
	top, bottom int
}

func newStore(cols, rows int) store {
	return store{
		vt:   vt10x.New(vt10x.WithSize(cols, rows)),
		cols: cols, used: make([]int, rows), bottom: rows - 1,
		pending: []byte("\x1b[?7l"),
	}
}

func (st *store) flush() {
	if len(st.pending) > 0 {
		_, _ = st.vt.Write(st.pending) // it reads from memory and cannot fail
		st.pending = st.pending[:0]
	}
}

// at returns a cell as of the last flush.
func (st *store) at(x, y int) tile {
	if x >= st.used[y] {
		return blank
	}
	c := st.vt.Cell(x, y)
	var id styleID
	if c.FG != vt10x.DefaultFG {
		id = styleID(c.FG)
	}
	if c.BG != vt10x.DefaultBG {
		id |= styleID(c.BG) << foregroundBits
	}
	return tileOf(c.Char, id)
}

// update makes row y begin with tiles and be blank from column used on. It
// writes only the cells that differ.
func (st *store) update(y int, tiles []tile, used int) {
	for x := 0; x < len(tiles); x++ {
		t := tiles[x]
		if t == st.at(x, y) {
			continue
		}
		st.reach(x, y, tiles)
		st.setPen(t.style())
		n := 1
		for t.glyph() == ' ' && x+n < len(tiles) && tiles[x+n] == t {
			n++
		}
		if n > 2*commandCost {
			st.csi('X', n)
			x += n - 1
		} else {
			st.print(t)
		}
	}
	if used < st.used[y] {
		st.moveTo(used, y)
		st.setPen(0)
		st.csi('K')
	}
	if st.used[y] = used; len(st.pending) > maxPending {
		st.flush()
	}
}

func (st *store) print(t tile) {
	st.pending = utf8.AppendRune(st.pending, t.glyph())
	st.x = min(st.x+1, st.cols-1)
}

// reach moves to (x, y), over a short gap by printing its tiles again.
func (st *store) reach(x, y int, tiles []tile) {
	for st.y == y && st.x < x && x-st.x < commandCost && tiles[st.x].style() == st.pen {
		st.print(tiles[st.x])
	}
	st.moveTo(x, y)
}

func (st *store) moveTo(x, y int) {
	switch {
	case x == st.x && y == st.y:
	case x == 0 && y == st.y:
		st.pending = append(st.pending, '\r')
	case x == 0 && y == st.y+1 && st.y != st.bottom:
		st.pending = append(st.pending, '\r', '\n')
	default:
		st.csi('H', y+1, x+1)
	}
	st.x, st.y = x, y
}

// park puts vt10x's cursor where the program left it, and returns that place.
func (st *store) park(x, y int) (int, int) {
	st.moveTo(x, y)
	st.flush()
	c := st.vt.Cursor()
	return c.X, c.Y
}

func (st *store) setPen(id styleID) {
	const low = 1<<foregroundBits - 1
	var room [10]int
	params := room[:0]
	if id == st.pen {
		return
	}
	if id != 0 && id&low != st.pen&low {
		params = appendColor(params, 30, int(id&low))
	}
	if id != 0 && id&^low != st.pen&^low {
		params = appendColor(params, 40, int(id>>foregroundBits))
	}
	st.csi('m', params...)
	st.pen = id
}

// appendColor adds the shortest SGR parameters that make vt10x store n.
func appendColor(params []int, base, n int) []int {
	switch {
	case n < 8:
		return append(params, base+n)
	case n < 16:
		return append(params, base+60+n-8)
	case n < 256:
		return append(params, base+8, 5, n)
	}
	return append(params, base+8, 2, n>>16, n>>8&0xff, n&0xff)
}

// scroll moves the rows from top to bottom: up by n, or down if n is negative.
func (st *store) scroll(top, bottom, n int) {
	if top != st.top || bottom != st.bottom {
		st.csi('r', top+1, bottom+1)
		st.top, st.bottom, st.x, st.y = top, bottom, 0, 0
	}
	st.setPen(0)
	if n > 0 {
		st.csi('S', n)
	} else {
		st.csi('T', -n)
	}
	clear(rotate(st.used[top:bottom+1], n))
	st.flush()
}

func (st *store) csi(final byte, params ...int) {
	st.pending = append(st.pending, esc, '[')
	for i, p := range params {
		if i > 0 {
			st.pending = append(st.pending, ';')
		}
		st.pending = strconv.AppendInt(st.pending, int64(p), 10)
	}
	st.pending = append(st.pending, final)
}
