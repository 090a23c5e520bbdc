package detect

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"tiller/detect/internal/history"
)

const (
	// rowSettle is how long a row must stand before it counts; until then it may be half drawn.
	rowSettle = time.Second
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
	// recoveryMoments is how many separate pieces of news end a loop that still repeats.
	recoveryMoments = 3
	// minLull is the shortest pause that ends a loop, once something new has followed it.
	minLull = 5 * time.Second
)

// loop is a candidate, or the loop that the alert is about.
type loop struct {
	in     *history.History
	anchor history.Repeat
	score  float64 // 1 or more is a loop
	stuck  Stuck
}

func (d *Detector) checkLoop() {
	a := &d.alert
	if !d.turn.open || a.cause > byLoop {
		return
	}
	if a.cause == byLoop {
		d.followLoop()
		return
	}
	// As with a new turn, what was repeated before the operator stepped in no longer counts.
	if l := d.findLoop(max(d.turn.start, d.inputAt, a.clearedAt)); l.score >= 1 {
		a.loop = l
		a.raise(d.now, byLoop, l.stuck)
	}
}

// followLoop ends the episode on real progress only. One new line in a loop
// that goes on would otherwise clear the alert and raise it again.
func (d *Detector) followLoop() {
	a := &d.alert
	l := &a.loop
	settled := d.now
	if l.in == d.screen.history {
		d.within(d.screen.contentAt, rowSettle)
		settled -= rowSettle
	} else {
		settled = max(settled, d.hooks.at)
	}
	last, lull := l.in.LastSeen(l.anchor.Key), max(minLull, 2*l.anchor.Period())
	news := l.in.Progress(max(a.stuck.DetectedAt, d.now-4*lull), settled)
	// A sentence after a long think may only be the start of the next round, so it must stand a while.
	d.within(d.screen.novelAt, minLull)
	movedOn := l.in.Progress(last, d.now-minLull).Any || d.screen.history.Progress(last, d.now-minLull).Any
	if news.Edited || news.Moments >= recoveryMoments || movedOn && !d.within(last, lull) {
		a.clear(d.now, byLoop)
		return
	}
	if next := d.findLoop(max(d.turn.start, a.clearedAt)); next.score >= 1 && next.in == l.in {
		next.stuck.Reason = a.stuck.Reason
		l.anchor = next.anchor
		a.raise(d.now, byLoop, next.stuck)
	}
}

// findLoop returns the best candidate since cut.
func (d *Detector) findLoop(cut time.Duration) loop {
	// Approving each call of a loop does not end it, so hooks look past input.
	steps := d.hooks.steps.Run(max(d.turn.start, d.alert.clearedAt), forever, false)
	best := d.scoreActions(d.hooks.steps, steps)
	if best.score >= 1 {
		return best
	}
	// Hooks see results that the screen folds away, so their news holds for it too.
	h, cut := d.screen.history, max(cut, steps.Since)
	d.within(d.screen.contentAt, rowSettle)
	if best = d.scoreActions(h, h.Run(cut, d.now-rowSettle, true)); best.score >= 1 {
		return best
	}
	return d.scoreOutput(h, h.Run(cut, d.now-rowSettle, false))
}

// scoreActions judges the tool calls of a run.
func (d *Detector) scoreActions(h *history.History, run history.Run) loop {
	calls := slices.DeleteFunc(slices.Clone(run.Repeats), func(r history.Repeat) bool {
		return r.Subject == "" || r.Prose || r.Count < 2
	})
	hooked, guessed := h == d.hooks.steps, 0
	if len(calls) == 0 && !hooked && d.screen.showsWork {
		calls, guessed = d.guessCalls(run), 1
	}
	if len(calls) == 0 {
		return loop{}
	}
	failure, polls := d.failureIn(run), d.polls(calls)
	var best loop
	for _, r := range calls {
		needed, span := d.limits.LoopRepeats+guessed, actionSpan
		if failure != nil {
			needed = max(2, needed-1)
		}
		switch {
		case hooked:
			span = 0
		case !d.screen.showsWork && failure != nil:
			span = failureSpan
		case !d.screen.showsWork:
			span = outputSpan
		}
		if !hooked && r.Kind == history.Read {
			needed *= vaguePatience
		}
		if polls {
			needed *= pollPatience
		}
		done := r.Moments
		if !hooked && h.Pending(r.Key) && !d.sense(r.Entry).failed && (d.within(r.To, actionSpan) || d.screen.tool != nil) {
			done--
		}
		score := loopScore(done, needed, r.To-r.From, span)
		if failure == nil && r.Period() >= pollPeriod {
			score = 0
		}
		if score > best.score || score == best.score && r.Failed {
			best = loop{in: h, anchor: r, score: score}
			best.anchor.Count = done
		}
	}
	if best.score < 1 {
		return best
	}
	r := best.anchor
	best.stuck = Stuck{Reason: ToolLoop, Since: max(run.Since-r.Period(), r.First)}
	took, others := brief(r.To-best.stuck.Since), ""
	if i := slices.IndexFunc(calls, func(c history.Repeat) bool { return c.Subject != r.Subject }); i >= 0 {
		others = ", in turn with " + quote(calls[i].Subject)
	}
	if failure == nil {
		best.stuck.Evidence = fmt.Sprintf("%s ran %d times in %s with nothing new%s", quote(r.Subject), r.Count, took, others)
		return best
	}
	best.stuck.Reason, best.stuck.Class = ErrorLoop, d.classOf(run)
	if failure.Subject != "" && failure.Subject != r.Subject {
		r, others = *failure, ", in turn with "+quote(r.Subject)
	}
	edits := "no edits between"
	if slices.ContainsFunc(run.Repeats, func(r history.Repeat) bool { return r.Kind == history.Diff && r.Count > 1 }) {
		edits = "with the same edits made again"
	}
	best.stuck.Evidence = fmt.Sprintf("%s failed %d times in %s, %s%s", quote(r.Subject), r.Count, took, edits, others)
	return best
}

// scoreOutput judges a run in which nothing at all was new, sentences included.
func (d *Detector) scoreOutput(h *history.History, run history.Run) loop {
	if len(run.Repeats) == 0 {
		return loop{}
	}
	r := run.Typical()
	repeats, from := r.Moments, r.From
	if run.Whole {
		repeats, from = r.Count, run.Since
	}
	if repeats < d.limits.LoopRepeats || r.To-from < failureSpan {
		return loop{}
	}
	failure := d.failureIn(run)
	folded := slices.ContainsFunc(run.Repeats, func(r history.Repeat) bool { return r.Kind == history.Summary })
	needed, span := d.limits.LoopRepeats, max(failureSpan, min(outputSpan, d.pace.usual()*vaguePatience))
	switch {
	case failure != nil && folded:
		needed *= vaguePatience
	case failure != nil:
	case folded, r.Period() >= pollPeriod, d.flood.fast():
		return loop{}
	case d.children.computing:
		needed, span = needed*busyPatience, max(outputSpan, d.limits.ToolStalled)
	case d.polls(run.Repeats):
		needed, span = needed*pollPatience, max(outputSpan, d.limits.Stalled)
	default:
		needed, span = needed*vaguePatience, max(outputSpan, min(pollPeriod, d.pace.usual()*vaguePatience))
	}
	l := loop{in: h, anchor: r, score: loopScore(repeats, needed, r.To-from, span)}
	if l.score < 1 {
		return l
	}
	l.stuck = Stuck{Reason: OutputLoop, Since: run.Since}
	if failure != nil {
		r, l.stuck.Reason, l.stuck.Class = *failure, ErrorLoop, d.classOf(run)
	}
	text := r.Text
	if log, ok := parseLog(text); ok {
		text = cmp.Or(log.text(), text)
	}
	if l.stuck.Evidence = fmt.Sprintf("%s appeared %d times in %s with nothing new", quote(text), r.Count, brief(r.To-from)); run.Whole {
		l.stuck.Evidence = fmt.Sprintf("%s has been repeating for %s with nothing new", quote(text), brief(r.To-from))
	}
	return l
}

// loopScore reaches 1 when there have been enough repeats, for long enough.
func loopScore(repeats, needed int, lasted, span time.Duration) float64 {
	score := float64(repeats) / float64(needed)
	if lasted < span {
		return min(score, float64(lasted)/float64(span))
	}
	return score
}
