package session

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"tiller/config"
	"tiller/ptyio"
	"tiller/session/internal/store"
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
	file    *store.File
	// envChecks are of the variables that it was given explicitly.
	envChecks map[string]store.Check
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
	ending          store.Ending            // until its next run
	ladders         map[string]store.Ladder // replaced, never modified
	muted           bool
	snooze          *store.Snooze
	dialogs         int       // the highest dialog id of any run
	settled         []*prompt // the last few that have a key
	channels        []string
	conversation    kind.Conversation
	restarts        int
	chatter         store.Chatter
}

// ID returns the agent's id.
func (a *Agent) ID() string { return a.id }

// Info returns the agent's status. It is a new pointer after each change.
func (a *Agent) Info() *wire.Agent { return a.info.Load() }

// Follow wakes a channel whenever the agent's screen may have changed.
func (a *Agent) Follow(wake chan<- struct{}) (stop func()) { return a.painted.add(wake) }

// intend saves why the agent is about to be ended. It needs a.life.
func (a *Agent) intend(ending store.Ending) error {
	a.mu.Lock()
	a.ending = ending
	a.mu.Unlock()
	a.stirred.wake()
	return a.file.Save()
}

// finish does what the last server had begun.
func (a *Agent) finish(ending store.Ending) {
	_ = a.Audited(Actor{By: "tiller", Why: "the last server had begun to"}, string(ending), "", func() error { // the log has the outcome
		switch ending {
		case store.Kill:
			return a.Kill()
		case store.Remove, store.Stop:
			return a.ws.remove(a, ending)
		default:
			return a.restart(ending)
		}
	})
}

// tree needs a.mu.
func (a *Agent) tree() ptyio.Tree { return ptyio.Tree{Marker: a.marker(), Shared: sharedDaemon} }

// end ends the agent's process tree and waits for its last output. It needs a.life.
func (a *Agent) end() error {
	a.mu.Lock()
	r, tree := a.run, a.tree()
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
	_ = a.intend(store.Kill) // a full disk is no reason to leave it running
	return a.end()
}

// Restart ends the agent if it runs, and starts its command again in the same conversation.
func (a *Agent) Restart() error { return a.restart(store.Restart) }

// RestartFresh is Restart with a new conversation.
func (a *Agent) RestartFresh() error { return a.restart(store.RestartFresh) }

func (a *Agent) restart(ending store.Ending) error {
	a.life.Lock()
	defer a.life.Unlock()
	if a.removed {
		return refusal(wire.CodeNotFound, "%s has been removed", a.Info().Name)
	}
	defer a.ws.changes.wake()
	defer a.restarting.Store(false)
	defer a.clearEnding()
	a.ws.Reload()
	// An agent that could not be started again is better left running.
	if _, err := a.command(a.Info().Name, a.argv(), 0, 0); err != nil {
		return err
	}
	a.restarting.Store(true)
	if err := a.intend(ending); err != nil {
		return notSaved(err, a.Info().Name+" was not restarted")
	}
	if err := a.end(); err != nil {
		return err
	}
	a.mu.Lock()
	next := opening{offset: a.run.recorder.Offset(), after: a.run.recorder.Last(), event: wire.KindRestarted}
	next.cols, next.rows = a.run.watch.Screen().Size()
	a.restarts++
	a.mu.Unlock()
	a.planAgain(&next, ending == store.RestartFresh, nil)
	if a.mailbox.Root != "" {
		a.ws.opt.Post.Open(a.id, a.Info().Name, a.mailbox)
	}
	err := a.start(next)
	if err != nil {
		a.ws.opt.Post.Ended(a.id)
	}
	return err
}

// clearEnding follows a restart, whether or not it has worked.
func (a *Agent) clearEnding() {
	a.mu.Lock()
	a.ending = ""
	a.mu.Unlock()
	a.file.SaveSoon()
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
