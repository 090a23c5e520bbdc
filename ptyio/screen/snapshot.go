package screen

import (
	"fmt"
	"slices"
)

// Snapshot is the whole state of a screen at one moment. It never changes, and
// may be used from any goroutine.
type Snapshot struct {
	cols, rows  int
	main, alt   bufferState
	onAlt       bool
	cur         cursor
	top, bottom int
	tabs        []bool
	modes       modes
	colors      Colors
	last        string // the cluster printed last, if it may still grow or be repeated
	holds       uint64
	held        *View
	unfinished  string // the start of a sequence or a character
	history     Rows
}

type bufferState struct {
	lines []*Line // none for an alternate screen that was never used
	saved cursor
	kitty []int
}

// Snapshot may be taken between any two writes. It costs less than View, as drafts stay drafts.
func (s *Screen) Snapshot(withHistory bool) Snapshot {
	sn := Snapshot{
		cols: s.cols, rows: s.rows,
		main: s.bufferState(&s.main), alt: s.bufferState(&s.alt), onAlt: s.buf == &s.alt,
		cur: s.cur, top: s.top, bottom: s.bottom, tabs: slices.Clone(s.tabs),
		modes: s.modes, colors: s.colors, holds: s.holds, held: s.held,
		unfinished: s.parser.unfinished(),
	}
	if s.joining {
		sn.last = string(s.table.appendText(nil, s.last))
	}
	if withHistory {
		sn.history = s.History()
	}
	return sn
}

func (s *Screen) bufferState(b *buffer) bufferState {
	state := bufferState{saved: b.saved, kitty: slices.Clone(b.kitty)}
	if b.grid != nil {
		state.lines = s.lines(b.grid)
	}
	return state
}

// Restore returns the screen that an encoded Snapshot was taken of. Its size
// comes from the data, not from opt. No callback runs.
func Restore(opt Options, data []byte) (*Screen, error) {
	c, err := newDecoder(data)
	if err != nil {
		return nil, err
	}
	var sn Snapshot
	if c.state(&sn); c.err != nil {
		return nil, c.err
	}
	s := New(Options{Cols: sn.cols, Rows: sn.rows, Scrollback: opt.Scrollback})
	s.restoreHistory(c)
	if c.require(len(c.data) == 0); c.err != nil {
		return nil, c.err
	}

	s.restoreBuffer(&s.main, sn.main)
	s.restoreBuffer(&s.alt, sn.alt)
	if sn.onAlt {
		s.buf = &s.alt
	}
	s.cur, s.top, s.bottom, s.tabs = sn.cur, sn.top, sn.bottom, sn.tabs
	s.modes, s.colors, s.holds, s.held = sn.modes, sn.colors, sn.holds, sn.held
	if sn.last != "" {
		s.last, s.joining = s.table.glyph(sn.last), true
	}
	if err := s.Write([]byte(sn.unfinished)); err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	s.opt = opt
	return s, nil
}

func (s *Screen) restoreBuffer(b *buffer, state bufferState) {
	b.saved, b.kitty = state.saved, state.kitty
	if b.grid == nil && state.lines != nil {
		b.grid = newGrid(s.cols, s.rows)
	}
	for y, l := range state.lines {
		s.paint(b.grid, y, l)
	}
}

// restoreHistory measures each row again, since widths change with Unicode.
func (s *Screen) restoreHistory(c *codec) {
	w := wrapper{cols: s.cols, history: &s.history}
	for n := c.count(0, len(c.data)); n > 0; n-- {
		var l Line
		if c.line(&l); c.err != nil {
			return
		}
		w.placeLine(&l)
		w.emit(l.Wrapped)
	}
}
