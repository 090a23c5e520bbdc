package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"tiller/ptyio"
	"tiller/ptyio/screen"
)

// terminal is the operator's terminal. While something is being timed it only
// reads, and emulates afterwards, so that it is never what is measured.
type terminal struct {
	ctx context.Context
	cmd *exec.Cmd
	pty *ptyio.PTY

	mu       sync.Mutex
	screen   *screen.Screen
	received int
	backlog  []byte // read, and not yet emulated
	sign     []byte // what stops the clock; nil if that is not running
	seen     chan time.Time
	changed  chan struct{}
}

func openTerminal(ctx context.Context, cmd *exec.Cmd) (*terminal, error) {
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: cols, Rows: rows})
	if err != nil {
		return nil, err
	}
	defer master.Close()
	fd, err := unix.FcntlInt(master.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	t := &terminal{ctx: ctx, cmd: cmd, seen: make(chan time.Time, 1), changed: make(chan struct{}, 1)}
	if t.pty, err = ptyio.Adopt(fd); err != nil {
		return nil, err
	}
	t.screen = screen.New(screen.Options{Cols: cols, Rows: rows, Reply: func(reply []byte) { _, _ = t.pty.Write(reply) }})
	go t.read()
	return t, nil
}

// close hangs up, as closing a window does.
func (t *terminal) close() {
	_ = t.pty.Close()
	defer time.AfterFunc(time.Second, func() { _ = t.cmd.Process.Kill() }).Stop()
	_ = t.cmd.Wait() // a hang-up is no failure
}

func (t *terminal) read() {
	for buf := make([]byte, 64<<10); ; {
		n, err := t.pty.Read(buf)
		if err != nil {
			return
		}
		now := time.Now()
		t.mu.Lock()
		from := max(0, len(t.backlog)-len(t.sign))
		t.backlog, t.received = append(t.backlog, buf[:n]...), t.received+n
		if t.sign != nil && bytes.Contains(t.backlog[from:], t.sign) {
			t.sign = nil
			t.seen <- now
		} else if t.sign == nil {
			t.emulate()
		}
		t.mu.Unlock()
		select {
		case t.changed <- struct{}{}:
		default:
		}
	}
}

// emulate needs t.mu.
func (t *terminal) emulate() {
	_ = t.screen.Write(t.backlog) // a failure shows as a wrong screen
	t.backlog = t.backlog[:0]
}

func (t *terminal) bytesReceived() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.received
}

// reserve makes room for output, so that no time goes into finding it later.
func (t *terminal) reserve(size int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.emulate()
	t.backlog = bytes.Repeat([]byte{' '}, size)[:0]
}

// time types keys, and returns how long it is until a sign is sent to the
// terminal. That is one character, which no renderer can send in pieces, and
// must not have been on the screen before.
func (t *terminal) time(keys string, sign rune) (time.Duration, error) {
	t.mu.Lock()
	t.emulate()
	t.sign = []byte(string(sign))
	t.mu.Unlock()
	limit := time.After(patience)
	start := time.Now()
	if _, err := t.pty.Write([]byte(keys)); err != nil {
		return 0, err
	}
	select {
	case end := <-t.seen:
		return end.Sub(start), nil
	case <-t.ctx.Done():
		return 0, t.ctx.Err()
	case <-limit:
		return 0, errors.Join(fmt.Errorf("%c was never painted", sign), t.shows(string(sign)))
	}
}

func (t *terminal) shows(texts ...string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.emulate()
	var shown strings.Builder
	for _, l := range t.screen.View().Lines {
		shown.WriteString(l.Text + "\n")
	}
	for _, text := range texts {
		if !strings.Contains(shown.String(), text) {
			return fmt.Errorf("%q is not on the screen:\n%s", text, &shown)
		}
	}
	return nil
}

// expect waits until the screen shows all of the texts at once.
func (t *terminal) expect(texts ...string) error {
	for limit := time.After(patience); ; {
		err := t.shows(texts...)
		if err == nil {
			return nil
		}
		select {
		case <-t.changed:
		case <-t.ctx.Done():
			return err
		case <-limit:
			return err
		}
	}
}
