// Package export turns a recording into asciicast v2.
package export

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"tiller/cli/internal/jsonline"
	"tiller/detect"
	"tiller/ptyio/cast"
	"tiller/session/watch"
	"tiller/session/wire"
	"tiller/tui"
)

// restartGap stands for the time between two runs, which may be days.
const restartGap = time.Second

type header struct {
	Version   int    `json:"version"`
	Width     int    `json:"width"`
	Height    int    `json:"height"`
	Timestamp int64  `json:"timestamp"`
	Title     string `json:"title"`
	Command   string `json:"command"`
	Env       struct {
		Term string `json:"TERM"`
	} `json:"env"`
}

type writer struct {
	out      io.Writer
	timeline wire.Timeline
	rules    *detect.Rules
	observed bool
	err      error

	begun       bool
	clock, time time.Duration // of the run, and of the cast; neither counts time asleep
	partial     []byte        // the start of a character
}

// Cast writes a whole recording. With observed, it has what the detector was told.
// Command lines lose their arguments, which the screen never showed; the rules say what of them must stay.
func Cast(ctx context.Context, out io.Writer, read func(context.Context, wire.ReadPage) (wire.Page, error), timeline wire.Timeline, rules *detect.Rules, observed bool) error {
	w := writer{out: out, timeline: timeline, rules: rules, observed: observed}
	// An agent that goes on writing must not make it endless.
	for page := (wire.Page{More: true}); page.More && w.err == nil && !page.Last.After(timeline.End); {
		if page, w.err = read(ctx, wire.ReadPage{Target: wire.Target{ID: timeline.ID}, After: page.Last}); w.err != nil {
			break
		}
		for _, e := range page.Entries {
			w.entry(e)
		}
	}
	if !w.begun && w.err == nil {
		return fmt.Errorf("the recording of %s is damaged, or is a later tiller's", timeline.Name)
	}
	return w.err
}

func (w *writer) event(kind cast.Kind, data string) {
	if w.err == nil && data != "" {
		// asciicast's events are arrays of mixed types.
		w.err = jsonline.Write(w.out, [3]any{float64(w.time.Microseconds()) / 1e6, kind, data})
	}
}

func (w *writer) entry(e wire.Entry) {
	clock := time.Duration(e.ClockUS) * time.Microsecond
	switch {
	case !w.begun && e.Screen == nil:
		return
	case !w.begun:
	case clock < w.clock:
		w.time += restartGap
	default:
		w.time += clock - w.clock
	}
	w.clock = clock
	switch {
	case e.Screen != nil:
		w.begin(e)
	case e.Output != nil:
		w.output(e.Output)
	case e.Cols > 0:
		w.event(cast.Resize, fmt.Sprintf("%dx%d", e.Cols, e.Rows))
	case e.Mark != nil && e.Mark.Stuck != "":
		w.event(cast.Marker, "stuck: "+e.Mark.Stuck)
	case e.Mark != nil:
		w.event(cast.Marker, string(e.Mark.State))
	case w.observed:
		w.event(cast.Observation, string(watch.WithoutArguments([]byte(e.Observed), w.rules)))
	}
}

func (w *writer) begin(e wire.Entry) {
	s, paint := e.Screen, ""
	if w.begun {
		w.event(cast.Resize, fmt.Sprintf("%dx%d", s.Cols, s.Rows))
		paint = ansi.ResetInitialState
	} else {
		h := header{Version: 2, Width: s.Cols, Height: s.Rows, Timestamp: e.At.Unix(), Title: w.timeline.Name, Command: strings.Join(w.rules.Outline(w.timeline.Argv), " ")}
		h.Env.Term = "xterm-256color"
		w.begun, w.err = true, jsonline.Write(w.out, h)
	}
	if s.Alt {
		paint += ansi.SetModeAltScreenSaveCursor
	}
	for y, row := range s.Lines {
		if len(row.Spans) > 0 {
			paint += ansi.CursorPosition(1, y+1) + tui.Styled(row)
		}
	}
	if paint != "" || s.Cursor.X+s.Cursor.Y > 0 {
		paint += ansi.CursorPosition(s.Cursor.X+1, s.Cursor.Y+1)
	}
	w.partial = nil
	w.event(cast.Output, paint)
}

// output holds back a character that is cut short, as JSON could not carry it.
func (w *writer) output(p []byte) {
	p = append(w.partial, p...)
	end := len(p)
	for back := 1; back < utf8.UTFMax && back <= len(p); back++ {
		if utf8.RuneStart(p[len(p)-back]) && !utf8.FullRune(p[len(p)-back:]) {
			end = len(p) - back
		}
	}
	w.event(cast.Output, string(p[:end]))
	w.partial = p[end:]
}
