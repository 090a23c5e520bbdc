package tui

import (
	"maps"
	"time"

	"tiller/session/wire"
)

// sizeRest is how long an agent keeps a size before it is given another. A
// full-screen program that is shrunk and restored before it has looked sees no
// change, and so never redraws the rows that were cut off.
const sizeRest = 300 * time.Millisecond

// givenSize is the size that an agent was last given, and since when.
type givenSize struct {
	cols, rows int
	at         time.Time
	awaited    bool // another is due after the rest
}

// paceSizes leaves a pane its present size if that is too new to change.
func (m *model) paceSizes(panes []wire.Pane, now time.Time) {
	maps.DeleteFunc(m.sizes, func(id string, _ givenSize) bool { return m.roster.Get(id) == nil })
	for i, p := range panes {
		given := m.sizes[p.ID]
		switch rest := sizeRest - now.Sub(given.at); {
		case p.Cols == 0, p.Cols == given.cols && p.Rows == given.rows:
		case now.Sub(given.at) >= sizeRest:
			m.sizes[p.ID] = givenSize{cols: p.Cols, rows: p.Rows, at: now}
		default:
			panes[i].Cols, panes[i].Rows = given.cols, given.rows
			if !given.awaited {
				given.awaited = true
				m.sizes[p.ID] = given
				m.after(rest, func() {}) // every message ends in a new arrangement
			}
		}
	}
}
