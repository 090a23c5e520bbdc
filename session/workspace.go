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
	"slices"
	"sync"
	"sync/atomic"

	"tiller/config"
	"tiller/ptyio/keeper"
	"tiller/ptyio/screen"
	"tiller/session/audit"
	"tiller/session/wire"
)

// Options configure a Workspace.
type Options struct {
	Paths   config.Workspace
	Version string
	Adjust  func(*config.Settings) // may be nil; applied after each load

	// Tell gets the events meant for the operator. It must not block.
	Tell func(wire.Event)
}

// Workspace is a set of agents.
type Workspace struct {
	opt     Options
	keeper  *keeper.Client
	tuning  tuner
	colors  atomic.Pointer[screen.Colors]
	audit   *audit.Log
	prompts atomic.Int64 // the last prompt's id
	changes notifier     // an agent came, went or changed its Info

	naming  sync.Mutex // held from checking a name to using it
	stopped bool

	mu     sync.Mutex
	agents []*Agent // oldest first; replaced, never modified
}

// Open starts the keeper of an empty workspace.
func Open(opt Options) (*Workspace, error) {
	k, err := keeper.Launch(opt.Paths.Binary())
	if err != nil {
		return nil, err
	}
	w := &Workspace{opt: opt, keeper: k, audit: audit.New(opt.Paths.Audit())}
	w.colors.Store(&screen.DefaultColors)
	w.Reload()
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
	if err := w.checkFree(name); err != nil {
		return err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.name = name
	a.publish()
	return nil
}

// Remove ends an agent and takes it out of the workspace.
func (w *Workspace) Remove(a *Agent) error {
	a.life.Lock()
	defer a.life.Unlock()
	if err := a.end(); err != nil {
		return err
	}
	a.removed = true
	w.mu.Lock()
	w.agents = slices.DeleteFunc(slices.Clone(w.agents), func(b *Agent) bool { return b == a })
	w.mu.Unlock()
	w.changes.wake()
	return nil
}

// Stop ends every agent, and the keeper.
func (w *Workspace) Stop() error {
	w.naming.Lock()
	w.stopped = true
	w.naming.Unlock()

	agents := w.Agents()
	errs := make([]error, len(agents))
	var group sync.WaitGroup
	for i, a := range agents {
		group.Go(func() { errs[i] = w.Remove(a) })
	}
	group.Wait()
	w.keeper.Close()
	return errors.Join(errs...)
}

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
