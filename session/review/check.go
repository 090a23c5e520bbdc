package review

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"tiller/session/wire"
	"tiller/session/worktree"
)

// maxOutputs bounds the files that are left out of an agent's work because its check writes them.
const maxOutputs = 200

var errOvertaken = &wire.Error{Code: wire.CodeRefused, Retryable: true, Message: "it was stopped, as its files were about to change; run it again"}

// checkRun is one run of an agent's check, from when it waits for a slot.
type checkRun struct {
	tree   string
	cancel context.CancelFunc
	done   chan struct{}
	err    error // set before done is closed
}

// checks owns the run that is under way. There is at most one, as two would disturb each other.
type checks struct {
	mu    sync.Mutex
	run   *checkRun
	asked bool // someone waits for it
}

func (c *checks) running() *checkRun {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.run
}

func (c *checks) set(run *checkRun) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.run, c.asked = run, false
}

func (c *checks) ask() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.asked = true
}

func (c *checks) cancelUnasked() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.run != nil && !c.asked {
		c.run.cancel()
	}
}

// stop returns once the run's processes have ended.
func (c *checks) stop() {
	if run := c.running(); run != nil {
		run.cancel()
		<-run.done
	}
}

// checkNow starts a run, or joins one that began on the same files.
func (t *tracker) checkNow(ctx context.Context) (*checkRun, error) {
	done, err := t.take(ctx)
	if err != nil {
		return nil, err
	}
	defer done()
	files, err := t.at.Capture(ctx, t.scope())
	if err != nil {
		return nil, err
	}
	if run := t.checks.running(); run != nil && run.tree != files.Tree {
		t.checks.stop()
	}
	run := t.startCheck(files.Tree)
	t.checks.ask()
	t.publish()
	return run, nil
}

// startCheck returns the run that is under way, if there is one. It is a part of a job.
func (t *tracker) startCheck(tree string) *checkRun {
	if run := t.checks.running(); run != nil {
		return run
	}
	ctx, cancel := context.WithCancel(t.ctx)
	run := &checkRun{tree: tree, cancel: cancel, done: make(chan struct{})}
	t.checks.set(run)
	go func() {
		defer close(run.done)
		defer cancel()
		result, left, err := t.runCheck(ctx)
		switch {
		case ctx.Err() != nil:
			run.err = errOvertaken
		case err != nil:
			run.err = err
		default:
			t.record.note(func(s *stored) { s.Result, s.Tried = &result, left })
		}
		t.checks.set(nil)
		if err == nil || ctx.Err() != nil {
			t.poke() // the look publishes, and knows whether the files are still the same
		} else {
			t.publish()
		}
	}()
	return run
}

// runCheck also returns the tree that the check left. If the files changed while it ran, it runs once
// more. That shows which new files are its own output, and lets a check that formats them settle.
func (t *tracker) runCheck(ctx context.Context) (result wire.CheckResult, left string, err error) {
	release, err := t.service.slots.take(ctx)
	if err != nil {
		return result, "", err
	}
	defer release()
	var added []string
	for range 2 {
		before, err := t.at.Capture(ctx, t.scope())
		if err != nil {
			return result, "", err
		}
		result = t.execute(ctx, t.command())
		outputs := t.learnOutputs(added, result.StartedAt)
		after, captureErr := t.at.Capture(ctx, t.scope())
		changes, changesErr := t.at.Changes(ctx, before.Tree, after.Tree)
		if err := errors.Join(ctx.Err(), captureErr, changesErr); err != nil {
			return result, "", err
		}
		changes = slices.DeleteFunc(changes, func(c worktree.Change) bool { return c.Deleted && slices.Contains(outputs, c.Path) })
		result.Tree, result.Stale, left = after.Tree, len(changes) > 0, after.Tree
		if !result.Stale {
			break
		}
		result.Tree, added = before.Tree, nil
		if result.TimedOut {
			result.Tree, result.Stale = after.Tree, false // it has failed on either
			break
		}
		for _, c := range changes {
			if c.Added {
				added = append(added, c.Path)
			}
		}
	}
	return result, left, nil
}

// learnOutputs takes for the check's own those files that its first run added and its second wrote again.
// While a turn is under way or has just been, they could be the agent's.
func (t *tracker) learnOutputs(added []string, secondRun time.Time) (outputs []string) {
	for _, name := range added {
		if t.at.WrittenSince(name, secondRun) {
			outputs = append(outputs, name)
		}
	}
	disturbed := busy(t.agent.Info()) || t.turns.activeSince(secondRun)
	if len(outputs) == 0 || disturbed || len(outputs)+len(t.record.get().Outputs) > maxOutputs {
		return nil
	}
	t.record.note(func(s *stored) { s.Outputs = append(s.Outputs, wire.Convert[wire.Bytes](outputs)...) })
	return outputs
}

// slots lets a few checks run at a time, in the order in which they came.
type slots struct {
	limit func() int

	mu    sync.Mutex
	queue []chan struct{} // those that run, and then those that wait; each is closed when it may run
	going int
}

func (s *slots) take(ctx context.Context) (release func(), err error) {
	ticket := make(chan struct{})
	s.change(func() { s.queue = append(s.queue, ticket) })
	release = func() {
		s.change(func() {
			at := slices.Index(s.queue, ticket)
			if at < s.going {
				s.going--
			}
			s.queue = slices.Delete(s.queue, at, at+1)
		})
	}
	select {
	case <-ticket:
		return release, nil
	case <-ctx.Done():
		release()
		return nil, ctx.Err()
	}
}

func (s *slots) change(do func()) {
	limit := s.limit()
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
	for ; s.going < min(limit, len(s.queue)); s.going++ {
		close(s.queue[s.going])
	}
}
