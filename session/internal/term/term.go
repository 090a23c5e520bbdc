// Package term is one run of an agent: its PTY, the ring and recording that its
// output goes through, the screen and detector that it feeds, and its input.
//
// A Term has one lock. Its exported methods and its timers take it, and never
// wait for anything while they have it; its other methods run under it. Output,
// timers and typing so take turns, and Do can look and type as one step.
package term

import (
	"log/slog"
	"reflect"
	"sync"
	"time"

	"tiller/config"
	"tiller/detect"
	"tiller/ptyio"
	"tiller/ptyio/keeper"
	"tiller/ptyio/screen"
	"tiller/session/internal/hub"
	"tiller/session/internal/store"
	"tiller/session/record"
	"tiller/session/watch"
	"tiller/session/wire"
)

// EchoTime is how long a quick program takes to show a key. Work that would hold up the echo waits for as long.
const EchoTime = 2 * time.Millisecond

const (
	// restTime is how long after its last output a screen is packed away.
	restTime = 2 * time.Second
	// After a burst of so many bytes it is sooner, or many panes that fill at once would need twice the memory.
	burstSize     = 256 << 10
	burstRestTime = 50 * time.Millisecond
)

// Listener hears of a Term under that one's lock, so it must not wait or call back.
type Listener interface {
	StatusChanged(Status)
	SavedChanged()
	Painted()
	Scrolled(text string, wrapped bool)
	Marked(marker string, replayed bool) // an outbox marker has appeared
	Copied(text string)
	Entered(Line)
	// TurnEnded is for a turn that Keys began. The answer is empty unless it is TurnDone.
	TurnEnded(how, answer string)
}

// Options are what a Term needs of its agent and its workspace.
type Options struct {
	Agent      record.Meta
	Listener   Listener
	Paths      config.Workspace
	Recordings *record.Store
	Events     *hub.Hub
	Screen     screen.Options // its Scrollback and Version
	Colors     screen.Colors
	Detect     detect.Options
	LastDialog int // the highest dialog id of the agent's earlier runs
}

// Start is where a run begins, on the clocks and in its agent's recording.
type Start struct {
	Awake  time.Duration `json:"awake"` // by ptyio.Awake
	Epoch  time.Time     `json:"epoch"` // the same moment on the wall clock
	Offset int64         `json:"offset"`
	After  time.Time     `json:"after"`
}

// Term is one process and its terminal.
type Term struct {
	child    *keeper.Child
	argv     []string
	started  int64 // by ptyio.Started
	clock    clock
	listener Listener
	writer   *writer
	ring     *ptyio.Ring   // the reader's; nil if an earlier server has read all output
	done     chan struct{} // closed by Close

	mu         sync.Mutex
	watch      *watch.Watch
	tape       tape
	verdict    detect.Verdict
	dialogBase int // so that no two runs share a dialog id
	exit       *keeper.Exit
	outputAt   time.Duration
	replaying  bool // the output is old, so nothing answers it
	judging    alarm
	resting    alarm
	probe      probe
	operator   operator
	line       typedLine
	turn       turn
	pulse      pulse
}

func newTerm(child *keeper.Child, start Start, opt Options) *Term {
	return &Term{
		child: child, argv: opt.Agent.Argv, started: ptyio.Started(child.PID), clock: clockFrom(start), listener: opt.Listener,
		writer: &writer{pty: child.PTY}, done: make(chan struct{}), dialogBase: opt.LastDialog, turn: turn{row: -1},
	}
}

// New returns the terminal of a process that has just been started. It is silent until Announce.
func New(child *keeper.Child, ring *ptyio.Ring, start Start, cols, rows int, opt Options) *Term {
	t := newTerm(child, start, opt)
	t.ring, t.watch = ring, watch.New(t.watchOptions(opt, cols, rows))
	t.watch.Screen().SetColors(opt.Colors)
	t.record(opt, start.Offset, start.After)
	t.note(detect.Foreground{Argv: t.argv})
	t.note(detect.Configure{Thresholds: opt.Detect.Thresholds})
	return t
}

func (t *Term) watchOptions(opt Options, cols, rows int) watch.Options {
	o := watch.Options{Screen: opt.Screen, Detect: opt.Detect}
	o.Screen.Cols, o.Screen.Rows, o.Screen.Scrolled = cols, rows, t.listener.Scrolled
	o.Screen.Reply = func(reply []byte) {
		if !t.replaying {
			t.writer.add(reply) // a program that reads nothing loses its answers
		}
	}
	o.Screen.Notify = func(e screen.Event) {
		switch {
		case e.Kind == screen.Clipboard && !t.replaying:
			t.listener.Copied(e.Data)
		case e.Kind == screen.Modes:
			t.probe.modesOf = t.child.PTY.Foreground()
		}
	}
	o.Marker = func(id string) { t.listener.Marked(id, t.replaying) }
	return o
}

// Announce gives the listener the first status, and starts the timers.
func (t *Term) Announce() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.judge()
	t.publish()
	t.listener.Painted()
	if t.exit == nil {
		t.probeSoon()
	}
}

// ReadAll feeds the output to the screen, to the last byte, and returns how the process ended.
func (t *Term) ReadAll() keeper.Exit {
	exit := make(chan keeper.Exit, 1)
	go func() {
		exit <- <-t.child.Exited
		t.child.PTY.Finish()
	}()
	for {
		output, err := t.ring.Fill(t.child.PTY)
		if err != nil {
			break
		}
		t.mu.Lock()
		t.take(output)
		t.schedule()
		t.probeSoon()
		t.restSoon()
		t.mu.Unlock()
		t.listener.Painted()
		t.tape.Pace(ptyio.RingSpare)
	}
	status := <-exit
	t.mu.Lock()
	defer t.mu.Unlock()
	t.watch.Screen().Release()
	return status
}

// take gives output to the screen, the recording and the subscribers.
func (t *Term) take(output []byte) {
	t.outputAt = t.clock.now()
	t.tape.Add(record.Output, t.outputAt, output)
	t.tape.stream.Write(output)
	if err := t.watch.Output(t.outputAt, output); err != nil {
		slog.Error("an agent's terminal failed", "pid", t.child.PID, "error", err)
	}
	t.keyframeIfDue()
}

// MarkExited follows ReadAll. It returns once the last screen is on the disk.
func (t *Term) MarkExited(exit keeper.Exit) {
	t.mu.Lock()
	t.exit = &exit
	t.tape.stream.End()
	t.watch.Screen().ResetInput()
	t.observe(detect.Exit{})
	t.keyframe(true)
	t.publish()
	t.mu.Unlock()
	t.listener.Painted()
	t.SyncRecording()
}

// Close follows MarkExited, once no later server would need the ring.
func (t *Term) Close() {
	t.ring.Remove()
	close(t.done)
}

// Done is closed by Close.
func (t *Term) Done() <-chan struct{} { return t.done }

func (t *Term) restAt() time.Duration {
	if t.watch.Screen().Unpacked() > burstSize {
		return t.outputAt + burstRestTime
	}
	return t.outputAt + restTime
}

func (t *Term) restSoon() {
	if t.resting.armed() && t.resting.due <= t.restAt() {
		return
	}
	t.resting.set(&t.mu, t.clock, t.restAt(), func() {
		if t.clock.now() < t.restAt() {
			t.restSoon()
		} else {
			t.watch.Screen().Rest()
		}
	})
}

// judge brings the verdict up to date.
func (t *Term) judge() {
	now, held := t.clock.now(), t.watch.Screen().Hold() != 0
	verdict := t.watch.Advance(now)
	if held && t.watch.Screen().Hold() == 0 {
		t.listener.Painted()
	}
	if !reflect.DeepEqual(verdict, t.verdict) {
		if !t.child.Drained {
			t.tape.mark(t.clock, t.verdict, verdict)
		}
		t.verdict = verdict
		t.publish()
	}
	input := t.watch.InputState()
	if t.operator.noteProgram(input, verdict, &t.probe, now) {
		t.listener.SavedChanged()
	}
	t.pulse.note(input.ProgressAt)
	t.followTurn(input)
	t.keyframeIfDue()
	t.schedule()
}

// schedule arms the timer for the detector's next work. An idle agent has none.
func (t *Term) schedule() {
	if due, ok := t.watch.Due(); ok {
		t.judgeAt(max(due, t.operator.keyAt+EchoTime))
	}
}

func (t *Term) judgeAt(due time.Duration) {
	if t.exit == nil && (!t.judging.armed() || due < t.judging.due) {
		t.judging.set(&t.mu, t.clock, due, t.judgeIfRunning)
	}
}

func (t *Term) judgeIfRunning() {
	if t.exit == nil {
		t.judge()
	}
}

// Save fills in what a later server needs to go on with the run, beyond its status.
func (t *Term) Save(run *store.Run) {
	t.mu.Lock()
	defer t.mu.Unlock()
	n, o := &t.turn, &t.operator
	run.Cols, run.Rows = t.watch.Screen().Size()
	run.Started, run.LastProgram, run.LastProgramAgent = t.started, o.last.name, o.last.agent
	run.TurnPrompt, run.TurnText.Value, run.TurnRow, run.TurnBegan, run.Answer.Value = n.Prompt, n.Text, n.row, n.began, n.answer
	run.AnswerPartial = n.partial
}

var errExited = &wire.Error{Code: wire.CodeExited, Message: "has exited"}
