package term

import (
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"tiller/detect"
	"tiller/ptyio"
)

const (
	probeDelay       = 150 * time.Millisecond // after I/O wakes a quiet agent
	probeInterval    = time.Second
	activityInterval = 5 * time.Second
	wakeTime         = 4 * time.Second // how long after Ctrl+Z a program may suspend itself
)

// probe is what is known of a run's processes. They are looked at after I/O and
// while the agent works, so a quiet agent costs nothing.
type probe struct {
	timer      *time.Timer
	armed      bool
	soon       bool // the timer is set to probeDelay
	stirred    bool // there was I/O since the last look
	foreground detect.Foreground
	changed    time.Duration // when the foreground last did
	measured   time.Duration // when activity was last measured
	wakeUntil  time.Duration // since Ctrl+Z
	modesOf    int           // the process group that last changed the input modes
}

func (t *Term) probeSoon() {
	p := &t.probe
	p.stirred = true
	// A program that was reading may have got what it waited for, and must not seem idle for a second more.
	if p.armed && p.foreground.Reading && !p.soon {
		p.armed = !p.timer.Stop()
	}
	if !p.armed {
		p.armed, p.soon, p.timer = true, true, time.AfterFunc(probeDelay, t.inspect)
	}
}

func busy(state detect.State) bool {
	return state == detect.Starting || state == detect.Working || state == detect.Unknown
}

// inspect is the probe's timer.
func (t *Term) inspect() {
	t.mu.Lock()
	p := &t.probe
	again, measure := p.stirred, busy(t.verdict.State) && t.clock.now()-p.measured >= activityInterval
	p.stirred = false
	t.mu.Unlock()

	var activity detect.Activity
	leader, foreground := t.foreground()
	measure = measure && foreground.Argv != nil
	if measure {
		activity.Children, activity.CPU = ptyio.Activity(leader)
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	if t.exit != nil {
		return
	}
	t.dropStaleModes()
	t.noteForeground(foreground)
	if measure {
		p.measured = t.clock.now()
		t.observe(activity)
	}
	waking := t.wake(leader, foreground)
	p.armed = again || waking || p.stirred || busy(t.verdict.State)
	if p.armed {
		p.soon, p.timer = false, time.AfterFunc(probeInterval, t.inspect)
	}
}

// foreground takes no lock, as reading another process's memory can block.
func (t *Term) foreground() (leader int, f detect.Foreground) {
	leader = t.child.PTY.Foreground()
	lines, echoes := t.child.PTY.Mode()
	f = detect.Foreground{Argv: ptyio.Argv(leader), Raw: !lines, Echoes: echoes, Command: leader != t.child.PID, Blind: !ptyio.SeesWaiting}
	// A full-screen program may keep a thread reading keys, however busy it is.
	reader := ptyio.Reader(leader, lines)
	f.Reading = reader != 0
	if f.Reading && reader != leader {
		f.Child = filepath.Base(append(ptyio.Argv(reader), "")[0])
	}
	f.Sleeping = !f.Reading && ptyio.Sleeping(leader)
	f.Polling = lines && !f.Reading && !f.Sleeping && ptyio.Polling(leader)
	return leader, f
}

// wake continues a program that Ctrl+Z has put to sleep in a pane that has no shell to do that.
// An agent hands the terminal back and waits for the signal, which it may not yet be ready for.
func (t *Term) wake(leader int, f detect.Foreground) (again bool) {
	if f.Command || t.clock.now() >= t.probe.wakeUntil {
		return false
	}
	_ = unix.Kill(-leader, unix.SIGCONT) // it does nothing to one that runs
	return true
}

func (t *Term) noteForeground(f detect.Foreground) {
	p := &t.probe
	same := slices.Equal(f.Argv, p.foreground.Argv)
	if f.Argv == nil || reflect.DeepEqual(f, p.foreground) {
		return
	}
	p.foreground = f
	if !same {
		p.changed = t.clock.now()
	}
	t.observe(f)
}

// dropStaleModes turns off the input modes of a program that was killed in a
// shell, before the shell gets keys that it cannot read.
func (t *Term) dropStaleModes() {
	s, setter := t.watch.Screen(), t.probe.modesOf
	if setter > 0 && s.AltersInput() && t.child.PTY.Foreground() != setter && !ptyio.GroupAlive(setter) {
		s.ResetInput()
		t.keyframe(true)
		t.listener.Painted()
	}
}
