package backlog

import (
	"context"
	"os"
	"slices"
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

// pass judges the tasks and starts those that are due. It also looks at the worktrees that
// wanted picks, which may be nil. It returns when the next is needed, if nothing wakes it.
func (b *Backlog) pass(wanted func(task) bool) (next time.Time) {
	b.passing.Lock()
	defer b.passing.Unlock()
	return b.passLocked(wanted)
}

func (b *Backlog) passLocked(wanted func(task) bool) (next time.Time) {
	f, now := b.current(), b.now()
	if idle := wanted == nil && !f.unfinished(); idle || len(f.Tasks) == 0 || b.ctx.Err() != nil {
		return next
	}
	polled := func(t task) bool { return t.State == wire.TaskReview && f.awaited(t.ID) }
	pollDue := now.Sub(b.lastPoll) >= pollPause
	if pollDue {
		b.lastPoll = now
	}
	sure := b.observe(func(t task) bool { return wanted != nil && wanted(t) || pollDue && polled(t) })
	b.observeLimits()
	b.goOn()

	// A land may have been taken back from elsewhere, so each is made sure of just before it is built on.
	if earlier := b.awaitedByDue(); len(earlier) > 0 {
		sure = b.observe(func(t task) bool { return slices.Contains(earlier, t.ID) })
	}
	stalled := b.startDue(sure)

	f = b.current()
	if stalled || slices.ContainsFunc(f.Tasks, func(t task) bool { return polled(t) || t.unjudged() }) {
		next = b.lastPoll.Add(pollPause)
	}
	for _, h := range f.Holds {
		if lift := now.Add(min(h.Until.Sub(now), holdPause)); !h.Until.IsZero() && (next.IsZero() || lift.Before(next)) {
			next = lift
		}
	}
	return next
}

func (t *task) unjudged() bool { return t.Attempt.Admitted && !t.State.Finished() && !t.seen.looked }

func (b *Backlog) awaitedByDue() (ids []int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, id := range b.schedule().due {
		ids = append(ids, b.file.task(id).After...)
	}
	return ids
}

// observe judges the tasks that have started, and returns those whose worktrees it has looked at.
func (b *Backlog) observe(wanted func(task) bool) (looked []int) {
	var seen []task
	for _, t := range b.current().Tasks {
		forced := t.Attempt.Admitted && wanted(t)
		if !forced && (!t.Attempt.Admitted || t.State.Finished()) || !b.followed(t) {
			continue
		}
		// The agent comes first, so that the worktree is never seen as it was before that.
		s := b.host.agentState(t)
		if forced || t.seen.outdatedBy(s) {
			b.look(&t, s)
			if t.seen.looked {
				looked = append(looked, t.ID)
			}
		}
		t.seen.agent = s
		seen = append(seen, t)
	}
	b.note(func(f *file) {
		for _, found := range seen {
			t := f.task(found.ID)
			if t != nil && t.Attempt.AgentID == found.Attempt.AgentID && b.followedLocked(*t) && b.ctx.Err() == nil {
				b.take(t, found)
			}
		}
	})
	return looked
}

func (b *Backlog) look(t *task, s agentState) {
	ctx, cancel := context.WithTimeout(b.ctx, lookTimeout)
	defer cancel()
	trail, fate, err := b.host.follow(ctx, t.Attempt.Trail)
	t.seen = evidence{looked: err == nil, fate: fate, dormant: !s.present && b.host.dormant(t.Attempt.AgentID)}
	if err == nil {
		t.Attempt.Trail = trail
	}
}

// take needs b.mu. Where git could not answer, only an agent that runs says anything.
func (b *Backlog) take(t *task, found task) {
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
	t.become(state, why, b.now())
}

// followed leaves out a task that is halfway through a start, a land or a discard.
func (b *Backlog) followed(t task) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.followedLocked(t)
}

func (b *Backlog) followedLocked(t task) bool {
	return b.starts[t.ID] == nil && !slices.Contains(b.claimed, t.Attempt.AgentID)
}

func (b *Backlog) observeLimits() {
	b.note(func(f *file) {
		if len(f.Holds) > 0 || f.unfinished() {
			stateOf := func(id string) agentState { return b.host.agentState(task{Attempt: attempt{AgentID: id}}) }
			f.Holds = mergeHolds(b.host.limits(), f.Holds, b.now(), stateOf)
		}
	})
}

// Refresh looks at every task that a change to a repository may have moved.
func (b *Backlog) Refresh() {
	b.passing.Lock()
	defer b.passing.Unlock()
	b.refresh()
}

func (b *Backlog) refresh() {
	f := b.current()
	b.passLocked(func(t task) bool {
		_, err := os.Lstat(string(t.Attempt.Trail.Root))
		return !t.State.Finished() || err == nil || f.awaited(t.ID)
	})
	b.lastLook = b.now()
	b.poke()
}

// Claim leaves an agent's task as it is while that is landed or discarded. Done judges it again.
func (b *Backlog) Claim(agentID string) (done func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.claimed = append(b.claimed, agentID)
	return func() {
		b.passing.Lock()
		defer b.passing.Unlock()
		b.mu.Lock()
		at := slices.Index(b.claimed, agentID)
		b.claimed = slices.Delete(b.claimed, at, at+1)
		b.mu.Unlock()
		b.passLocked(func(t task) bool { return t.Attempt.AgentID == agentID })
		b.poke()
	}
}

// List returns the tasks as they stand.
func (b *Backlog) List() (wire.Backlog, error) {
	b.passing.Lock()
	if b.now().Sub(b.lastLook) >= listPause {
		b.refresh()
	} else {
		b.passLocked(nil)
	}
	b.passing.Unlock()
	return b.listing()
}

func (b *Backlog) listing() (wire.Backlog, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.shown, b.broken
}
