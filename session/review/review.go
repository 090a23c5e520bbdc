// Package review takes an agent's work from "done" to merged: snapshots, checks, trial merges,
// comments, landing and going back. It is a part of the tiller application, not an API.
//
// Each agent in a git checkout has a tracker, which is made of these parts, each with its own lock:
//
//	record  what is stored: snapshots, the last result, comments, a pull request
//	turns   how far its latest turn has come
//	view    what the last look found of its files
//	checks  the run of its check, if one is under way
//
// One job at a time has an agent's files: a look, a snapshot, a land, a discard or a rollback.
// A check only reads them, and its result counts for as long as they are the ones that it saw.
// All that git does is in session/worktree.
package review

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"tiller/config"
	"tiller/session"
	"tiller/session/internal/repo"
	"tiller/session/wire"
	"tiller/session/worktree"
)

const (
	// gitTimeout bounds one look or snapshot.
	gitTimeout = time.Minute
	// maxLooks is how many looks that nobody waits for run at a time.
	maxLooks = 2
	// listWait is how long a listing waits for agents' files to be looked at.
	listWait = 400 * time.Millisecond
	// tidyEvery is how late a running workspace may be in freeing a snapshot whose time is up.
	tidyEvery = time.Hour
)

// Options configure a Service.
type Options struct {
	Paths   config.Workspace
	Watched func() bool // a console is attached
	// Unneeded says who needs a tree, other than the agent that is leaving it.
	Unneeded func(tree *worktree.Tree, leaving *session.Agent) error
}

// Service reviews the agents of a workspace.
type Service struct {
	ctx     context.Context // ends with the server
	ws      *session.Workspace
	opt     Options
	started time.Time
	slots   slots         // for checks
	looks   chan struct{} // holds a token for each look that nobody waits for

	mu       sync.Mutex
	trackers map[*session.Agent]*tracker
}

// New returns the service of a workspace that has its agents back.
func New(ctx context.Context, ws *session.Workspace, opt Options) *Service {
	s := &Service{ctx: ctx, ws: ws, opt: opt, started: time.Now(), looks: make(chan struct{}, maxLooks), trackers: map[*session.Agent]*tracker{}}
	s.slots.limit = func() int { return s.settings().MaxChecks }
	ws.BeforeTurn(s.beforeTurn)
	return s
}

func (s *Service) settings() config.Review { return s.ws.Tuning.Settings().Review }

// Run follows the workspace's agents until the service's context ends.
func (s *Service) Run() {
	wake := make(chan struct{}, 1)
	defer s.ws.Follow(wake)()
	tidy := time.NewTicker(tidyEvery)
	defer tidy.Stop()
	known := s.followAgents(nil)
	s.finishLands()
	s.tidy()
	for {
		select {
		case <-s.ctx.Done():
			for _, t := range s.all() {
				t.checks.stop()
			}
			return
		case <-tidy.C:
			s.tidy()
		case <-wake:
			known = s.followAgents(known)
			s.followMoves()
		}
	}
}

// followAgents gives each new agent its tracker, and ends those of agents that have gone.
func (s *Service) followAgents(known []*session.Agent) []*session.Agent {
	agents := s.ws.Agents()
	if slices.Equal(agents, known) {
		return known
	}
	for _, a := range agents {
		if !slices.Contains(known, a) {
			_, _ = s.trackerOf(a) // one outside a repository has none
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for a, t := range s.trackers {
		if !slices.Contains(s.ws.Agents(), a) {
			t.stop()
			delete(s.trackers, a)
		}
	}
	return agents
}

func (s *Service) all() []*tracker {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.trackers))
}

// tracking returns nil unless the agent has a tracker already.
func (s *Service) tracking(a *session.Agent) *tracker {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.trackers[a]
}

// trackerOf makes one if need be, since an agent's folder may have become a repository.
func (s *Service) trackerOf(a *session.Agent) (*tracker, error) {
	if t := s.tracking(a); t != nil && !t.outdated() {
		return t, nil
	}
	info := a.Info()
	if owner, err := s.ws.Find(wire.Target{ID: info.Beside}); err == nil {
		return nil, wire.Errorf(wire.CodeRefused, "%s is only the shell beside %s; name that agent", info.Name, owner.Info().Name)
	}
	if info.Popup != nil {
		return nil, wire.Errorf(wire.CodeRefused, "%s is only a pop-up; name an agent", info.Name)
	}
	if _, inRepository := repo.Branch(info.Dir()); !inRepository {
		return nil, wire.Errorf(wire.CodeRefused, "%s works in %s, which is not in a git repository", info.Name, info.Dir())
	}
	at, err := worktree.Locate(s.ctx, info.Dir())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", info.Name, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if old := s.trackers[a]; old == nil || old.dir != info.Dir() {
		if old != nil {
			old.stop()
		}
		t := newTracker(s, a, info, at)
		s.trackers[a] = t
		go t.follow(t.record.get())
	}
	return s.trackers[a], nil
}

// Freshen has the reviews that may be out of date looked at. It returns nil if there are none,
// and otherwise a function that waits a moment for those looks.
func (s *Service) Freshen() (wait func()) {
	var looks []<-chan struct{}
	for _, t := range s.all() {
		if t.mayBeStale() {
			looks = append(looks, t.view.next())
			t.poke()
		}
	}
	if len(looks) == 0 {
		return nil
	}
	return func() {
		late := time.After(listWait)
		for _, done := range looks {
			select {
			case <-done:
			case <-late:
				return
			}
		}
	}
}

// BaseMoved has every agent's work merged with its base anew.
func (s *Service) BaseMoved() {
	for _, t := range s.all() {
		t.poke()
	}
}

// Report looks at an agent's files, and returns its review with the evidence.
func (s *Service) Report(ctx context.Context, a *session.Agent) (wire.ReviewReport, error) {
	t, err := s.trackerOf(a)
	if err != nil {
		return wire.ReviewReport{}, err
	}
	t.lookNow(ctx)
	return t.report(), nil
}

// Check runs an agent's check, or waits for the run that is under way on the same files.
func (s *Service) Check(ctx context.Context, a *session.Agent) (wire.ReviewReport, error) {
	s.ws.Tuning.Reload()
	t, err := s.trackerOf(a)
	if err != nil {
		return wire.ReviewReport{}, err
	}
	if t.command() == "" {
		return wire.ReviewReport{}, wire.Errorf(wire.CodeRefused, "%s has no check; give one with `tiller new --check`, in tiller.toml, or as check under [review] in the settings", t.name())
	}
	run, err := t.checkNow(ctx)
	if err != nil {
		return wire.ReviewReport{}, err
	}
	select {
	case <-run.done:
	case <-ctx.Done():
		return wire.ReviewReport{}, ctx.Err()
	}
	if run.err != nil {
		return wire.ReviewReport{}, fmt.Errorf("the check of %s has no result: %w", t.name(), run.err)
	}
	t.lookNow(ctx)
	return t.report(), nil
}

// tidy frees old snapshots, and all that is kept of agents that have long gone.
func (s *Service) tidy() {
	oldest := time.Now().Add(-time.Duration(s.settings().SnapshotAge))
	keep := map[string]bool{}
	for _, t := range s.all() {
		keep[t.agent.ID()] = true
		t.dropSnapshots(oldest)
	}
	for _, dormant := range s.ws.Register.Resumables() {
		keep[dormant.ID] = true
	}
	sweepRecords(s.ctx, s.opt.Paths.Reviews(), keep, oldest)
}
