package screen

import (
	"strconv"
	"unicode/utf8"

	"github.com/hinshun/vt10x"
)

// maxPending bounds the commands that are batched for vt10x, in bytes.
const maxPending = 4096

// rowMeta is what vt10x does not tell about a row. It moves with the row.
type rowMeta struct {
	line    *Line // as last read; nil once changed
	used    int   // the cells from here on are plain blanks
	wide    bool  // it may hold a wide character
	wrapped bool
	padded  bool // it wrapped early, because a wide character did not fit
}

// grid drives one vt10x. Every operation takes coordinates that are in range
// and becomes a sequence that vt10x gets right. Its own wrapping is off.
type grid struct {
	vt         vt10x.Terminal
	cols, rows int
	meta       []rowMeta

	// Commands not yet written, and the state of vt10x once they are.
	pending     []byte
	x, y        int
	pen         styleID
	top, bottom int
}

func newGrid(cols, rows int) *grid {
	return &grid{
		vt:   vt10x.New(vt10x.WithSize(cols, rows)),
		cols: cols, rows: rows, bottom: rows - 1,
		meta:    make([]rowMeta, rows),
		pending: []byte("\x1b[?7l"),
	}
}

func (g *grid) flush() {
	if len(g.pending) > 0 {
		_, _ = g.vt.Write(g.pending) // it reads from memory and cannot fail
		g.pending = g.pending[:0]
	}
}

func (g *grid) csi(final byte, params ...int) {
	g.pending = append(g.pending, 0x1b, '[')
	for i, p := range params {
		if i > 0 {
			g.pending = append(g.pending, ';')
		}
		g.pending = strconv.AppendInt(g.pending, int64(p), 10)
	}
	g.pending = append(g.pending, final)
}

// at returns a cell.
func (g *grid) at(x, y int) (rune, styleID) {
	g.flush()
	c := g.vt.Cell(x, y)
	return c.Char, styleID(c.FG &^ vt10x.DefaultFG)
}

// park puts vt10x's cursor where the program left it, and returns that place.
func (g *grid) park(x, y int) (int, int) {
	g.moveTo(x, y)
	g.flush()
	c := g.vt.Cursor()
	return c.X, c.Y
}

func (g *grid) moveTo(x, y int) {
	if len(g.pending) > maxPending {
		g.flush()
	}
	switch {
	case x == g.x && y == g.y:
	case x == 0 && y == g.y:
		g.pending = append(g.pending, '\r')
	case x == 0 && y == g.y+1 && g.y != g.bottom:
		g.pending = append(g.pending, '\r', '\n')
	default:
		g.csi('H', y+1, x+1)
	}
	g.x, g.y = x, y
}

func (g *grid) setPen(id styleID) {
	switch {
	case id == g.pen:
	case id == 0:
		g.csi('m')
	case id < 256:
		g.csi('m', 38, 5, int(id))
	default:
		g.csi('m', 38, 2, int(id>>16), int(id>>8&0xff), int(id&0xff))
	}
	g.pen = id
}

// begin prepares to write n cells at (x, y).
func (g *grid) begin(x, y, n int, id styleID) {
	g.split(x, y)
	g.split(x+n, y)
	g.moveTo(x, y)
	g.setPen(id)
	g.x = min(x+n, g.cols-1)
	row := &g.meta[y]
	row.line, row.used = nil, max(row.used, x+n)
	row.padded = row.padded && x+n < g.cols
}

func (g *grid) putASCII(x, y int, text []byte, id styleID) {
	g.begin(x, y, len(text), id)
	g.pending = append(g.pending, text...)
}

func (g *grid) put(x, y int, glyph rune, width int, id styleID) {
	g.begin(x, y, width, id)
	g.pending = utf8.AppendRune(g.pending, glyph)
	if width == 2 {
		g.pending = utf8.AppendRune(g.pending, spacerGlyph)
		g.meta[y].wide = true
	}
}

// split blanks the wide character, if any, that an edit at column x would cut in half.
func (g *grid) split(x, y int) {
	if row := &g.meta[y]; !row.wide || x == 0 || x >= row.used {
		return
	}
	if glyph, id := g.at(x, y); glyph == spacerGlyph {
		g.moveTo(x-1, y)
		g.setPen(id)
		g.csi('X', 2)
	}
}

// erase blanks the columns from x up to end.
func (g *grid) erase(x, end, y int, id styleID) {
	row := &g.meta[y]
	if end == g.cols {
		g.setWrapped(y, false)
	}
	if id == 0 {
		end = min(end, row.used)
	}
	if x >= end {
		return
	}
	g.split(x, y)
	g.split(end, y)
	g.moveTo(x, y)
	g.setPen(id)
	g.csi('X', end-x)
	row.line = nil
	if id != 0 {
		row.used = max(row.used, end)
	} else if end == row.used {
		row.used, row.wide = x, row.wide && x > 0
	}
}

// shift moves the cells from x on: right by n, or left if n is negative.
func (g *grid) shift(x, y, n int, id styleID) {
	g.split(x, y)
	final := byte('@')
	if n > 0 {
		g.split(g.cols-n, y)
	} else {
		final, n = 'P', -n
		g.split(x+n, y)
	}
	g.moveTo(x, y)
	g.setPen(id)
	g.csi(final, n)
	g.meta[y].line, g.meta[y].used, g.meta[y].padded = nil, g.cols, false
}

func (g *grid) setWrapped(y int, wrapped bool) {
	if y >= 0 && g.meta[y].wrapped != wrapped {
		g.meta[y].wrapped, g.meta[y].padded, g.meta[y].line = wrapped, false, nil
	}
}

// pad wraps row y with its last column left out.
func (g *grid) pad(y int) {
	g.erase(g.cols-1, g.cols, y, 0)
	g.setWrapped(y, true)
	g.meta[y].padded = true
}

// scroll moves the rows from top to bottom: up by n, or down if n is negative.
func (g *grid) scroll(top, bottom, n int, id styleID) {
	if top != g.top || bottom != g.bottom {
		g.csi('r', top+1, bottom+1)
		g.top, g.bottom, g.x, g.y = top, bottom, 0, 0
	}
	if n == 1 && id == 0 && g.y == bottom {
		g.pending = append(g.pending, '\n') // the common case, and far cheaper for vt10x to parse
	} else {
		g.setPen(id)
		if n > 0 {
			g.csi('S', n)
		} else {
			g.csi('T', -n)
		}
	}

	rows, blank := g.meta[top:bottom+1], rowMeta{}
	if id != 0 {
		blank.used = g.cols
	}
	var fresh []rowMeta
	if n > 0 {
		fresh = rows[copy(rows, rows[n:]):]
	} else {
		copy(rows[-n:], rows)
		fresh = rows[:-n]
	}
	for i := range fresh {
		fresh[i] = blank
	}
}
