package term

import (
	"encoding/json"
	"time"

	"tiller/detect"
	"tiller/session/internal/hub"
	"tiller/session/record"
	"tiller/session/watch"
	"tiller/session/wire"
)

// syncLimit is how long a stalled disk may hold up whoever needs a recording whole.
const syncLimit = 2 * time.Second

// tape is where a run's output goes beside its screen: its recording, and the event stream.
type tape struct {
	*record.Writer
	stream   *hub.Stream
	activity detect.Activity // the last that was recorded
}

// record starts the tape, with the screen as it is.
func (t *Term) record(opt Options, offset int64, after time.Time) {
	id := opt.Agent.ID
	t.tape.stream = opt.Events.Open(id, opt.Agent.Name, offset)
	t.tape.Writer = record.NewWriter(record.Options{
		Archive: opt.Recordings.Folder(id), Journal: opt.Paths.Journal(id), Offset: offset, After: after, Time: t.clock.timeAt, Store: opt.Recordings,
	})
	t.tape.SetMeta(opt.Agent)
	if !t.child.Drained {
		t.keyframe(true)
	}
}

func (t *Term) keyframe(withCheckpoint bool) {
	var checkpoint func() []byte
	if withCheckpoint {
		checkpoint = t.watch.Checkpoint()
	}
	t.tape.Keyframe(t.clock.now(), t.watch.Screen().Snapshot(false).Encode, checkpoint)
}

func (t *Term) keyframeIfDue() {
	if due, checkpoint := t.tape.Due(t.clock.now()); due && t.exit == nil {
		t.keyframe(checkpoint)
	}
}

// AgeRecording lets the age limit reach what a quiet program wrote long ago.
func (t *Term) AgeRecording() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.exit == nil && t.tape.Aged() {
		t.keyframe(true)
	}
}

func (p *tape) note(now time.Duration, o detect.Observation, state detect.State) {
	if activity, ok := o.(detect.Activity); ok {
		// Or a program that sleeps for weeks would be recorded all the while.
		if activity == p.activity && state != detect.Working {
			return
		}
		p.activity = activity
	}
	p.Add(record.Observation, now, watch.Note(o))
}

func markOf(v detect.Verdict) wire.Mark {
	m := wire.Mark{State: wire.State(v.State)}
	if v.Dialog != nil {
		m.Text = v.Dialog.Question
	}
	if v.Stuck != nil {
		m.Stuck = string(v.Stuck.Reason)
	}
	return m
}

// mark records a verdict that differs from the last in more than its evidence.
func (p *tape) mark(c clock, last, v detect.Verdict) {
	m := markOf(v)
	if m == markOf(last) {
		return
	}
	m.At = c.date(c.now())
	if v.Stuck != nil && v.Dialog == nil {
		m.Text = v.Stuck.Evidence
	}
	data, _ := json.Marshal(m) // it holds only text and a time of today
	p.Mark(c.now(), data)
}

// SyncRecording waits until the recording holds all that the program has written.
func (t *Term) SyncRecording() { t.tape.Sync(syncLimit) }

// Rename gives the recording and the stream the agent's new name.
func (t *Term) Rename(agent record.Meta) {
	t.tape.stream.Rename(agent.Name)
	t.tape.SetMeta(agent)
}

// Recorded returns where the agent's next run goes on with the recording.
func (t *Term) Recorded() Start { return Start{Offset: t.tape.Offset(), After: t.tape.Last()} }
