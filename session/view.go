package session

import (
	"log/slog"
	"strconv"
	"strings"

	"tiller/ptyio/screen"
	"tiller/session/wire"
)

// Resize gives the agent's terminal a size. It signals only on a real change.
func (a *Agent) Resize(cols, rows int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	r, s := a.run, a.run.watch.Screen()
	oldCols, oldRows := s.Size()
	// Nobody will repaint the last screen of a dead full-screen program.
	if cols == oldCols && rows == oldRows || r.exit != nil && s.View().Alt {
		return
	}
	r.watch.Resize(r.now(), cols, rows)
	if r.exit == nil {
		r.recorder.Resize(r.now(), cols, rows)
		if err := r.child.PTY.Resize(s.Size()); err != nil {
			slog.Debug("resizing an agent that is exiting", "agent", a.id, "error", err)
		}
	}
	a.schedule(r)
	a.painted.wake()
}

// Reset puts the agent's terminal back in its default modes.
func (a *Agent) Reset() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.run.exit != nil {
		return a.exitedError()
	}
	a.run.watch.Screen().ResetModes()
	a.run.keyframe(true) // no output tells of it
	a.painted.wake()
	return nil
}

// view needs a.mu.
func (a *Agent) view() (wire.Terminal, []*screen.Line) {
	t, lines := terminalOf(a.run.watch.Screen())
	t.Cursor.Visible = t.Cursor.Visible && a.run.exit == nil
	return t, lines
}

func terminalOf(s *screen.Screen) (wire.Terminal, []*screen.Line) {
	v := s.View()
	t := wire.Terminal{Cols: v.Cols, Rows: len(v.Lines), Cursor: wire.Cursor(v.Cursor), Alt: v.Alt}
	t.Mouse, t.Hover = s.TracksMouse()
	return t, v.Lines
}

// Read returns the agent's screen, and if asked the history above it.
func (a *Agent) Read(withHistory bool) wire.Screen {
	var history screen.Rows
	a.mu.Lock()
	terminal, lines := a.view()
	if withHistory {
		history = a.run.watch.Screen().History()
	}
	a.mu.Unlock()

	out := wire.Screen{Terminal: terminal}
	for i := range history.Len() {
		out.History = append(out.History, rowOf(history.Line(i)))
	}
	for _, l := range lines {
		out.Lines = append(out.Lines, rowOf(l))
	}
	return out
}

// Sent is what one client has of an agent's screen. Its zero value has nothing.
type Sent struct {
	terminal wire.Terminal
	lines    []*screen.Line
}

// Frame returns what a client lacks, or nil, and notes it as sent.
func (a *Agent) Frame(sent *Sent) *wire.Frame {
	a.mu.Lock()
	terminal, lines := a.view()
	a.mu.Unlock()

	frame := &wire.Frame{Terminal: terminal}
	whole := terminal.Cols != sent.terminal.Cols || terminal.Rows != sent.terminal.Rows
	for y, l := range lines {
		if whole || !l.Equal(sent.lines[y]) {
			frame.Changed = append(frame.Changed, wire.ChangedRow{Y: y, Row: rowOf(l)})
		}
	}
	if frame.Changed == nil && terminal == sent.terminal {
		frame = nil
	}
	*sent = Sent{terminal, lines}
	return frame
}

func rowOf(l *screen.Line) wire.Row {
	row := wire.Row{Wrapped: l.Wrapped}
	if l.Text != "" {
		row.Spans = make([]wire.Span, 0, max(1, len(l.Runs)))
	}
	for text, s := range l.Spans() {
		has := func(attr screen.Attrs) bool { return s.Attrs&attr != 0 }
		row.Spans = append(row.Spans, wire.Span{Text: text, Style: wire.Style{
			FG: colorOf(s.FG), BG: colorOf(s.BG), UnderlineColor: colorOf(s.UnderlineColor),
			Bold: has(screen.Bold), Dim: has(screen.Dim), Italic: has(screen.Italic), Blink: has(screen.Blink),
			Reverse: has(screen.Reverse), Hidden: has(screen.Hidden), Strike: has(screen.Strike),
			Underline: s.Underline, Link: s.Link,
		}})
	}
	return row
}

func colorOf(c screen.Color) wire.Color {
	if index, ok := c.Palette(); ok {
		return wire.Color(strconv.Itoa(int(index)))
	}
	if rgb, ok := c.RGB(); ok {
		const digits = "0123456789abcdef"
		text := [7]byte{'#'}
		for i := 6; i > 0; i, rgb = i-1, rgb>>4 {
			text[i] = digits[rgb&15]
		}
		return wire.Color(text[:])
	}
	return ""
}

func rgbOf(c wire.Color, otherwise uint32) uint32 {
	hex, ok := strings.CutPrefix(string(c), "#")
	rgb, err := strconv.ParseUint(hex, 16, 24)
	if !ok || err != nil {
		return otherwise
	}
	return uint32(rgb)
}
