package backlog

import (
	"context"
	"errors"
	"slices"

	"tiller/session"
	"tiller/session/internal/stamp"
	"tiller/session/wire"
	"tiller/session/worktree"
)

const preparing = "its worktree is being set up"

// start is one that is under way.
type start struct {
	cancel context.CancelFunc
	done   chan struct{}
	passed chan struct{} // told of each pass; holds at most one
}

// recover queues the tasks again whose start was cut off before their agent ran.
func (b *Backlog) recover() {
	var unborn, cutOff []int
	for _, t := range b.file.Tasks {
		switch {
		case t.State != wire.TaskRunning:
		case !t.Attempt.Admitted || b.host.unborn(t.Attempt.AgentID):
			unborn = append(unborn, t.ID)
		case b.host.dormant(t.Attempt.AgentID):
			cutOff = append(cutOff, t.ID)
		}
	}
	b.note(func(f *file) {
		b.recoverEnvironments(f)
		for _, id := range cutOff {
			f.task(id).Attempt.CutOff = true
		}
		for _, id := range unborn {
			t := f.task(id)
			t.Attempt.Admitted = false
			t.become(wire.TaskQueued, "", b.now())
		}
	})
	// A resume of such an agent would do the task a second time.
	for _, t := range b.file.Tasks {
		if t.Attempt.AgentID != "" && !t.Attempt.Admitted {
			b.host.forget(t.Attempt.AgentID)
		}
	}
}

// startDue reports whether a task is held up by what no agent's change will tell of.
func (b *Backlog) startDue(sure []int) (stalled bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, s := range b.starts {
		select {
		case s.passed <- struct{}{}:
		default:
		}
	}
	due := b.schedule().due
	if b.ctx.Err() != nil || len(due) == 0 {
		return b.unsaved != nil
	}
	b.noteLocked(func(f *file) {
		for _, id := range due {
			t := f.task(id)
			if slices.ContainsFunc(t.After, func(earlier int) bool { return !slices.Contains(sure, earlier) }) {
				stalled = true
				continue
			}
			b.begin(t)
		}
	})
	return stalled || b.unsaved != nil
}

// begin needs b.mu, which the start then waits for.
func (b *Backlog) begin(t *task) {
	ctx, cancel := context.WithCancel(b.ctx)
	s := &start{cancel: cancel, done: make(chan struct{}), passed: make(chan struct{}, 1)}
	t.become(wire.TaskRunning, preparing, b.now())
	b.starts[t.ID] = s
	begun := *t
	go func() {
		defer close(s.done)
		defer cancel()
		err := b.launch(ctx, begun, s.passed)
		b.finish(begun.ID, err, ctx.Err() != nil)
	}()
}

func (b *Backlog) launch(ctx context.Context, t task, passed <-chan struct{}) error {
	again := t.Attempt.AgentID != ""
	if !again {
		if err := b.name(ctx, &t); err != nil {
			return err
		}
	}
	spec := t.Spec
	spec.Name, spec.Prompt, spec.Environ, spec.Env = t.Attempt.Agent, t.Text, t.env.inherited, t.env.given
	trail, err := b.host.prepare(ctx, t, &spec, again)
	if err != nil {
		return err
	}
	if err := b.awaitLift(ctx, t, passed); err != nil {
		return err
	}
	return b.host.spawn(t, spec, func() error {
		return b.changeStarting(ctx, t.ID, func(t *task) { t.Attempt.Admitted, t.Attempt.Trail, t.Why = true, trail, "" })
	})
}

func (b *Backlog) name(ctx context.Context, t *task) error {
	b.naming.Lock()
	defer b.naming.Unlock()
	var reserved []string
	for _, other := range b.current().Tasks {
		reserved = append(append(reserved, other.Former...), other.Attempt.Agent)
	}
	name := b.host.name(ctx, *t, reserved)
	t.Attempt = attempt{AgentID: session.NewID(), Agent: name, Branch: worktree.BranchPrefix + name, At: stamp.Of(b.now())}
	return b.changeStarting(ctx, t.ID, func(stored *task) { stored.Attempt = t.Attempt })
}

// changeStarting fails once the start is called off, or its task is removed.
func (b *Backlog) changeStarting(ctx context.Context, id int, do func(*task)) error {
	return b.change(func(f *file) error {
		t, err := f.find(id)
		if err = errors.Join(ctx.Err(), err); err == nil {
			do(t)
		}
		return err
	})
}

// finish leaves a start that the server's end has called off for the next server.
func (b *Backlog) finish(id int, err error, calledOff bool) {
	defer b.poke()
	b.note(func(f *file) {
		delete(b.starts, id)
		switch t := f.task(id); {
		case t == nil:
		case err == nil:
			b.host.record(t.By, *t, "start", "ok")
		case !calledOff:
			t.Attempt.Admitted = false
			t.become(wire.TaskFailed, err.Error(), b.now())
			b.host.record(t.By, *t, "start", "failed: "+err.Error())
		}
	})
}

// awaitStarts is for tasks that wait for no slot.
func (b *Backlog) awaitStarts(ctx context.Context, ids []int) (agents []wire.Agent, err error) {
	b.pass(nil)
	agents = []wire.Agent{}
	for _, id := range ids {
		b.mu.Lock()
		s := b.starts[id]
		b.mu.Unlock()
		if s != nil {
			select {
			case <-s.done:
			case <-ctx.Done():
				return agents, ctx.Err()
			}
		}
		agent, startErr := b.started(id)
		if startErr == nil {
			agents = append(agents, agent)
		}
		err = errors.Join(err, startErr)
	}
	return agents, err
}

func (b *Backlog) started(id int) (wire.Agent, error) {
	found := b.described(id)
	if len(found) == 0 {
		return wire.Agent{}, wire.Errorf(wire.CodeRefused, "task %d was removed before it had started", id)
	}
	t := found[0]
	if t.AgentID != nil {
		return b.host.agent(*t.AgentID)
	}
	why := "the server is ending"
	if t.Detail != nil && *t.Detail != preparing {
		why = *t.Detail
	}
	return wire.Agent{}, wire.Errorf(wire.CodeFailed, "task %d has not started, and stays in the backlog: %s", id, why)
}
