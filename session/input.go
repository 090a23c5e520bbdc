package session

import (
	"bytes"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"tiller/detect"
	"tiller/ptyio"
	"tiller/ptyio/screen"
	"tiller/session/wire"
)

const (
	// maxQueued bounds the input that a program has not read yet, in bytes.
	maxQueued = 2 * wire.MaxPaste
	// chunkCost is what a chunk counts for beyond its bytes.
	chunkCost = 32
	// maxStroke is the most bytes that a key or a mouse report takes.
	maxStroke = 32

	// maxHeld bounds the requests that wait while tiller types a prompt.
	maxHeld = 1000

	// escapeGap follows a bare Esc, which a program would otherwise read with
	// the next key as an Alt chord.
	escapeGap = 30 * time.Millisecond
)

// inputQueue writes to a PTY in order without ever blocking its caller. Its
// writer exists only while there is something to write, and gives up when the
// PTY is closed. When the queue is full, add refuses.
type inputQueue struct {
	pty *ptyio.PTY

	mu      sync.Mutex
	chunks  [][]byte
	size    int
	writing bool
}

func newInputQueue(pty *ptyio.PTY) *inputQueue { return &inputQueue{pty: pty} }

// add queues all of the chunks or none. Each is written by itself.
func (q *inputQueue) add(chunks ...[]byte) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	size := q.size
	for _, c := range chunks {
		size += len(c) + chunkCost
	}
	if size > maxQueued {
		return false
	}
	// A key should not wait for a goroutine to start.
	if !q.writing && len(chunks) == 1 && len(chunks[0]) <= maxStroke && !isEscape(chunks[0]) {
		n := q.pty.WriteNow(chunks[0])
		if n == len(chunks[0]) {
			return true
		}
		chunks, size = [][]byte{chunks[0][n:]}, size-n
	}
	q.chunks, q.size = append(q.chunks, chunks...), size
	if !q.writing {
		q.writing = true
		go q.drain()
	}
	return true
}

func isEscape(chunk []byte) bool { return string(chunk) == "\x1b" }

func (q *inputQueue) empty() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.size == 0
}

func (q *inputQueue) drain() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.chunks) > 0 {
		chunk := q.chunks[0]
		q.chunks = q.chunks[1:]
		q.mu.Unlock()
		if _, err := q.pty.Write(chunk); err == nil && isEscape(chunk) {
			time.Sleep(escapeGap)
		}
		q.mu.Lock()
		q.size -= len(chunk) + chunkCost
	}
	q.chunks, q.writing = nil, false
}

// Send types at the agent, encoding for the modes that it has on now.
func (a *Agent) Send(in wire.SendInput) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.send(a.run, in)
}

// send needs a.mu.
func (a *Agent) send(r *run, in wire.SendInput) error {
	if r.exit != nil {
		return a.exitedError()
	}
	if t := &r.typing; t.holding {
		if len(t.held) >= maxHeld {
			return refusal(wire.CodeRefused, "a prompt is being typed into %s; that was not", a.name)
		}
		t.held = append(t.held, in)
		return nil
	}
	a.dropStaleModes(r)
	chunks, typed := encode(r.watch.Screen(), in)
	if len(chunks) == 0 {
		return nil
	}
	if err := a.checkFits(r, chunks, in); err != nil {
		return err
	}
	if !r.input.add(chunks...) {
		return refusal(wire.CodeRefused, "%s is not reading its input and its queue of %d MiB is full; nothing was typed", a.name, maxQueued>>20)
	}
	if typed {
		drafting := r.typing.draft > 0
		if r.noteTyping(in); drafting != (r.typing.draft > 0) {
			a.file.SaveSoon()
		}
		r.observe(detect.Input{})
		a.schedule(r)
		a.probeSoon(r)
	}
	return nil
}

func encode(s *screen.Screen, in wire.SendInput) (chunks [][]byte, typed bool) {
	add := func(chunk []byte) {
		if len(chunk) > 0 {
			chunks = append(chunks, chunk)
		}
	}
	add([]byte(in.Data))
	typed = in.Data != ""
	for _, event := range in.Input {
		switch {
		case event.Mouse != nil:
			add(s.EncodeMouse(mouseOf(*event.Mouse)))
		case event.Key != nil:
			add(s.EncodeKey(screen.Key{Name: event.Key.Name, Text: event.Key.Text, Mods: modsOf(event.Key.Mods)}))
		case event.Paste != "":
			add(s.EncodePaste(string(event.Paste)))
		}
		typed = typed || event.Mouse == nil
	}
	return chunks, typed
}

// checkFits refuses input that would not arrive whole.
func (a *Agent) checkFits(r *run, chunks [][]byte, in wire.SendInput) error {
	size := len(in.Data)
	for _, event := range in.Input {
		size += len(event.Paste)
	}
	if size > wire.MaxPaste {
		return refusal(wire.CodeRefused, "the text is over the limit of %d MiB, so nothing was typed; put it in a file", wire.MaxPaste>>20)
	}
	if size == 0 {
		return nil
	}
	limit := r.child.PTY.LineLimit()
	for line := range bytes.FieldsFuncSeq(bytes.Join(chunks, nil), func(r rune) bool { return r == '\r' || r == '\n' }) {
		if limit > 0 && len(line) > limit {
			return refusal(wire.CodeRefused, "%s reads whole lines, which the system cuts at %d bytes, and this has one of %d; "+
				"nothing was typed. Break the line, or put it in a file", a.name, limit, len(line))
		}
	}
	return nil
}

// Focus tells the agent, if it wants to know, that it has gained or lost the focus.
func (a *Agent) Focus(focused bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	r := a.run
	a.dropStaleModes(r)
	if report := r.watch.Screen().EncodeFocus(focused); report != nil {
		r.input.add(report)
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
