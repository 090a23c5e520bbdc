package keeper

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"tiller/ptyio"
)

// orphanPoll is how often we look for the end of an agent whose keeper died.
const orphanPoll = 250 * time.Millisecond

// Child is a process that the keeper started.
type Child struct {
	PID    int
	PTY    *ptyio.PTY
	Exited <-chan Exit // gets one value

	link *link
}

// Release closes both copies of the PTY, once its output has been read.
func (c *Child) Release() {
	_ = c.PTY.Close()
	_ = c.link.send(message{Kind: kindRelease, PID: c.PID}) // a dead keeper holds nothing
}

// Client is the server's handle on its keeper.
type Client struct {
	binary string

	mu   sync.Mutex // one start at a time, so replies need no ids
	link *link
}

// Launch starts a keeper from the given tiller binary.
func Launch(binary string) (*Client, error) {
	l, err := newLink(binary)
	if err != nil {
		return nil, err
	}
	return &Client{binary: binary, link: l}, nil
}

// PID returns the keeper's process id.
func (c *Client) PID() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.link.pid
}

// Start starts a process on a new PTY, under a new keeper if the last one died.
func (c *Client) Start(s Spec) (*Child, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	select {
	case <-c.link.gone:
		l, err := newLink(c.binary)
		if err != nil {
			return nil, err
		}
		c.link = l
	default:
	}
	err := c.link.send(message{Kind: kindStart, Spec: &spec{
		Path: []byte(s.Path), Dir: []byte(s.Dir), Argv: convert[[]byte](s.Argv), Env: convert[[]byte](s.Env),
		Cols: s.Cols, Rows: s.Rows,
	}})
	if err != nil {
		return nil, err
	}
	select {
	case r := <-c.link.started:
		return r.child, r.err
	case <-c.link.gone:
		return nil, errors.New("the keeper died; try again")
	}
}

// Close ends the keeper and waits for it.
func (c *Client) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	_ = c.link.conn.Close()
	<-c.link.gone
}

type startResult struct {
	child *Child
	err   error
}

// link is the connection to one keeper process.
type link struct {
	pid     int
	started chan startResult
	gone    chan struct{}

	sending sync.Mutex
	conn    *net.UnixConn
}

func newLink(binary string) (*link, error) {
	syscall.ForkLock.RLock() // macOS cannot create them close-on-exec
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err == nil {
		unix.CloseOnExec(pair[0])
		unix.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, err
	}
	theirs := os.NewFile(uintptr(pair[1]), "keeper")
	defer theirs.Close()
	conn, err := unixConn(os.NewFile(uintptr(pair[0]), "keeper"))
	if err != nil {
		return nil, err
	}
	cmd := &exec.Cmd{
		Path: binary, Args: []string{binary, Verb}, Stderr: os.Stderr, ExtraFiles: []*os.File{theirs},
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(fmt.Errorf("starting the keeper: %w", err), conn.Close())
	}
	l := &link{pid: cmd.Process.Pid, conn: conn, started: make(chan startResult, 1), gone: make(chan struct{})}
	go func() {
		l.listen()
		_ = conn.Close()
		if err := cmd.Wait(); err != nil {
			slog.Warn("the keeper died; its agents live on, but their exit codes are lost", "error", err)
		}
		close(l.gone)
	}()
	return l, nil
}

func (l *link) send(m message) error {
	l.sending.Lock()
	defer l.sending.Unlock()
	return send(l.conn, m, noFD)
}

func (l *link) listen() {
	exits := map[int]chan Exit{}
	for {
		m, fd, err := receive(l.conn)
		switch {
		case err != nil:
			for pid, exited := range exits {
				go watchOrphan(pid, exited)
			}
			return
		case m.Kind == kindExited && exits[m.PID] != nil:
			exits[m.PID] <- m.Exit
			delete(exits, m.PID)
		case m.Kind == kindStarted && m.Error != "":
			l.started <- startResult{err: errors.New(m.Error)}
		case m.Kind == kindStarted:
			pty, err := ptyio.Adopt(fd)
			if err != nil { // out of descriptors; hang up on a process that nobody could see
				_ = l.send(message{Kind: kindRelease, PID: m.PID})
				l.started <- startResult{err: fmt.Errorf("receiving the PTY: %w", err)}
				continue
			}
			exits[m.PID] = make(chan Exit, 1)
			l.started <- startResult{child: &Child{PID: m.PID, PTY: pty, Exited: exits[m.PID], link: l}}
		}
	}
}

func watchOrphan(pid int, exited chan<- Exit) {
	for ptyio.Alive(pid) {
		time.Sleep(orphanPoll)
	}
	exited <- Exit{}
}
