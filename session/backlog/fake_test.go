package backlog

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"tiller/config"
	"tiller/session/audit"
	"tiller/session/tasktext"
	"tiller/session/wire"
	"tiller/session/worktree"
)

// world is what outlasts a server: the disk, the keeper and the repositories.
type world struct {
	*testing.T
	*Backlog
	server *server

	path string

	mu       sync.Mutex
	clock    time.Time
	saved    map[string]bool // agents' files, by id: whether it has run
	agents   map[string]agentState
	fates    map[string]worktree.Fate // by branch
	shown    []hold
	ran      []string // the prompt of each process that has started
	warnings []string
}

// server is a host that dies, or meets a full disk, at a step.
type server struct {
	*world
	end             context.CancelFunc
	crashIn, failIn int
	dead            bool
}

var errDead = errors.New("the server has died")

func newWorld(t *testing.T) *world {
	w := &world{
		T: t, path: filepath.Join(t.TempDir(), "backlog.json"), clock: time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC),
		saved: map[string]bool{}, agents: map[string]agentState{}, fates: map[string]worktree.Fate{},
	}
	realBefore, realReplace := beforeSave, replaceFile
	beforeSave, replaceFile = func(string) error { return w.server.step(func() {}) }, config.ReplaceUnsynced
	t.Cleanup(func() {
		w.crash()
		beforeSave, replaceFile = realBefore, realReplace
	})
	w.boot(0, 0)
	return w
}

func (w *world) locked(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
}

func (w *world) crash() {
	w.locked(func() { w.server.dead = true })
	w.server.end()
	w.Wait()
}

func (w *world) boot(crashIn, failIn int) {
	if w.server != nil {
		w.crash()
	}
	ctx, end := context.WithCancel(context.Background())
	w.server = &server{world: w, end: end, crashIn: crashIn, failIn: failIn}
	w.Backlog = open(ctx, w.server, w.path, func() (now time.Time) {
		w.locked(func() { now = w.clock })
		return now
	})
}

// settle does what Run would, until nothing is left to do.
func (w *world) settle() {
	for range 3 {
		w.watcher.pass(nil)
		w.Wait()
	}
}

func (w *world) add(text string, after ...int) error {
	_, err := w.Add(context.Background(), audit.Actor{}, wire.AddTasks{Texts: []string{text}, After: after, Agent: wire.Spec{CLI: wire.Bytes(text[:1])}})
	w.settle()
	return err
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// set changes how a task's agent and worktree stand.
func (w *world) set(id int, s agentState, fate worktree.Fate) {
	f := w.book.current()
	a := f.task(id).Attempt
	s.id, s.name = a.AgentID, a.Agent
	w.locked(func() { w.agents[a.AgentID], w.fates[a.Branch] = s, fate })
	w.settle()
}

func (w *world) expect(want string) {
	w.Helper()
	got := ""
	for _, t := range w.book.current().Tasks {
		got += " " + string(t.State)
	}
	if got != " "+want {
		w.Fatalf("the tasks are%s, want %s", got, want)
	}
}

func (w *world) expectDetail(id int, want string) {
	w.Helper()
	if t := w.book.described(id)[0]; t.Detail == nil || !strings.Contains(*t.Detail, want) {
		w.Fatalf("task %d is %+v, and does not say %q", id, t, want)
	}
}

func (s *server) step(do func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.crashIn, s.failIn = s.crashIn-1, s.failIn-1
	s.dead = s.dead || s.crashIn == 0
	switch {
	case s.dead:
		s.end()
		return errDead
	case s.failIn == 0:
		return errors.New("the disk is full")
	}
	do()
	return nil
}

func (s *server) checkSpec(_ context.Context, _ audit.Actor, _ wire.Spec, base string, _ int) (worktree.Source, error) {
	return worktree.Source{Base: base}, nil
}

func (s *server) name(_ context.Context, t task, reserved []string) string {
	return tasktext.Name(t.Text, func(name string) bool { return slices.Contains(reserved, name) })
}

func (s *server) prepare(_ context.Context, t task, _ *wire.Spec, _ bool) (worktree.Trail, error) {
	return worktree.Trail{Branch: t.Attempt.Branch}, s.step(func() {})
}

func (s *server) spawn(t task, spec wire.Spec, admit func() error) error {
	id := t.Attempt.AgentID
	err := s.step(func() { s.saved[id] = false })
	if err == nil {
		err = admit()
	}
	if err == nil {
		err = s.step(func() {
			s.saved[id], s.agents[id], s.ran = true, agentState{present: true, busy: true, id: id, name: spec.Name}, append(s.ran, spec.Prompt)
		})
	}
	if err != nil {
		s.forget(id)
	}
	return err
}

func (s *server) agent(id string) (wire.Agent, error) { return wire.Agent{ID: id}, nil }

func (s *server) unborn(id string) (unborn bool) {
	s.locked(func() {
		ran, saved := s.saved[id]
		unborn = saved && !ran
	})
	return unborn
}

func (s *server) forget(id string) {
	s.locked(func() {
		if !s.dead && !s.saved[id] {
			delete(s.saved, id)
		}
	})
}

func (s *server) dormant(id string) (dormant bool) {
	s.locked(func() { dormant = s.saved[id] && !s.agents[id].present })
	return dormant
}

func (s *server) follow(_ context.Context, trail worktree.Trail) (_ worktree.Trail, fate worktree.Fate, _ error) {
	s.locked(func() { fate = s.fates[trail.Branch] })
	return trail, fate, nil
}

func (s *server) agentState(t task) (seen agentState) {
	s.locked(func() { seen = s.agents[t.Attempt.AgentID] })
	return seen
}

func (s *server) limits() (holds []hold) {
	s.locked(func() { holds = s.shown })
	return holds
}

func (s *server) goOn(t task) { s.locked(func() { s.ran = append(s.ran, "go on, "+t.Text) }) }

func (s *server) provider(spec wire.Spec) provider         { return provider{Program: string(spec.CLI)} }
func (s *server) environments() []environment              { return []environment{{}} }
func (s *server) publish(wire.TaskCounts)                  {}
func (s *server) warn(text string)                         { s.locked(func() { s.warnings = append(s.warnings, text) }) }
func (s *server) record(audit.Actor, task, string, string) {}
