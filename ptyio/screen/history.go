package screen

import (
	"slices"
	"strings"
	"sync/atomic"
)

// History is also bounded in bytes, because one wrapped line can be endless.
// The allowance is many times what coloured output needs.
const (
	historyBytesPerLine = 2 << 10
	historyBytesExtra   = 1 << 20
)

// history holds the rows that left the main screen, wrapped at its width.
//
// Old rows go a block at a time, so the first block may begin with some that
// are past the limit. They are counted out only when somebody looks.
type history struct {
	limit  int // in lines
	blocks []block
	sealed extent // of the blocks
	skip   extent // the start of the first block, which is no longer history

	// The newest rows. A Builder only appends, so parts of it can be handed out
	// as strings without a copy.
	tail     strings.Builder
	tailSize extent
	unpacked int  // bytes that have come since compress
	wraps    bool // the newest row continues on the screen
}

func (h *history) clear() { *h = history{limit: h.limit} }

// push adds packed rows, and returns them as they are kept.
func (h *history) push(rows []byte) string {
	if h.tail.Len() > 0 && h.tail.Len()+len(rows) > blockSize {
		h.seal()
		h.tail.Grow(blockSize)
	}
	start := h.tail.Len()
	h.unpacked += len(rows)
	h.tail.Write(rows)
	kept := h.tail.String()[start:]
	for rest := kept; rest != ""; {
		row := firstPacked(rest)
		h.tailSize.count(row)
		h.wraps, rest = row.wrapped(), rest[len(row):]
	}
	return kept
}

func (h *history) seal() {
	if h.tail.Len() > 0 {
		b := block{data: h.tail.String(), extent: h.tailSize}
		h.tail, h.tailSize = strings.Builder{}, extent{}
		h.addBlock(b)
	}
}

func (h *history) addBlock(b block) {
	h.blocks = append(h.blocks, b)
	h.sealed.add(b.extent)
	h.dropBlocks()
}

func (h *history) forget(e extent) {
	h.sealed.add(extent{rows: -e.rows, lines: -e.lines, bytes: -e.bytes})
}

// dropBlocks drops those that hold nothing within the limits. A block that
// ends in the middle of a line is needed for as long as that line is.
func (h *history) dropBlocks() {
	for len(h.blocks) > 0 {
		first := &h.blocks[0]
		if h.sealed.lines+h.tailSize.lines-first.lines <= h.limit &&
			h.sealed.bytes+h.tailSize.bytes <= h.limit*historyBytesPerLine+historyBytesExtra {
			return
		}
		h.forget(first.extent)
		*first, h.blocks, h.skip = block{}, h.blocks[1:], extent{}
	}
}

// trim applies the limit to the row, and returns the blocks with the tail as the last.
func (h *history) trim() []block {
	if h.limit <= 0 {
		h.clear()
	}
	h.dropBlocks()
	blocks := slices.Clone(h.blocks)
	if h.tail.Len() > 0 {
		blocks = append(blocks, block{data: h.tail.String(), extent: h.tailSize})
	}
	switch surplus := h.sealed.lines + h.tailSize.lines - h.limit; {
	case surplus <= h.skip.lines:
	case blocks[0].rows == blocks[0].lines:
		h.skip = extent{rows: surplus, lines: surplus}
	default:
		for rows := blocks[0].split(); h.skip.lines < surplus; {
			h.skip.count(rows[h.skip.rows])
		}
	}
	return blocks
}

func (h *history) snapshot() Rows {
	r := Rows{blocks: h.trim(), last: new(atomic.Pointer[opened])}
	r.ends = make([]int, len(r.blocks))
	end := -h.skip.rows
	for i := range r.blocks {
		end += r.blocks[i].rows
		r.ends[i] = end
	}
	return r
}

// pushRow adds a row that was taken out.
func (h *history) pushRow(row packed) { h.push([]byte(row)) }

// pop takes out the newest rows for as long as want agrees, and returns them oldest first.
func (h *history) pop(want func(row packed, taken int) bool) (taken []packed) {
	h.trim()
	h.seal()
	var rows []packed
	for len(rows) == 0 && len(h.blocks) > 0 {
		last := len(h.blocks) - 1
		rows = h.blocks[last].split()
		h.forget(h.blocks[last].extent)
		if h.blocks = slices.Delete(h.blocks, last, last+1); last == 0 {
			rows, h.skip = rows[h.skip.rows:], extent{}
		}
		for len(rows) > 0 && want(rows[len(rows)-1], len(taken)) {
			taken, rows = append(taken, rows[len(rows)-1]), rows[:len(rows)-1]
		}
	}
	var kept []byte
	for _, row := range rows {
		kept = append(kept, row...)
	}
	h.wraps = false
	h.push(kept)
	slices.Reverse(taken)
	return taken
}

// endLine makes the newest row the end of its line.
func (h *history) endLine() {
	if !h.wraps {
		return
	}
	for _, row := range h.pop(func(_ packed, taken int) bool { return taken == 0 }) {
		ended := []byte(row)
		ended[1] &^= wrappedFlag >> 8
		h.push(ended)
	}
}

// compress shrinks every block, and joins the small ones that earlier calls left.
func (h *history) compress() {
	h.trim()
	h.seal()
	var raw, room []byte
	var blocks []block
	for _, b := range h.blocks {
		if !b.compressed {
			raw = raw[:0]
			if n := len(blocks) - 1; n >= 0 && blocks[n].bytes+b.bytes <= blockSize {
				raw = append(raw, blocks[n].raw()...)
				b.add(blocks[n].extent)
				blocks = blocks[:n]
			}
			raw = append(raw, b.data...)
			room = encoder().EncodeAll(raw, room[:0])
			b.data, b.compressed = string(room), true
		}
		blocks = append(blocks, b)
	}
	h.blocks, h.unpacked = blocks, 0
}
