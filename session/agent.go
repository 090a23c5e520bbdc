package session

import (
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"tiller/config"
	"tiller/session/audit"
	"tiller/session/internal/follow"
	"tiller/session/internal/launch"
	"tiller/session/internal/status"
	"tiller/session/internal/steer"
	"tiller/session/internal/store"
	"tiller/session/internal/term"
	"tiller/session/internal/wake"
	"tiller/session/kind"
	"tiller/session/record"
	"tiller/session/wire"
)

// Agent is a pane: a command, and its latest run.
type Agent struct {
	Status   *status.Status
	Queue    *steer.Queue
	Driver   *steer.Driver
	Follower *follow.Follower
	Audit    audit.Trail
	Ladders  *store.Ladders

	ws           *Workspace
	id           string
	created      time.Time
	command      *launch.Command
	file         *store.File
	conversation conversation
	term         atomic.Pointer[term.Term]
	painted      wake.Group // the screen may have changed
	taps         taps

	life    sync.Mutex // held while the agent is ended or restarted
	removed bool
}

// newAgent returns the agent that a file describes, with its prompts and no run yet. Spec has the values of its variables.
func (w *Workspace) newAgent(saved store.Agent, spec wire.Spec, box config.Mailbox, forgetful bool) *Agent {
	a := &Agent{ws: w, id: saved.ID, created: saved.Created}
	a.command = launch.NewCommand(w.opt.Paths, w.opt.Version, a.id, spec, box, saved.FollowsAuth)
	a.conversation.known = saved.Conversation
	fixed := store.Agent{ID: a.id, Created: a.created, Parent: saved.Parent, Mailbox: box}
	fixed.SetSpec(spec, a.command.Inherited())
	a.file = w.saved.File(a.id, func() store.Agent { return a.describe(fixed) }, w.saveFailed)
	a.Ladders = store.NewLadders(saved.Ladders, a.file)

	info := wire.Agent{ID: a.id, Argv: launch.Argv(spec), Cwd: string(spec.Cwd), Origin: spec.Origin, Parent: saved.Parent, Job: spec.Job}
	info.Beside, info.Popup = saved.Spec.Beside, spec.Popup
	project, root := projectOf(&spec)
	info.Project, info.ProjectRoot = wire.OrNil(project), root
	if box.Root != "" {
		info.Socket, info.Outbox = new(filepath.Join(box.Root, box.Socket)), new(filepath.Join(box.Root, box.Outbox))
	}
	a.Status = status.New(info, saved, w.Events, func() {
		if a.Term() != nil { // until then it is saved only on purpose
			a.file.SaveSoon()
			w.changed()
		}
	})
	a.Audit = audit.Trail{Log: w.Audit, Info: a.Status.Info}
	a.Follower = w.following.New(followed{a}, saved.Pairing)
	a.Queue = steer.NewQueue(steer.Agent{
		Workspace: w.steering, Status: a.Status, Audit: a.Audit, File: a.file, Terminal: func() steer.Terminal { return a.Term() },
		CompleteAnswer: a.Follower.CompleteAnswer, Loading: a.conversation.loading,
	}, saved, forgetful)
	a.Driver = steer.NewDriver(a.Queue)
	return a
}

// describe completes the agent's file.
func (a *Agent) describe(s store.Agent) store.Agent {
	// The status is asked before the terminal. If a new run begins between the two,
	// the file has the old pid, and the next server takes the rest from the keeper.
	a.Status.Save(&s)
	if t := a.Term(); t != nil {
		t.Save(&s.Run)
	}
	a.Queue.Save(&s)
	s.Pairing = a.Follower.Known.Saved()
	s.Ladders, s.Conversation, s.FollowsAuth = a.Ladders.All(), a.conversation.get(), a.command.FollowsAuth()
	return s
}

// ID returns the agent's id.
func (a *Agent) ID() string { return a.id }

// Info returns the agent's status. It is a new pointer after each change.
func (a *Agent) Info() *wire.Agent { return a.Status.Info() }

// Spec returns how the agent was asked to start. The caller must not modify it.
func (a *Agent) Spec() *wire.Spec { return &a.command.Spec }

// Term returns the terminal of the agent's latest run.
func (a *Agent) Term() *term.Term { return a.term.Load() }

// Follow wakes a channel whenever the agent's screen may have changed.
func (a *Agent) Follow(ch chan<- struct{}) (stop func()) { return a.painted.Add(ch) }

func (a *Agent) meta() record.Meta {
	info := a.Info()
	return record.Meta{ID: a.id, Name: info.Name, Argv: info.Argv, Profile: a.Spec().Profile}
}

// SetProblem is status.SetProblem, and outlasts a crash.
func (a *Agent) SetProblem(text string) {
	a.Status.SetProblem(text)
	_ = a.file.Save() // a failure is warned of
}

// TakeHook takes what one of the agent's hooks has sent.
func (a *Agent) TakeHook(payload []byte) error {
	hook, err := kind.ParseHook(payload)
	if err != nil {
		return wire.Errorf(wire.CodeBadRequest, "%v", err)
	}
	t := a.Term()
	answer, _ := steer.Clean(hook.Answer) // one too long is read from the screen
	midTurn := t.NoteHook(hook.Step, answer)
	own, changed := a.conversation.noteHook(hook, midTurn)
	if changed {
		a.file.SaveSoon()
	}
	return a.Status.Named(t.Observe(a.Follower.Known.Hook(hook, own)))
}
