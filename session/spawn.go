package session

import (
	"cmp"
	"crypto/rand"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tiller/config"
	"tiller/config/plain"
	"tiller/ptyio/screen"
	"tiller/session/audit"
	"tiller/session/internal/launch"
	"tiller/session/internal/stamp"
	"tiller/session/internal/status"
	"tiller/session/internal/steer"
	"tiller/session/internal/store"
	"tiller/session/kind"
	"tiller/session/wire"
)

const (
	// The size of a pane that no console has shown: room for any agent's dialogs.
	defaultCols, defaultRows = 120, 40

	maxAgents = 1000 // twenty times the crowd that tiller is made for
	idLength  = 12   // base32 characters, so 60 bits

	// An agent takes its PTY, its socket, its outbox and at times a file of its recording.
	// The spare ones are for saving, for clients and for starting a new keeper.
	agentDescriptors, spareDescriptors = 4, 64
)

// Spawn starts an agent, if the actor may, and queues its first prompt.
func (w *Workspace) Spawn(by audit.Actor, spec wire.Spec) (*Agent, error) {
	return w.spawn(by, spec, filepath.Base(string(spec.CLI)), birth{})
}

// NewID returns an id for an agent.
func NewID() string { return strings.ToLower(rand.Text()[:idLength]) }

// birth is what a spawn may be given beside its spec.
type birth struct {
	id        string // a new one if it is empty
	promptKey string
	check     func() error // no other agent starts between it and this one
	saved     func() error // comes between the agent's first save and its process
}

// spawn makes a name from namesake if the spec has none.
func (w *Workspace) spawn(by audit.Actor, spec wire.Spec, namesake string, b birth) (*Agent, error) {
	w.Tuning.Reload()
	saved := store.Agent{ID: cmp.Or(b.id, NewID()), Name: spec.Name, Created: time.Now(), Parent: by.Agent}
	saved.Spec.Beside = spec.Beside
	// A project's file is in its repository, where an agent may have written it.
	saved.Driven = spec.Origin != nil && (spec.Prompt != "" || len(spec.Env) > 0)
	err := checkSpec(spec, w.Tuning.Current().Rules.Profiles())
	if err == nil {
		saved.Channels, err = status.ChannelNames(spec.Channels)
	}
	if err != nil {
		return nil, err
	}
	defer w.Register.hold()()
	roll := w.Register.roll()
	if saved.Name == "" {
		saved.Name = roll.freeName(namesake)
	}
	if err := cmp.Or(w.Rights.CheckSpawn(by, spec), w.Register.checkRoom(saved.Name), roll.checkReplaces(saved.Name)); err != nil {
		return nil, err
	}
	if b.check != nil {
		if err := b.check(); err != nil {
			return nil, err
		}
	}
	if text, err := steer.Clean(spec.Prompt); err == nil {
		terms := store.Terms{Actor: by, Key: b.promptKey}
		terms.Why = cmp.Or(by.Why, "it was starting")
		saved.Queue = []store.Prompt{{
			Terms: terms, ID: int(w.steering.LastID.Add(1)), Text: store.Text{Value: text}, QueuedAt: stamp.Now(),
		}}
	}
	first := firstPlan(launch.Argv(spec))
	first.cols, first.rows = cmp.Or(spec.Cols, defaultCols), cmp.Or(spec.Rows, defaultRows)
	first.saved, saved.Conversation = b.saved, first.Conversation
	_, root := projectOf(&spec)
	spec.ProjectRoot = wire.Bytes(root) // so that it outlasts its worktree
	var displaced *Agent
	saved.Place, displaced = roll.placeFor(saved, &spec)
	a := w.newAgent(saved, spec, w.opt.Post.Open(saved.ID, saved.Name, config.Mailbox{}), false)
	if err := a.admit(first); err != nil {
		return nil, errors.Join(err, a.closeFile(store.Remove))
	}
	w.Register.makeWay(displaced)
	if by.Agent != "" {
		by.Why = "it asked for a helper"
		a.Audit.Record(by, "spawn", strings.Join(a.Info().Argv, " "), "ok")
	}
	return a, nil
}

func firstPlan(argv []string) (p plan) {
	p.Argv, p.Conversation = kind.First(argv)
	return p
}

// admit starts an agent's first run in this workspace. It needs a hold on the register.
func (a *Agent) admit(first plan) error {
	// It is saved with its prompts before it runs, so no crash leaves one without the other.
	err := a.file.Save()
	if err != nil {
		err = store.NotSaved(err, "the agent was not started")
	} else if first.saved != nil {
		err = first.saved()
	}
	if err == nil {
		err = a.start(first)
	}
	if err != nil {
		a.ws.opt.Post.Close(a.id)
	}
	return err
}

func checkSpec(spec wire.Spec, profiles []string) error {
	if _, err := steer.Clean(spec.Prompt); spec.Prompt != "" && err != nil {
		return err
	}
	if spec.Runtime != "" && spec.Runtime != status.Runtime {
		return wire.Errorf(wire.CodeUnsupported, "every agent runs on a PTY; the runtime %.80q is not supported", spec.Runtime)
	}
	if spec.CLI == "" {
		return wire.Errorf(wire.CodeBadRequest, "no command was given")
	}
	if spec.Cols != 0 || spec.Rows != 0 {
		if err := CheckSize(spec.Cols, spec.Rows); err != nil {
			return err
		}
	}
	if err := CheckEnv(spec.Env); err != nil {
		return err
	}
	if spec.Role != "" {
		if err := checkWord("role", spec.Role, wire.Roles); err != nil {
			return err
		}
	}
	if spec.Profile != "" && !slices.Contains(profiles, spec.Profile) {
		return wire.Errorf(wire.CodeBadRequest, "no profile named %.80q%s", spec.Profile,
			plain.Suggest(spec.Profile, profiles, "the profiles are "+strings.Join(profiles, ", ")))
	}
	return nil
}

// CheckEnv says what is wrong with variables that are given by name, if anything.
func CheckEnv(env []wire.Bytes) error {
	for _, entry := range env {
		if strings.IndexByte(string(entry), '=') < 1 {
			return wire.Errorf(wire.CodeBadRequest, "%.80q is not of the form NAME=value", entry)
		}
	}
	return nil
}

// CheckSize says what is wrong with a size for a pane, if anything.
func CheckSize(cols, rows int) error {
	if cols < screen.MinCols || cols > screen.MaxCols || rows < screen.MinRows || rows > screen.MaxRows {
		return wire.Errorf(wire.CodeBadRequest, "the size %dx%d is not between %dx%d and %dx%d",
			cols, rows, screen.MinCols, screen.MinRows, screen.MaxCols, screen.MaxRows)
	}
	return nil
}
