// Package status is what is published of one agent. Its terminal, its queue and
// the operator each set their part, and every change becomes a new Info and
// the events that tell of it. Its lock is the last that anyone takes.
package status

import (
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"tiller/session/internal/hub"
	"tiller/session/internal/store"
	"tiller/session/internal/term"
	"tiller/session/internal/wake"
	"tiller/session/wire"
)

// Status is one agent's.
type Status struct {
	events  *hub.Hub
	changed func()                     // must not wait
	info    atomic.Pointer[wire.Agent] // so that a listing waits for no busy agent
	stirred wake.Group

	mu         sync.Mutex
	parts      wire.Agent // as they were set; derive makes the Info of them
	exit       store.Run  // its Exit, and whether it was Ended
	ending     store.Ending
	restarts   int
	dialogs    int // the highest dialog id of any run
	snooze     *store.Snooze
	flag       *wire.Stuck // the queue's
	busy       bool        // the queue's
	transcript bool        // the follower reads it
	driven     bool        // see store.Agent
	live       bool        // a run has been set, so that later changes are news
	promotion  *time.Timer // runs while an agent is in a minor pane
}

// New returns the status that a file describes. Fixed has what never changes of the agent.
func New(fixed wire.Agent, saved store.Agent, events *hub.Hub, changed func()) *Status {
	s := &Status{events: events, changed: changed, parts: fixed, ending: saved.Ending, restarts: saved.Restarts, dialogs: saved.Dialogs, driven: saved.Driven}
	s.parts.Name, s.parts.Channels, s.parts.Muted, s.parts.State = saved.Name, saved.Channels, saved.Muted, wire.Starting
	s.parts.PID, s.parts.Problem, s.parts.Worktree = saved.Run.PID, saved.Run.Problem, saved.Worktree
	s.parts.Number, s.parts.Minor = saved.Number, saved.Minor
	s.exit.Ended = saved.Run.Ended || saved.Ending != "" && saved.Run.Exit == nil
	s.mu.Lock()
	defer s.mu.Unlock()
	s.setSnooze(saved.Snooze)
	s.info.Store(s.derive())
	return s
}

// Info is a new pointer after each change. The caller must not modify it.
func (s *Status) Info() *wire.Agent { return s.info.Load() }

// Follow wakes a channel whenever the Info or the Ending changes.
func (s *Status) Follow(ch chan<- struct{}) (stop func()) { return s.stirred.Add(ch) }

// Save fills in its part of the agent's file.
func (s *Status) Save(a *store.Agent) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := &s.parts
	a.Name, a.Channels, a.Muted, a.Snooze, a.Ending, a.Restarts, a.Dialogs = p.Name, p.Channels, p.Muted, s.snooze, s.ending, s.restarts, s.dialogs
	a.Worktree, a.Spec.Beside, a.Driven = p.Worktree, p.Beside, s.driven
	a.Number, a.Minor = p.Number, p.Minor
	a.Run.PID, a.Run.Exit, a.Run.Ended, a.Run.Dialog, a.Run.Problem = p.PID, s.exit.Exit, s.exit.Ended, p.Dialog, p.Problem
}

func (s *Status) update(change func(parts *wire.Agent)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	live, ending, busy := s.live, s.ending, s.busy
	change(&s.parts)
	old, info := s.Info(), s.derive()
	switch {
	case !reflect.DeepEqual(info, old):
		s.info.Store(info)
		if live {
			announce(s.events, old, info)
		}
	case ending == s.ending && busy == s.busy:
		return
	}
	s.changed()
	s.stirred.Wake()
}

func (s *Status) derive() *wire.Agent {
	info := s.parts
	if exit := s.exit.Exit; exit != nil {
		info.ExitCode, info.Signal = exit.Code, wire.OrNil(exit.Signal)
	} else if info.Stuck == nil {
		info.Stuck = s.flag
	}
	if s.transcript {
		info.Signals = append(slices.Clip(info.Signals), wire.SignalTranscript)
	}
	putOff := s.snooze != nil && s.snooze.Need == need(&info)
	// An agent that was ended by request has not failed, whatever it took.
	excused := s.exit.Ended && info.Failed() && info.Problem == ""
	info.Snoozed = putOff || excused
	if info.Popup != nil { // it is before the operator's eyes, and no agent
		info.Snoozed, info.Stuck = true, nil
	}
	return &info
}

// SetRun takes the terminal's word. With a new process, a restart is over.
func (s *Status) SetRun(run term.Status) {
	s.update(func(p *wire.Agent) {
		if run.PID != p.PID {
			p.Problem, s.exit.Ended = "", false
			if s.ending.Restarts() {
				s.ending = ""
			}
		}
		if run.State == wire.Working {
			p.Problem = ""
		}
		if run.Dialog != nil {
			s.dialogs = run.Dialog.ID
		}
		p.PID, p.Profile, p.State, p.StateSince = run.PID, run.Profile, run.State, run.Since
		p.Role = wire.OrNil(run.Role)
		if run.Exit != nil {
			p.Role = nil
		}
		s.noteRole()
		p.Stuck, p.Dialog, p.Signals = run.Stuck, run.Dialog, run.Signals
		s.exit.Exit, s.live = run.Exit, true
	})
}

// Queue sums up an agent's prompts.
type Queue struct {
	Length   int
	WaitsFor string
	HeldTill *time.Time
	Busy     bool        // a prompt is about to be typed, or the turn of one is not over
	Flag     *wire.Stuck // an exchange of messages that does not end
}

// SetQueue takes the queue's word.
func (s *Status) SetQueue(q Queue) {
	s.update(func(p *wire.Agent) {
		p.Queued, p.WaitsFor, p.HeldTill, s.flag, s.busy = q.Length, q.WaitsFor, q.HeldTill, q.Flag, q.Busy
	})
}

// SetName needs a name that is free.
func (s *Status) SetName(name string) { s.update(func(p *wire.Agent) { p.Name = name }) }

// SetFree parts a shell from the agent that it was beside.
func (s *Status) SetFree() { s.update(func(p *wire.Agent) { p.Beside = "" }) }

// SetMuted turns the agent's notifications off or on.
func (s *Status) SetMuted(muted bool) { s.update(func(p *wire.Agent) { p.Muted = muted }) }

// SetChanges takes a summary of the agent's diff.
func (s *Status) SetChanges(c *wire.Changes) { s.update(func(p *wire.Agent) { p.Changes = c }) }

// SetReview takes whether the agent's work is ready to land.
func (s *Status) SetReview(r *wire.Review) { s.update(func(p *wire.Agent) { p.Review = r }) }

// SetProblem puts the agent in the inbox with a reason, until it works again or is restarted. No text takes it out.
func (s *Status) SetProblem(text string) { s.update(func(p *wire.Agent) { p.Problem = text }) }

// SetWorktree takes the one that the agent has moved into, or "".
func (s *Status) SetWorktree(dir string) { s.update(func(p *wire.Agent) { p.Worktree = dir }) }

// SetComeback takes what the latest run has come back to.
func (s *Status) SetComeback(c *wire.Comeback) { s.update(func(p *wire.Agent) { p.Comeback = c }) }

// SetBranch takes where the agent works.
func (s *Status) SetBranch(project, root, branch string) {
	if info := s.Info(); info.ProjectRoot == root && reflect.DeepEqual(info.Project, wire.OrNil(project)) && reflect.DeepEqual(info.Branch, wire.OrNil(branch)) {
		return // as it mostly is, for each agent of each listing
	}
	s.update(func(p *wire.Agent) {
		p.Project, p.ProjectRoot, p.Branch = wire.OrNil(project), root, wire.OrNil(branch)
	})
}
