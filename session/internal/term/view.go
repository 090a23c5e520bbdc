package term

import (
	"log/slog"
	"strings"

	"tiller/ptyio/screen"
	"tiller/session/watch"
	"tiller/session/wire"
)

// Resize gives the terminal a size. It signals only on a real change.
func (t *Term) Resize(cols, rows int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.watch.Screen()
	oldCols, oldRows := s.Size()
	// Nobody will repaint the last screen of a dead full-screen program.
	if cols == oldCols && rows == oldRows || t.exit != nil && s.View().Alt {
		return
	}
	t.watch.Resize(t.clock.now(), cols, rows)
	if t.exit == nil {
		t.tape.Resize(t.clock.now(), cols, rows)
		if err := t.child.PTY.Resize(s.Size()); err != nil {
			slog.Debug("resizing an agent that is exiting", "pid", t.child.PID, "error", err)
		}
	}
	t.schedule()
	t.listener.Painted()
}

// Reset puts the terminal back in its default modes.
func (t *Term) Reset() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.exit != nil {
		return errExited
	}
	t.watch.Screen().ResetModes()
	t.keyframe(true) // no output tells of it
	t.listener.Painted()
	return nil
}

// SetColors gives the answers to the program's colour queries.
func (t *Term) SetColors(colors screen.Colors) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.watch.Screen().SetColors(colors)
}

// view takes the lock, so that its callers convert the lines without it.
func (t *Term) view(withHistory bool) (terminal wire.Terminal, lines []*screen.Line, history screen.Rows) {
	t.mu.Lock()
	defer t.mu.Unlock()
	terminal, lines = watch.TerminalOf(t.watch.Screen())
	terminal.Cursor.Visible = terminal.Cursor.Visible && t.exit == nil
	if withHistory {
		history = t.watch.Screen().History()
	}
	return terminal, lines, history
}

// Read returns the screen, and if asked the history above it.
func (t *Term) Read(withHistory bool) wire.Screen {
	terminal, lines, history := t.view(withHistory)
	out := wire.Screen{Terminal: terminal}
	for i := range history.Len() {
		out.History = append(out.History, watch.RowOf(history.Line(i)))
	}
	for _, l := range lines {
		out.Lines = append(out.Lines, watch.RowOf(l))
	}
	return out
}

// Text returns the screen's text, with wrapped lines joined.
func (t *Term) Text() string {
	var text strings.Builder
	_, lines, _ := t.view(false)
	for _, l := range lines {
		if l.Wrapped {
			text.WriteString(l.Text)
		} else {
			text.WriteString(strings.TrimRight(l.Text, " ") + "\n")
		}
	}
	return text.String()
}

// Sent is what one client has of an agent's screen. Its zero value has nothing.
type Sent struct {
	terminal wire.Terminal
	lines    []*screen.Line
}

// Frame returns what a client lacks, or nil, and notes it as sent.
func (t *Term) Frame(sent *Sent) *wire.Frame {
	terminal, lines, _ := t.view(false)
	frame := &wire.Frame{Terminal: terminal}
	whole := terminal.Cols != sent.terminal.Cols || terminal.Rows != sent.terminal.Rows
	for y, l := range lines {
		if whole || !l.Equal(sent.lines[y]) {
			frame.Changed = append(frame.Changed, wire.ChangedRow{Y: y, Row: watch.RowOf(l)})
		}
	}
	if frame.Changed == nil && terminal == sent.terminal {
		frame = nil
	}
	*sent = Sent{terminal, lines}
	return frame
}
