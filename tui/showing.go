package tui

import (
	"maps"
	"slices"
	"time"

	"tiller/session/wire"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/service"
	"tiller/tui/internal/uplink"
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

// showing keeps the server told of what is on show.
type showing struct {
	svc    *service.Services
	uplink uplink.Uplink
	last   wire.View // as the server last heard it
	sizes  map[string]givenSize
}

// tell sends a view if it is news. While the window or a border is dragged, the panes stay as they were.
func (s *showing) tell(view wire.View, r *roster.Roster, dragging bool) {
	if dragging {
		view.Panes, view.Own = s.last.Panes, s.last.Own
	} else {
		maps.DeleteFunc(s.sizes, func(id string, _ givenSize) bool { return r.Get(id) == nil })
		s.paceSizes(view.Panes, time.Now())
	}
	if !same(view, s.last) {
		s.last = view
		s.uplink.Show(view)
	}
}

// same compares own layouts by their address, as they are replaced and never modified.
func same(a, b wire.View) bool {
	sameTerminal := a.Active == b.Active && a.Looking == b.Looking && a.Foreground == b.Foreground && a.Background == b.Background
	return sameTerminal && a.Arrangement == b.Arrangement && slices.Equal(a.Panes, b.Panes)
}

// paceSizes leaves a pane its present size if that is too new to change.
func (s *showing) paceSizes(panes []wire.Pane, now time.Time) {
	for i, p := range panes {
		given := s.sizes[p.ID]
		switch rest := sizeRest - now.Sub(given.at); {
		case p.Cols == 0, p.Cols == given.cols && p.Rows == given.rows:
		case now.Sub(given.at) >= sizeRest:
			s.sizes[p.ID] = givenSize{cols: p.Cols, rows: p.Rows, at: now}
		default:
			panes[i].Cols, panes[i].Rows = given.cols, given.rows
			if !given.awaited {
				given.awaited = true
				s.sizes[p.ID] = given
				s.svc.After(rest, func() {}) // every message ends in a new arrangement
			}
		}
	}
}
