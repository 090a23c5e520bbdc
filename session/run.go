package session

import (
	"encoding/json"
	"fmt"
	"time"

	"tiller/detect"
	"tiller/ptyio"
	"tiller/ptyio/keeper"
	"tiller/ptyio/screen"
	"tiller/session/audit"
	"tiller/session/internal/fault"
	"tiller/session/internal/status"
	"tiller/session/internal/store"
	"tiller/session/internal/term"
	"tiller/session/kind"
	"tiller/session/wire"
	"tiller/session/worktree"
)

// plan is how a run begins.
type plan struct {
	kind.Plan
	cols, rows int
	start      term.Start   // where the agent's recording has got to
	saved      func() error // may be nil; see birth
}

// launchNote is what the keeper holds for a later server. It is never on a
// disk, so its Spec has the values of the variables.
type launchNote struct {
	Agent store.Agent `json:"agent"`
	term.Start
}

func (a *Agent) termOptions() term.Options {
	w, now := a.ws, a.ws.Tuning.Current()
	return term.Options{
		Agent: a.meta(), Listener: listener{a}, Paths: w.opt.Paths, Recordings: w.Recordings.Store, Events: w.Events,
		Screen: screen.Options{Scrollback: now.Settings.Scrollback, Version: w.opt.Version}, Colors: *w.colors.Load(),
		Detect:     detect.Options{Rules: now.Rules, Profile: a.Spec().Profile, Role: detect.Role(a.Spec().Role), Thresholds: now.Thresholds},
		LastDialog: a.Status.Life().LastDialog,
	}
}

// start begins a new run. The last one, if any, has ended.
func (a *Agent) start(p plan) error {
	w, life, first := a.ws, a.Status.Life(), a.Term() == nil
	command, err := a.command.Resolve(life.Info.Name, p.Argv, p.Worktree, w.Tuning.Settings())
	if err != nil {
		return err
	}
	command.Cols, command.Rows = p.cols, p.rows
	command.Env = append(command.Env, worktree.Variables(command.Dir)...)
	p.start.Awake, p.start.Epoch = ptyio.Awake(), time.Now().Round(0)
	note, err := json.Marshal(launchNote{Start: p.start, Agent: store.Agent{
		ID: a.id, Name: life.Info.Name, Created: a.created, Spec: *a.Spec(), Parent: life.Info.Parent, Channels: life.Info.Channels,
		Mailbox: a.command.Mailbox, FollowsAuth: a.command.FollowsAuth(), Conversation: p.Conversation, Worktree: p.Worktree,
		Restarts: life.Restarts, Dialogs: life.LastDialog, Run: store.Run{Cols: p.cols, Rows: p.rows},
	}})
	if err == nil {
		err = fault.Step("start a process")
	}
	if err != nil {
		return err
	}
	ring, err := term.CreateRing(w.opt.Paths, a.id, p.start.Offset)
	if err != nil {
		return err
	}
	child, err := w.Keeper.Start(a.id, command, note)
	if err != nil {
		ring.Remove()
		return fmt.Errorf("starting %q: %w", command.Argv[0], err)
	}
	_ = fault.Step("take up a process") // only a crash can come here

	a.conversation.open(p.Plan)
	a.Status.SetWorktree(p.Worktree)
	a.Status.SetComeback(p.comeback())
	t := term.New(child, ring, p.start, p.cols, p.rows, a.termOptions())
	a.term.Store(t)
	event := wire.Event{
		Kind: wire.KindRestarted, ID: a.id, Runtime: status.Runtime, CLI: string(a.Spec().CLI), PID: child.PID,
		RestartCount: life.Restarts, Offset: p.start.Offset,
	}
	if first {
		event.Kind = wire.KindSpawned
	}
	if parent, err := w.Find(wire.Target{ID: life.Info.Parent}); err == nil {
		event.Parent = parent.Info().Name
	}
	w.Events.Publish(event)
	t.Announce()
	if first {
		w.list(a)
		a.Driver.Start(true)
		a.Follower.Start()
	}
	go a.follow(t, child)
	a.RefreshBranch()
	return nil
}

// follow reads a run to its end.
func (a *Agent) follow(t *term.Term, child *keeper.Child) {
	exit := t.ReadAll()
	life := a.Status.Life()
	if !life.Ending.Restarts() {
		a.ws.opt.Post.Ended(a.id)
	}
	startOver, why := a.startOver(life, t.Text(), exit)
	if startOver != "" {
		a.Status.SetEnding(startOver)
	}
	t.MarkExited(exit)
	_ = a.file.Save() // the next server has the exit from the keeper
	a.ws.Keeper.Release(child)
	t.Close()
	if startOver == store.RestartFresh {
		a.ws.Events.Warn(a.id, life.Info.Name+" starts in a new conversation, as "+why)
	}
	if startOver != "" {
		by := audit.Actor{By: "tiller", Why: why}
		_ = a.Audit.Do(by, "restart", "", func() error { return a.Restart(startOver == store.RestartFresh) }) // the log has the outcome
	}
	a.closeIfSpent()
}

// startOver reads a run's last screen, and says whether it has refused something that tiller asked of it.
func (a *Agent) startOver(life status.Life, screen string, exit keeper.Exit) (how store.Ending, why string) {
	refused := a.conversation.close(life.Info.Argv, screen, exit)
	failed := exit.Code != nil && *exit.Code != 0
	switch {
	case life.Ending != "" || life.Ended:
	case failed && kind.RejectsLaunch(life.Info.Argv, screen) && a.command.GoPlain():
		return store.Restart, "it does not know an option that was added"
	case refused:
		return store.RestartFresh, "its conversation could not be resumed"
	}
	return "", ""
}

// listener passes on what a run's terminal has to say.
type listener struct{ *Agent }

func (l listener) StatusChanged(run term.Status) {
	if run.State == wire.Done {
		l.conversation.begin()
	}
	l.Status.SetRun(run)
	l.Follower.Known.StateChanged(run.State)
	if run.WantsHooks && !l.Follower.Known.Saved().Valid() {
		l.ws.Tuning.HintHooks(l.id, run.Profile)
	}
}

func (l listener) SavedChanged()                       { l.file.SaveSoon() }
func (l listener) Entered(line term.Line)              { l.Follower.Known.Entered(line) }
func (l listener) Scrolled(text string, wrapped bool)  { l.taps.scrolled(text, wrapped) }
func (l listener) Marked(marker string, replayed bool) { l.ws.opt.Post.Marked(l.id, marker, replayed) }
func (l listener) TurnEnded(how, answer string)        { l.Queue.TurnEnded(how, answer) }

func (l listener) Painted() {
	l.painted.Wake()
	l.Follower.Wake()
}

func (l listener) Copied(text string) {
	l.ws.opt.Copied(wire.Event{Kind: wire.KindClipboard, ID: l.id, Text: wire.Bytes(text)})
}
