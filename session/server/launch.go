package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"tiller/config"
	"tiller/session/client"
	"tiller/session/internal/launch"
)

// Verb is the hidden verb under which the binary runs as the server. Its
// arguments are a Mode, the workspace's id and, for the first stage, "detach".
const Verb = "_server"

// Mode says how long a server lives.
type Mode string

// The modes.
const (
	Lasting   Mode = "lasting"
	Throwaway Mode = "throwaway" // ends with its last client, and leaves no files
)

// The descriptors that a server is started with.
const (
	lockFD     = 3
	listenerFD = 4
)

const (
	startTimeout = 15 * time.Second // also covers another server's stopping
	startPoll    = 5 * time.Millisecond
	maxLog       = 4 << 20 // a larger log is set aside at the next start
)

// Connect returns a connection to a workspace, starting its server if need be.
// Of several commands that race, the one that gets the lock starts it.
func Connect(ctx context.Context, w config.Workspace, mode Mode) (*client.Client, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for started := false; ; time.Sleep(startPoll) {
		c, err := client.Dial(ctx, w.ID())
		switch {
		case ctx.Err() != nil && err != nil:
			return nil, fmt.Errorf("the server of workspace %s does not answer; see %s", w.ID(), w.Log())
		case !errors.Is(err, client.ErrNoServer) && !errors.Is(err, client.ErrClosed):
			return c, err
		case started:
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

	if err := pin(w.Binary()); err != nil {
		return false, fmt.Errorf("copying tiller to %s: %w", w.Binary(), err)
	}
	listener, err := listen(w)
	if err != nil {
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
	cmd.Args = append(cmd.Args, "detach")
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
	return command(w, mode, os.Stderr, os.NewFile(lockFD, "lock"), os.NewFile(listenerFD, "listener")).Start()
}

// listen needs the lock, which shows that any socket there is a dead server's.
func listen(w config.Workspace) (*net.UnixListener, error) {
	os.Remove(w.Socket())
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: w.Socket()})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	if err := os.Chmod(w.Socket(), 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// pin copies this binary, because `go run` and package managers delete theirs.
func pin(path string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	src, err := os.Open(self)
	if err != nil {
		return err
	}
	defer src.Close()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	dst, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o700)
	if err != nil {
		return err
	}
	defer os.Remove(dst.Name()) // gone already, unless we failed
	_, err = io.Copy(dst, src)
	if err := errors.Join(err, dst.Close()); err != nil {
		return err
	}
	return os.Rename(dst.Name(), path)
}

func openLog(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxLog {
		_ = os.Rename(path, path+".old") // if not, it just grows on
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}
