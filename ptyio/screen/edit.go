package screen

// index moves down a row, scrolling at the bottom margin.
func (s *Screen) index() {
	if s.cur.y == s.bottom {
		s.scrollUp(1)
	} else if s.cur.y < s.rows-1 {
		s.cur.y++
	}
	s.cur.wrapNext = false
}

func (s *Screen) reverseIndex() {
	if s.cur.y == s.top {
		s.scroll(s.top, -1)
	} else if s.cur.y > 0 {
		s.cur.y--
	}
	s.cur.wrapNext = false
}

// scrollUp scrolls the region. Rows that leave the top of the main screen go
// to history even if the region ends early, which is how Codex prints inline.
func (s *Screen) scrollUp(n int) {
	if s.top > 0 || s.buf != &s.main {
		s.scroll(s.top, n)
		return
	}
	n = min(n, s.bottom+1)
	for y := range n {
		s.packed = appendPacked(s.packed[:0], s.read(s.main.grid, y), s.main.meta[y].wrapped)
		s.retire(s.packed)
	}
	s.buf.scroll(0, s.bottom, n, s.eraser())
}

// retire takes packed rows that have left the top of the main screen.
func (s *Screen) retire(rows []byte) {
	for kept := s.history.push(rows); kept != "" && s.opt.Scrolled != nil; {
		row := firstPacked(kept)
		s.opt.Scrolled(row.text(), row.wrapped())
		kept = kept[len(row):]
	}
}

// scroll moves the rows from top to the bottom margin, keeping no history.
func (s *Screen) scroll(top, n int) {
	height := s.bottom - top + 1
	s.detach(top)
	s.buf.scroll(top, s.bottom, clamp(n, -height, height), s.eraser())
	if n < 0 {
		s.buf.setWrapped(s.bottom, false)
	}
}

// detach notes that row y no longer continues the row above it.
func (s *Screen) detach(y int) {
	if y == 0 && s.buf == &s.main {
		s.history.endLine()
	}
	s.buf.setWrapped(y-1, false)
}

// shiftLines deletes n lines at the cursor, or inserts them if n is negative.
func (s *Screen) shiftLines(n int) {
	if s.cur.y >= s.top && s.cur.y <= s.bottom {
		s.scroll(s.cur.y, n)
		s.setColumn(0)
	}
}

// shiftCells inserts n blanks at the cursor, or deletes cells if n is negative.
func (s *Screen) shiftCells(n int) {
	room := s.cols - s.cur.x
	s.cur.wrapNext = false
	s.buf.shift(s.cur.x, s.cur.y, clamp(n, -room, room), s.eraser())
}

// shiftColumns does the same from column x on, in every row of the region.
func (s *Screen) shiftColumns(x, n int) {
	if s.cur.y < s.top || s.cur.y > s.bottom {
		return
	}
	for y := s.top; y <= s.bottom; y++ {
		s.buf.shift(x, y, clamp(n, x-s.cols, s.cols-x), s.eraser())
	}
}

func (s *Screen) eraseLine(which int) {
	switch which {
	case 0:
		// Programs fill a row and then clear "the rest"; its last cell must stay.
		if !s.cur.wrapNext {
			s.buf.erase(s.cur.x, s.cols, s.cur.y, s.eraser())
		}
	case 1:
		s.buf.erase(0, s.cur.x+1, s.cur.y, s.eraser())
	case 2:
		s.eraseRows(s.cur.y, s.cur.y+1)
	}
}

func (s *Screen) eraseDisplay(which int) {
	switch which {
	case 0:
		if s.cur.x == 0 && s.cur.y == 0 {
			s.detach(0)
		}
		s.eraseLine(0)
		s.eraseRows(s.cur.y+1, s.rows)
	case 1:
		s.eraseRows(0, s.cur.y)
		s.eraseLine(1)
	case 2:
		s.eraseRows(0, s.rows)
	case 3:
		s.history.clear()
	}
}

// eraseRows blanks the rows from y up to end.
func (s *Screen) eraseRows(y, end int) {
	if y < end {
		s.detach(y)
	}
	for id := s.eraser(); y < end; y++ {
		s.buf.erase(0, s.cols, y, id)
	}
}
