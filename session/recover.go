package session

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"tiller/detect"
	"tiller/ptyio"
	"tiller/ptyio/keeper"
	"tiller/session/internal/store"
	"tiller/session/record"
	"tiller/session/watch"
	"tiller/session/wire"
)

// handOverLimit is how long an upgrade waits for a prompt that is being typed.
const handOverLimit = 15 * time.Second

// recoverAll takes up the agents that the keeper has held since the last server.
func (w *Workspace) recoverAll(held []*keeper.Child) {
	w.saved.Sweep()
	if len(held) == 0 {
		w.sweep()
	}
	var group sync.WaitGroup
	unfinished := map[*Agent]store.Ending{}
	slots := make(chan struct{}, runtime.NumCPU())
	for _, child := range held {
		var note launchNote
		if err := json.Unmarshal(child.Note, &note); err != nil {
			slog.Error("an agent cannot be taken over, and runs on unseen", "pid", child.PID, "error", err)
			continue
		}
		s, err := w.saved.Load(child.ID)
		if err != nil {
			w.saved.SetAside(child.ID)
			s = note.Agent
		}
		if s.Run.PID != child.PID { // the last server had only just started it
			if s.Ending == store.Restart || s.Ending == store.RestartFresh {
				s.Ending = ""
			}
			s.Run, s.Conversation, s.Restarts = note.Agent.Run, note.Agent.Conversation, note.Agent.Restarts
			s.Run.TurnRow = -1
		}
		a := w.newAgent(s, note.Agent.Spec)
		a.forgetful, a.ending = err != nil || s.Behind, s.Ending
		if err != nil {
			w.Warn(a.id, fmt.Sprintf("%s goes on, but prompts that were queued for it may be lost: its file could not be read (%v)", a.name, err))
		}
		a.restarting.Store(s.Ending == store.Restart || s.Ending == store.RestartFresh)
		a.followsAuth.Store(s.FollowsAuth || note.Agent.FollowsAuth)
		a.mailbox = w.opt.Post.Open(a.id, a.name, note.Agent.Mailbox)
		if child.Drained {
			w.opt.Post.Ended(a.id)
		}
		slots <- struct{}{}
		group.Go(func() {
			a.recoverRun(child, note, s)
			<-slots
		})
		if done := s.Ending == store.Kill && child.Drained; s.Ending != "" && !done {
			unfinished[a] = s.Ending
		}
	}
	group.Wait()
	for a, ending := range unfinished {
		go a.finish(ending)
	}
}

// sweep removes what agents left in the runtime folder when both the server and the keeper died.
func (w *Workspace) sweep() {
	dir := w.opt.Paths.RuntimeDir()
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		id, _, _ := strings.Cut(e.Name(), ".")
		if path := filepath.Join(dir, e.Name()); path == w.opt.Paths.Ring(id) || path == w.opt.Paths.Journal(id) {
			_ = os.RemoveAll(path) // it is only litter
		}
	}
}

func (a *Agent) recoverRun(child *keeper.Child, note launchNote, s store.Agent) {
	r := a.newRun(child, note)
	r.ended, r.answer, r.problem, r.tenant = s.Run.Ended || s.Ending != "" && s.Run.Exit == nil, s.Run.Answer.Value, s.Run.Problem, tenant{s.Run.LastProgram, s.Run.LastProgramAgent}
	r.turn = turn{id: s.Run.TurnPrompt, text: s.Run.TurnText.Value, row: s.Run.TurnRow, began: s.Run.TurnBegan}
	if s.Run.Draft {
		r.typing.draft = 1
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.run, r.replaying = r, true
	p := player{agent: a, options: a.watchOptions(r, s.Run.Cols, s.Run.Rows), offset: note.Offset, last: note.After}
	p.playSafely()
	r.watch, r.outputAt = p.watch, p.outputAt

	var ring *ptyio.Ring
	if child.Drained {
		a.record(r, p.offset, p.last)
		r.exit, r.exitedAt = new(<-child.Exited), time.Now()
		r.watch.Observe(r.now(), detect.Exit{})
		r.replaying = false
		close(r.done)
	} else {
		ring = a.catchUp(r, p.offset, p.last)
	}

	// The verdict is the last server's, so it is no news.
	r.watch.CatchUp(r.now(), nil)
	r.verdict, r.dialogBase = r.watch.AdvanceNow(r.now()), a.dialogs
	if now, was := DialogOf(r.verdict.Dialog), s.Run.Dialog; now != nil && was != nil && now.Question == was.Question && deref(now.Subject) == deref(was.Subject) {
		r.dialogBase = was.ID - now.ID
	}
	a.setSnooze(s.Snooze)
	a.publish()
	a.ws.list(a)
	if s.Run.Answer.Lost != nil {
		r.answer = r.readAnswer()
	}
	a.takeUpQueue(child.PID == s.Run.PID)
	if a.judge(r); ring != nil {
		a.probeSoon(r)
		a.restSoon(r, restTime)
		go a.read(r, ring)
	}
	go a.RefreshBranch()
}

func deref(text *string) string {
	if text == nil {
		return ""
	}
	return *text
}

// catchUp takes in what is in the ring and not yet in the recording. It needs a.mu.
func (a *Agent) catchUp(r *run, recorded int64, last time.Time) *ptyio.Ring {
	var unrecorded []byte
	from := recorded
	ring, err := ptyio.OpenRing(a.ws.opt.Paths.Ring(a.id))
	if err == nil {
		unrecorded, from = ring.Since(recorded)
	} else if ring, err = a.ws.createRing(a.id, recorded); err != nil {
		slog.Warn("an agent's output is not safe from the next crash", "agent", a.id, "error", err)
		ring = ptyio.MemoryRing(recorded)
	}
	r.watch.CatchUp(r.now(), nil) // the checkpoint must hold what the last server knew
	a.record(r, from, last)
	if len(unrecorded) > 0 {
		a.take(r, unrecorded)
	}
	r.watch.AdvanceNow(r.now()) // so that the markers on the screen count as old
	// The last server never saw the rest, so its queries are still open.
	r.replaying = false
	if unseen := ring.Salvage(); len(unseen) > 0 {
		a.take(r, unseen)
	}
	if cols, rows := r.child.PTY.Size(); cols > 0 {
		if oldCols, oldRows := r.watch.Screen().Size(); cols != oldCols || rows != oldRows {
			r.watch.Resize(r.now(), cols, rows)
			r.recorder.Resize(r.now(), cols, rows)
		}
	}
	if group := r.child.PTY.Foreground(); from != recorded && group > 0 {
		_ = unix.Kill(-group, unix.SIGWINCH) // some output is lost, and this asks for a repaint
	}
	return ring
}

// player rebuilds a run's Watch from its checkpoint and what was recorded after it.
type player struct {
	agent   *Agent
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
			slog.Error("an agent's screen could not be rebuilt", "agent", p.agent.id, "error", fmt.Sprintf("%v\n%s", cause, debug.Stack()))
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
	w.Observe(0, detect.Foreground{Argv: p.agent.argv()})
}

func (p *player) play() {
	w, id, from := p.agent.ws, p.agent.id, time.Now().AddDate(1, 0, 0)
	if c, ok := record.LastCheckpoint(w.opt.Paths.Journal(id)); ok && c.Time.After(p.last) {
		restored, err := watch.Restore(p.options, c.Clock, c.Data)
		if err != nil {
			slog.Warn("an agent's scrollback is lost", "agent", id, "error", err)
		} else {
			p.watch, p.offset, p.last, p.outputAt, from = restored, c.End, c.Time, c.Clock, c.Time
		}
	}
	for e := range record.Open(w.store.Folder(id), w.opt.Paths.Journal(id)).From(from) {
		if !e.Time.After(p.last) {
			continue
		}
		if e.Kind == record.Keyframe && (p.watch == nil || e.End != p.offset) {
			if restored, err := watch.RestoreScreen(p.options, e.Data); err == nil {
				p.begin(restored)
			}
		}
		if p.offset, p.last = e.End, e.Time; p.watch != nil {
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

// HandOver readies the workspace for the next server: nothing is half typed and
// all is on the disk. The process must then exit, as every agent stays locked.
func (w *Workspace) HandOver() {
	w.naming.Lock()
	agents, done := w.Agents(), make(chan struct{})
	var group sync.WaitGroup
	for _, a := range agents {
		group.Go(func() {
			a.life.Lock()
			a.steering.Lock()
			a.disarm()
			for r := a.current(); !r.input.empty() && a.Info().State != wire.Exited; {
				time.Sleep(passingPoll)
			}
			a.syncRecording()
			_ = a.file.Save() // the last one is safe to go on from
		})
	}
	go func() {
		group.Wait()
		w.settling.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(handOverLimit):
	}
}
