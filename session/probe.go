package session

import (
	"slices"
	"time"

	"tiller/detect"
	"tiller/ptyio"
)

const (
	probeDelay       = 150 * time.Millisecond // after I/O wakes a quiet agent
	probeInterval    = time.Second
	activityInterval = 5 * time.Second
)

// probe tells the detector about an agent's processes. It runs after I/O and
// while the agent works, so a quiet agent costs nothing.
type probe struct {
	timer      *time.Timer
	armed      bool
	soon       bool // the timer is set to probeDelay
	stirred    bool // there was I/O since the last look
	foreground detect.Foreground
	changed    time.Duration // when the foreground last did
	measured   time.Duration // when activity was last measured
}

// probeSoon needs a.mu.
func (a *Agent) probeSoon(r *run) {
	// A program that was reading may have got what it waited for, and must not seem idle for a second more.
	p := &r.probe
	if p.stirred = true; !p.armed || p.foreground.Reading && !p.soon && p.timer.Stop() {
		p.armed, p.soon, p.timer = true, true, time.AfterFunc(probeDelay, func() { a.look(r) })
	}
}

func busy(state detect.State) bool {
	return state == detect.Starting || state == detect.Working || state == detect.Unknown
}

func (a *Agent) look(r *run) {
	a.mu.Lock()
	p := &r.probe
	again, measure := p.stirred, busy(r.verdict.State) && r.now()-p.measured >= activityInterval
	p.stirred = false
	a.mu.Unlock()

	// Reading another process's memory can block, so the lock is not held.
	var activity detect.Activity
	leader, foreground := foregroundOf(r)
	if measure = measure && foreground.Argv != nil; measure {
		activity.Children, activity.CPU = ptyio.Activity(leader)
	}

	a.mu.Lock()
	defer a.mu.Unlock()
	if r.exit != nil {
		return
	}
	a.dropStaleModes(r)
	a.noteForeground(r, foreground)
	if measure {
		p.measured = r.now()
		a.observe(r, activity)
	}
	if p.armed = again || p.stirred || busy(r.verdict.State); p.armed {
		p.soon, p.timer = false, time.AfterFunc(probeInterval, func() { a.look(r) })
	}
}

func foregroundOf(r *run) (leader int, f detect.Foreground) {
	leader = r.child.PTY.Foreground()
	// A full-screen program may keep a thread reading keys, however busy it is.
	return leader, detect.Foreground{Argv: ptyio.Argv(leader), Reading: ptyio.Reading(leader, r.child.PTY.LineLimit() > 0)}
}

// noteForeground needs a.mu.
func (a *Agent) noteForeground(r *run, f detect.Foreground) {
	p := &r.probe
	same := slices.Equal(f.Argv, p.foreground.Argv)
	if f.Argv == nil || same && f.Reading == p.foreground.Reading {
		return
	}
	if p.foreground = f; !same {
		p.changed = r.now()
	}
	a.observe(r, f)
}

// dropStaleModes turns off the input modes of a program that was killed in a
// shell, before the shell gets keys that it cannot read. It needs a.mu.
func (a *Agent) dropStaleModes(r *run) {
	s := r.watch.Screen()
	if r.modesOf > 0 && s.AltersInput() && r.child.PTY.Foreground() != r.modesOf && !ptyio.GroupAlive(r.modesOf) {
		s.ResetInput()
		r.keyframe(true)
		a.painted.wake()
	}
}
