package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"tiller/config"
	"tiller/ptyio/keeper"
	"tiller/session/client"
	"tiller/session/internal/launch"
)

// Verb is the hidden verb under which the binary runs as the server. Its
// arguments are a Mode, the workspace's id and, for the first stage, Detaching
// or, from a keeper, keeper.Revived.
const (
	Verb      = "_server"
	Detaching = "detach"
)

// Mode says how long a server lives.
type Mode string

// The modes.
const (
	Lasting   Mode = "lasting"
	Throwaway Mode = "throwaway" // ends with its last client, and leaves no files
)

const (
	startTimeout = 15 * time.Second // also covers another server's stopping
	startPoll    = 5 * time.Millisecond
	maxLog       = 4 << 20 // a larger log is set aside at the next start
)

// Connect returns a connection to a workspace, starting its server if need be.
// Of several commands that race, the one that gets the lock starts the server.
func Connect(ctx context.Context, w config.Workspace, mode Mode) (*client.Client, error) {
	for started, since := false, time.Now(); ; time.Sleep(startPoll) {
		c, err := client.Dial(ctx, w.ID())
		switch {
		case !errors.Is(err, client.ErrNoServer) && !errors.Is(err, client.ErrClosed):
			return c, err
		case started || time.Since(since) > startTimeout || ctx.Err() != nil:
			return nil, fmt.Errorf("the server of workspace %s failed to start; see %s", w.ID(), w.Log())
		}
		if started, err = start(w, mode); err != nil {
			return nil, err
		}
	}
}

// start reports false if another process holds the lock. It binds the socket
// itself, so that clients can connect before the server has begun to run.
func start(w config.Workspace, mode Mode) (bool, error) {
	if err := w.Prepare(); err != nil {
		return false, err
	}
	lock, err := os.OpenFile(w.Lock(), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return false, err
	}
	defer lock.Close()
	if err := unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("locking %s: %w", w.Lock(), err)
	}

	if err := lock.Truncate(0); err != nil { // a dead server's word on itself
		return false, err
	}
	if err := pin(w.Binary()); err != nil {
		return false, fmt.Errorf("copying tiller to %s: %w", w.Binary(), err)
	}
	listener, err := listen(w)
	if errors.Is(err, errSocketInUse) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer listener.Close() //nolint:errcheck // the server has its own copy
	socket, err := listener.File()
	if err != nil {
		return false, err
	}
	defer socket.Close()
	log, err := openLog(w.Log())
	if err != nil {
		return false, err
	}
	defer log.Close()

	cmd := command(w, mode, log, lock, socket)
	cmd.Args = append(cmd.Args, Detaching)
	if err := cmd.Run(); err != nil {
		return false, fmt.Errorf("starting the server: %w; see %s", err, w.Log())
	}
	return true, nil
}

func command(w config.Workspace, mode Mode, log, lock, socket *os.File) *exec.Cmd {
	return &exec.Cmd{
		Path: w.Binary(), Args: []string{w.Binary(), Verb, string(mode), w.ID()}, Dir: "/",
		Env:    append(launch.Scrub(os.Environ()), config.EnvTempDir+"="+config.TempDir()),
		Stderr: log, ExtraFiles: []*os.File{lock, socket},
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
}

// Detach is the first stage of a server. It starts the second and exits, so
// that the server is in nobody's process tree and holds none of its caller's
// descriptors, such as the pipe of a $(...).
func Detach(w config.Workspace, mode Mode) error {
	open, _ := os.ReadDir("/dev/fd") // without it, there is only less tidiness
	for _, entry := range open {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > 2 {
			unix.CloseOnExec(fd)
		}
	}
	return command(w, mode, os.Stderr, os.NewFile(keeper.LockFD, "lock"), os.NewFile(keeper.ListenerFD, "listener")).Start()
}

// pin copies this binary, because `go run` and package managers delete theirs.
func pin(path string) error {
	image := keeper.OpenImage(path)
	defer image.Close()
	return image.Install()
}

func openLog(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxLog {
		_ = os.Rename(path, path+".old") // if not, it just grows on
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}
