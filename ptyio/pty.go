// Package ptyio is a process on a PTY: the master side, the ring that its
// output is read into, and its tree of processes. It is a part of the tiller
// application, not an API.
package ptyio

import (
	"errors"
	"io"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// maxDrain bounds what is read after Finish, in bytes: a PTY holds far less,
// but a child that lives on could write for ever.
const maxDrain = 1 << 20

// floodRead is the size of a read, in bytes, after which more is likely to be
// waiting. The kernel gives 4 KiB at most, and larger pieces are cheaper to handle.
const floodRead = 1 << 10

// PTY is the master side of a pseudo-terminal. It waits in Go's poller, so it
// costs no thread. Never call Fd on its file: that makes every copy blocking.
type PTY struct {
	file *os.File
	raw  syscall.RawConn

	finishing atomic.Bool
	drained   int // the reader's
}

// Adopt takes over a master descriptor.
func Adopt(fd int) (*PTY, error) {
	if err := unix.SetNonblock(fd, true); err != nil {
		return nil, errors.Join(err, unix.Close(fd))
	}
	file := os.NewFile(uintptr(fd), "pty")
	raw, err := file.SyscallConn()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &PTY{file: file, raw: raw}, nil
}

// Closed returns the PTY of a process whose output has all been read.
func Closed() (*PTY, error) {
	fd, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	p, err := Adopt(fd)
	if err != nil {
		return nil, err
	}
	return p, p.Close()
}

// SyscallConn lends out the descriptor, without changing its mode.
func (p *PTY) SyscallConn() (syscall.RawConn, error) { return p.raw, nil }

// Size returns the terminal's size, or zeros once it is closed.
func (p *PTY) Size() (cols, rows int) {
	_ = p.control(func(fd int) error {
		size, err := unix.IoctlGetWinsize(fd, unix.TIOCGWINSZ)
		if err == nil {
			cols, rows = int(size.Col), int(size.Row)
		}
		return err
	})
	return cols, rows
}

// Read waits for output. EIO only means that nobody has the terminal open just
// now, so it waits through that too. After Finish it reads what is left, then
// returns io.EOF.
func (p *PTY) Read(buf []byte) (n int, err error) {
	try := func(fd uintptr) bool {
		for n = 0; n < len(buf); {
			more, err := readNow(int(fd), buf[n:])
			if n += max(more, 0); more < floodRead && !errors.Is(err, unix.EINTR) {
				break
			}
		}
		return n > 0
	}
	if !p.finishing.Load() {
		if err := p.raw.Read(try); !errors.Is(err, os.ErrDeadlineExceeded) {
			return n, err
		}
	}
	if err := p.raw.Control(func(fd uintptr) { try(fd) }); err != nil {
		return 0, err
	}
	if p.drained += n; n == 0 || p.drained > maxDrain {
		return 0, io.EOF
	}
	return n, nil
}

// Finish tells Read that the process has exited.
func (p *PTY) Finish() {
	p.finishing.Store(true)
	_ = p.file.SetReadDeadline(time.Now()) // fails only once closed, which also ends Read
}

// Write waits until the program has room for all of buf.
func (p *PTY) Write(buf []byte) (int, error) { return p.file.Write(buf) }

// WriteNow writes as much of buf as there is room for, and never waits.
func (p *PTY) WriteNow(buf []byte) (n int) {
	_ = p.control(func(fd int) (err error) { // the caller's Write of the rest meets the same error
		n, err = writeNow(fd, buf)
		return err
	})
	return max(n, 0)
}

// Close wakes a waiting Read or Write.
func (p *PTY) Close() error { return p.file.Close() }

func (p *PTY) control(op func(fd int) error) (err error) {
	closed := p.raw.Control(func(fd uintptr) { err = op(int(fd)) })
	return errors.Join(closed, err)
}

// Resize sets the size, which signals the program if it differs.
func (p *PTY) Resize(cols, rows int) error {
	return p.control(func(fd int) error {
		return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(cols), Row: uint16(rows)})
	})
}

// Foreground returns the foreground process group, or 0 if there is none.
func (p *PTY) Foreground() int {
	var group int
	if p.control(func(fd int) (err error) {
		group, err = unix.IoctlGetInt(fd, unix.TIOCGPGRP)
		return err
	}) != nil {
		return 0
	}
	return group
}

// Pending reports whether output is waiting to be read.
func (p *PTY) Pending() bool {
	n := 0
	_ = p.control(func(fd int) (err error) { // a closed PTY has none
		n, err = unix.IoctlGetInt(fd, bytesToRead)
		return err
	})
	return n > 0
}

// LineLimit returns the length past which the kernel now silently drops a
// line's bytes, or 0 if the program takes its input raw.
func (p *PTY) LineLimit() int {
	if lines, _ := p.Mode(); lines {
		return maxCanonicalLine
	}
	return 0
}

// Mode reports whether the kernel now gathers input into lines, and whether it also shows what is typed.
func (p *PTY) Mode() (lines, echoes bool) {
	_ = p.control(func(fd int) error { // a closed PTY does neither
		t, err := unix.IoctlGetTermios(fd, getTermios)
		if err == nil {
			lines = t.Lflag&unix.ICANON != 0
			echoes = lines && t.Lflag&unix.ECHO != 0
		}
		return err
	})
	return lines, echoes
}
