package detect

import (
	"time"

	"tiller/detect/internal/history"
)

const (
	// rowSettle is how long a row must stand before it counts; until then it may be half drawn.
	rowSettle = time.Second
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
		settled = max(settled, d.calls.at)
	}
	last, lull := l.in.LastSeen(l.anchor.Key), max(minLull, 2*l.anchor.Period())
	news := l.in.Progress(max(a.stuck.DetectedAt, d.now-4*lull), settled)
	// A sentence after a long think may only be the start of the next round, so it
	// counts once it is minLull old. The pause is measured from workingAt, to leave out dialogs.
	d.within(d.screen.novelAt, minLull)
	movedOn := l.in.Progress(last, d.now-minLull).Any || d.screen.history.Progress(last, d.now-minLull).Any
	recovered := news.Edited || news.Moments >= recoveryMoments
	if recovered || movedOn && !d.within(max(last, d.turn.workingAt), lull) && d.state == Working {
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
	// Approving each call of a loop does not end it, so input does not restart the count of steps.
	steps := d.calls.history.Run(max(d.turn.start, d.alert.clearedAt), forever, false)
	best := d.scoreActions(d.calls.history, steps)
	if best.score >= 1 {
		return best
	}
	// Steps carry results that the screen folds away, so a new one also ends the screen's run.
	h, cut := d.screen.history, max(cut, steps.Since)
	d.within(d.screen.contentAt, rowSettle)
	best = d.scoreActions(h, h.Run(cut, d.now-rowSettle, true))
	if best.score >= 1 {
		return best
	}
	return d.scoreOutput(h, h.Run(cut, d.now-rowSettle, false))
}
