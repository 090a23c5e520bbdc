package session

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"tiller/config"
	"tiller/ptyio"
	"tiller/session/kind"
	"tiller/session/wire"
)

// Agent is a pane: a command, and its latest run.
type Agent struct {
	ws      *Workspace
	id      string
	spec    wire.Spec
	created time.Time
	parent  string // the id of the agent that spawned it
	mailbox config.Mailbox
	saver   saver
	// forgetful says that the last server could not save it, so that keys of prompts may be missing.
	forgetful bool
	info      atomic.Pointer[wire.Agent] // so that a listing waits for no busy agent
	painted   notifier                   // the screen may have changed
	stirred   notifier                   // its Info or its queue has

	spoke      atomic.Int64 // counts the prompts that it has sent to agents
	restarting atomic.Bool  // so that a wait does not give up between two runs

	life        sync.Mutex // held while the agent is ended or restarted; taken before mu
	removed     bool
	followsAuth atomic.Bool

	steering sync.Mutex // held while tiller itself types; taken before mu

	mu              sync.Mutex
	name            string
	project, branch string
	changes         *wire.Changes
	run             *run
	taps            map[*tap]bool
	queue           []*prompt
	dispatching     bool
	parked          bool // the workspace is stopping, and the queue is kept for a resume
	muted           bool
	snooze          *snooze
	dialogs         int       // the highest dialog id of any run
	settled         []*prompt // the last few that have a key
	channels        []string
	conversation    kind.Conversation
	restarts        int
	chatter         chatter
}

// ID returns the agent's id.
func (a *Agent) ID() string { return a.id }

// Info returns the agent's status. It is a new pointer after each change.
func (a *Agent) Info() *wire.Agent { return a.info.Load() }

// Follow wakes a channel whenever the agent's screen may have changed.
func (a *Agent) Follow(wake chan<- struct{}) (stop func()) { return a.painted.add(wake) }

// end ends the agent's process tree and waits for its last output. It needs a.life.
func (a *Agent) end() error {
	a.mu.Lock()
	r, tree := a.run, ptyio.Tree{Marker: a.marker()}
	if r.exit == nil {
		tree.Leader, r.ended = r.child.PID, true
	}
	a.mu.Unlock()
	if err := tree.End(); err != nil {
		return err
	}
	<-r.done
	return nil
}

// EndedOnPurpose reports whether the agent's run was, or is being, ended by request.
func (a *Agent) EndedOnPurpose() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.run.ended
}

func (a *Agent) exitedError() error {
	return refusal(wire.CodeExited, "%s has exited; `tiller read %[1]s` shows its last screen, `tiller restart %[1]s` starts it again", a.Info().Name)
}

// Kill ends the agent and keeps its pane.
func (a *Agent) Kill() error {
	a.life.Lock()
	defer a.life.Unlock()
	if a.Info().State == wire.Exited {
		return a.exitedError()
	}
	return a.end()
}

// Restart ends the agent if it runs, and starts its command again in the same conversation.
func (a *Agent) Restart() error { return a.restart(false) }

// RestartFresh is Restart with a new conversation.
func (a *Agent) RestartFresh() error { return a.restart(true) }

func (a *Agent) restart(fresh bool) error {
	a.life.Lock()
	defer a.life.Unlock()
	if a.removed {
		return refusal(wire.CodeNotFound, "%s has been removed", a.Info().Name)
	}
	a.ws.Reload()
	// An agent that could not be started again is better left running.
	if _, err := a.command(a.Info().Name, a.argv(), 0, 0); err != nil {
		return err
	}
	a.restarting.Store(true)
	defer a.ws.changes.wake()
	defer a.restarting.Store(false)
	if err := a.end(); err != nil {
		return err
	}
	a.mu.Lock()
	next := opening{offset: a.run.recorder.Offset(), after: a.run.recorder.Last(), event: wire.KindRestarted}
	next.cols, next.rows = a.run.watch.Screen().Size()
	a.restarts++
	a.mu.Unlock()
	a.planAgain(&next, fresh, nil)
	if a.mailbox.Root != "" {
		a.ws.opt.Post.Open(a.id, a.Info().Name, a.mailbox)
	}
	err := a.start(next)
	if err != nil {
		a.ws.opt.Post.Ended(a.id)
	}
	return err
}

// Quiet returns how long ago the agent last wrote anything.
func (a *Agent) Quiet() time.Duration {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.run.now() - a.run.outputAt
}

// Environment returns the variables that the agent was asked to start with.
func (a *Agent) Environment() []string {
	return wire.Convert[string](slices.Concat(a.spec.Environ, a.spec.Env))
}
