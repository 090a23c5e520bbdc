package detect

import (
	"time"

	"tiller/detect/internal/history"
	"tiller/detect/internal/progress"
)

const (
	// rowSettle is how long a row must stand before it counts; until then it may be half drawn.
	rowSettle = time.Second
	// recoveryMoments is how many separate pieces of news end a loop that still repeats.
	recoveryMoments = 3
	// minLull is the shortest pause that ends a loop, once something new has followed it.
	minLull = 5 * time.Second
)

// loop is a candidate, or the loop that the alert is about. It was found either
// among the rows of the screen or among one worker's steps.
type loop struct {
	anchor history.Repeat
	score  float64 // 1 or more is a loop
	stuck  Stuck

	worker *worker
	steps  *progress.Loop
}

func (d *Detector) checkLoop() {
	a := &d.alert
	if !d.turn.open || a.cause > byLoop {
		return
	}
	d.readCalls()
	found := d.calls.take()
	switch {
	case a.cause == byLoop && a.loop.steps != nil:
		d.followSteps(found)
	case found.steps != nil && (a.cause != byLoop || found.worker.told):
		// Steps say more than the rows that show them.
		if a.cause == byLoop {
			found.stuck.Reason = a.stuck.Reason
		}
		a.loop = found
		a.raise(d.now, byLoop, found.stuck)
	case a.cause == byLoop:
		d.followRows()
	default:
		// As with a new turn, what was repeated before the operator stepped in no longer counts.
		if l := d.findInRows(max(d.turn.start, d.inputAt, a.clearedAt)); l.score >= 1 {
			a.loop = l
			a.raise(d.now, byLoop, l.stuck)
		}
	}
}

// followSteps brings the evidence up to date with the latest try, or ends the episode.
func (d *Detector) followSteps(found loop) {
	a := &d.alert
	l := &a.loop
	if found.worker == l.worker && !found.steps.TakesTurnsWith(l.steps) {
		found.stuck.Reason = a.stuck.Reason
		*l = found
		a.raise(d.now, byLoop, found.stuck)
	}
	period := l.steps.Took() / time.Duration(max(1, len(l.steps.Tries)-1))
	// A worker that has left off calling tools, as a subagent that is done, never shows a new result.
	last, _ := l.worker.ledger.LastAt()
	lull := max(minLull, 2*period)
	if !l.steps.Aimless() || l.worker.open > 0 {
		lull = max(lull, d.limits.Stalled)
	}
	if l.worker.ledger.Over(l.steps) || d.movedOn(last, lull) {
		d.endLoop()
	}
}

// followRows ends the episode on real progress only. One new line in a loop
// that goes on would otherwise clear the alert and raise it again.
func (d *Detector) followRows() {
	a, h := &d.alert, d.screen.history
	l := &a.loop
	d.within(d.screen.contentAt, rowSettle)
	last, lull := h.LastSeen(l.anchor.Key), max(minLull, 2*l.anchor.Period())
	news := h.Progress(max(a.stuck.DetectedAt, d.now-4*lull), d.now-rowSettle)
	if news.Edited || news.Moments >= recoveryMoments || d.movedOn(last, lull) {
		d.endLoop()
		return
	}
	if next := d.findInRows(max(d.turn.start, a.clearedAt)); next.score >= 1 {
		next.stuck.Reason = a.stuck.Reason
		l.anchor = next.anchor
		a.raise(d.now, byLoop, next.stuck)
	}
}

// movedOn reports whether a loop has paused since last, and something new has been said meanwhile.
func (d *Detector) movedOn(last, lull time.Duration) bool {
	// A sentence after a long think may only be the start of the next round, so it
	// counts once it is minLull old. The pause is measured from workingAt, to leave out dialogs.
	d.within(d.screen.novelAt, minLull)
	said := d.screen.history.Progress(last, d.now-minLull).Any || d.calls.toldAt > last+minLull
	return said && !d.within(max(last, d.turn.workingAt), lull) && d.state == Working
}

func (d *Detector) endLoop() {
	d.alert.clear(d.now, byLoop)
	d.calls.cut(d.alert.loop.worker)
}

// findInRows returns the best candidate since cut.
func (d *Detector) findInRows(cut time.Duration) loop {
	// Steps carry results that the screen folds away, so while they come they are judged in its place.
	h, cut := d.screen.history, max(cut, d.calls.toldAt)
	d.within(d.screen.contentAt, rowSettle)
	best := d.scoreActions(h.Run(cut, d.now-rowSettle, true))
	if best.score >= 1 {
		return best
	}
	return d.scoreOutput(h.Run(cut, d.now-rowSettle, false))
}
