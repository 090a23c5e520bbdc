package keeper

import (
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// Verb is the hidden verb under which the binary runs as the keeper.
const Verb = "_keeper"

// serverFD is where the keeper finds its end of the socket pair.
const serverFD = 3

// keeper is run by one goroutine, so a child's "started" precedes its "exited".
type keeper struct {
	conn *net.UnixConn
	ptys map[int]int // by pid, until the server has drained and released it
}

// Run is the keeper process. It returns when the server has gone.
func Run() error {
	conn, err := unixConn(os.NewFile(serverFD, "server"))
	if err != nil {
		return err
	}
	// Caught, not ignored: a child inherits an ignored signal, but gets the
	// default for a caught one, whatever we were started with.
	signal.Notify(make(chan os.Signal, 1), unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM,
		unix.SIGPIPE, unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU)
	exits := make(chan os.Signal, 1)
	signal.Notify(exits, unix.SIGCHLD)

	requests, gone := make(chan message), make(chan error, 1)
	go func() {
		for {
			m, _, err := receive(conn)
			if err != nil {
				gone <- err
				return
			}
			requests <- m
		}
	}()

	k := keeper{conn: conn, ptys: map[int]int{}}
	for err == nil {
		select {
		case m := <-requests:
			err = k.handle(m)
		case <-exits:
			err = k.reap()
		case err = <-gone:
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (k *keeper) handle(m message) error {
	switch {
	case m.Kind == kindStart && m.Spec != nil:
		pid, fd, err := start(m.Spec)
		if err != nil {
			return send(k.conn, message{Kind: kindStarted, Error: err.Error()}, noFD)
		}
		k.ptys[pid] = fd
		return send(k.conn, message{Kind: kindStarted, PID: pid}, fd)
	case m.Kind == kindRelease:
		if fd, ok := k.ptys[m.PID]; ok {
			delete(k.ptys, m.PID)
			_ = unix.Close(fd) // nothing was written through it
		}
	}
	return nil
}

// start keeps the PTY as a bare descriptor: an os.File would change its
// blocking mode, which the server's copy shares.
func start(s *spec) (pid, fd int, err error) {
	master, tty, err := pty.Open()
	if err != nil {
		return 0, noFD, err
	}
	defer master.Close()
	defer tty.Close()
	if err := pty.Setsize(master, &pty.Winsize{Cols: uint16(s.Cols), Rows: uint16(s.Rows)}); err != nil {
		return 0, noFD, err
	}
	if err := eraseWholeCharacters(int(tty.Fd())); err != nil {
		return 0, noFD, err
	}
	if fd, err = unix.FcntlInt(master.Fd(), unix.F_DUPFD_CLOEXEC, 0); err != nil {
		return 0, noFD, err
	}
	cmd := &exec.Cmd{
		Path: string(s.Path), Args: convert[string](s.Argv), Env: convert[string](s.Env), Dir: string(s.Dir),
		Stdin: tty, Stdout: tty, Stderr: tty,
		SysProcAttr: &syscall.SysProcAttr{Setsid: true, Setctty: true},
	}
	if err := cmd.Start(); err != nil {
		return 0, noFD, errors.Join(err, unix.Close(fd))
	}
	pid = cmd.Process.Pid
	_ = cmd.Process.Release() // reap does the waiting
	return pid, fd, nil
}

// eraseWholeCharacters makes Backspace on a line take back a character, not a byte.
func eraseWholeCharacters(fd int) error {
	t, err := unix.IoctlGetTermios(fd, getTermios)
	if err != nil {
		return err
	}
	t.Iflag |= unix.IUTF8
	return unix.IoctlSetTermios(fd, setTermios, t)
}

func (k *keeper) reap() error {
	for {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, unix.WNOHANG, nil)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if pid <= 0 {
			return nil
		}
		m := message{Kind: kindExited, PID: pid}
		if status.Signaled() {
			m.Signal = unix.SignalName(status.Signal())
		} else {
			m.Code = new(status.ExitStatus())
		}
		if err := send(k.conn, m, noFD); err != nil {
			return err
		}
	}
}
