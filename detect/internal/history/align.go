package history

import "slices"

const (
	// lookBack is how far a view may slide back when rows at its end vanish.
	lookBack = 24
	// maxHeader is how many rows may stay pinned above content that scrolls.
	maxHeader = 3
	// fewRows is content so short that any change is a rewrite in place.
	fewRows = 4

	// The costs of an alignment, for each row that it adds or loses.
	addCost  = 2
	loseCost = 3
)

// align returns the index at which rows overlap the entries with the least
// rewriting, and how many leading rows to pass over as a pinned header.
func (h *History) align(rows []Entry) (at, header int) {
	at = len(h.entries)
	least, overlaps := addCost*len(rows), false
	for start := len(h.entries) - 1; start >= max(0, h.view-lookBack); start-- {
		old, matches, first := h.entries[start:], 0, 0
		for i := min(len(old), len(rows)) - 1; i >= 0; i-- {
			if old[i].Shape == rows[i].Shape {
				matches, first = matches+1, i
			}
		}
		cost := addCost*(len(rows)-matches) + loseCost*(len(old)-matches)
		// Even a poor fit is better than none if it is in place, or joins on at the first row.
		inPlace := start == h.view && (len(old) <= fewRows || 3*matches >= len(old))
		joinsOn := start > h.view && matches > 0 && first == 0 && len(old)-matches <= fewRows
		if inPlace || joinsOn {
			cost = min(cost, addCost*len(rows)-1)
		}
		if cost < least && h.couldLose(start, rows, first, at >= h.view && overlaps) {
			least, at, header, overlaps = cost, start, first, matches > 0
		}
	}
	// In a view that has not moved, rows that differ are a header only if they were there before.
	if header > maxHeader || at == h.view && header > 0 && rows[0].Shape != h.top {
		header = 0
	}
	return at, header
}

// couldLose reports whether rows, laid over the entries at start, would
// lose only what is apt to vanish. Repeating content fits as well one round
// back as one round on. What tells the two apart is that sentences stay, and
// that where the view could be moving on, so do rows that stayed last time.
func (h *History) couldLose(start int, rows []Entry, from int, movingOn bool) bool {
	for i := from; start+i < len(h.entries); i++ {
		e := &h.entries[start+i]
		if i < len(rows) && rows[i].Shape == e.Shape {
			continue
		}
		stayed := func(b Entry) bool { return b.Shape == e.Shape }
		losesSentence := e.Prose && start < h.view
		if losesSentence || movingOn && e.Kind != Summary && slices.ContainsFunc(h.entries[max(0, h.view-lookBack):start+i], stayed) {
			return false
		}
	}
	return true
}
