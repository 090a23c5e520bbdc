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
	var last outline
	advance := func(until time.Duration) {
		w.CatchUp(until, func(at time.Duration, v detect.Verdict) {
			if outlineOf(v) != last {
				last = outlineOf(v)
				changed(at, v)
			}
		})
	}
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
