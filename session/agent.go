package session

import (
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"tiller/detect"
	"tiller/ptyio"
	"tiller/ptyio/keeper"
	"tiller/ptyio/screen"
	"tiller/session/watch"
	"tiller/session/wire"
)

// Agent is a pane: a command, and its latest run.
type Agent struct {
	ws      *Workspace
	id      string
	spec    wire.Spec
	info    atomic.Pointer[wire.Agent] // so that a listing waits for no busy agent
	painted notifier                   // the screen may have changed
	stirred notifier                   // its Info or its queue has

	restarting atomic.Bool // so that a wait does not give up between two runs

	life        sync.Mutex // held while the agent is ended or restarted; taken before mu
	removed     bool
	followsAuth bool

	steering sync.Mutex // held while tiller itself types; taken before mu

	mu              sync.Mutex
	name            string
	project, branch string
	changes         *wire.Changes
	run             *run
	taps            map[*tap]bool
	queue           []*prompt
	dispatching     bool
	muted           bool
	snooze          *snooze
	dialogs         int // the highest dialog id of any run
}

// run is one process and its terminal, guarded by the agent's mu.
type run struct {
	child   *keeper.Child
	input   *inputQueue
	watch   *watch.Watch
	started time.Time
	done    chan struct{} // closed once exit is set

	verdict  detect.Verdict
	exit     *keeper.Exit
	ended    bool // it did not exit by itself
	timer    *time.Timer
	timerDue time.Duration // 0 while the timer is not armed
	hinted   bool
	probe    probe
	modesOf  int // the process group that last changed the input modes

	outputAt   time.Duration
	typing     typing
	tenant     tenant
	turn       turn
	answer     string // of the last finished turn
	pulse      pulse
	dialogBase int // so that no two runs share a dialog id
	answered   int // the dialog that tiller last answered
	answeredAt time.Duration
}

// now is the run's clock. It is monotonic, so it stands still while the machine sleeps.
func (r *run) now() time.Duration { return time.Since(r.started) }

// ID returns the agent's id.
func (a *Agent) ID() string { return a.id }

// Info returns the agent's status. It is a new pointer after each change.
func (a *Agent) Info() *wire.Agent { return a.info.Load() }

// Follow wakes a channel whenever the agent's screen may have changed.
func (a *Agent) Follow(wake chan<- struct{}) (stop func()) { return a.painted.add(wake) }

// start begins a new run. The last one, if any, has ended.
func (a *Agent) start(cols, rows int) error {
	a.mu.Lock()
	name := a.name
	a.mu.Unlock()
	command, err := a.command(name, cols, rows)
	if err != nil {
		return err
	}
	ring, err := ptyio.CreateRing(a.ws.opt.Paths.Ring(a.id))
	if err != nil {
		return fmt.Errorf("creating the output buffer: %w", err)
	}
	child, err := a.ws.keeper.Start(command)
	if err != nil {
		_ = ring.Remove() // the other error is the one to report
		return fmt.Errorf("starting %q: %w", command.Argv[0], err)
	}

	r := &run{child: child, input: newInputQueue(child.PTY), started: time.Now(), done: make(chan struct{})}
	tuning := a.ws.tuning.current()
	r.watch = watch.New(watch.Options{
		Screen: screen.Options{
			Cols: cols, Rows: rows, Scrollback: tuning.settings.Scrollback, Version: a.ws.opt.Version,
			Reply:    func(reply []byte) { r.input.add(reply) }, // a program that reads nothing loses its answers
			Notify:   func(e screen.Event) { a.notified(r, e) },
			Scrolled: a.scrolled,
		},
		Detect: detect.Options{Rules: tuning.rules, Profile: a.spec.Profile, Thresholds: tuning.thresholds},
	})
	r.watch.Screen().SetColors(*a.ws.colors.Load())
	r.watch.Observe(0, detect.Foreground{Argv: a.argv()})

	a.mu.Lock()
	a.run, r.dialogBase, r.turn.row = r, a.dialogs, -1
	a.judge(r)
	a.publish()
	a.probeSoon(r)
	a.mu.Unlock()
	a.painted.wake()
	a.RefreshBranch()
	go a.read(r, ring)
	return nil
}

// read feeds the run's output to its screen, to the last byte, and then marks it exited.
func (a *Agent) read(r *run, ring *ptyio.Ring) {
	exit := make(chan keeper.Exit, 1)
	go func() {
		exit <- <-r.child.Exited
		r.child.PTY.Finish()
	}()
	for {
		output, err := ring.Fill(r.child.PTY)
		if err != nil {
			break
		}
		a.mu.Lock()
		r.outputAt = r.now()
		failure := r.watch.Output(r.outputAt, output)
		a.schedule(r)
		a.probeSoon(r)
		a.mu.Unlock()
		if failure != nil {
			slog.Error("an agent's terminal failed", "agent", a.id, "error", failure)
		}
		a.painted.wake()
	}
	status := <-exit
	r.child.Release()
	if err := ring.Remove(); err != nil {
		slog.Warn("removing an output buffer", "error", err)
	}

	a.mu.Lock()
	r.exit = &status
	r.watch.Screen().Release()
	r.watch.Screen().ResetInput()
	a.observe(r, detect.Exit{})
	a.publish()
	a.mu.Unlock()
	a.painted.wake()
	close(r.done)
}

// notified handles what a program says beside drawing. It runs under a.mu.
func (a *Agent) notified(r *run, e screen.Event) {
	switch e.Kind {
	case screen.Clipboard:
		a.ws.opt.Tell(wire.Event{Kind: wire.KindClipboard, ID: a.id, Text: wire.Bytes(e.Data)})
	case screen.Modes:
		r.modesOf = r.child.PTY.Foreground()
	}
}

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

// Restart ends the agent if it runs, and starts its command again.
func (a *Agent) Restart() error {
	a.life.Lock()
	defer a.life.Unlock()
	if a.removed {
		return refusal(wire.CodeNotFound, "%s has been removed", a.Info().Name)
	}
	a.ws.Reload()
	// An agent that could not be started again is better left running.
	if _, err := a.command(a.Info().Name, 0, 0); err != nil {
		return err
	}
	a.restarting.Store(true)
	defer a.ws.changes.wake()
	defer a.restarting.Store(false)
	if err := a.end(); err != nil {
		return err
	}
	a.mu.Lock()
	cols, rows := a.run.watch.Screen().Size()
	a.mu.Unlock()
	return a.start(cols, rows)
}

// Environment returns the variables that the agent was asked to start with.
func (a *Agent) Environment() []string {
	return wire.Convert[string](slices.Concat(a.spec.Environ, a.spec.Env))
}
