package backlog

import (
	"context"

	"tiller/session"
	"tiller/session/audit"
	"tiller/session/wire"
	"tiller/session/worktree"
)

// unattended reports whether the task has work to review but no agent, as after an undo.
func (t *task) unattended() bool {
	agentGone := !t.seen.agent.present && !t.seen.dormant
	return t.State == wire.TaskReview && t.seen.fate == worktree.FateWork && agentGone
}

// reopen puts a new agent on an unattended task's work. It is given no prompt, so the task is not done twice.
func (b *Backlog) reopen(ctx context.Context, by audit.Actor, retry wire.RetryTask) (wire.Task, error) {
	b.reopening.Lock()
	defer b.reopening.Unlock()
	f := b.book.current()
	found, err := f.find(retry.ID)
	if err != nil {
		return wire.Task{}, err
	}
	t := *found
	if !t.unattended() {
		return wire.Task{}, wire.Errorf(wire.CodeRefused, "task %d has an agent again", t.ID)
	}
	if err := session.CheckEnv(retry.Env); err != nil {
		return wire.Task{}, err
	}
	if err := renewEnvironment(&t, retry, &f); err != nil {
		return wire.Task{}, err
	}
	t.Attempt.AgentID = session.NewID() // the next pass finds it by its name and place
	spec := t.Spec
	spec.Name, spec.Prompt, spec.Environ, spec.Env = t.Attempt.Agent, "", t.env.inherited, t.env.given
	if _, err := b.host.prepare(ctx, t, &spec, false); err != nil {
		return wire.Task{}, err
	}
	if err := b.host.spawn(t, spec, func() error { return nil }); err != nil {
		return wire.Task{}, err
	}
	return b.changeTask(by, t.ID, "retry", func(*file, *task) error { return nil })
}
