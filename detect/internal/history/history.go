// Package history keeps what a program has said lately, and finds where it repeats.
//
// A full-screen agent rewrites rows in place and scrolls by redrawing, so the
// bytes it writes say little. History instead keeps the content as one
// document: each frame is aligned with its end and replaces what it overlaps.
// Rows that come and go ("Running…") thus leave no trace, and every row is
// counted once, however often it is drawn.
package history

import (
	"slices"
	"time"

	"tiller/detect/internal/recent"
)

const (
	// maxEntries holds five rounds of a 200-line failure.
	maxEntries = 1024
	// maxSeen is how many lines are remembered for telling new from old.
	maxSeen = 2048
	// maxFolded is how many commands are kept after their rows were folded away.
	maxFolded = 32
	// foldReach is how near the end a summary must be to have swallowed a command.
	foldReach = 3
	// Old is the time of a row that was only redrawn: it is neither progress nor a repeat.
	Old = time.Duration(-1)
)

// Kind is the part that an entry plays.
type Kind uint8

// The kinds.
const (
	Output  Kind = iota
	Action       // a tool call that names what it does
	Read         // an Action that may show another page each time
	Summary      // tool calls folded into a count, which cannot be told apart
	Edit
	Diff // a changed line of an Edit
)

// Entry is a row of the content, or a tool call reported by a hook.
type Entry struct {
	Shape   uint64 // equal for two drawings of one row
	Key     uint64 // equal for rows that say the same thing
	Text    string
	Subject string // what an Action does
	Kind    Kind
	Shell   bool // drawn as "$ command"
	Failed  bool // known to have failed, whatever Text says
	Boxed   bool // drawn inside a border, as a tool's output is
	Marked  bool // drawn as an error message

	Starts bool // begins a paragraph
	Speaks bool // could begin a paragraph of the model's own words
	Ends   bool // ends as a sentence does

	Prose bool          // set by History: part of a paragraph that Speaks and Ends
	At    time.Duration // set by History: when it appeared
	First time.Duration // set by History: when its Key first appeared in this turn
}

// Motion says how a frame relates to the one before.
type Motion uint8

// The motions.
const (
	Redrawn  Motion = iota // it may have moved by any amount
	Scrolled               // it starts where the last one did, with the rows that scrolled off
	Reflowed               // it shows the same things at another size
)

// Change is what a frame brought.
type Change struct {
	Grew  bool // the content is longer than it has been
	Novel bool // something was said for the first time
}

// History is the end of one program's content.
type History struct {
	entries []Entry
	folded  []Entry // commands that were on screen only while they ran
	view    int     // the index of the first entry on screen
	top     uint64  // the Shape of the first row on screen
	dropped int     // entries that fell off the front
	longest int
	turn    time.Duration
	seen    *recent.Map[uint64, time.Duration]
	spare   []Entry
}

// New returns an empty History.
func New() *History { return &History{seen: recent.New[uint64, time.Duration](maxSeen)} }

// StartTurn makes everything new again: a second request may need the same steps as the first.
func (h *History) StartTurn(now time.Duration) { h.turn, h.longest = now, h.Len() }

// Len counts all entries so far, including forgotten ones.
func (h *History) Len() int { return h.dropped + len(h.entries) }

// Tail returns up to n entries from the end. They are valid until the next change.
func (h *History) Tail(n int) []Entry { return h.entries[max(0, len(h.entries)-n):] }

// Append adds an entry that is not on any screen.
func (h *History) Append(now time.Duration, e Entry) Change {
	return h.Update(now, []Entry{e}, 0, Scrolled)
}

// Update takes in a frame's rows, of which the last onScreen are still in view.
func (h *History) Update(now time.Duration, rows []Entry, onScreen int, motion Motion) Change {
	if len(rows) == 0 {
		return Change{}
	}
	at, same := h.view, 0
	if motion != Scrolled {
		at, same = h.align(rows)
	}
	if motion == Reflowed && at == len(h.entries) {
		at = h.view
	}
	for same < len(rows) && at+same < len(h.entries) && rows[same].Text == h.entries[at+same].Text {
		same++
	}
	var change Change
	h.spare = append(h.spare[:0], h.entries[at+same:]...)
	gone := h.spare
	h.entries = h.entries[:at+same]
	for _, e := range rows[same:] {
		if i := slices.IndexFunc(gone, func(g Entry) bool { return g.Shape == e.Shape }); i >= 0 {
			e.Key, e.At, e.First = gone[i].Key, gone[i].At, gone[i].First
			gone = slices.Delete(gone, i, i+1)
		} else if motion == Reflowed {
			e.At, e.First = Old, Old
		} else {
			change.Novel = h.stamp(&e, now) || change.Novel
		}
		h.entries = append(h.entries, e)
	}
	h.markProse(at + same)
	h.keepFolded(gone)
	change.Grew = h.Len() > h.longest && motion != Reflowed
	h.longest = max(h.longest, h.Len())
	if extra := len(h.entries) - max(maxEntries, onScreen); extra > maxEntries/4 {
		h.entries, h.dropped = slices.Delete(h.entries, 0, extra), h.dropped+extra
	}
	h.view, h.top = len(h.entries)-onScreen, rows[0].Shape
	return change
}

func (h *History) stamp(e *Entry, now time.Duration) (novel bool) {
	first, seen := h.seen.Get(e.Key)
	novel = !seen || first < h.turn
	if novel {
		first = now
		h.seen.Put(e.Key, now)
	}
	e.At, e.First = now, first
	return novel
}

// markProse decides again for each paragraph from the one that holds entry i-1.
func (h *History) markProse(i int) {
	const maxParagraph = 40
	floor := max(0, i-maxParagraph)
	for i = max(0, i-1); i > floor && !h.entries[i].Starts; {
		i--
	}
	for i < len(h.entries) {
		end := i + 1
		for end < len(h.entries) && !h.entries[end].Starts {
			end++
		}
		prose := h.entries[i].Starts && h.entries[i].Speaks && h.entries[end-1].Ends
		for ; i < end; i++ {
			h.entries[i].Prose = prose
		}
	}
}

// keepFolded remembers a command whose row gave way to a summary.
func (h *History) keepFolded(gone []Entry) {
	for _, g := range gone {
		replaced := func(e Entry) bool { return e.Kind == Action && e.Subject == g.Subject }
		summary := func(e Entry) bool { return e.Kind == Summary }
		if tail := h.Tail(foldReach); g.Shell && slices.ContainsFunc(tail, summary) && !slices.ContainsFunc(tail, replaced) {
			h.folded = append(h.folded[max(0, len(h.folded)-maxFolded):], g)
		}
	}
}
