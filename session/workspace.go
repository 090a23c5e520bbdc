// Package session is the life of an agent (PTY, screen, detector and input
// queue) and a workspace's set of them. It is a part of the tiller
// application, not an API; use session/client.
//
// An agent's state is guarded by its own lock, which is never held across
// anything that can block: its reader, its timers and requests take turns
// under it. Whoever wants to follow an agent registers a channel, is woken
// when something changed, and fetches the latest.
package session

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"tiller/config"
	"tiller/ptyio/keeper"
	"tiller/ptyio/screen"
	"tiller/session/audit"
	"tiller/session/internal/hub"
	"tiller/session/internal/store"
	"tiller/session/record"
	"tiller/session/wire"
)

// shutdownTime is how long before the server a shutdown may have ended an agent.
const shutdownTime = 30 * time.Second

// Options configure a Workspace.
type Options struct {
	Paths   config.Workspace
	Version string
	Adjust  func(*config.Settings) // may be nil; applied after each load

	// Tell gets the events meant for the operator. It must not block.
	Tell   func(wire.Event)
	Post   Post
	Keeper keeper.Options
}

// Post gives agents their mailboxes.
type Post interface {
	// Open comes before each of an agent's runs, or with the mailbox that it had
	// under the last server. It returns the zero value if there can be none.
	Open(agentID, name string, had config.Mailbox) config.Mailbox
	// Marked tells of an outbox marker, which a replay may have shown again. It must not block.
	Marked(agentID, marker string, replayed bool)
	// Ended follows a run that no other is about to replace.
	Ended(agentID string)
	Close(agentID string)
}

// Workspace is a set of agents.
type Workspace struct {
	opt        Options
	keeper     *keeper.Client
	tuning     tuner
	colors     atomic.Pointer[screen.Colors]
	audit      *audit.Log
	hub        *hub.Hub
	store      *record.Store
	saved      store.Dir
	numbering  numbering
	settling   sync.WaitGroup // prompts whose end is being written down
	searching  sync.Mutex
	saveWarned atomic.Bool
	prompts    atomic.Int64 // the last prompt's id
	changes    notifier     // an agent came, went or changed its Info

	naming  sync.Mutex // held from checking a name to using it
	stopped bool

	mu     sync.Mutex
	agents []*Agent // oldest first; replaced, never modified
}

// Open takes over the agents of the keeper that revived this server, or starts an empty workspace.
func Open(opt Options) (*Workspace, error) {
	w := &Workspace{opt: opt, audit: audit.New(opt.Paths.Audit()), saved: store.DirOf(opt.Paths)}
	w.hub = hub.New(w.numbering.open(opt.Paths, opt.Keeper.Revived), w.recordedOutput)
	w.prompts.Store(w.numbering.last.Prompts)
	w.opt.Tell = func(e wire.Event) {
		if e.Kind != wire.KindClipboard {
			w.Publish(e)
		}
		opt.Tell(e)
	}
	w.store = w.newStore()
	w.colors.Store(&screen.DefaultColors)
	w.Reload()
	k, held, err := keeper.Open(opt.Keeper)
	if err != nil {
		return nil, err
	}
	w.keeper = k
	w.recoverAll(held)
	return w, nil
}

func refusal(code wire.Code, format string, args ...any) error {
	return &wire.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// KeeperPID returns the keeper's process id.
func (w *Workspace) KeeperPID() int { return w.keeper.PID() }

// Agents returns all agents, oldest first. The caller must not modify the list.
func (w *Workspace) Agents() []*Agent {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.agents
}

// Follow wakes a channel whenever an agent comes, goes or changes its Info.
func (w *Workspace) Follow(wake chan<- struct{}) (stop func()) { return w.changes.add(wake) }

// Find returns one agent.
func (w *Workspace) Find(t wire.Target) (*Agent, error) {
	var names []string
	for _, a := range w.Agents() {
		name := a.Info().Name
		if a.id == t.ID || t.ID == "" && name == t.Name {
			return a, nil
		}
		names = append(names, name)
	}
	if t.ID != "" {
		return nil, refusal(wire.CodeNotFound, "that agent has been removed; `tiller ls` lists the others")
	}
	return nil, refusal(wire.CodeNotFound, "no agent named %.80q in workspace %s%s",
		t.Name, w.opt.Paths.ID(), config.Suggest(t.Name, names, "`tiller ls` lists them"))
}

// FindStarted is Find for an agent that may be quicker than the Spawn that starts it.
func (w *Workspace) FindStarted(t wire.Target) (*Agent, error) {
	if a, err := w.Find(t); err == nil {
		return a, nil
	}
	w.naming.Lock()
	defer w.naming.Unlock()
	return w.Find(t)
}

// checkFree needs w.naming.
func (w *Workspace) checkFree(name string) error {
	if err := config.CheckName(name); err != nil {
		return refusal(wire.CodeBadRequest, "%v", err)
	}
	if _, err := w.Find(wire.Target{Name: name}); err == nil {
		return refusal(wire.CodeExists, "an agent named %q already exists; choose another name, or remove it with `tiller rm %[1]s`", name)
	}
	return nil
}

// Rename gives an agent a new name.
func (w *Workspace) Rename(a *Agent, name string) error {
	w.naming.Lock()
	defer w.naming.Unlock()
	if name == a.Info().Name {
		return nil
	}
	if err := errors.Join(w.checkFree(name), w.checkReplaces(name)); err != nil {
		return err
	}
	a.mu.Lock()
	a.name = name
	a.run.stream.Rename(name)
	a.run.recorder.SetMeta(a.meta())
	a.publish()
	a.mu.Unlock()
	if err := a.file.Save(); err != nil {
		return notSaved(err, "a crash would undo the new name")
	}
	return nil
}

// Remove ends an agent and takes it out of the workspace. Its recording stays.
func (w *Workspace) Remove(a *Agent) error { return w.remove(a, store.Remove) }

func (w *Workspace) remove(a *Agent, ending store.Ending) error {
	a.life.Lock()
	defer a.life.Unlock()
	if a.removed {
		return nil
	}
	if ending == store.Stop {
		a.park()
	}
	_ = a.intend(ending) // the save after its end tells of a full disk
	if err := a.end(); err != nil {
		return err
	}
	a.removed = true
	unsaved := a.closeFile(ending)
	w.keeper.Drop(a.id)
	w.opt.Post.Close(a.id)
	w.hub.Forget(a.id)
	_ = os.RemoveAll(w.opt.Paths.Journal(a.id)) // the next empty start sweeps up
	w.mu.Lock()
	w.agents = slices.DeleteFunc(slices.Clone(w.agents), func(b *Agent) bool { return b == a })
	w.mu.Unlock()
	w.hub.Publish(wire.Event{Kind: wire.KindReleased, ID: a.id, Name: a.Info().Name})
	w.changes.wake()
	return unsaved
}

// closeFile leaves what a resume needs, or nothing.
func (a *Agent) closeFile(ending store.Ending) error {
	if ending != store.Stop {
		a.file.Close()
		return a.ws.saved.Delete(a.id)
	}
	defer a.file.Close()
	if err := a.file.Save(); err != nil {
		return fmt.Errorf("%s has ended, but its last state could not be saved (%w); `tiller resume` brings it back with its prompts, as it was last saved", a.Info().Name, err)
	}
	return nil
}

// Stop ends every agent, and the keeper. Those that ran can be resumed; with
// shutdown, so can those that the same shutdown has just ended.
func (w *Workspace) Stop(shutdown bool) error {
	w.naming.Lock()
	w.stopped = true
	w.naming.Unlock()

	agents := w.Agents()
	errs := make([]error, len(agents))
	var group sync.WaitGroup
	for i, a := range agents {
		ending := store.Remove
		if a.resumable(shutdown) {
			ending = store.Stop
		}
		group.Go(func() { errs[i] = w.remove(a, ending) })
	}
	group.Wait()
	w.keeper.Close()
	return errors.Join(errs...)
}

func (a *Agent) resumable(shutdown bool) bool {
	info := a.Info()
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case a.ending != "":
		return a.ending != store.Kill && a.ending != store.Remove
	case info.State != wire.Exited || len(a.queue) > 0:
		return true
	default:
		return shutdown && !a.run.ended && time.Since(info.StateSince) < shutdownTime
	}
}

// SetListener replaces the socket that the keeper has for the next server.
func (w *Workspace) SetListener(listener syscall.Conn) { w.keeper.SetListener(listener) }

// SetColors makes the operator's colours the answer to agents' colour queries.
func (w *Workspace) SetColors(foreground, background wire.Color) {
	old := *w.colors.Load()
	colors := screen.Colors{Foreground: rgbOf(foreground, old.Foreground), Background: rgbOf(background, old.Background)}
	if colors == old {
		return
	}
	w.colors.Store(&colors)
	for _, a := range w.Agents() {
		a.mu.Lock()
		a.run.watch.Screen().SetColors(colors)
		a.mu.Unlock()
	}
}
