package detect

import (
	"cmp"
	"fmt"
	"time"

	"tiller/detect/internal/line"
)

const (
	// startGrace is how long a program that has drawn nothing is still starting.
	startGrace = 3 * time.Second
	// agentStartGrace is the same for a known agent, which may take long to reach its composer.
	agentStartGrace = 45 * time.Second
	// statusLinger bridges the moments in which a status line is missing.
	statusLinger = 700 * time.Millisecond
	// promptSettle is how long output must rest before a prompt is believed.
	promptSettle = 400 * time.Millisecond
	// quietSettle is the same where no prompt is to be seen, or it is always there.
	quietSettle = 1500 * time.Millisecond
	// openLineSettle is the same for a line that might be unfinished output.
	openLineSettle = 3 * time.Second
	// burstGap is the longest gap between two pieces of one stream of content.
	burstGap = 5 * time.Second
	// minBurst is how many pieces show work in a program that has a status line
	// and is not showing it. Fewer are a notice or a toast.
	minBurst = 3
	// minWork is how long unasked output must last to be a piece of work, and not a banner.
	minWork = 2 * time.Second
)

// turn is one stretch of work, from a request to the next idle.
type turn struct {
	open     bool
	start    time.Duration
	worked   bool // it was more than a banner
	finished bool // some turn has
	wasIdle  bool // start-up, with its own spinners, is over
	unseen   bool // the last one's end has not been looked at
	serves   bool // in it, a plain program has come to rest as a server or a watcher

	endedAt   time.Duration // the last one ended
	workingAt time.Duration // last became Working
	busyAt    time.Duration // the status line was last seen
	wasBusy   bool
}

// reading is what the screen alone says.
type reading struct {
	state State
	why   string
	shape bool // it rests on a status line or an input area, not only on timing
}

func (d *Detector) updateState() {
	d.followDialog()
	r := d.decide()
	t := &d.turn
	switch r.state {
	case Working:
		if !t.open {
			d.startTurn()
		}
		if d.state != Working {
			t.workingAt = d.now
		}
		shown := r.shape && (t.wasIdle || d.now-t.start >= 2*minWork)
		t.worked = t.worked || shown || d.inputAt >= t.endedAt || d.screen.contentAt-t.start >= minWork
	case Idle, Done, Exited:
		if t.open {
			t.open, t.endedAt, t.unseen, t.finished = false, d.now, t.worked, t.finished || t.worked
			d.endTurn()
		}
		t.wasIdle = true
		if r.state != Exited {
			r.state = Idle
			if t.unseen {
				r.state = Done
			}
		}
	case Starting, Waiting, Unknown:
	}
	if r.state != d.state && (d.state != Done || r.state != Idle) {
		d.since = d.now
	}
	d.state, d.why = r.state, r.why
}

func (d *Detector) startTurn() {
	t := &d.turn
	// The content that shows a turn to have begun is a part of it.
	t.open, t.start, t.worked, t.unseen, t.serves = true, d.now, false, false, false
	d.screen.history.StartTurn(d.now)
	d.calls.startTurn()
	d.alert.ended = nil
}

func (d *Detector) decide() reading {
	switch {
	case d.exited:
		return reading{Exited, "the process has ended", true}
	case d.dialogs.visible():
		return reading{Waiting, "a dialog is open: " + quote(d.dialogs.shown.Question), true}
	}
	screen := d.readScreen()
	r, asks := d.weighClaims(screen)
	if d.dialogs.pending() || r.state == "" {
		// Nothing may be typed into what could be a dialog.
		if d.state == Working || d.state == Starting {
			return reading{d.state, d.why, false}
		}
		return reading{Unknown, "a dialog may be opening", false}
	}
	d.dialogs.signalled(asks)
	if r.state == Idle || r.state == Done {
		if why := d.workBehind(); why != "" {
			return reading{Working, why, true}
		}
	}
	return r
}

func (d *Detector) readScreen() reading {
	s, t := &d.screen, &d.turn
	busy := s.busy()
	if busy != nil || t.wasBusy {
		t.busyAt = d.now
	}
	t.wasBusy = busy != nil
	if t.wasBusy {
		return reading{Working, "the screen says " + quote(busy.Body), true}
	}
	mayBeWorking := t.open || s.input.kind == noInput || d.inputAt >= t.endedAt
	switch {
	case t.open && t.busyAt > 0 && d.within(t.busyAt, statusLinger):
		return reading{Working, "its status line was there a moment ago", true}
	case t.open && s.tool != nil && d.within(s.toolTickAt, tickGap):
		return reading{Working, "a tool is running: " + quote(s.tool.Body), true}
	case d.signals.titleTicks >= minTicks && mayBeWorking && d.within(d.signals.titleAt, quietSettle):
		return reading{Working, "the title is spinning", false}
	case (!s.showsWork || s.input.kind == noInput && t.open) && d.within(s.movingAt, tickGap):
		return reading{Working, "a spinner or timer is running", false}
	case d.streaming():
		return reading{Working, "new output is appearing", false}
	}
	return d.readQuietScreen()
}

// streaming reports whether content has come so lately that the program must be at work.
func (d *Detector) streaming() bool {
	s := &d.screen
	switch {
	case s.showsWork && (s.input.kind != noInput || d.state == Starting):
		// Such a program's last words arrive as its status line goes.
		return s.burst >= minBurst && s.unaskedAt > d.turn.busyAt+statusLinger && d.within(s.unaskedAt, d.pace.settle())
	case s.page.Alt && s.input.kind == noInput:
		return s.burst >= minBurst && d.within(s.unaskedAt, d.pace.settle())
	case s.input.kind == linePrompt:
		return d.within(s.contentAt, promptSettle)
	case s.input.kind == composerBox:
		asked := d.inputAt >= d.turn.endedAt && s.grewAt >= d.inputAt
		growing := d.turn.open && s.grewAt >= d.turn.start
		return (s.burst >= minBurst || asked || growing) && d.within(s.contentAt, d.pace.settle())
	case d.foreground.Reading || d.profile.name == shellProfile:
		return d.within(s.contentAt, promptSettle*2)
	}
	return d.within(s.contentAt, quietSettle)
}

func (d *Detector) readQuietScreen() reading {
	s, t := &d.screen, &d.turn
	animated := t.busyAt >= t.start && t.busyAt > 0 || s.movingAt >= t.start
	// A program that has a prompt and has put it away was not merely echoing keys.
	flowing := t.open && (s.unaskedAt >= t.start || s.showsInput || animated)
	switch {
	case d.state == Starting && d.profile.agent() && s.drawnAt <= d.since && d.within(d.since, agentStartGrace):
		return reading{Starting, "it has drawn nothing yet", false}
	case s.input.kind == composerBox:
		return reading{Idle, "its composer is ready and nothing is running", true}
	case s.input.kind == linePrompt, s.input.kind == openLine && !d.within(s.drawnAt, openLineSettle):
		return reading{Idle, "it is at the prompt " + quote(s.page.rows[s.input.top].Text), true}
	case d.signals.promptAt != never:
		return reading{Idle, "the shell has marked its prompt", true}
	case d.profile.name == shellProfile && s.drawnAt != never && (!t.open || !d.within(d.profileAt, quietSettle)):
		// In a loop typed at its prompt, a shell has the foreground between commands.
		return reading{Idle, "the shell is in the foreground", false}
	case d.state == Starting && d.profile.agent() && d.within(d.since, agentStartGrace):
		return reading{Starting, "it has not drawn its composer yet", false}
	case d.foreground.Reading:
		return reading{Idle, "it is reading from the terminal", false}
	case d.state == Starting && d.within(d.since, startGrace):
		return reading{Starting, "it has only just started", false}
	case d.signals.bellAt != never && d.signals.bellAt >= s.drawnAt-promptSettle:
		return reading{Idle, "it rang the bell and went quiet", false}
	case flowing && d.serving():
		return reading{Unknown, "it has said that it waits for requests or for changes", false}
	case flowing && !s.page.Alt:
		return reading{Working, "it was printing, and has shown no prompt since", false}
	case s.drawnAt == never || s.page.end == 0:
		return reading{Unknown, "the screen is empty", false}
	}
	return reading{Unknown, "no prompt, dialog or status line was recognised, and nothing new is appearing", false}
}

func quote(text string) string { return "`" + line.Clean(text, maxQuote) + "`" }

// brief writes a duration as a person would: 40s, 3m, 2h5m.
func brief(d time.Duration) string {
	switch {
	case d < 100*time.Second:
		return fmt.Sprintf("%ds", cmp.Or(d.Round(time.Second)/time.Second, 1))
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	}
	return fmt.Sprintf("%dh%dm", d/time.Hour, d%time.Hour/time.Minute)
}
