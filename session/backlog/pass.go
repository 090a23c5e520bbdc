package backlog

import (
	"context"
	"os"
	"slices"
	"sync"
	"time"

	"tiller/session/wire"
	"tiller/session/worktree"
)

const (
	// passPause lets one pass serve a burst of changes.
	passPause = 25 * time.Millisecond
	// pollPause is how late a merge by hand is seen while a task waits for it, and how often a failed save is tried again.
	pollPause = 5 * time.Second
	// listPause keeps a script that polls from keeping git busy.
	listPause = time.Second
	// holdPause bounds the wait for a rate limit, as timers stand still while the machine sleeps.
	holdPause   = time.Minute
	lookTimeout = time.Minute
)

// watcher judges the tasks by their agents and worktrees, one pass at a time.
type watcher struct {
	ctx   context.Context // ends with the server
	host  host
	book  *book
	now   func() time.Time
	begin func(*task) *start

	passing  sync.Mutex // held for a pass
	lastLook time.Time  // at every task
	lastPoll time.Time
}

// pass judges the tasks and starts those that are due. It also looks at the worktrees that
// wanted picks, which may be nil. It returns when the next is needed, if nothing wakes it.
func (w *watcher) pass(wanted func(task) bool) (next time.Time) {
	w.passing.Lock()
	defer w.passing.Unlock()
	return w.passLocked(wanted)
}

func (w *watcher) passLocked(wanted func(task) bool) (next time.Time) {
	f, now := w.book.current(), w.now()
	if idle := wanted == nil && !f.unfinished(); idle || len(f.Tasks) == 0 || w.ctx.Err() != nil {
		return next
	}
	polled := func(t task) bool { return t.State == wire.TaskReview && f.awaited(t.ID) }
	pollDue := now.Sub(w.lastPoll) >= pollPause
	if pollDue {
		w.lastPoll = now
	}
	sure := w.observe(func(t task) bool { return wanted != nil && wanted(t) || pollDue && polled(t) })
	w.book.observeLimits()
	w.goOn()

	// A land may have been taken back from elsewhere, so each is made sure of just before it is built on.
	if earlier := w.book.awaitedByDue(); len(earlier) > 0 {
		sure = w.observe(func(t task) bool { return slices.Contains(earlier, t.ID) })
	}
	stalled := w.book.startDue(w.ctx, sure, w.begin)

	f = w.book.current()
	if stalled || slices.ContainsFunc(f.Tasks, func(t task) bool { return polled(t) || t.unjudged() }) {
		next = w.lastPoll.Add(pollPause)
	}
	for _, h := range f.Holds {
		if lift := now.Add(min(h.Until.Sub(now), holdPause)); !h.Until.IsZero() && (next.IsZero() || lift.Before(next)) {
			next = lift
		}
	}
	return next
}

func (t *task) unjudged() bool { return t.Attempt.Admitted && !t.State.Finished() && !t.seen.looked }

// observe judges the tasks that have started, and returns those whose worktrees it has looked at.
func (w *watcher) observe(wanted func(task) bool) (looked []int) {
	var seen []task
	for _, t := range w.book.current().Tasks {
		forced := t.Attempt.Admitted && wanted(t)
		if !forced && (!t.Attempt.Admitted || t.State.Finished()) || !w.book.followed(t) {
			continue
		}
		// The agent comes first, so that the worktree is never seen as it was before that.
		s := w.host.agentState(t)
		if forced || t.seen.outdatedBy(s) {
			w.look(&t, s)
			if t.seen.looked {
				looked = append(looked, t.ID)
			}
		}
		t.seen.agent = s
		seen = append(seen, t)
	}
	w.book.noteSeen(seen, w.take)
	return looked
}

func (w *watcher) look(t *task, s agentState) {
	ctx, cancel := context.WithTimeout(w.ctx, lookTimeout)
	defer cancel()
	trail, fate, err := w.host.follow(ctx, t.Attempt.Trail)
	t.seen = evidence{looked: err == nil, fate: fate, dormant: !s.present && w.host.dormant(t.Attempt.AgentID)}
	if err == nil {
		t.Attempt.Trail = trail
	}
}

// take is called under the book's lock. Where git could not answer, only an agent that runs says anything.
func (w *watcher) take(t *task, found task) {
	if w.ctx.Err() != nil {
		return
	}
	s := found.seen.agent
	t.seen, t.Attempt.Trail = found.seen, found.Attempt.Trail
	if s.present {
		t.Attempt.AgentID, t.Attempt.Agent = s.id, s.name
		t.Attempt.Worked = t.Attempt.Worked || s.working || s.finished || s.hasWork
		t.Attempt.CutOff = t.Attempt.CutOff && !s.working && !s.finished
	}
	if !t.seen.looked && (t.State.Finished() || !s.present || s.exited) {
		return
	}
	state, why := judge(*t, t.seen)
	t.Attempt.Lost = t.seen.fate == worktree.FateLost
	t.become(state, why, w.now())
}

func (w *watcher) refresh() {
	w.passing.Lock()
	defer w.passing.Unlock()
	w.refreshLocked()
}

func (w *watcher) refreshLocked() {
	f := w.book.current()
	w.passLocked(func(t task) bool {
		_, err := os.Lstat(string(t.Attempt.Trail.Root))
		return !t.State.Finished() || err == nil || f.awaited(t.ID)
	})
	w.lastLook = w.now()
	w.book.poke()
}

// catchUp is a refresh, or only a pass if there has just been one.
func (w *watcher) catchUp() {
	w.passing.Lock()
	defer w.passing.Unlock()
	if w.now().Sub(w.lastLook) >= listPause {
		w.refreshLocked()
	} else {
		w.passLocked(nil)
	}
}

// claim leaves an agent's task alone until done, which judges it again.
func (w *watcher) claim(agentID string) (done func()) {
	release := w.book.claim(agentID)
	return func() {
		w.passing.Lock()
		defer w.passing.Unlock()
		release()
		w.passLocked(func(t task) bool { return t.Attempt.AgentID == agentID })
		w.book.poke()
	}
}
