package status

import (
	"errors"
	"fmt"

	"tiller/session/internal/store"
	"tiller/session/wire"
)

// Life is how an agent stands between its runs.
type Life struct {
	Info       *wire.Agent  // as of the same moment
	Ending     store.Ending // until its next run
	Ended      bool         // its run was, or is being, ended by request
	Restarts   int
	LastDialog int
	Busy       bool // see Queue
	Driven     bool // see store.Agent
}

// Gone reports whether the agent has exited, and no restart is under way.
func (l Life) Gone() bool { return l.Info.State == wire.Exited && !l.Ending.Restarts() }

// Life returns how the agent stands.
func (s *Status) Life() Life {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Life{s.Info(), s.ending, s.exit.Ended, s.restarts, s.dialogs, s.busy, s.driven}
}

// SetEnding says why the agent is about to be ended, or that it no longer is.
func (s *Status) SetEnding(ending store.Ending) { s.update(func(*wire.Agent) { s.ending = ending }) }

// MarkEnded comes before the first signal. It reports false if the process had exited by itself.
func (s *Status) MarkEnded() (running bool) {
	s.update(func(*wire.Agent) {
		running = s.exit.Exit == nil
		s.exit.Ended = s.exit.Ended || running
	})
	return running
}

// MarkDriven lasts as long as the pane: what an agent has typed at a shell can run at any later time.
func (s *Status) MarkDriven() { s.update(func(*wire.Agent) { s.driven = true }) }

// CountRestart comes before the run that it counts.
func (s *Status) CountRestart() { s.update(func(*wire.Agent) { s.restarts++ }) }

// Exited returns the error for a request that needs the agent running.
func (s *Status) Exited() error {
	return wire.Errorf(wire.CodeExited, "%s has exited; `tiller read %[1]s` shows its last screen, `tiller restart %[1]s` starts it again", s.Info().Name)
}

// Named puts the agent's name before an error of its terminal, which lacks a subject.
func (s *Status) Named(err error) error {
	refusal, refused := errors.AsType[*wire.Error](err)
	switch {
	case err == nil:
		return nil
	case refused && refusal.Code == wire.CodeExited:
		return s.Exited()
	}
	return fmt.Errorf("%s %w", s.Info().Name, err)
}
