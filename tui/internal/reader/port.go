package reader

import (
	"cmp"
	"slices"
)

// place is a row of a block.
type place struct{ block, row int }

func (p place) compare(q place) int { return cmp.Or(p.block-q.block, p.row-q.row) }

// port is the part of the blocks that is in sight.
type port struct {
	blocks    []*block
	look      look
	height    int
	screenTop int // the terminal's row of the first, for the mouse
	top       place
	following bool // the view keeps to the end
	selected  int
	unfolded  bool // calls are, unless they have been toggled
}

// rows returns a block's, of which the first is blank unless it is a call after a call.
func (p *port) rows(i int) []string {
	b := p.blocks[i]
	tight := i > 0 && b.part.Call != nil && p.blocks[i-1].part.Call != nil && !p.isOpen(i-1)
	return b.draw(blockLook{p.look, p.isOpen(i), tight})
}

func (p *port) isOpen(i int) bool { return p.unfolded != p.blocks[i].toggled }

func (p *port) current() *block {
	p.settle()
	if len(p.blocks) == 0 {
		return nil
	}
	return p.blocks[p.selected]
}

func (p *port) clear() { p.blocks, p.top, p.selected, p.following = nil, place{}, 0, true }

// insert keeps the view on the rows that it has.
func (p *port) insert(at int, blocks ...*block) {
	if at <= p.top.block && at < len(p.blocks) {
		p.top.block += len(blocks)
	}
	if p.following && p.selected >= len(p.blocks)-1 || at <= p.selected {
		p.selected += len(blocks)
	}
	p.blocks = slices.Insert(p.blocks, at, blocks...)
}

// moved returns the place so many rows on, or back. Past the last row is the block after the last.
func (p *port) moved(at place, rows int) place {
	at.row += rows
	for at.row < 0 && at.block > 0 {
		at.block--
		at.row += len(p.rows(at.block))
	}
	for at.block < len(p.blocks) && at.row >= len(p.rows(at.block)) {
		at.row -= len(p.rows(at.block))
		at.block++
	}
	return place{at.block, max(0, at.row)}
}

// settle keeps the view within the blocks, and the selection within the view.
func (p *port) settle() {
	if len(p.blocks) == 0 {
		p.clear()
		return
	}
	if p.top.block < len(p.blocks) {
		p.top.row = min(p.top.row, len(p.rows(p.top.block))-1) // it may have been folded or widened
	}
	end := p.moved(place{len(p.blocks), 0}, -p.height)
	if p.following || p.top.compare(end) >= 0 {
		p.top, p.following = end, true
	}
	p.selected = max(p.top.block, min(p.selected, p.bottom().block, len(p.blocks)-1))
}

// bottom returns the place of the last row of the view.
func (p *port) bottom() place { return p.moved(p.top, p.height-1) }

func (p *port) scroll(rows int) {
	p.settle()
	p.top, p.following = p.moved(p.top, rows), false
	p.settle()
}

// show puts a place at the top. The view settles when it is drawn, as only then is its size certain.
func (p *port) show(at place) { p.top, p.selected, p.following = at, at.block, false }

// reveal selects a place's block, and scrolls if the place is out of sight.
func (p *port) reveal(at place) {
	p.settle()
	if at.compare(p.top) < 0 || at.compare(p.bottom()) > 0 {
		p.show(p.moved(at, -p.height/3))
	}
	p.selected = at.block
	p.settle()
}

// step selects the next block, or the one before.
func (p *port) step(by int) {
	p.settle()
	if to := p.selected + by; to >= 0 && to < len(p.blocks) {
		p.reveal(place{to, min(1, len(p.rows(to))-1)})
	}
}

// selectRow selects the block on a row of the view, and reports whether there is one.
func (p *port) selectRow(y int) bool {
	at := p.moved(p.top, y)
	found := y >= 0 && y < p.height && at.block < len(p.blocks)
	if found {
		p.selected = at.block
	}
	return found
}

func (p *port) toggle() {
	b := p.current()
	if b == nil || b.part.Call == nil {
		return
	}
	b.toggled, p.following = !b.toggled, false
	if p.top.block == p.selected {
		p.top.row = 0
	} else if p.isOpen(p.selected) && p.bottom().block <= p.selected {
		p.show(place{p.selected, 0})
	}
}

func (p *port) toggleAll() {
	p.settle()
	p.unfolded = !p.unfolded
	for _, b := range p.blocks {
		b.toggled = false
	}
}
