package watch

import (
	"errors"
	"io"
	"regexp"
	"sync"
	"time"

	"tiller/detect"
	"tiller/ptyio/cast"
	"tiller/ptyio/screen"
)

// Replay judges a recording on its own clock, to the duration in its header. It
// calls changed with the first verdict and at each change of state, dialog or stuck reason.
func Replay(r *cast.Reader, o detect.Options, changed func(t time.Duration, v detect.Verdict)) error {
	w := New(Options{Screen: screen.Options{Cols: r.Header.Cols, Rows: r.Header.Rows}, Detect: o})
	if r.Header.Command != "" {
		w.Observe(0, detect.Foreground{Argv: []string{"sh", "-c", r.Header.Command}})
	}
	advance := w.changesTo(changed)
	for end := time.Duration(0); ; {
		e, err := r.Next()
		if errors.Is(err, io.EOF) {
			// Without a duration, the last frame must still be looked at.
			advance(max(r.Header.Duration, end+sampleGap))
			return nil
		} else if err != nil {
			return err
		}
		end = e.Time
		advance(e.Time)
		switch e.Kind {
		case cast.Output:
			// The emulator recovers from its own failures, as it does live.
			_ = w.Output(e.Time, []byte(e.Data))
		case cast.Resize:
			w.Resize(e.Time, e.Cols, e.Rows)
		case cast.Input:
			if !terminalReplies().MatchString(e.Data) {
				w.Observe(e.Time, detect.Input{})
			}
		case cast.Observation:
			w.ObserveNote(e.Time, []byte(e.Data))
		case cast.Marker:
		}
	}
}

// Timed is an observation, and when it was made.
type Timed struct {
	At time.Duration
	detect.Observation
}

// ReplayObservations is Replay for an agent whose screen was not kept. They must be in order of time.
func ReplayObservations(all []Timed, o detect.Options, changed func(t time.Duration, v detect.Verdict)) {
	w := New(Options{Screen: screen.Options{Cols: 1, Rows: 1}, Detect: o})
	advance := w.changesTo(changed)
	for _, next := range all {
		advance(next.At)
		w.Observe(next.At, next.Observation)
		advance(next.At)
	}
}

// changesTo returns a function that catches up to a time, and tells of each change on the way.
func (w *Watch) changesTo(changed func(t time.Duration, v detect.Verdict)) (advance func(until time.Duration)) {
	var last outline
	return func(until time.Duration) {
		w.CatchUp(until, func(at time.Duration, v detect.Verdict) {
			if outlineOf(v) != last {
				last = outlineOf(v)
				changed(at, v)
			}
		})
	}
}

// outline is the part of a verdict whose changes are worth telling.
type outline struct {
	state  detect.State
	dialog int
	reason detect.Reason
}

func outlineOf(v detect.Verdict) outline {
	o := outline{state: v.State}
	if v.Dialog != nil {
		o.dialog = v.Dialog.ID
	}
	if v.Stuck != nil {
		o.reason = v.Stuck.Reason
	}
	return o
}

// terminalReplies matches input that is all answers to queries and focus reports.
var terminalReplies = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\x1b\[(?:[IO]|[?>][\d;]*[cumn]|[\d;]+[Rnt]|\??[\d;]*\$y)|\x1b[\]P_][^\a\x1b]*(?:\a|\x1b\\))*$`)
})
