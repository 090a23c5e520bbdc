package screen

// rewrap breaks history, whose last line is ended, at a new width. A block
// whose lines all fit, before and after, is not even opened.
func (h *history) rewrap(cols int) {
	blocks := h.trim()
	skip := h.skip.rows
	h.clear()
	w := wrapper{cols: cols, history: h}
	var l Line
	for _, b := range blocks {
		if !w.open && skip == 0 && b.rows == b.lines && b.widest <= cols {
			h.seal()
			h.addBlock(b)
			continue
		}
		for _, row := range b.split()[skip:] {
			if !w.open && !row.wrapped() && row.width() <= cols {
				h.pushRow(row)
			} else {
				row.unpack(&l)
				w.add(&l)
			}
		}
		skip = 0
	}
	w.finish()
}

// wrapper joins wrapped rows and breaks them again at a new width.
type wrapper struct {
	cols    int
	history *history // gets the rows; without one they gather in out
	out     []packed
	row     rowBuilder
	open    bool // row is part of an unfinished line
	room    []byte
}

func (w *wrapper) emit(wrapped bool) {
	if w.room = appendPacked(w.room[:0], &w.row, wrapped); w.history != nil {
		w.history.push(w.room)
	} else {
		w.out = append(w.out, packed(w.room))
	}
	w.row.reset()
}

func (w *wrapper) placeLine(l *Line) {
	for text, style := range l.Spans() {
		for text != "" {
			if n := min(asciiCells(text), w.cols-w.row.width); n > 0 {
				w.row.addASCII(text[:n], &style)
				text = text[n:]
				continue
			}
			cluster, width := firstCluster(text)
			w.place(cell{cluster, width, style})
			text = text[len(cluster):]
		}
	}
}

func (w *wrapper) place(c cell) {
	if w.row.width+c.width > w.cols {
		w.emit(true)
	}
	w.row.add(c)
}

func (w *wrapper) end(l *Line) {
	if w.open = l.Wrapped; !w.open {
		w.emit(false)
	}
}

func (w *wrapper) add(l *Line) {
	w.placeLine(l)
	w.end(l)
}

// addWithCursor adds the cursor's row and moves cur to its place in the output.
func (w *wrapper) addWithCursor(l *Line, cur *cursor) {
	before, found := cur.x, false // columns still to pass
	if cur.wrapNext {
		before++
	}
	for c := range l.cells() {
		w.place(c)
		if before -= c.width; before < 0 && !found {
			cur.x, cur.y, cur.wrapNext, found = w.row.width-c.width, len(w.out), false, true
		}
	}
	if !found {
		for range before {
			w.place(cell{text: " ", width: 1})
		}
		cur.x, cur.y, cur.wrapNext = min(w.row.width, w.cols-1), len(w.out), w.row.width == w.cols
	}
	w.end(l)
}

func (w *wrapper) finish() []packed {
	if w.open {
		w.emit(false)
	}
	return w.out
}
