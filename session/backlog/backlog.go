// Package backlog keeps a workspace's tasks, and starts each as a fresh agent in a fresh worktree.
// It is a part of the tiller application, not an API.
//
// A task that has started follows its agent and its worktree: its state is judged from how those
// stand, and not from events, so none can be missed in a crash.
//
// A start has these steps, each saved before the next:
//
//	named     it has its agent's id and its branch; making the worktree can be repeated
//	admitted  the agent's own file holds its prompt, and its process may start
//
// The next server begins a start again unless it was admitted and its process has run.
package backlog

import (
	"context"
	"sync"
	"time"

	"tiller/session/audit"
	"tiller/session/wire"
	"tiller/session/worktree"
)

// host is all that a backlog needs of its workspace. Only agentState and what is listed after it may be called under the book's lock.
type host interface {
	// checkSpec says why an actor may not have such agents started, and finds their repository.
	checkSpec(ctx context.Context, by audit.Actor, spec wire.Spec, base string, waiting int) (worktree.Source, error)
	// name returns one that no agent or branch has, and that is not reserved.
	name(ctx context.Context, t task, reserved []string) string
	// prepare makes the task's worktree, and points the spec at it. Again says that an earlier try was cut off.
	prepare(ctx context.Context, t task, spec *wire.Spec, again bool) (worktree.Trail, error)
	// spawn calls admit once the agent is saved, and starts its process only if that succeeds.
	spawn(t task, spec wire.Spec, admit func() error) error
	agent(id string) (wire.Agent, error)
	// unborn holds for an agent that is saved and has never run. forget deletes such a one.
	unborn(agentID string) bool
	forget(agentID string)
	dormant(agentID string) bool
	// goOn tells the task's agent to go on after a rate limit.
	goOn(t task)
	follow(ctx context.Context, trail worktree.Trail) (worktree.Trail, worktree.Fate, error)

	agentState(t task) agentState
	limits() []hold
	provider(spec wire.Spec) provider
	// environments are those that the server holds: its own, and its agents'.
	environments() []environment

	publish(wire.TaskCounts)
	warn(text string)
	record(by audit.Actor, t task, action, outcome string)
}

// Backlog is a workspace's. It answers requests. Its lock, and those of its intake, watcher and starter, come before the book's.
type Backlog struct {
	ctx     context.Context // ends with the server
	host    host
	now     func() time.Time
	intake  *intake
	book    *book
	watcher *watcher

	reopening sync.Mutex // so that two requests do not put two agents on one task
}

// open takes up what the last server left. Nobody may have changed the workspace's agents yet.
func open(ctx context.Context, h host, path string, now func() time.Time) *Backlog {
	tasks := openBook(h, path, now)
	s := &starter{ctx: ctx, host: h, book: tasks, now: now}
	if len(tasks.current().Tasks) > 0 {
		s.recover()
	}
	return &Backlog{
		ctx: ctx, host: h, now: now, book: tasks,
		intake:  &intake{host: h, book: tasks, now: now},
		watcher: &watcher{ctx: ctx, host: h, book: tasks, now: now, begin: s.begin},
	}
}

// Run starts and follows tasks until the server ends. Whatever changes an agent must wake it.
func (b *Backlog) Run() {
	for {
		var due <-chan time.Time
		if next := b.watcher.pass(nil); !next.IsZero() {
			due = time.After(next.Sub(b.now()))
		}
		select {
		case <-b.ctx.Done():
			return
		case <-b.book.wake:
			time.Sleep(passPause)
		case <-due:
		}
	}
}

// Wait returns once the starts that were under way at the server's end have been called off.
func (b *Backlog) Wait() {
	for _, s := range b.book.starts() {
		<-s.done
	}
}

// Counts sums up the backlog.
func (b *Backlog) Counts() wire.TaskCounts { return *b.book.counts.Load() }

// Busy reports whether a task would be lost to the server's exit, or put off by it.
func (b *Backlog) Busy() bool { return b.book.busy() }

// Refresh looks at every task that a change to a repository may have moved.
func (b *Backlog) Refresh() { b.watcher.refresh() }

// Claim leaves an agent's task as it is while that is landed or discarded. Done judges it again.
func (b *Backlog) Claim(agentID string) (done func()) { return b.watcher.claim(agentID) }

// List returns the tasks as they stand.
func (b *Backlog) List() (wire.Backlog, error) {
	b.watcher.catchUp()
	return b.book.listing()
}
