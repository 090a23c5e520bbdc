package detect

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"tiller/detect/internal/history"
)

const (
	// A loop must last this long, so that a burst of equal lines is not one:
	// an agent's tool calls, a failure, and any other output.
	actionSpan  = 3 * time.Second
	failureSpan = 8 * time.Second
	outputSpan  = 15 * time.Second
	// pollPeriod is the gap from which repeats that do not fail are a poll, and never a loop.
	pollPeriod = time.Minute
	// These multiply the repeats needed, where repeating proves less.
	vaguePatience = 2 // reads, which may be of different pages, and lines that are not tool calls
	pollPatience  = 3 // it says that it is waiting for something
	busyPatience  = 4 // its children are computing, so the lines may be a heartbeat
)

// patience is how many repeats, over how long, make a loop.
type patience struct {
	repeats int
	span    time.Duration
}

// score reaches 1 when there have been enough repeats, for long enough.
func (p patience) score(repeats int, lasted time.Duration) float64 {
	score := float64(repeats) / float64(p.repeats)
	if lasted < p.span {
		return min(score, float64(lasted)/float64(p.span))
	}
	return score
}

// scoreActions judges the tool calls in a run of rows.
func (d *Detector) scoreActions(run history.Run) loop {
	calls := slices.DeleteFunc(slices.Clone(run.Repeats), func(r history.Repeat) bool {
		return r.Subject == "" || r.Prose || r.Count < 2
	})
	if d.screen.showsWork && !slices.ContainsFunc(calls, func(r history.Repeat) bool { return r.Kind == history.Action }) {
		calls = append(calls, d.guessCalls(run)...)
	}
	if len(calls) == 0 {
		return loop{}
	}
	failure, polls := d.failureIn(run), d.polls(calls)
	var best loop
	for _, r := range calls {
		if !accompanies(failure, r) && r.Period() >= pollPeriod {
			continue
		}
		r.Count = r.Moments
		// The call that is running may yet end differently.
		unfinished := d.screen.history.Pending(r.Key) && !d.sense(r.Entry).failed
		if unfinished && (d.within(r.To, actionSpan) || d.screen.tool != nil) {
			r.Count--
		}
		score := d.actionPatience(r.Kind, accompanies(failure, r), polls).score(r.Count, r.To-r.From)
		if score > best.score || score == best.score && r.Failed {
			best = loop{anchor: r, score: score}
		}
	}
	if !accompanies(failure, best.anchor) {
		failure = nil
	}
	if best.score >= 1 {
		best.stuck = d.explainActions(run, best.anchor, calls, failure)
	}
	return best
}

// accompanies reports whether a failure comes in most rounds of a repeat, and so can be named for it.
func accompanies(failure *history.Repeat, call history.Repeat) bool {
	return failure != nil && (failure.Kind == history.Summary || 2*failure.Count > call.Moments)
}

func (d *Detector) actionPatience(kind history.Kind, fails, polls bool) patience {
	p := patience{d.limits.LoopRepeats, outputSpan}
	if fails {
		p = patience{max(2, p.repeats-1), failureSpan}
	}
	if d.screen.showsWork {
		p.span = actionSpan
	}
	switch kind {
	case history.Read:
		p.repeats *= vaguePatience
	case history.Output:
		p.repeats++ // it is only a guess that this is a call
	default:
	}
	if polls {
		p.repeats *= pollPatience
	}
	return p
}

func (d *Detector) explainActions(run history.Run, r history.Repeat, calls []history.Repeat, failure *history.Repeat) Stuck {
	s := Stuck{Reason: ToolLoop, Since: max(run.Since-r.Period(), r.First)}
	took, others := brief(r.To-s.Since), ""
	if failure != nil && failure.Subject != "" && failure.Subject != r.Subject {
		r = *failure
	}
	if i := slices.IndexFunc(calls, func(c history.Repeat) bool { return c.Subject != r.Subject }); i >= 0 {
		others = ", in turn with " + quote(calls[i].Subject)
	}
	if failure == nil {
		s.Evidence = fmt.Sprintf("%s ran %d times in %s with nothing new%s", quote(r.Subject), r.Count, took, others)
		return s
	}
	edits := "no edits between"
	if slices.ContainsFunc(run.Repeats, func(r history.Repeat) bool { return r.Kind == history.Diff && r.Count > 1 }) {
		edits = "with the same edits made again"
	}
	s.Reason, s.Class = ErrorLoop, d.classOf(run)
	s.Evidence = fmt.Sprintf("%s failed %d times in %s, %s%s", quote(r.Subject), r.Count, took, edits, others)
	return s
}

// scoreOutput judges a run in which nothing at all was new, sentences included.
func (d *Detector) scoreOutput(run history.Run) loop {
	if len(run.Repeats) == 0 {
		return loop{}
	}
	r := run.Typical()
	repeats, lasted := r.Moments, r.To-r.From
	if run.Whole {
		repeats, lasted = r.Count, r.To-run.Since
	}
	p := patience{d.limits.LoopRepeats, failureSpan}
	if p.score(repeats, lasted) < 1 {
		return loop{} // checked first, since what follows runs the rules
	}
	failure := d.failureIn(run)
	if failure != nil && !run.Whole && !accompanies(failure, r) {
		failure = nil
	}
	folded := slices.ContainsFunc(run.Repeats, func(r history.Repeat) bool { return r.Kind == history.Summary })
	switch {
	case failure != nil && folded:
		p.repeats *= vaguePatience
	case failure != nil:
	case folded, r.Period() >= pollPeriod, d.flood.fast(), d.turn.serves:
		return loop{}
	case d.children.computing:
		p = patience{p.repeats * busyPatience, max(outputSpan, d.limits.ToolStalled)}
	case d.polls(run.Repeats):
		p = patience{p.repeats * pollPatience, max(outputSpan, d.limits.Stalled)}
	default:
		p = patience{p.repeats * vaguePatience, outputSpan}
	}
	l := loop{anchor: r, score: p.score(repeats, lasted), stuck: Stuck{Reason: OutputLoop, Since: run.Since}}
	if l.score < 1 {
		return l
	}
	if failure != nil {
		r, l.stuck.Reason, l.stuck.Class = *failure, ErrorLoop, d.classOf(run)
	}
	text, how := r.Text, fmt.Sprintf("appeared %d times in", r.Count)
	if log, ok := parseLog(text); ok {
		text = cmp.Or(log.text(), text)
	}
	if run.Whole {
		how = "has been repeating for" // the count is unknown, as the history has dropped the first
	}
	l.stuck.Evidence = fmt.Sprintf("%s %s %s with nothing new", quote(text), how, brief(lasted))
	return l
}
