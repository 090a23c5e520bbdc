package session

import (
	"encoding/json"
	"fmt"
	"iter"
	"time"

	"tiller/config"
	"tiller/detect"
	"tiller/session/record"
	"tiller/session/watch"
	"tiller/session/wire"
)

// syncLimit is how long a stalled disk may hold up whoever needs a recording whole.
const syncLimit = 2 * time.Second

func (w *Workspace) newStore() *record.Store {
	return &record.Store{
		Dir:    w.opt.Paths.Recordings(),
		Limits: func() config.Recording { return w.Settings().Recording },
		Live: func(id string) bool {
			a, err := w.Find(wire.Target{ID: id})
			return err == nil && a.Info().State != wire.Exited
		},
		Warn: func(err error) {
			w.Warn("", fmt.Sprintf("recording has stopped: %v. The agents go on, and it starts again once there is room", err))
		},
	}
}

// The lower-case methods of Agent and run in this file need a.mu.

func (a *Agent) meta() record.Meta {
	return record.Meta{ID: a.id, Name: a.name, Argv: a.argv(), Profile: a.spec.Profile}
}

// record starts the run's recording and its stream, with the screen as it is.
func (a *Agent) record(r *run, offset int64, after time.Time) {
	w := a.ws
	r.stream = w.hub.Open(a.id, a.name, offset)
	r.recorder = record.NewWriter(record.Options{
		Archive: w.store.Folder(a.id), Journal: w.opt.Paths.Journal(a.id), Offset: offset, After: after, Time: r.timeAt, Store: w.store,
	})
	if r.recorder.SetMeta(a.meta()); !r.child.Drained {
		r.keyframe(true)
	}
}

func (r *run) keyframe(withCheckpoint bool) {
	var checkpoint func() []byte
	if withCheckpoint {
		checkpoint = r.watch.Checkpoint()
	}
	r.recorder.Keyframe(r.now(), r.watch.Screen().Snapshot(false).Encode, checkpoint)
}

func (r *run) keyframeIfDue() {
	if due, checkpoint := r.recorder.Due(r.now()); due && r.exit == nil {
		r.keyframe(checkpoint)
	}
}

// observe tells the detector, and records that it was told.
func (r *run) observe(o detect.Observation) {
	now := r.now()
	r.watch.Observe(now, o)
	if activity, ok := o.(detect.Activity); ok {
		// Or a program that sleeps for weeks would be recorded all the while.
		if activity == r.activity && r.verdict.State != detect.Working {
			return
		}
		r.activity = activity
	}
	r.recorder.Add(record.Observation, now, watch.Note(o))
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

// mark records a verdict that differs from the run's in more than its evidence.
func (r *run) mark(v detect.Verdict) {
	m := markOf(v)
	if m == markOf(r.verdict) || r.child.Drained {
		return
	}
	if m.At = r.wallClock(r.now()); v.Stuck != nil && v.Dialog == nil {
		m.Text = v.Stuck.Evidence
	}
	data, _ := json.Marshal(m) // it holds only text and a time of today
	r.recorder.Mark(r.now(), data)
}

// syncRecording waits until the agent's recording holds all that it has written.
func (a *Agent) syncRecording() { a.current().recorder.Sync(syncLimit) }

// recordedOutput is the hub's Past.
func (w *Workspace) recordedOutput(agentID string, from int64) iter.Seq2[[]byte, int64] {
	return func(yield func([]byte, int64) bool) {
		if a, err := w.Find(wire.Target{ID: agentID}); err == nil {
			a.syncRecording()
		}
		for e := range record.Open(w.store.Folder(agentID), w.opt.Paths.Journal(agentID)).FromOffset(from) {
			if e.Kind == record.Output && e.End > from && !yield(e.Data, e.End) {
				return
			}
		}
	}
}
