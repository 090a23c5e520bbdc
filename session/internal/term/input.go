package term

import (
	"bytes"

	"github.com/charmbracelet/x/ansi"

	"tiller/ptyio/screen"
	"tiller/session/wire"
)

// maxHeld bounds the requests that wait while tiller types a prompt.
const maxHeld = 1000

// Send types the operator's input, encoded for the modes that the program has on now.
func (t *Term) Send(in wire.SendInput) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.send(in)
}

func (t *Term) send(in wire.SendInput) error {
	o := &t.operator
	switch {
	case t.exit != nil:
		return errExited
	case o.holding && len(o.held) >= maxHeld:
		return wire.Errorf(wire.CodeRefused, "is being given a prompt, so that was not typed")
	case o.holding:
		o.held = append(o.held, in)
		return nil
	}
	t.dropStaleModes()
	chunks := encode(t.watch.Screen(), in)
	if len(chunks) == 0 {
		return nil
	}
	if err := t.checkFits(chunks, in); err != nil {
		return err
	}
	if !t.writer.add(chunks...) {
		return wire.Errorf(wire.CodeRefused, "is not reading its input and its queue of %d MiB is full; nothing was typed", maxQueued>>20)
	}
	if keys := keysOf(in); keys != "" {
		t.noteLine(in)
		t.noteTyping(keys)
		t.note(t.inputOf(keys))
		t.schedule()
		t.probeSoon()
	}
	return nil
}

// Drained reports whether all input has reached the program, or never will.
func (t *Term) Drained() bool { return t.writer.empty() }

func encode(s *screen.Screen, in wire.SendInput) (chunks [][]byte) {
	add := func(chunk []byte) {
		if len(chunk) > 0 {
			chunks = append(chunks, chunk)
		}
	}
	add([]byte(in.Data))
	for _, event := range in.Input {
		switch {
		case event.Mouse != nil:
			add(s.EncodeMouse(mouseOf(*event.Mouse)))
		case event.Key != nil:
			add(s.EncodeKey(screen.Key{Name: event.Key.Name, Text: event.Key.Text, Mods: modsOf(event.Key.Mods)}))
		case event.Paste != "":
			add(s.EncodePaste(string(event.Paste)))
		}
	}
	return chunks
}

// checkFits refuses input that would not arrive whole.
func (t *Term) checkFits(chunks [][]byte, in wire.SendInput) error {
	size := len(in.Data)
	for _, event := range in.Input {
		size += len(event.Paste)
	}
	if size > wire.MaxPaste {
		return wire.Errorf(wire.CodeRefused, "was sent a text that is over the limit of %d MiB, so nothing was typed; put it in a file", wire.MaxPaste>>20)
	}
	if size == 0 {
		return nil
	}
	limit := t.child.PTY.LineLimit()
	for line := range bytes.FieldsFuncSeq(bytes.Join(chunks, nil), func(r rune) bool { return r == '\r' || r == '\n' }) {
		if limit > 0 && len(line) > limit {
			return wire.Errorf(wire.CodeRefused, "reads whole lines, which the system cuts at %d bytes, and this has one of %d; "+
				"nothing was typed. Break the line, or put it in a file", limit, len(line))
		}
	}
	return nil
}

// Focus tells the program, if it wants to know, that it has gained or lost the focus.
func (t *Term) Focus(focused bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.dropStaleModes()
	if report := t.watch.Screen().EncodeFocus(focused); report != nil {
		t.writer.add(report)
	}
}

func modsOf(m wire.Mods) (mods screen.Mods) {
	for i, on := range [...]bool{m.Shift, m.Alt, m.Ctrl, m.Super} {
		if on {
			mods |= screen.Shift << i
		}
	}
	return mods
}

func mouseOf(m wire.Mouse) screen.Mouse {
	out := screen.Mouse{X: m.X, Y: m.Y, Button: ansi.MouseButton(m.Button), Mods: modsOf(m.Mods)}
	switch m.Action {
	case wire.MouseRelease:
		out.Action = screen.Release
	case wire.MouseMotion:
		out.Action = screen.Motion
	}
	return out
}
