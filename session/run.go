package session

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"time"

	"tiller/detect"
	"tiller/ptyio"
	"tiller/ptyio/keeper"
	"tiller/ptyio/screen"
	"tiller/session/internal/fault"
	"tiller/session/internal/hub"
	"tiller/session/internal/store"
	"tiller/session/kind"
	"tiller/session/record"
	"tiller/session/watch"
	"tiller/session/wire"
)

// restTime is how long after its last output a screen is packed away.
const restTime = 2 * time.Second

// run is one process and its terminal, guarded by the agent's mu.
type run struct {
	child    *keeper.Child
	input    *inputQueue
	watch    *watch.Watch
	recorder *record.Writer
	stream   *hub.Stream
	started  time.Time     // only its monotonic reading counts
	epoch    time.Time     // the same moment on the wall clock
	done     chan struct{} // closed once exit is set

	processStart int64 // by ptyio.Started

	verdict   detect.Verdict
	exit      *keeper.Exit
	exitedAt  time.Time
	ended     bool // it did not exit by itself
	replaying bool // the output is old, so nothing answers it
	doubtful  bool // it was asked to resume a conversation that may be empty
	timer     *time.Timer
	timerDue  time.Duration // 0 while the timer is not armed
	resting   bool          // a timer will pack the screen away
	hinted    bool
	probe     probe
	modesOf   int // the process group that last changed the input modes
	activity  detect.Activity

	outputAt   time.Duration
	typing     typing
	tenant     tenant
	turn       turn
	answer     string        // of the last finished turn
	longAnswer func() string // in its place; see keepAnswer
	problem    string        // see SetProblem
	pulse      pulse
	dialogBase int // so that no two runs share a dialog id
	answered   int // the dialog that tiller last answered
	answeredAt time.Duration
}

// now is the run's clock. It is monotonic, so it stands still while the machine sleeps.
func (r *run) now() time.Duration { return time.Since(r.started) }

// timeAt dates a moment of the run's clock, counting back from now so that
// time asleep before that moment does not shift it.
func (r *run) timeAt(at time.Duration) time.Time {
	now := time.Now()
	asleep := (now.Round(0).Sub(r.epoch) - now.Sub(r.started)).Round(time.Second)
	return r.epoch.Add(at + asleep)
}

func (r *run) wallClock(at time.Duration) time.Time {
	return r.timeAt(at).UTC().Truncate(time.Millisecond)
}

// opening is how a run begins.
type opening struct {
	argv         []string
	conversation kind.Conversation
	outcome      kind.Outcome
	cols, rows   int
	event        wire.Kind

	// Where the agent's recording has got to.
	offset int64
	after  time.Time
}

// launchNote is what the keeper holds for a later server. It is never on a
// disk, so its Spec has the values of the variables.
type launchNote struct {
	Agent  store.Agent   `json:"agent"`
	Awake  time.Duration `json:"awake"` // ptyio.Awake at the start
	Epoch  time.Time     `json:"epoch"`
	Offset int64         `json:"offset"`
	After  time.Time     `json:"after"`
}

func (a *Agent) newRun(child *keeper.Child, note launchNote) *run {
	return &run{
		child: child, processStart: ptyio.Started(child.PID), input: newInputQueue(child.PTY), done: make(chan struct{}), turn: turn{row: -1},
		started: time.Now().Add(note.Awake - ptyio.Awake()), epoch: note.Epoch,
	}
}

func (a *Agent) watchOptions(r *run, cols, rows int) watch.Options {
	tuning := a.ws.tuning.current()
	return watch.Options{
		Screen: screen.Options{
			Cols: cols, Rows: rows, Scrollback: tuning.settings.Scrollback, Version: a.ws.opt.Version,
			Reply: func(reply []byte) {
				if !r.replaying {
					r.input.add(reply) // a program that reads nothing loses its answers
				}
			},
			Notify:   func(e screen.Event) { a.notified(r, e) },
			Scrolled: a.scrolled,
		},
		Detect: detect.Options{Rules: tuning.rules, Profile: a.spec.Profile, Thresholds: tuning.thresholds},
		Marker: func(id string) { a.ws.opt.Post.Marked(a.id, id, r.replaying) },
	}
}

// start begins a new run. The last one, if any, has ended.
func (a *Agent) start(o opening) error {
	a.mu.Lock()
	name, note := a.name, launchNote{Agent: a.describe(), Awake: ptyio.Awake(), Epoch: time.Now().Round(0), Offset: o.offset, After: o.after}
	a.mu.Unlock()
	command, err := a.command(name, o.argv, o.cols, o.rows)
	if err != nil {
		return err
	}
	note.Agent.Spec, note.Agent.Conversation, note.Agent.Queue, note.Agent.Settled = a.spec, o.conversation, nil, nil
	note.Agent.Ending, note.Agent.Run = "", store.Run{Cols: o.cols, Rows: o.rows}
	encoded, err := json.Marshal(note)
	if err != nil {
		return err
	}
	if err := fault.Step("start a process"); err != nil {
		return err
	}
	ring, err := a.ws.createRing(a.id, o.offset)
	if err != nil {
		return err
	}
	child, err := a.ws.keeper.Start(a.id, command, encoded)
	if err != nil {
		ring.Remove()
		return fmt.Errorf("starting %q: %w", command.Argv[0], err)
	}

	_ = fault.Step("take up a process") // only a crash can come here
	r := a.newRun(child, note)
	r.watch = watch.New(a.watchOptions(r, o.cols, o.rows))
	r.watch.Screen().SetColors(*a.ws.colors.Load())

	a.mu.Lock()
	first := a.run == nil
	a.run, a.conversation, a.ending = r, o.conversation, ""
	r.dialogBase, r.doubtful = a.dialogs, o.outcome == kind.Same && !o.conversation.Begun
	a.record(r, o.offset, o.after)
	r.observe(detect.Foreground{Argv: a.argv()})
	r.observe(detect.Configure{Thresholds: a.ws.tuning.current().thresholds})
	a.ws.hub.Publish(wire.Event{
		Kind: o.event, ID: a.id, Name: a.name, Runtime: runtimePTY, CLI: string(a.spec.CLI), PID: child.PID,
		Parent: a.ws.nameOf(a.parent), RestartCount: a.restarts, Offset: o.offset,
	})
	a.judge(r)
	a.publish()
	a.ws.list(a)
	a.probeSoon(r)
	if first {
		for _, p := range a.queue {
			a.announcePrompt(wire.KindQueued, p)
		}
		a.takeUpQueue(false)
	}
	a.startDispatch()
	a.mu.Unlock()
	a.painted.wake()
	go a.read(r, ring)
	a.RefreshBranch()
	return nil
}

func (w *Workspace) createRing(agentID string, offset int64) (*ptyio.Ring, error) {
	if err := w.opt.Paths.Prepare(); err != nil { // a cleaner may have been
		return nil, err
	}
	ring, err := ptyio.CreateRing(w.opt.Paths.Ring(agentID), offset)
	if err != nil {
		return nil, fmt.Errorf("creating the output buffer: %w", err)
	}
	return ring, nil
}

// take gives output to the screen, the recording and the subscribers. It needs a.mu.
func (a *Agent) take(r *run, output []byte) {
	r.outputAt = r.now()
	r.recorder.Add(record.Output, r.outputAt, output)
	r.stream.Write(output)
	if err := r.watch.Output(r.outputAt, output); err != nil {
		slog.Error("an agent's terminal failed", "agent", a.id, "error", err)
	}
	r.keyframeIfDue()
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
		a.take(r, output)
		a.schedule(r)
		a.probeSoon(r)
		a.restSoon(r, restTime)
		a.mu.Unlock()
		a.painted.wake()
		r.recorder.Pace(ptyio.RingSpare)
	}
	status := <-exit

	if !a.restarting.Load() {
		a.ws.opt.Post.Ended(a.id)
	}
	a.mu.Lock()
	r.exit, r.exitedAt = &status, time.Now()
	r.stream.End()
	r.watch.Screen().Release()
	r.watch.Screen().ResetInput()
	startOver := a.closeConversation(r)
	a.observe(r, detect.Exit{})
	r.keyframe(true)
	a.publish()
	a.mu.Unlock()
	a.painted.wake()

	// Until its last screen is on the disk, a new server would need the ring and the PTY.
	r.recorder.Sync(syncLimit)
	_ = a.file.Save() // the next server has the exit from the keeper
	a.ws.keeper.Release(r.child)
	ring.Remove()
	if close(r.done); startOver {
		a.startOver()
	}
}

// restSoon needs a.mu.
func (a *Agent) restSoon(r *run, after time.Duration) {
	if r.resting {
		return
	}
	r.resting = true
	time.AfterFunc(after, func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		r.resting = false
		if quiet := r.now() - r.outputAt; quiet < restTime {
			a.restSoon(r, restTime-quiet)
		} else {
			r.watch.Screen().Rest()
		}
	})
}

// notified handles what a program says beside drawing. It runs under a.mu.
func (a *Agent) notified(r *run, e screen.Event) {
	switch {
	case e.Kind == screen.Clipboard && !r.replaying:
		a.ws.opt.Tell(wire.Event{Kind: wire.KindClipboard, ID: a.id, Text: wire.Bytes(e.Data)})
	case e.Kind == screen.Modes:
		r.modesOf = r.child.PTY.Foreground()
	}
}
