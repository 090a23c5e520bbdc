package backlog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tiller/session"
	"tiller/session/audit"
	"tiller/session/internal/steer"
	"tiller/session/internal/store"
	"tiller/session/wire"
)

const (
	// The file is written whole, and listed whole. These are far above a month's work.
	maxOpen      = 1000
	maxText      = 256 << 10
	maxOpenBytes = 8 << 20
	// maxLimit is twice the crowd that tiller is made for.
	maxLimit = 100
)

func cleanText(text string) (string, error) {
	if len(text) > maxText {
		return "", wire.Errorf(wire.CodeRefused, "the task is over the limit of %d KiB; put it in a file, and give its path", maxText>>10)
	}
	text, err := steer.Clean(text)
	if err != nil {
		return "", wire.Errorf(wire.CodeBadRequest, "the task is empty; say what is to be done")
	}
	return strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD")), nil
}

func (f *file) checkRoom() error {
	count, size := 0, 0
	for _, t := range f.Tasks {
		if !t.State.Finished() {
			count, size = count+1, size+len(t.Text)
		}
	}
	if count > maxOpen || size > maxOpenBytes {
		return errFull
	}
	return nil
}

var errFull = wire.Errorf(wire.CodeRefused, "a backlog holds at most %d unfinished tasks, and %d MiB of their text; remove some with `tiller task rm`", maxOpen, maxOpenBytes>>20)

// waitingOf counts the tasks of an agent that have yet to become its helpers.
func (f *file) waitingOf(by audit.Actor) (n int) {
	for _, t := range f.Tasks {
		if t.By.Agent == by.Agent && !t.Attempt.Admitted {
			n++
		}
	}
	return n
}

func distinct(ids []int) []int { return slices.Compact(slices.Sorted(slices.Values(ids))) }

// Add adds all of a request's tasks, or none.
func (b *Backlog) Add(ctx context.Context, by audit.Actor, add wire.AddTasks) (wire.AddedTasks, error) {
	ids, err := b.intake.add(ctx, by, add)
	if err != nil {
		return wire.AddedTasks{}, err
	}
	added := wire.AddedTasks{Agents: []wire.Agent{}}
	if add.Now {
		added.Agents, err = b.awaitStarts(ctx, ids)
	} else {
		b.watcher.pass(nil)
	}
	added.Tasks = b.book.described(ids...)
	return added, err
}

// changeTask makes and records a change to one task, and returns it as it then is, or as it last was.
func (b *Backlog) changeTask(by audit.Actor, id int, action string, do func(*file, *task) error) (wire.Task, error) {
	var last task
	err := b.book.change(func(f *file) error {
		t, err := f.find(id)
		if err != nil {
			return err
		}
		last = *t
		if err := do(f, t); err != nil {
			return err
		}
		if t := f.task(id); t != nil {
			last = *t
		}
		return nil
	})
	if err != nil {
		return wire.Task{}, err
	}
	b.host.record(by, last, action, "ok")
	b.watcher.pass(nil)
	return append(b.book.described(id), last.describe(wait{}))[0], nil
}

func errNotOwn(id int) error {
	return wire.Errorf(wire.CodeForbidden, "an agent may not change task %d, which it did not add; the operator can do it from outside the pane", id)
}

// Edit changes a task that has yet to start, or to start again.
func (b *Backlog) Edit(ctx context.Context, by audit.Actor, edit wire.EditTask) (wire.Task, error) {
	if err := b.checkCommand(ctx, edit); err != nil {
		return wire.Task{}, err
	}
	return b.changeTask(by, edit.ID, "edit", func(f *file, t *task) (err error) {
		switch {
		case by.Confined || by.Agent != "" && by.Agent != t.By.Agent:
			return errNotOwn(t.ID)
		case t.State == wire.TaskLanded:
			return wire.Errorf(wire.CodeRefused, "task %d has landed; add another", t.ID)
		case t.State == wire.TaskRunning || t.State == wire.TaskReview:
			return wire.Errorf(wire.CodeRefused, "task %d has started; tell its agent with `tiller send %s`", t.ID, cmp.Or(t.Attempt.Agent, "NAME"))
		}
		if edit.Text != nil {
			if t.Text, err = cleanText(*edit.Text); err != nil {
				return err
			}
		}
		if edit.Check != nil {
			t.Spec.Check = strings.TrimSpace(*edit.Check)
		}
		if len(edit.Argv) > 0 {
			t.Spec.CLI, t.Spec.Args = edit.Argv[0], edit.Argv[1:]
		}
		if edit.After != nil {
			t.After = distinct(*edit.After)
			if t.State == wire.TaskQueued {
				t.Attempt = attempt{} // a worktree that a crash has left would lack their work
			}
			err = f.checkAfter(*t)
		}
		return cmp.Or(err, f.checkRoom())
	})
}

// checkCommand tells of a slip now, and not when the task's turn has come.
func (b *Backlog) checkCommand(ctx context.Context, edit wire.EditTask) error {
	f := b.book.current()
	t := f.task(edit.ID)
	if t == nil || t.env == nil || len(edit.Argv) == 0 {
		return nil
	}
	spec := wire.Spec{CLI: edit.Argv[0], Args: edit.Argv[1:], Cwd: t.Source.Dir, Environ: t.env.inherited, Env: t.env.given}
	_, err := b.host.checkSpec(ctx, audit.Actor{}, spec, t.Source.Base, 0)
	return err
}

// Remove takes a task off the list. Oversees says that the actor may do so with anyone's.
func (b *Backlog) Remove(by audit.Actor, id int, oversees bool) (wire.Task, error) {
	removed, err := b.changeTask(by, id, "rm", func(f *file, t *task) error {
		if !oversees && by.Agent != t.By.Agent {
			return errNotOwn(id)
		}
		f.drop(id)
		return nil
	})
	if s := b.book.starts()[id]; err == nil && s != nil {
		s.cancel()
	}
	return removed, err
}

// Retry queues a task again, for a new agent in a new worktree. One whose work has lost its agent only gets another.
func (b *Backlog) Retry(ctx context.Context, by audit.Actor, retry wire.RetryTask) (wire.Task, error) {
	b.watcher.pass(func(t task) bool { return t.ID == retry.ID })
	now := b.book.current()
	if t := now.task(retry.ID); t != nil && t.unattended() {
		return b.reopen(ctx, by, retry)
	}
	out, err := b.changeTask(by, retry.ID, "retry", func(f *file, t *task) error {
		if err := checkRetry(*t, retry); err != nil {
			return err
		}
		if err := renewEnvironment(t, retry, f); err != nil {
			return err
		}
		if t.State != wire.TaskQueued {
			t.Former = append(slices.Clip(t.Former), t.Attempt.Agent)
			t.Attempt, t.seen = attempt{}, evidence{}
		}
		t.Now = retry.Now
		t.become(wire.TaskQueued, "", b.now())
		if w := f.obstacle(*t); retry.Now && w.why != "" {
			return wire.Errorf(wire.CodeRefused, "task %d cannot start now: %s", t.ID, w.why)
		}
		return f.checkRoom()
	})
	if err == nil && retry.Now {
		_, err = b.awaitStarts(ctx, []int{retry.ID})
		out = append(b.book.described(retry.ID), out)[0]
	}
	return out, err
}

func renewEnvironment(t *task, retry wire.RetryTask, f *file) error {
	if t.env == nil || len(retry.Env) > 0 || len(t.Spec.Env) == 0 {
		e := &environment{retry.Environ, retry.Env}
		if slices.ContainsFunc(t.Spec.Env, func(name wire.Bytes) bool { return !slices.Contains(store.VariableNames(e.given), name) }) {
			return wire.Errorf(wire.CodeRefused, "task %d was given %s, and no value is stored; give each with --env NAME=VALUE", t.ID, strings.Join(wire.Convert[string](t.Spec.Env), ", "))
		}
		t.setEnvironment(e, e.check(f.Salt))
	}
	return nil
}

func checkRetry(t task, retry wire.RetryTask) error {
	if t.State != wire.TaskQueued && t.State != wire.TaskFailed && t.State != wire.TaskDiscarded {
		return wire.Errorf(wire.CodeRefused, "task %d is %s; only one that has failed or was discarded can start again", t.ID, t.State)
	}
	if s := t.seen.agent; t.Attempt.Admitted && (t.seen.dormant || s.present && !s.exited) {
		return wire.Errorf(wire.CodeRefused, "the agent of task %d is still there; prompt it with `tiller send %s`, or run `tiller discard %[2]s` first", t.ID, t.Attempt.Agent)
	}
	return session.CheckEnv(retry.Env)
}

// Move changes a task's place in the order.
func (b *Backlog) Move(by audit.Actor, move wire.MoveTask) (wire.Backlog, error) {
	_, err := b.changeTask(by, move.ID, "move", func(f *file, t *task) error {
		if _, err := f.find(cmp.Or(move.Before, move.ID)); err != nil || move.Before == move.ID {
			return err
		}
		moved, from := *t, f.index(move.ID)
		f.Tasks = slices.Delete(f.Tasks, from, from+1)
		to := len(f.Tasks)
		if move.Before != 0 {
			to = f.index(move.Before)
		}
		f.Tasks = slices.Insert(f.Tasks, to, moved)
		return nil
	})
	if err != nil {
		return wire.Backlog{}, err
	}
	return b.book.listing()
}

// SetLimit stops no task that is running.
func (b *Backlog) SetLimit(by audit.Actor, limit int) (wire.Backlog, error) {
	if limit < 0 || limit > maxLimit {
		return wire.Backlog{}, wire.Errorf(wire.CodeBadRequest, "the limit %d is not from 0 to %d", limit, maxLimit)
	}
	err := b.book.change(func(f *file) error {
		by.Why, f.Limit = fmt.Sprint("it was ", f.Limit), limit
		return nil
	})
	if err != nil {
		return wire.Backlog{}, err
	}
	b.host.record(by, task{Text: fmt.Sprint(limit)}, "limit", "ok")
	b.watcher.pass(nil)
	return b.book.listing()
}

// awaitStarts is for tasks that wait for no slot.
func (b *Backlog) awaitStarts(ctx context.Context, ids []int) (agents []wire.Agent, err error) {
	b.watcher.pass(nil)
	agents = []wire.Agent{}
	for _, id := range ids {
		if s := b.book.starts()[id]; s != nil {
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
	found := b.book.described(id)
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
