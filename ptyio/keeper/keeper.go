package keeper

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Verb is the hidden verb under which the binary runs as the keeper. Its
// argument is the number of the descriptor that leads to the server.
const Verb = "_keeper"

const (
	// A server that fails by itself within steadyLife of its start is followed
	// by a pause, which doubles up to maxPause.
	steadyLife = 10 * time.Second
	firstPause = 50 * time.Millisecond
	maxPause   = 5 * time.Second

	// readAhead is how many requests are taken while the keeper waits to write, or
	// each side could wait for the other. It is several for every agent of a full workspace.
	readAhead = 8192
)

// process is what the keeper holds of one agent.
type process struct {
	message     // as it would be handed over
	pty     int // noFD once released
}

// keeper is run by one goroutine, so a child's "started" precedes its "exited".
type keeper struct {
	stamp     string
	image     *Image
	conn      *net.UnixConn
	processes map[string]*process
	passed    map[int]int // descriptors, by the number that the next server gets them as
	argv      []string    // of the next server; nil until the first has handed over

	server      int // its pid, if we started it
	serverSince time.Time
	pause       time.Duration
}

// Run is the keeper process. It returns when a server tells it to.
func Run(args []string) error {
	if len(args) != 1 {
		return errors.New("the keeper is started by a server")
	}
	fd, err := strconv.Atoi(args[0])
	if err != nil {
		return err
	}
	k := keeper{stamp: stampOf(os.Args[0]), image: OpenImage(os.Args[0]), processes: map[string]*process{}, passed: map[int]int{}}
	if k.conn, err = unixConn(os.NewFile(uintptr(fd), "link")); err != nil {
		return err
	}
	// Caught, not ignored: a child inherits an ignored signal, but gets the
	// default for a caught one, whatever we were started with.
	signal.Notify(make(chan os.Signal, 1), unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM,
		unix.SIGPIPE, unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU)
	exits := make(chan os.Signal, 1)
	signal.Notify(exits, unix.SIGCHLD)
	for {
		if closed := k.serve(exits); closed || k.argv == nil {
			return nil
		}
		if err := k.revive(); err != nil {
			return err
		}
	}
}

type request struct {
	message
	fd int
}

// serve talks to one server until it goes. A failed send is not noted, as it
// breaks the link, which the reader then finds.
func (k *keeper) serve(exits <-chan os.Signal) (closed bool) {
	defer k.conn.Close() //nolint:errcheck // nothing is left to say
	requests, execFailed := make(chan *request, readAhead), make(chan struct{})
	go func(conn *net.UnixConn) {
		defer close(requests)
		for {
			m, fd, err := receive(conn)
			if err != nil {
				return
			}
			if requests <- (&request{m, fd}); m.Kind == kindExec {
				<-execFailed // what follows is for the next binary to read
			}
		}
	}(k.conn)

	for _, p := range k.processes {
		_ = send(k.conn, p.message, p.pty)
	}
	_ = send(k.conn, message{Kind: kindListed, Stamp: k.stamp}, noFD)
	for {
		select {
		case r, ok := <-requests:
			if !ok || r.Kind == kindClose {
				return ok
			}
			if k.handle(r); r.Kind == kindExec {
				execFailed <- struct{}{}
			}
		case <-exits:
			k.reap()
		}
	}
}

func (k *keeper) handle(r *request) {
	if r.Error != "" {
		slog.Error("the keeper did not get a descriptor, which the next server will lack", "kind", r.Kind, "agent", r.ID, "error", r.Error)
	}
	switch p := k.processes[r.ID]; {
	case r.Kind == kindStart && r.Spec != nil:
		pid, fd, err := start(r.Spec)
		if err != nil {
			_ = send(k.conn, message{Kind: kindStarted, Error: err.Error()}, noFD)
			return
		}
		k.hold(message{Kind: kindHeld, ID: r.ID, PID: pid, Note: r.Note}, fd)
		_ = send(k.conn, message{Kind: kindStarted, ID: r.ID, PID: pid, Note: r.Note}, fd)
	case r.Kind == kindHeld:
		k.hold(r.message, r.fd)
	case r.Kind == kindRelease && p != nil:
		p.Exit, p.Error = r.Exit, ""
		p.release()
	case r.Kind == kindDrop && p != nil:
		p.release()
		delete(k.processes, r.ID)
	case r.Kind == kindPass && r.fd != noFD:
		if old, ok := k.passed[r.Slot]; ok {
			_ = unix.Close(old)
		}
		k.passed[r.Slot] = r.fd
	case r.Kind == kindReady:
		k.argv = convert[string](r.Argv)
		k.reap()
	case r.Kind == kindExec:
		slog.Error("the keeper could not upgrade itself, and goes on as it is", "error", k.exec())
		_ = send(k.conn, message{Kind: kindListed}, noFD)
	}
}

func (k *keeper) hold(m message, pty int) {
	if old := k.processes[m.ID]; old != nil {
		old.release()
	}
	k.processes[m.ID] = &process{m, pty}
}

func (p *process) release() {
	if p.pty != noFD {
		_ = unix.Close(p.pty) // nothing was written through it
		p.pty = noFD
	}
}

// exec keeps our pid, and so our children. The server hands over the rest again.
func (k *keeper) exec() error {
	raw, err := k.conn.SyscallConn()
	if err != nil {
		return err
	}
	closed := raw.Control(func(fd uintptr) {
		var link int
		if link, err = unix.Dup(int(fd)); err == nil {
			err = errors.Join(syscall.Exec(os.Args[0], []string{os.Args[0], Verb, strconv.Itoa(link)}, os.Environ()), unix.Close(link))
		}
	})
	return errors.Join(closed, err)
}

func (k *keeper) reap() {
	// After an exec, a child's status must wait until we know whose it is.
	for k.argv != nil {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, unix.WNOHANG, nil)
		switch {
		case errors.Is(err, unix.EINTR):
		case pid <= 0:
			return
		case pid == k.server:
			k.serverEnded(status)
		default:
			k.exited(pid, status)
		}
	}
}

func (k *keeper) exited(pid int, status unix.WaitStatus) {
	for _, p := range k.processes {
		if p.PID != pid || p.Exit != nil {
			continue
		}
		if p.Exit = (&Exit{}); status.Signaled() {
			p.Exit.Signal = unix.SignalName(status.Signal())
		} else {
			p.Exit.Code = new(status.ExitStatus())
		}
		_ = send(k.conn, message{Kind: kindExited, ID: p.ID, PID: pid, Exit: p.Exit}, noFD)
	}
}

func (k *keeper) serverEnded(status unix.WaitStatus) {
	if k.server = 0; status.Exited() && status.ExitStatus() != 0 && time.Since(k.serverSince) < steadyLife {
		k.pause = min(max(2*k.pause, firstPause), maxPause)
	} else {
		k.pause = 0
	}
}

// revive starts a new server. It gives up only when no agent is left to keep.
func (k *keeper) revive() error {
	if k.server != 0 {
		var status unix.WaitStatus
		for _, err := unix.Wait4(k.server, &status, 0, nil); errors.Is(err, unix.EINTR); {
			_, err = unix.Wait4(k.server, &status, 0, nil)
		}
		k.serverEnded(status)
	}
	for {
		if k.reap(); k.pause == maxPause && !k.keepsAny() {
			return errors.New("the server keeps failing, and there is no agent to keep")
		}
		time.Sleep(k.pause)
		err := k.startServer()
		if err == nil {
			return nil
		}
		slog.Error("starting a new server", "error", err)
		k.pause = min(max(2*k.pause, firstPause), maxPause)
	}
}

func (k *keeper) keepsAny() bool {
	for _, p := range k.processes {
		if p.Exit == nil && unix.Kill(p.PID, 0) == nil {
			return true
		}
	}
	return false
}

func (k *keeper) startServer() error {
	if len(k.passed) < 2 {
		return errors.New("the keeper was not handed the lock and the socket")
	}
	conn, theirs, err := socketPair()
	if err != nil {
		return err
	}
	defer theirs.Close()
	// By number, as an os.File would make the listener blocking.
	k.server, err = syscall.ForkExec(k.image.runnable(), append(k.argv, Revived), &syscall.ProcAttr{
		Env: os.Environ(), Sys: &syscall.SysProcAttr{Setsid: true},
		Files: []uintptr{0, 1, 2, LockFD: uintptr(k.passed[LockFD]), ListenerFD: uintptr(k.passed[ListenerFD]), linkFD: theirs.Fd()},
	})
	if err != nil {
		return errors.Join(fmt.Errorf("%s: %w", k.argv[0], err), conn.Close())
	}
	k.conn, k.serverSince = conn, time.Now()
	return nil
}
