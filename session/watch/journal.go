package watch

import (
	"encoding/json"
	"time"

	"tiller/detect"
)

// noted is an observation as it is recorded. One field is set. Of input, only the fact is kept.
type noted struct {
	Input      *detect.Input      `json:"input,omitempty"`
	Seen       *detect.Seen       `json:"seen,omitempty"`
	Ack        *detect.Ack        `json:"ack,omitempty"`
	Exit       *detect.Exit       `json:"exit,omitempty"`
	Foreground *detect.Foreground `json:"foreground,omitempty"`
	Activity   *detect.Activity   `json:"activity,omitempty"`
	Report     *detect.Report     `json:"report,omitempty"`
	Hook       *detect.Hook       `json:"hook,omitempty"`
	Thresholds *detect.Thresholds `json:"thresholds,omitempty"`
}

// Note encodes an observation for a recording.
func Note(o detect.Observation) []byte {
	var n noted
	switch o := o.(type) {
	case detect.Input:
		return []byte(`{"input":{}}`) // once for every key
	case detect.Seen:
		n.Seen = &o
	case detect.Ack:
		n.Ack = &o
	case detect.Exit:
		n.Exit = &o
	case detect.Foreground:
		n.Foreground = &o
	case detect.Activity:
		n.Activity = &o
	case detect.Report:
		n.Report = &o
	case detect.Hook:
		n.Hook = &o
	case detect.Configure:
		n.Thresholds = &o.Thresholds
	}
	data, _ := json.Marshal(n) // it holds only text and numbers
	return data
}

// ObserveNote is Observe for what Note returned. A note of an unknown kind is passed over.
func (w *Watch) ObserveNote(now time.Duration, note []byte) {
	var n noted
	switch err := json.Unmarshal(note, &n); {
	case err != nil:
	case n.Input != nil:
		w.Observe(now, *n.Input)
	case n.Seen != nil:
		w.Observe(now, *n.Seen)
	case n.Ack != nil:
		w.Observe(now, *n.Ack)
	case n.Exit != nil:
		w.Observe(now, *n.Exit)
	case n.Foreground != nil:
		w.Observe(now, *n.Foreground)
	case n.Activity != nil:
		w.Observe(now, *n.Activity)
	case n.Report != nil:
		w.Observe(now, *n.Report)
	case n.Hook != nil:
		w.Observe(now, *n.Hook)
	case n.Thresholds != nil:
		w.Observe(now, detect.Configure{Thresholds: *n.Thresholds})
	}
}

// CatchUp does, each at its own time, all that falls due up to a moment of a replay.
func (w *Watch) CatchUp(until time.Duration, each func(at time.Duration, v detect.Verdict)) {
	for at, ok := w.Due(); ok && at <= until; at, ok = w.Due() {
		if v := w.Advance(at); each != nil {
			each(at, v)
		}
	}
}
