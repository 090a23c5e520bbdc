package screen

import "bytes"

// floodBatch is how many bytes of rows are packed before they go to history.
const floodBatch = 2 << 10

// flood sends lines straight to history, without drawing them, if so many
// plain ones come next that they would scroll away within this write. It
// returns how many bytes it took, and how many it has seen.
func (s *Screen) flood(data []byte) (taken, seen int) {
	last := s.main.meta[s.rows-1]
	if s.cur.x != 0 || s.cur.y != s.rows-1 || s.top != 0 || s.bottom != s.cur.y || s.buf != &s.main ||
		last.used != 0 || last.wrapped || s.cur.pen != (Style{}) || s.cur.charsets[s.cur.shift] != 0 {
		return 0, 0
	}
	lines := 0
	for {
		n := asciiPrefix(data[seen:])
		if end := seen + n; n > s.cols || end+2 > len(data) || data[end] != '\r' || data[end+1] != '\n' {
			break
		}
		seen, lines = seen+n+2, lines+1
	}
	if lines < s.rows {
		return 0, seen
	}

	// The rows above the cursor go first, and the last lines will take their place.
	if s.rows > 1 {
		s.scrollUp(s.rows - 1)
	}
	s.cur.y = 0
	rows := s.packed[:0]
	for range lines - (s.rows - 1) {
		n := asciiPrefix(data[taken:])
		text := bytes.TrimRight(data[taken:taken+n], " ")
		if rows = appendPlain(rows, text, len(text)); len(rows) >= floodBatch {
			s.retire(rows)
			rows = rows[:0]
		}
		taken += n + 2
	}
	s.retire(rows)
	s.packed = rows
	return taken, seen
}
