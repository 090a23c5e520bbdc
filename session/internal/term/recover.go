package term

import (
	"fmt"
	"log/slog"
	"reflect"
	"runtime/debug"
	"time"

	"golang.org/x/sys/unix"

	"tiller/config"
	"tiller/detect"
	"tiller/ptyio"
	"tiller/ptyio/keeper"
	"tiller/session/internal/store"
	"tiller/session/record"
	"tiller/session/watch"
)

// CreateRing makes the ring of an agent that has written so much.
func CreateRing(paths config.Workspace, agentID string, offset int64) (*ptyio.Ring, error) {
	if err := paths.Prepare(); err != nil { // a cleaner may have been
		return nil, err
	}
	ring, err := ptyio.CreateRing(paths.Ring(agentID), offset)
	if err != nil {
		return nil, fmt.Errorf("creating the output buffer: %w", err)
	}
	return ring, nil
}

// Recover returns the terminal of a process that an earlier server had, from its recording, its ring
// and its agent's file. It is silent until Announce. If the child is Drained, it is closed already.
func Recover(child *keeper.Child, start Start, saved store.Agent, opt Options) *Term {
	t, run := newTerm(child, start, opt), saved.Run
	t.turn = turn{
		Turn: Turn{Prompt: run.TurnPrompt, Text: run.TurnText.Value}, row: run.TurnRow, began: run.TurnBegan,
		awaited: saved.InTurn(), answer: run.Answer.Value, partial: run.AnswerPartial,
	}
	t.operator.last = lastProgram{run.LastProgram, run.LastProgramAgent}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.replaying = true
	p := player{opt: opt, options: t.watchOptions(opt, run.Cols, run.Rows), offset: start.Offset, last: start.After}
	p.playSafely()
	t.watch, t.outputAt = p.watch, p.outputAt
	if child.Drained {
		t.record(opt, p.offset, p.last)
		t.exit, t.replaying = new(<-child.Exited), false
		t.watch.Observe(t.clock.now(), detect.Exit{})
		close(t.done)
	} else {
		t.catchUp(opt, p.offset, p.last)
		t.restSoon()
	}

	// The verdict is the last server's, so it is no news, and its dialog keeps its id.
	t.watch.CatchUp(t.clock.now(), nil)
	t.verdict = t.watch.AdvanceNow(t.clock.now())
	if now, was := t.dialog(), run.Dialog; now != nil && was != nil && now.Question == was.Question && reflect.DeepEqual(now.Subject, was.Subject) {
		t.dialogBase += was.ID - now.ID
	}
	if run.Answer.Lost != nil {
		t.turn.answer, t.turn.partial = t.readAnswer()
	}
	// The part of a prompt that was cut off may be on a line which the next would finish.
	cutOff := saved.CutOff() && run.PID == child.PID
	switch {
	case cutOff && t.child.PTY.LineLimit() > 0 && !run.Draft:
		t.writer.add([]byte{killLine})
		t.note(detect.Input{Fresh: true})
	case cutOff || run.Draft:
		t.note(detect.Input{})
	}
	return t
}

// catchUp takes in what is in the ring and not yet in the recording.
func (t *Term) catchUp(opt Options, recorded int64, last time.Time) {
	var (
		unrecorded []byte
		err        error
	)
	from, id := recorded, opt.Agent.ID
	if t.ring, err = ptyio.OpenRing(opt.Paths.Ring(id)); err == nil {
		unrecorded, from = t.ring.Since(recorded)
	} else if t.ring, err = CreateRing(opt.Paths, id, recorded); err != nil {
		slog.Warn("an agent's output is not safe from the next crash", "agent", id, "error", err)
		t.ring = ptyio.MemoryRing(recorded)
	}
	t.watch.CatchUp(t.clock.now(), nil) // the checkpoint must hold what the last server knew
	t.record(opt, from, last)
	if len(unrecorded) > 0 {
		t.take(unrecorded)
	}
	t.watch.AdvanceNow(t.clock.now()) // so that the markers on the screen count as old
	// The last server never saw the rest, so its queries are still open.
	t.replaying = false
	if unseen := t.ring.Salvage(); len(unseen) > 0 {
		t.take(unseen)
	}
	cols, rows := t.child.PTY.Size()
	if oldCols, oldRows := t.watch.Screen().Size(); cols > 0 && (cols != oldCols || rows != oldRows) {
		t.watch.Resize(t.clock.now(), cols, rows)
		t.tape.Resize(t.clock.now(), cols, rows)
	}
	if group := t.child.PTY.Foreground(); from != recorded && group > 0 {
		_ = unix.Kill(-group, unix.SIGWINCH) // some output is lost, and this asks for a repaint
	}
}

// player rebuilds a run's Watch from its checkpoint and what was recorded after it.
type player struct {
	opt     Options
	options watch.Options

	watch    *watch.Watch
	offset   int64
	last     time.Time // of the last entry played, at first that of the run before
	outputAt time.Duration
}

// playSafely falls back on a blank screen: what killed the last server must not kill every next one.
func (p *player) playSafely() {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("an agent's screen could not be rebuilt", "agent", p.opt.Agent.ID, "error", fmt.Sprintf("%v\n%s", cause, debug.Stack()))
			p.watch = nil
		}
		if p.watch == nil {
			p.begin(watch.New(p.options))
		}
	}()
	p.play()
}

func (p *player) begin(w *watch.Watch) {
	p.watch = w
	w.Observe(0, detect.Foreground{Argv: p.opt.Agent.Argv})
}

func (p *player) play() {
	id, from := p.opt.Agent.ID, time.Now().AddDate(1, 0, 0)
	if c, ok := record.LastCheckpoint(p.opt.Paths.Journal(id)); ok && c.Time.After(p.last) {
		restored, err := watch.Restore(p.options, c.Clock, c.Data)
		if err != nil {
			slog.Warn("an agent's scrollback is lost", "agent", id, "error", err)
		} else {
			p.watch, p.offset, p.last, p.outputAt, from = restored, c.End, c.Time, c.Clock, c.Time
		}
	}
	for e := range record.Open(p.opt.Recordings.Folder(id), p.opt.Paths.Journal(id)).From(from) {
		if !e.Time.After(p.last) {
			continue
		}
		if e.Kind == record.Keyframe && (p.watch == nil || e.End != p.offset) {
			if restored, err := watch.RestoreScreen(p.options, e.Data); err == nil {
				p.begin(restored)
			}
		}
		p.offset, p.last = e.End, e.Time
		if p.watch != nil {
			p.apply(e)
		}
	}
}

func (p *player) apply(e record.Entry) {
	p.watch.CatchUp(e.Clock, nil)
	switch e.Kind {
	case record.Output:
		p.outputAt = e.Clock
		_ = p.watch.Output(e.Clock, e.Data) // the last server has logged it
	case record.Resize:
		cols, rows := e.Size()
		p.watch.Resize(e.Clock, cols, rows)
	case record.Observation:
		p.watch.ObserveNote(e.Clock, e.Data)
	default:
	}
}
