// Package host deals with the operator's own terminal: its input, its keys
// and its clipboard.
package host

import (
	"bytes"
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/charmbracelet/x/term"
	"golang.org/x/sys/unix"
)

const (
	// escapeWait tells the Esc key from the start of a sequence.
	escapeWait = 10 * time.Millisecond
	// replyWait is how long the rest of a sequence may take to arrive.
	replyWait = 500 * time.Millisecond
	// pasteWait ends a paste whose end marker was lost.
	pasteWait = 5 * time.Second
	// queryTime is how long after the start a bare ESC may be the first byte of
	// a reply, unless the terminal has answered our last query by then.
	queryTime = 2 * time.Second

	// growth is the most by which the filter lengthens its input, with room to spare.
	growth = 8
)

// Input is the terminal as Bubble Tea should read it. Left to itself, that
// reads Esc Esc as Alt+Esc, holds Esc for 50 ms, turns a reply that is split
// by a pause into keys, and drops parts of a paste.
type Input struct {
	term.File
	waiter
	started time.Time
	lost    func()
	stopped atomic.Bool

	mu     sync.Mutex // on its way out, Bubble Tea starts a second reader
	filter filter
}

// NewInput wraps a terminal, and calls lost when that has gone.
func NewInput(tty *os.File, lost func()) (*Input, error) {
	w, err := newWaiter(tty)
	return &Input{File: tty, waiter: w, started: time.Now(), lost: lost}, err
}

// Stop ends the Read that is waiting. Later ones, with which Bubble Tea takes
// the replies that are still due, come back soon even if there is nothing.
func (in *Input) Stop() {
	in.stopped.Store(true)
	in.stop()
}

// Paste returns the text of the oldest paste not yet taken. Bubble Tea sees
// only an empty paste in its place, which keeps it in order with the keys.
func (in *Input) Paste() string { return in.filter.pastes.take() }

// Read holds bytes back only while more are waiting on the terminal, because
// it goes on only when that is readable.
func (in *Input) Read(p []byte) (int, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	switch stopped := in.stopped.Load(); {
	case stopped && !in.readable(escapeWait):
		return 0, nil
	case !stopped && !in.await():
		return 0, io.EOF
	}
	n, err := in.File.Read(p[:len(p)/growth])
	if err != nil {
		in.lost()
		return 0, io.EOF
	}
	f := &in.filter
	out := f.feed(p[:n])
	switch {
	case f.pasting:
		if !in.readable(pasteWait) {
			out = append(out, f.expire()...)
		}
	case len(f.pending) == 0:
	case in.readable(escapeWait):
	case bytes.Equal(f.pending, []byte{esc}) && (f.answered || time.Since(in.started) > queryTime):
		out = append(out, f.expire()...)
	case in.readable(replyWait):
		f.paused = true
	default:
		out = append(out, f.expire()...)
	}
	return copy(p, out), nil
}

// readable uses select, as poll does not work on a terminal on macOS.
func (in *Input) readable(limit time.Duration) bool {
	fd := int(in.Fd())
	for deadline := time.Now().Add(limit); ; {
		var set unix.FdSet
		set.Set(fd)
		timeout := unix.NsecToTimeval(max(time.Until(deadline), 0).Nanoseconds())
		if n, err := unix.Select(fd+1, &set, nil, nil, &timeout); !errors.Is(err, unix.EINTR) {
			return n > 0
		}
	}
}
