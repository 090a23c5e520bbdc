package screen

import "slices"

// Resize changes the size, within the limits. The main screen and its history
// are wrapped anew; the alternate screen is cropped, as its program repaints.
func (s *Screen) Resize(cols, rows int) {
	cols, rows = clampSize(cols, rows)
	if cols == s.cols && rows == s.rows {
		return
	}
	s.Release()
	s.tidy()
	if s.buf == &s.main {
		s.reflow(cols, rows, &s.cur)
		s.alt.grid = nil
	} else {
		s.reflow(cols, rows, &s.main.saved)
		s.cropAlt(cols, rows)
	}
	for _, c := range []*cursor{&s.cur, &s.main.saved, &s.alt.saved} {
		c.wrapNext = c.wrapNext && c.x == cols-1
		c.x, c.y = min(c.x, cols-1), min(c.y, rows-1)
	}
	s.cols, s.rows, s.top, s.bottom, s.joining = cols, rows, 0, rows-1, false
	s.growTabs()
}

func (s *Screen) cropAlt(cols, rows int) {
	old, skip := s.alt.grid, max(0, s.cur.y-rows+1)
	s.alt.grid = newGrid(cols, rows)
	for y := range min(rows, old.rows-skip) {
		s.paint(s.alt.grid, y, s.line(old, y+skip))
		s.alt.setWrapped(y, false)
	}
	s.cur.y -= skip
}

// paint draws a line on a blank row, as far as it fits.
func (s *Screen) paint(g *grid, y int, l *Line) {
	x := 0
	for c := range l.cells() {
		if x+c.width > g.cols {
			return
		}
		g.put(x, y, s.table.glyph(c.text), c.width, s.table.styleID(c.style))
		x += c.width
	}
	if g.setWrapped(y, l.Wrapped); l.Wrapped && x == g.cols-1 {
		g.pad(y)
	}
}

// reflow rebuilds the main screen at a new size, keeping cur on its character.
func (s *Screen) reflow(cols, rows int, cur *cursor) {
	h, old := &s.history, s.main.grid
	var lines []*Line
	for h.open() {
		lines = append(lines, h.pop().line())
	}
	slices.Reverse(lines)
	cursorRow, used := len(lines)+cur.y, cur.y+1
	for y := range old.rows {
		l := s.line(old, y)
		if lines = append(lines, l); l.Text != "" {
			used = max(used, y+1)
		}
	}
	lines = lines[:len(lines)-old.rows+used]

	if cols != old.cols {
		s.rewrapHistory(cols)
	}
	w := wrapper{s: s, cols: cols}
	for i, l := range lines {
		if i == cursorRow {
			w.addWithCursor(l, cur)
		} else {
			w.add(l)
		}
	}
	out := w.finish()

	// A full screen stays full, so that narrowing and widening is a round trip.
	for used == old.rows && len(out) < rows && len(h.rows) > 0 {
		out = slices.Insert(out, 0, h.pop())
		cur.y++
	}
	extra := max(0, len(out)-rows)
	for _, row := range out[:extra] {
		h.push(row)
	}
	cur.y = max(0, cur.y-extra)

	s.main.grid = newGrid(cols, rows)
	for y, row := range out[extra:] {
		s.paint(s.main.grid, y, row.line())
	}
}

func (s *Screen) rewrapHistory(cols int) {
	w := wrapper{s: s, cols: cols}
	for _, row := range s.history.rows {
		if !w.open && !row.wrapped() && row.width() <= cols {
			w.out = append(w.out, row)
		} else {
			w.add(row.line())
		}
	}
	s.history.clear()
	for _, row := range w.finish() {
		s.history.push(row)
	}
}

// wrapper joins wrapped rows and breaks them again at a new width.
type wrapper struct {
	s    *Screen
	cols int
	row  rowBuilder
	open bool // row is part of an unfinished line
	out  []packed
}

func (w *wrapper) emit(wrapped bool) {
	w.out = append(w.out, w.s.history.pack(&w.row, wrapped))
	w.row.reset()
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
	for c := range l.cells() {
		w.place(c)
	}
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
