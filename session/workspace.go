// Package session is a workspace's set of agents, and the life of each: how it is
// started, ended, restarted, resumed and taken over from the last server. It is a
// part of the tiller application, not an API; use session/client.
//
// An Agent is an identity that holds its parts together. Each part owns its state and its lock:
//
//	follow.Follower  the reading of its conversation
//	term.Term        one run: its PTY, screen, detector, recording and input
//	follow.Known     what is known of its conversation
//	steer.Queue      its prompts, which a steer.Driver types
//	status.Status    what is published of it
//	store.File       its file, which is made of what the others say
//
// A part may call those below it in that list while it has its lock, and never one above.
package session

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"tiller/config"
	"tiller/detect"
	"tiller/ptyio/keeper"
	"tiller/ptyio/screen"
	"tiller/session/audit"
	"tiller/session/internal/follow"
	"tiller/session/internal/hub"
	"tiller/session/internal/ledger"
	"tiller/session/internal/playback"
	"tiller/session/internal/steer"
	"tiller/session/internal/store"
	"tiller/session/rights"
	"tiller/session/tuning"
	"tiller/session/wire"
)

// Options configure a Workspace.
type Options struct {
	Paths   config.Workspace
	Version string
	Adjust  func(*config.Settings) // may be nil; applied after each load
	Copied  func(wire.Event)       // gets what an agent has put on the clipboard, and must not block
	Post    Post
	Keeper  keeper.Options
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
	*Roster
	Register   *Register
	Audit      *audit.Log
	Events     *hub.Hub
	Tuning     *tuning.Tuner
	Rights     rights.Rights
	Recordings *playback.Library
	Keeper     *keeper.Client

	opt        Options
	saved      store.Dir
	notes      *store.Workspace
	steering   *steer.Workspace
	following  *follow.Workspace
	colors     atomic.Pointer[screen.Colors]
	saveFailed func(error)
}

// Open takes over the agents of the keeper that revived this server, or starts an empty workspace.
func Open(opt Options) (*Workspace, error) {
	w := &Workspace{opt: opt, Audit: audit.New(opt.Paths.Audit()), saved: store.DirOf(opt.Paths), notes: store.OpenWorkspace(opt.Paths)}
	w.Roster = &Roster{workspace: opt.Paths.ID()}
	w.colors.Store(&screen.DefaultColors)
	w.Recordings = playback.NewLibrary(opt.Paths, panes{w})
	w.Events = hub.New(w.notes.FirstSeq(opt.Keeper.Revived), w.Recordings.Output)
	w.Tuning = tuning.New(w.Events, opt.Adjust, w.retune)
	w.Register = &Register{live: w.Roster, saved: w.saved, tuning: w.Tuning}
	w.saveFailed = warnUnsaved(w.Events)
	w.Rights = rights.Rights{Workspace: opt.Paths.ID(), Tuning: w.Tuning, Agents: panes{w}, Errands: &rights.Errands{}}
	w.steering = &steer.Workspace{Events: w.Events, MayPromptShell: w.Rights.CheckShell, MayEnd: w.Rights.CheckEnd, QueueOf: panes{w}.queueOf}
	w.steering.LastID.Store(w.notes.LastPrompt())
	w.following = &follow.Workspace{Ledger: ledger.New(opt.Paths.Ledger()), Settings: w.Tuning.Settings}
	w.Tuning.Reload()
	k, held, err := keeper.Open(opt.Keeper)
	if err != nil {
		return nil, err
	}
	w.Keeper = k
	w.takeOver(held)
	return w, nil
}

func (w *Workspace) retune(now tuning.Tuning) {
	w.changed()
	for _, a := range w.Agents() {
		_ = a.Term().Observe(detect.Configure{Rules: now.Rules, Thresholds: now.Thresholds}) // not for one that has exited
		a.Follower.Stir()
	}
}

// Stop ends every agent, and the keeper. Those that ran can be resumed; with
// shutdown, so can those that the same shutdown has just ended.
func (w *Workspace) Stop(shutdown bool) error {
	w.Register.stop()
	agents := w.Agents()
	errs := make([]error, len(agents))
	var group sync.WaitGroup
	for i, a := range agents {
		ending := endingAtStop(a.Status.Life(), shutdown)
		group.Go(func() { errs[i] = a.remove(ending) })
	}
	group.Wait()
	w.Keeper.Close()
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
		a.Term().SetColors(colors)
	}
}

func rgbOf(c wire.Color, otherwise uint32) (rgb uint32) {
	if _, err := fmt.Sscanf(string(c), "#%6x", &rgb); err != nil {
		return otherwise
	}
	return rgb
}

// Notes returns what the last Remember was given, by this server or an earlier one.
func (w *Workspace) Notes() store.Notes { return w.notes.Notes() }

// Remember saves the workspace's own file, if it has changed.
func (w *Workspace) Remember(notes store.Notes) {
	w.notes.Save(notes, w.Events.Seq(), w.steering.LastID.Load())
}

// Tend does the workspace's slow chores.
func (w *Workspace) Tend() {
	for _, a := range w.Agents() {
		a.file.SaveSoon() // there may be room again, and an idle agent has no other cause to be saved
		a.Queue.EndExchange(steer.ChatterLull)
		a.Term().AgeRecording()
	}
	w.Recordings.Store.Prune()
}

// warnUnsaved returns a function that tells of the first save that fails.
func warnUnsaved(events *hub.Hub) func(error) {
	var warned atomic.Bool
	return func(err error) {
		if warned.CompareAndSwap(false, true) {
			events.Warn("", fmt.Sprintf("the workspace's state cannot be saved: %v. The agents go on, but none is started and no prompt is taken or typed until there is room", err))
		}
	}
}

// EditPrompt changes or cancels a prompt that has not been typed yet.
func (w *Workspace) EditPrompt(edit wire.EditPrompt, by audit.Actor) (wire.Prompt, error) {
	for _, a := range w.Agents() {
		ticket, sender, found := a.Queue.Find(edit.ID)
		if !found {
			continue
		}
		if by.Agent != sender.Agent {
			if err := w.Rights.Check(by, rights.Oversee, a.Info()); err != nil {
				return wire.Prompt{}, err
			}
		}
		err := ticket.Edit(edit, by)
		return ticket.Receipt(), err
	}
	return wire.Prompt{}, steer.NotQueued(edit.ID)
}
