package screen

import "slices"

// tile is what one cell holds: a glyph and a style id.
type tile uint64

const blank = tile(' ')

func tileOf(glyph rune, id styleID) tile { return tile(glyph) | tile(id)<<32 }

func (t tile) glyph() rune    { return rune(t) }
func (t tile) style() styleID { return styleID(t >> 32) }

// row is what vt10x does not tell about a row, or has yet to be told.
type row struct {
	draft   []tile // replaces the row's first cells; never longer than used
	used    int    // the cells from here on are plain blanks, whatever vt10x has
	wide    bool   // it may hold a wide character
	wrapped bool
	padded  bool // it wrapped early, because a wide character did not fit

	line  *Line // as last read
	fresh bool  // it has not been written to since
}

// grid is the cells of a screen. They live in vt10x, which is some fifty times
// slower than the parser, so edits wait in drafts until somebody looks. A row
// that is overwritten or scrolls away before then costs vt10x nothing.
//
// Every operation takes coordinates that are in range.
type grid struct {
	store      store
	cols, rows int
	meta       []*row

	// The scroll that vt10x is owed.
	top, bottom, owed int
}

func newGrid(cols, rows int) *grid {
	g := &grid{store: newStore(cols, rows), cols: cols, rows: rows, meta: make([]*row, rows)}
	all := make([]row, rows)
	for y := range all {
		g.meta[y] = &all[y]
	}
	return g
}

// commit brings vt10x up to date.
func (g *grid) commit() {
	g.payScroll()
	for y, r := range g.meta {
		g.store.update(y, r.draft, r.used)
		r.draft = r.draft[:0]
	}
	g.store.flush()
}

func (g *grid) payScroll() {
	if g.owed != 0 {
		g.store.scroll(g.top, g.bottom, g.owed)
		g.owed = 0
	}
}

// rest frees the drafts.
func (g *grid) rest() {
	g.commit()
	for _, r := range g.meta {
		r.draft = nil
	}
	g.store.pending = nil
}

// at returns a cell.
func (g *grid) at(x, y int) tile {
	switch r := g.meta[y]; {
	case x < len(r.draft):
		return r.draft[x]
	case x >= r.used:
		return blank
	case y >= g.top && y <= g.bottom:
		y += g.owed
	}
	return g.store.at(x, y)
}

// tiles returns the first n cells of row y, in room unless the draft has them all.
func (g *grid) tiles(y, n int, room *[]tile) []tile {
	draft := g.meta[y].draft
	if n <= len(draft) {
		return draft[:n]
	}
	tiles := (*room)[:0]
	tiles = append(tiles, draft...)
	for x := len(draft); x < n; x++ {
		tiles = append(tiles, g.at(x, y))
	}
	*room = tiles
	return tiles
}

// open returns the cells from x up to end for the caller to fill.
func (g *grid) open(x, end, y int) []tile {
	r := g.meta[y]
	if end > len(r.draft) {
		if r.draft == nil {
			r.draft = make([]tile, 0, g.cols)
		}
		for len(r.draft) < x {
			r.draft = append(r.draft, g.at(len(r.draft), y))
		}
		r.draft, r.used = r.draft[:end], max(r.used, end)
	}
	r.fresh, r.padded = false, r.padded && end < g.cols
	return r.draft[x:end]
}

// overwrite is open for cells that may hold half of a wide character.
func (g *grid) overwrite(x, end, y int) []tile {
	if g.meta[y].wide {
		g.split(x, y)
		g.split(end, y)
	}
	return g.open(x, end, y)
}

func (g *grid) putASCII(x, y int, text []byte, id styleID) {
	tiles, style := g.overwrite(x, x+len(text), y)[:len(text)], tileOf(0, id)
	for i, b := range text {
		tiles[i] = style | tile(b)
	}
}

func (g *grid) putTiles(x, y int, tiles []tile, wide bool) {
	copy(g.overwrite(x, x+len(tiles), y), tiles)
	g.meta[y].wide = g.meta[y].wide || wide
}

func (g *grid) put(x, y int, glyph rune, width int, id styleID) {
	tiles := g.overwrite(x, x+width, y)
	if tiles[0] = tileOf(glyph, id); width == 2 {
		tiles[1], g.meta[y].wide = tileOf(spacerGlyph, id), true
	}
}

// split blanks the wide character, if any, that an edit at column x would cut in half.
func (g *grid) split(x, y int) {
	if !g.meta[y].wide {
		return
	}
	if t := g.at(x, y); t.glyph() == spacerGlyph {
		wipe(g.open(x-1, x+1, y), t.style())
	}
}

func wipe(tiles []tile, id styleID) {
	for i := range tiles {
		tiles[i] = tileOf(' ', id)
	}
}

// erase blanks the columns from x up to end.
func (g *grid) erase(x, end, y int, id styleID) {
	if end == g.cols {
		g.setWrapped(y, false)
	}
	switch r := g.meta[y]; {
	case id != 0 || end < r.used:
		wipe(g.overwrite(x, end, y), id)
	case x < r.used:
		g.split(x, y)
		r.draft, r.used, r.wide, r.fresh = r.draft[:min(x, len(r.draft))], x, r.wide && x > 0, false
	}
}

// shift moves the cells from x on: right by n, or left if n is negative.
func (g *grid) shift(x, y, n int, id styleID) {
	g.split(x, y)
	if n > 0 {
		g.split(g.cols-n, y)
	} else {
		g.split(x-n, y)
	}
	g.open(g.cols, g.cols, y)
	wipe(rotate(g.meta[y].draft[x:], -n), id)
}

func (g *grid) setWrapped(y int, wrapped bool) {
	if y >= 0 && g.meta[y].wrapped != wrapped {
		r := g.meta[y]
		r.wrapped, r.padded, r.fresh = wrapped, false, false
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
	if top != g.top || bottom != g.bottom || n*g.owed < 0 {
		g.payScroll()
		g.top, g.bottom = top, bottom
	}
	height := bottom - top + 1
	g.owed = clamp(g.owed+n, -height, height)
	y := top
	if n > 0 {
		y = bottom + 1 - n
	}
	for i, r := range rotate(g.meta[top:bottom+1], n) {
		r.draft, r.used, r.wide, r.wrapped, r.padded, r.fresh = r.draft[:0], 0, false, false, false, false
		if id != 0 {
			wipe(g.open(0, g.cols, y+i), id)
		}
	}
}

// rotate moves items toward the start by n, or toward the end if n is
// negative, and returns those that came round.
func rotate[T any](items []T, n int) []T {
	cut := n
	if n < 0 {
		cut += len(items)
	}
	if cut == 1 {
		first := items[0]
		items[copy(items, items[1:])] = first
	} else {
		slices.Reverse(items[:cut])
		slices.Reverse(items[cut:])
		slices.Reverse(items)
	}
	if n < 0 {
		return items[:-n]
	}
	return items[len(items)-n:]
}
