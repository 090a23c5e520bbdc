package detect

import "time"

// cause is the check that raised an episode, and so the one that can end it.
// A later one is more exact, and may take over from an earlier.
type cause uint8

const (
	noCause cause = iota
	byStall
	byMemory // a loop or flood that an earlier detector found
	byLoop
	byFlood
	byRule
	byAPI
)

// alert is the stuck episode under way, if any. There is one at a time, so the
// operator hears of a problem once, however many symptoms it has.
type alert struct {
	stuck        *Stuck
	cause        cause
	dismissed    bool
	snoozedUntil time.Duration
	ended        *Stuck
	clearedAt    time.Duration // repeats before this were the last episode's
	recalledAt   time.Duration
	loop         loop
}

// raise starts an episode, or brings the evidence of the present one up to date.
func (a *alert) raise(now time.Duration, by cause, s Stuck) {
	if by < a.cause {
		return
	}
	s.DetectedAt = now
	if old := a.stuck; old != nil && (by == a.cause || a.cause == byMemory) {
		s.Since, s.DetectedAt, s.Wasted = old.Since, old.DetectedAt, old.Wasted
		if s == *old && by == a.cause {
			return
		}
	}
	a.stuck, a.cause = &s, by
}

// clear ends the episode if it has this cause.
func (a *alert) clear(now time.Duration, by cause) {
	if a.cause == by {
		a.stuck, a.cause, a.dismissed = nil, noCause, false
		if by != byStall {
			a.clearedAt = now
		}
	}
}

func (d *Detector) updateAlert() {
	d.pace.note(d)
	if d.exited {
		d.alert.clear(d.now, d.alert.cause)
		return
	}
	d.checkAPI()
	d.checkRules()
	d.checkFlood()
	d.checkLoop()
	d.checkMemory()
	d.checkServer()
	d.checkStall()
	d.countWaste()
}

// endTurn clears a loop, and keeps its evidence for whoever looks at the result.
func (d *Detector) endTurn() {
	if d.alert.cause == byLoop || d.alert.cause == byMemory {
		if !d.alert.dismissed {
			d.alert.ended = d.alert.stuck
		}
		d.alert.clear(d.now, d.alert.cause)
	}
	d.calls.running = ""
}

// checkRules raises what a dialog or status line itself declares, for as long as it does.
func (d *Detector) checkRules() {
	var text string
	if d.dialogs.visible() && d.dialogs.shown.Kind != KindPermission {
		text = d.dialogs.last.heading
	} else if r := d.screen.status.row; r != nil && r.is(ruleStuck) {
		text = r.Text
	}
	reason := Reason(d.profile.means(ruleStuck, text))
	if text == "" || reason == "" {
		d.alert.clear(d.now, byRule)
	} else if d.alert.cause != byLoop {
		d.alert.raise(d.now, byRule, Stuck{
			Reason: reason, Class: d.profile.classify(text), Since: d.now,
			Evidence: "it says " + quote(text), Resets: d.profile.capture(ruleResets, text),
		})
	}
}
