package term

import (
	"sync"
	"time"

	"tiller/ptyio"
	"tiller/session/internal/stamp"
)

// clock is a run's own. It is monotonic, so it stands still while the machine sleeps.
type clock struct {
	zero  time.Time // only its monotonic reading counts
	epoch time.Time // the same moment on the wall clock
}

func clockFrom(start Start) clock {
	return clock{zero: time.Now().Add(start.Awake - ptyio.Awake()), epoch: start.Epoch}
}

func (c clock) now() time.Duration { return time.Since(c.zero) }

// timeAt dates a moment, counting back from now so that time asleep before that moment does not shift it.
func (c clock) timeAt(at time.Duration) time.Time {
	now := time.Now()
	asleep := (now.Round(0).Sub(c.epoch) - now.Sub(c.zero)).Round(time.Second)
	return c.epoch.Add(at + asleep)
}

// date is timeAt for the wire.
func (c clock) date(at time.Duration) time.Time { return stamp.Of(c.timeAt(at)) }

// alarm is a timer that rings under a lock, which also guards it. Its ring must always be the same.
type alarm struct {
	timer *time.Timer
	due   time.Duration // 0 while it is not armed
}

func (a *alarm) armed() bool { return a.due != 0 }

func (a *alarm) set(mu *sync.Mutex, c clock, due time.Duration, ring func()) {
	a.due = max(due, 1)
	if a.timer != nil {
		a.timer.Reset(due - c.now())
		return
	}
	a.timer = time.AfterFunc(due-c.now(), func() {
		mu.Lock()
		defer mu.Unlock()
		a.due = 0
		ring()
	})
}
