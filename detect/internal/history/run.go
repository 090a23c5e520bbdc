package history

import (
	"cmp"
	"slices"
	"time"
)

// diffReach is how many rows may lie between an edit and its first changed line.
const diffReach = 6

// Run is the stretch at the end of a history in which nothing was new. Asking
// for that, rather than for an exact cycle, finds A-B-A-B and A-A-B-A-B alike,
// and compares commands and results together: a new result ends the run.
type Run struct {
	Since   time.Duration // when the last new thing appeared
	Repeats []Repeat      // in order of appearance
	Whole   bool          // it reaches back further than the history does
}

// Repeat is one line of a Run, with all its appearances.
type Repeat struct {
	Entry
	Count    int           // including the one that was new
	Moments  int           // Count, with appearances in one frame taken as one
	From, To time.Duration // within the run
	gaps     int
}

// Period is the mean time between appearances.
func (r Repeat) Period() time.Duration { return (r.To - r.From) / time.Duration(max(1, r.gaps)) }

// Run returns the run among the entries that appeared after cut and up to
// settled; later ones may be half drawn. With reworded, the model's sentences
// are not taken as new, since a model in a loop finds other words each time.
func (h *History) Run(cut, settled time.Duration, reworded bool) Run {
	run := Run{Since: cut}
	h.news(reworded, func(e *Entry, at time.Duration) {
		if e.At <= settled {
			run.Since = max(run.Since, at)
		}
	})
	run.Whole = h.dropped > 0 && h.entries[0].At > run.Since
	var index map[uint64]int
	h.each(func(e *Entry) {
		if e.At <= run.Since || e.At > settled || reworded && e.Prose {
			return
		}
		i, ok := index[e.Key]
		if !ok {
			if index == nil {
				index = map[uint64]int{}
			}
			i, index[e.Key] = len(run.Repeats), len(run.Repeats)
			run.Repeats = append(run.Repeats, Repeat{From: e.At, To: Old, gaps: -1})
			if e.First >= cut && e.First < e.At {
				run.Repeats[i].Count, run.Repeats[i].Moments = 1, 1
			}
		}
		r := &run.Repeats[i]
		r.Count++
		if e.At != r.To {
			r.Moments++
			r.gaps++
		}
		r.Entry, r.From, r.To = *e, min(r.From, e.At), max(r.To, e.At)
	})
	return run
}

// Typical returns the line with the median count, so that a separator or a
// warning between lines that repeat far less does not speak for the run.
func (r Run) Typical() Repeat {
	sorted := slices.SortedFunc(slices.Values(r.Repeats), func(a, b Repeat) int { return cmp.Compare(a.Moments, b.Moments) })
	return sorted[len(sorted)/2]
}

// Pending reports whether the last thing begun is an action with this key whose result may yet differ.
func (h *History) Pending(key uint64) bool {
	for _, e := range slices.Backward(h.entries) {
		if e.Prose || e.Kind == Action || e.Kind == Read {
			return !e.Prose && e.Key == key
		}
	}
	return false
}

// Progress is what was new in a span of time.
type Progress struct {
	Moments int  // frames that brought something other than the model's sentences
	Edited  bool // one of them changed a file
	Any     bool // sentences included
}

// Progress looks at what appeared after from and up to to, and is still there.
func (h *History) Progress(from, to time.Duration) Progress {
	var p Progress
	last := Old
	h.news(false, func(e *Entry, at time.Duration) {
		if at <= from || at > to {
			return
		}
		p.Any = true
		if !e.Prose && at != last {
			p.Moments, last = p.Moments+1, at
		}
		p.Edited = p.Edited || !e.Prose && (e.Kind == Edit || e.Kind == Diff)
	})
	return p
}

// LastSeen returns when a line with this key last appeared.
func (h *History) LastSeen(key uint64) time.Duration {
	last := Old
	h.each(func(e *Entry) {
		if e.Key == key {
			last = max(last, e.At)
		}
	})
	return last
}

// news visits each entry that can be progress, with the time at which it was.
func (h *History) news(reworded bool, visit func(e *Entry, at time.Duration)) {
	for i := range h.entries {
		switch e := &h.entries[i]; {
		case e.Prose && reworded, !e.Prose && e.Kind == Summary:
		case !e.Prose && e.Kind == Edit && !h.showsDiff(i):
			// Two edits of one file look alike when their lines are hidden.
			visit(e, e.At)
		default:
			visit(e, e.First)
		}
	}
	for i := range h.folded {
		visit(&h.folded[i], h.folded[i].First)
	}
}

func (h *History) showsDiff(i int) bool {
	return slices.ContainsFunc(h.entries[i:min(i+diffReach+1, len(h.entries))], func(e Entry) bool { return e.Kind == Diff })
}

func (h *History) each(visit func(*Entry)) {
	for i := range h.entries {
		visit(&h.entries[i])
	}
	for i := range h.folded {
		visit(&h.folded[i])
	}
}

// Calls returns the tool calls that appeared after from, each with the rows of its
// result, as far as something else had followed them by settled. They are valid until the next change.
func (h *History) Calls(from, settled time.Duration) (calls [][]Entry) {
	start := -1
	for i, e := range h.entries {
		isCall := !e.Prose && e.Kind != Output && e.Kind != Diff
		if !isCall && !e.Prose {
			continue
		}
		if e.At > settled {
			break
		}
		if start >= 0 {
			calls = append(calls, h.entries[start:i])
		}
		start = -1
		if isCall && e.At > from {
			start = i
		}
	}
	// The caller goes on from the time of the last, so calls of one frame are given together.
	return slices.DeleteFunc(calls, func(rows []Entry) bool { return start >= 0 && rows[0].At == h.entries[start].At })
}
