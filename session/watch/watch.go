// Package watch joins a screen and a detector on one clock. It decides when the
// screen is worth sampling, and does no I/O, so that a live agent and a recording
// are judged by the same code.
//
// It is a part of the tiller application, not an API.
package watch

import (
	"bytes"
	"time"

	"tiller/detect"
	"tiller/ptyio/screen"
)

const (
	// sampleDelay lets a burst of writes finish before the screen is sampled.
	sampleDelay = 40 * time.Millisecond
	// sampleGap is the least time between two samples, which bounds the cost of a busy pane.
	sampleGap = 250 * time.Millisecond
	// holdLimit is how long a synchronized frame may stay open, as in tmux.
	holdLimit = time.Second
	// repaintWindow is how long a program takes to draw itself again after a resize or an erase.
	repaintWindow = 750 * time.Millisecond
)

// Options configure a Watch. The screen's Notify and Scrolled are still called.
type Options struct {
	Screen screen.Options
	Detect detect.Options
	Marker func(id string) // may be nil; gets each outbox marker that appears
}

// Watch follows one agent. Times are awake time since it started. A Watch is
// not safe for concurrent use.
type Watch struct {
	screen   *screen.Screen
	detector *detect.Detector
	frames   framer
	markers  markers
	now      time.Duration
	scrolled int // rows that have left the screen

	dirty    bool
	sampleAt time.Duration // when to sample, if dirty; otherwise the earliest next sample
	hold     uint64        // the synchronized frame that is open, or 0
	holdAt   time.Duration

	resizedUntil, clearedUntil time.Duration
}

// New returns a Watch with an empty screen.
func New(o Options) *Watch {
	w := prepare(&o)
	w.screen = screen.New(o.Screen)
	return w
}

// prepare returns a Watch that lacks only its screen, and makes the options lead to it.
func prepare(o *Options) *Watch {
	w := &Watch{detector: detect.New(o.Detect), markers: markers{found: o.Marker}}
	notify, scrolled := o.Screen.Notify, o.Screen.Scrolled
	o.Screen.Notify = func(e screen.Event) {
		w.signal(e)
		if notify != nil {
			notify(e)
		}
	}
	o.Screen.Scrolled = func(text string, wrapped bool) {
		w.scrolled++
		head := w.frames.head
		w.frames.scroll(text, wrapped)
		if w.frames.head == "" {
			w.markers.scroll(head + text)
		}
		if scrolled != nil {
			scrolled(text, wrapped)
		}
	}
	return w
}

// Screen returns the screen, to read. Write and resize it through the Watch.
func (w *Watch) Screen() *screen.Screen { return w.screen }

// Output takes in what the agent wrote. An error means that the emulator failed and reset itself.
func (w *Watch) Output(now time.Duration, p []byte) error {
	w.touch(now)
	w.frames.bytes += len(p)
	if clears(p) {
		w.clearedUntil = now + repaintWindow
	}
	err := w.screen.Write(p)
	if hold := w.screen.Hold(); hold != w.hold {
		w.hold, w.holdAt = hold, now
	}
	return err
}

// clears looks for the sequences' last byte, as their first is everywhere in coloured output.
func clears(p []byte) bool {
	for {
		before, after, found := bytes.Cut(p, []byte("J"))
		if !found || bytes.HasSuffix(before, []byte("\x1b[2")) || bytes.HasSuffix(before, []byte("\x1b[3")) {
			return found
		}
		p = after
	}
}

// Resize changes the size of the screen. The repaint that follows is neither progress nor a repeat.
func (w *Watch) Resize(now time.Duration, cols, rows int) {
	if v := w.screen.View(); v.Cols == cols && len(v.Lines) == rows {
		return
	}
	if w.dirty {
		w.sample(now)
	}
	w.touch(now)
	w.resizedUntil = now + repaintWindow
	w.screen.Resize(cols, rows)
}

// Observe passes on something learnt from outside the terminal.
func (w *Watch) Observe(now time.Duration, o detect.Observation) {
	if _, last := o.(detect.Exit); last && w.dirty {
		w.sample(now)
	}
	w.detector.Observe(now, o)
}

// Advance does what is due and returns the verdict as of now.
func (w *Watch) Advance(now time.Duration) detect.Verdict {
	if w.hold != 0 && now >= w.holdAt+holdLimit {
		w.screen.Release()
		w.hold = 0
		w.touch(now)
	}
	if w.dirty && now >= w.sampleAt {
		w.sample(now)
	}
	return w.detector.Advance(now)
}

// AdvanceNow is Advance for a caller about to type: it samples a changed screen at once.
func (w *Watch) AdvanceNow(now time.Duration) detect.Verdict {
	if w.dirty {
		w.sample(now)
	}
	return w.Advance(now)
}

// Due returns when Advance next has work. It is false for a settled agent.
func (w *Watch) Due() (at time.Duration, ok bool) {
	at, ok = w.detector.Due()
	if w.dirty {
		at, ok = min(at, w.sampleAt), true
	}
	if w.hold != 0 {
		at, ok = min(at, w.holdAt+holdLimit), true
	}
	return at, ok
}

func (w *Watch) touch(now time.Duration) {
	w.now = now
	if !w.dirty {
		w.dirty, w.sampleAt = true, max(w.sampleAt, now+sampleDelay)
	}
}

func (w *Watch) sample(now time.Duration) {
	f := w.frames.take(w.view())
	f.Pastes = w.screen.Pastes()
	// Judged by the last write, so that a late sample does not change what it sees.
	f.Resized, f.Cleared = w.now < w.resizedUntil, w.now < w.clearedUntil
	w.dirty, w.sampleAt = false, now+sampleGap
	w.markers.see(f)
	w.detector.See(now, f)
}

func (w *Watch) signal(e screen.Event) {
	switch e.Kind {
	case screen.Title:
		w.detector.Observe(w.now, detect.Title{Text: e.Data})
	case screen.Bell:
		w.detector.Observe(w.now, detect.Bell{})
	case screen.Command:
		w.detector.Observe(w.now, detect.OSC{Code: e.Code, Data: e.Data})
	case screen.Reset:
		w.clearedUntil = w.now + repaintWindow
		w.detector.Observe(w.now, detect.Reset{})
	default:
	}
}
