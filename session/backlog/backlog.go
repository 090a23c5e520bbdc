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
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"tiller/session/audit"
	"tiller/session/internal/wake"
	"tiller/session/wire"
	"tiller/session/worktree"
)

// host is all that a backlog needs of its workspace. Only agentState and what is listed after it may be called under its lock.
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

// Backlog is a workspace's.
type Backlog struct {
	ctx    context.Context // ends with the server
	host   host
	path   string
	now    func() time.Time
	wake   chan struct{} // holds at most one
	counts atomic.Pointer[wire.TaskCounts]

	passing  sync.Mutex // held for a pass, and for what follows here
	lastLook time.Time  // at every task
	lastPoll time.Time

	adding    sync.Mutex // held from counting an agent's tasks to adding more
	naming    sync.Mutex // held from choosing a name to saving it
	reopening sync.Mutex // so that two requests do not put two agents on one task

	mu      sync.Mutex
	file    file  // replaced, never modified
	broken  error // why the file cannot be read; then it is left as it is
	unsaved error // why the file is behind
	written []byte
	starts  map[int]*start
	claimed []string // the agents that are being landed or discarded
	shown   wire.Backlog
}

// open takes up what the last server left. Nobody may have changed the workspace's agents yet.
func open(ctx context.Context, h host, path string, now func() time.Time) *Backlog {
	b := &Backlog{ctx: ctx, host: h, path: path, now: now, wake: make(chan struct{}, 1), starts: map[int]*start{}}
	if b.file, b.broken = load(path); b.broken != nil {
		h.warn(b.broken.Error())
	}
	b.shown = wire.Backlog{Tasks: []wire.Task{}, Limit: b.file.Limit, Argv: []string{}}
	b.counts.Store(&wire.TaskCounts{Limit: b.file.Limit})
	if len(b.file.Tasks) > 0 {
		b.recover()
	}
	return b
}

// Run starts and follows tasks until the server ends. Whatever changes an agent must wake it.
func (b *Backlog) Run() {
	for {
		var due <-chan time.Time
		if next := b.pass(nil); !next.IsZero() {
			due = time.After(next.Sub(b.now()))
		}
		select {
		case <-b.ctx.Done():
			return
		case <-b.wake:
			time.Sleep(passPause)
		case <-due:
		}
	}
}

// Wait returns once the starts that were under way at the server's end have been called off.
func (b *Backlog) Wait() {
	b.mu.Lock()
	starts := slices.Collect(maps.Values(b.starts))
	b.mu.Unlock()
	for _, s := range starts {
		<-s.done
	}
}

func (b *Backlog) poke() { wake.One(b.wake) }

// Counts sums up the backlog.
func (b *Backlog) Counts() wire.TaskCounts { return *b.counts.Load() }

// Busy reports whether a task would be lost to the server's exit, or put off by it.
func (b *Backlog) Busy() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.starts) > 0 || slices.ContainsFunc(b.file.Tasks, func(t task) bool { return t.State == wire.TaskQueued && t.env != nil })
}

func (b *Backlog) current() file {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.file
}
