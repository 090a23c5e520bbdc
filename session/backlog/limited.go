package backlog

// This file has what a rate limit does to tasks that already have a slot.

import (
	"context"
	"time"

	"tiller/session/wire"
)

// maxGoOns is how often one task's agent is told to go on. At unstatedHold apart, that outlasts a night.
const maxGoOns = 72

// goOns counts the times that a task's agent has been told to go on, by this server.
type goOns struct {
	alert time.Time // that the last was for
	times int
}

// awaitLift holds a start whose set-up a rate limit has overtaken. It keeps its slot.
func (s *starter) awaitLift(ctx context.Context, t task, passed <-chan struct{}) error {
	for !t.Now {
		s.book.observeLimits()
		why := heldBy(s.book.current().Holds, s.host.provider(t.Spec), s.now())
		if why == "" {
			break
		}
		s.book.note(func(f *file) {
			if stored := f.task(t.ID); stored != nil {
				stored.Why = why
			}
		})
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-passed:
		}
	}
	return nil
}

// goOn prompts the agents that stopped at a rate limit which has now lifted. They would otherwise keep their slots until someone came.
func (w *watcher) goOn() {
	var due []task
	w.book.note(func(f *file) {
		for i := range f.Tasks {
			t := &f.Tasks[i]
			alert := t.seen.agent.limitedAt
			untold := !alert.IsZero() && !alert.Equal(t.goOns.alert) && t.goOns.times < maxGoOns
			if untold && t.State == wire.TaskRunning && heldBy(f.Holds, w.host.provider(t.Spec), w.now()) == "" {
				t.goOns = goOns{alert, t.goOns.times + 1}
				due = append(due, *t)
			}
		}
	})
	for _, t := range due {
		w.host.goOn(t)
	}
}
