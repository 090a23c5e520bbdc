package backlog

import (
	"context"
	"errors"
	"sync"
	"time"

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

// starter takes a task through the steps of its start.
type starter struct {
	ctx  context.Context // ends with the server
	host host
	book *book
	now  func() time.Time

	naming sync.Mutex // held from choosing a name to saving it
}

// recover queues the tasks again whose start was cut off before their agent ran.
func (s *starter) recover() {
	var unborn, cutOff []int
	for _, t := range s.book.current().Tasks {
		switch {
		case t.State != wire.TaskRunning:
		case !t.Attempt.Admitted || s.host.unborn(t.Attempt.AgentID):
			unborn = append(unborn, t.ID)
		case s.host.dormant(t.Attempt.AgentID):
			cutOff = append(cutOff, t.ID)
		}
	}
	s.book.note(func(f *file) {
		f.recoverEnvironments(s.host.environments())
		for _, id := range cutOff {
			f.task(id).Attempt.CutOff = true
		}
		for _, id := range unborn {
			t := f.task(id)
			t.Attempt.Admitted = false
			t.become(wire.TaskQueued, "", s.now())
		}
	})
	// A resume of such an agent would do the task a second time.
	for _, t := range s.book.current().Tasks {
		if t.Attempt.AgentID != "" && !t.Attempt.Admitted {
			s.host.forget(t.Attempt.AgentID)
		}
	}
}

// begin is called under the book's lock, which the start then waits for.
func (s *starter) begin(t *task) *start {
	ctx, cancel := context.WithCancel(s.ctx)
	run := &start{cancel: cancel, done: make(chan struct{}), passed: make(chan struct{}, 1)}
	t.become(wire.TaskRunning, preparing, s.now())
	begun := *t
	go func() {
		defer close(run.done)
		defer cancel()
		err := s.launch(ctx, begun, run.passed)
		s.finish(begun.ID, err, ctx.Err() != nil)
	}()
	return run
}

func (s *starter) launch(ctx context.Context, t task, passed <-chan struct{}) error {
	again := t.Attempt.AgentID != ""
	if !again {
		if err := s.name(ctx, &t); err != nil {
			return err
		}
	}
	spec := t.Spec
	spec.Name, spec.Prompt, spec.Environ, spec.Env = t.Attempt.Agent, t.Text, t.env.inherited, t.env.given
	trail, err := s.host.prepare(ctx, t, &spec, again)
	if err != nil {
		return err
	}
	if err := s.awaitLift(ctx, t, passed); err != nil {
		return err
	}
	return s.host.spawn(t, spec, func() error {
		return s.changeStarting(ctx, t.ID, func(t *task) { t.Attempt.Admitted, t.Attempt.Trail, t.Why = true, trail, "" })
	})
}

func (s *starter) name(ctx context.Context, t *task) error {
	s.naming.Lock()
	defer s.naming.Unlock()
	var reserved []string
	for _, other := range s.book.current().Tasks {
		reserved = append(append(reserved, other.Former...), other.Attempt.Agent)
	}
	name := s.host.name(ctx, *t, reserved)
	t.Attempt = attempt{AgentID: session.NewID(), Agent: name, Branch: worktree.BranchPrefix + name, At: stamp.Of(s.now())}
	return s.changeStarting(ctx, t.ID, func(stored *task) { stored.Attempt = t.Attempt })
}

// changeStarting fails once the start is called off, or its task is removed.
func (s *starter) changeStarting(ctx context.Context, id int, do func(*task)) error {
	return s.book.change(func(f *file) error {
		t, err := f.find(id)
		if err = errors.Join(ctx.Err(), err); err == nil {
			do(t)
		}
		return err
	})
}

// finish leaves a start that the server's end has called off for the next server.
func (s *starter) finish(id int, err error, calledOff bool) {
	s.book.endStart(id, func(t *task) {
		switch {
		case err == nil:
			s.host.record(t.By, *t, "start", "ok")
		case !calledOff:
			t.Attempt.Admitted = false
			t.become(wire.TaskFailed, err.Error(), s.now())
			s.host.record(t.By, *t, "start", "failed: "+err.Error())
		}
	})
}
