package screen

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
		g.put(x, y, s.table.glyph(c.text), c.width, s.table.styleID(&c.style))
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
	if h.wraps {
		for _, row := range h.pop(func(row packed, _ int) bool { return row.wrapped() }) {
			lines = append(lines, row.line())
		}
	}
	cursorRow, used := len(lines)+cur.y, cur.y+1
	for y := range old.rows {
		l := s.line(old, y)
		if lines = append(lines, l); l.Text != "" {
			used = max(used, y+1)
		}
	}
	lines = lines[:len(lines)-old.rows+used]

	if cols != old.cols {
		h.rewrap(cols)
	}
	w := wrapper{cols: cols}
	for i, l := range lines {
		if i == cursorRow {
			w.addWithCursor(l, cur)
		} else {
			w.add(l)
		}
	}
	out := w.finish()

	// A full screen stays full, so that narrowing and widening is a round trip.
	if used == old.rows && len(out) < rows {
		back := h.pop(func(_ packed, taken int) bool { return len(out)+taken < rows })
		out = append(back, out...)
		cur.y += len(back)
	}
	extra := max(0, len(out)-rows)
	for _, row := range out[:extra] {
		h.pushRow(row)
	}
	cur.y = max(0, cur.y-extra)

	s.main.grid = newGrid(cols, rows)
	for y, row := range out[extra:] {
		s.paint(s.main.grid, y, row.line())
	}
}
