package session

import (
	"errors"
	"sync"

	"golang.org/x/sys/unix"

	"tiller/session/internal/store"
	"tiller/session/tuning"
	"tiller/session/wire"
)

// Register gives out a workspace's names and numbers, among the agents that run and those that can be resumed.
type Register struct {
	live   *Roster
	saved  store.Dir
	tuning *tuning.Tuner

	mu      sync.Mutex // held from checking a name to using it
	stopped bool
}

// hold keeps any other agent from being started or renamed.
func (r *Register) hold() (release func()) {
	r.mu.Lock()
	return r.mu.Unlock
}

// stop refuses every later start.
func (r *Register) stop() {
	defer r.hold()()
	r.stopped = true
}

// roll needs a hold for as long as it is used.
func (r *Register) roll() roll {
	return roll{live: r.live.Agents(), rules: r.tuning.Current().Rules, dormant: sync.OnceValue(func() []store.Agent {
		dormant, _ := r.dormant() // Resume tells of a file that cannot be read
		return dormant
	})}
}

// FindStarted is Find for an agent that may be quicker than the Spawn that starts it.
func (r *Register) FindStarted(t wire.Target) (*Agent, error) {
	if a, err := r.live.Find(t); err == nil {
		return a, nil
	}
	defer r.hold()()
	return r.live.Find(t)
}

// Rename gives an agent a new name.
func (r *Register) Rename(a *Agent, name string) error {
	defer r.hold()()
	if name == a.Info().Name {
		return nil
	}
	roll := r.roll()
	if err := errors.Join(roll.checkFree(name), roll.checkReplaces(name)); err != nil {
		return err
	}
	a.Status.SetName(name)
	a.Term().Rename(a.meta())
	if err := a.file.Save(); err != nil {
		return store.NotSaved(err, "a crash would undo the new name")
	}
	return nil
}

// checkRoom says why no agent of that name can start now. It needs a hold.
func (r *Register) checkRoom(name string) error {
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_NOFILE, &limit); err != nil {
		return err
	}
	switch count := len(r.live.Agents()); {
	case r.stopped:
		return wire.Errorf(wire.CodeFailed, "the workspace is stopping; try again")
	case count >= maxAgents:
		return wire.Errorf(wire.CodeRefused, "the workspace is at its limit of %d agents; remove some, or use another workspace", maxAgents)
	case uint64((count+1)*agentDescriptors+spareDescriptors) > limit.Cur:
		return wire.Errorf(wire.CodeRefused, "the server may open only %d files, which is enough for %d agents; remove some, or raise `ulimit -Hn` and stop and resume the workspace", limit.Cur, count)
	}
	return r.roll().checkFree(name)
}
