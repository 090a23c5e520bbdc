package keeper

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"

	"tiller/ptyio"
)

const (
	// orphanPoll is how often we look for the end of an agent whose keeper died.
	orphanPoll = 250 * time.Millisecond
	// relaunchPause follows a failure to start a new keeper.
	relaunchPause = time.Second
)

// Child is a process that a keeper started.
type Child struct {
	ID     string
	PID    int
	Note   []byte
	PTY    *ptyio.PTY
	Exited <-chan Exit // gets one value
	// Drained says that an earlier server has read all of its output.
	Drained bool

	// Guarded by the client's mu.
	exited           chan Exit
	exit             *Exit
	orphan, released bool
}

// Options say how the keeper and the server start each other.
type Options struct {
	Argv           []string // of the server; the first is also the keeper's binary
	Lock, Listener syscall.Conn
	Revived        bool         // a keeper has started this server
	Image          *Image       // whose copy is Argv[0]
	Missed         func(Missed) // is called only during Open
}

// Missed is a process that the keeper holds, but could not hand to this server.
type Missed struct {
	ID     string
	PID    int
	Reason string
}

func (m Missed) String() string {
	return fmt.Sprintf("agent %s (process %d) could not be taken over from the last server, and is left as it is: %s. `tiller upgrade` tries again", m.ID, m.PID, m.Reason)
}

// Client is the server's handle on its keeper.
type Client struct {
	opt      Options
	starting sync.Mutex // one start at a time, so replies need no ids
	started  chan startResult
	gone     chan struct{} // closed once the last keeper has

	mu       sync.Mutex
	conn     *net.UnixConn
	pid      int
	children map[string]*Child
	awaiting bool // a start is unanswered
	closing  bool
	missed   []Missed
}

type startResult struct {
	child *Child
	err   error
}

// Open takes up with the keeper that revived this server, or starts one. It
// returns the processes that the keeper holds.
func Open(opt Options) (c *Client, held []*Child, err error) {
	c = &Client{opt: opt, children: map[string]*Child{}, started: make(chan startResult, 1), gone: make(chan struct{})}
	c.mu.Lock()
	defer c.mu.Unlock()
	if opt.Revived {
		err = c.takeOver()
	} else {
		err = c.launch()
	}
	if err != nil {
		return nil, nil, err
	}
	for _, m := range c.missed {
		opt.Missed(m)
	}
	go c.listen()
	return c, slices.Collect(maps.Values(c.children)), nil
}

func (c *Client) takeOver() (err error) {
	if c.conn, err = unixConn(os.NewFile(linkFD, "link")); err != nil {
		return err
	}
	c.pid = os.Getppid()
	stamp, err := c.readList()
	if err != nil {
		slog.Error("the keeper was cut off while it handed over its agents", "received", len(c.children), "error", err)
		return nil // listen finds a broken link too, and mends it
	}
	// A keeper that upgrades closes its PTYs, and of a missed one it has the only copy.
	if stamp == stampOf(c.opt.Argv[0]) || len(c.missed) > 0 {
		return nil
	}
	// That we run shows that the new binary does.
	err = errors.Join(send(c.conn, message{Kind: kindExec}, noFD), c.handOver())
	if err != nil {
		slog.Error("handing over to the upgraded keeper, which will be replaced", "error", err)
		_ = c.conn.CloseWrite() // a keeper that was not handed everything exits at this
	}
	return nil
}

// The lower-case methods need c.mu, except for listen and watchOrphan.

func (c *Client) launch() error {
	conn, theirs, err := socketPair()
	if err != nil {
		return err
	}
	cmd := &exec.Cmd{
		Path: c.opt.Image.runnable(), Args: []string{c.opt.Argv[0], Verb, "3"}, Stderr: os.Stderr, ExtraFiles: []*os.File{theirs},
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := errors.Join(cmd.Start(), theirs.Close()); err != nil {
		return errors.Join(fmt.Errorf("starting the keeper: %w", err), conn.Close())
	}
	go cmd.Wait() //nolint:errcheck // its end shows on the link
	c.conn, c.pid = conn, cmd.Process.Pid
	if err := c.handOver(); err != nil {
		return errors.Join(fmt.Errorf("handing over to the keeper: %w", err), conn.Close())
	}
	return nil
}

// readList takes in messages up to the end of a keeper's list.
func (c *Client) readList() (stamp string, err error) {
	for {
		m, fd, err := receive(c.conn)
		if err != nil || m.Kind == kindListed {
			return m.Stamp, err
		}
		c.handle(m, fd)
	}
}

// handOver gives a keeper that holds nothing all that we have.
func (c *Client) handOver() error {
	_, err := c.readList()
	err = errors.Join(err, c.pass(message{Kind: kindPass, Slot: LockFD}, c.opt.Lock), c.pass(message{Kind: kindPass, Slot: ListenerFD}, c.opt.Listener))
	for _, child := range c.children {
		m := message{Kind: kindHeld, ID: child.ID, PID: child.PID, Note: child.Note, Exit: child.exit, Orphan: child.orphan}
		if child.released {
			err = errors.Join(err, send(c.conn, m, noFD))
		} else {
			err = errors.Join(err, c.pass(m, child.PTY))
		}
	}
	if err != nil {
		return err
	}
	return send(c.conn, message{Kind: kindReady, Argv: convert[[]byte](c.opt.Argv)}, noFD)
}

func (c *Client) pass(m message, file syscall.Conn) error {
	raw, err := file.SyscallConn()
	if err != nil {
		return err
	}
	closed := raw.Control(func(fd uintptr) { err = send(c.conn, m, int(fd)) })
	return errors.Join(closed, err)
}

// listen alone reads and replaces c.conn.
func (c *Client) listen() {
	defer close(c.gone)
	for {
		m, fd, err := receive(c.conn)
		c.mu.Lock()
		if err == nil {
			c.handle(m, fd)
		} else if !c.replace() {
			c.mu.Unlock()
			return
		}
		c.mu.Unlock()
	}
}

// replace follows a keeper's death with a new one, unless we asked for it.
func (c *Client) replace() bool {
	_ = c.conn.Close()
	c.answer(startResult{err: errors.New("the keeper died; try again")})
	for _, child := range c.children {
		c.adopt(child)
	}
	for !c.closing {
		err := c.launch()
		if err == nil {
			slog.Warn("the keeper died and was replaced; its agents live on, but their exit codes are lost")
			return true
		}
		slog.Error("replacing the keeper", "error", err)
		c.mu.Unlock()
		time.Sleep(relaunchPause)
		c.mu.Lock()
	}
	return false
}

func (c *Client) answer(r startResult) {
	if c.awaiting {
		c.awaiting = false
		c.started <- r
	}
}

func (c *Client) handle(m message, fd int) {
	switch child := c.children[m.ID]; {
	case m.Kind == kindExited && child != nil && child.PID == m.PID:
		child.end(m.Exit)
	case m.Kind == kindStarted:
		child, err := c.add(m, fd)
		if err != nil && m.PID != 0 {
			// Hang up on a process that nobody could see.
			_ = send(c.conn, message{Kind: kindDrop, ID: m.ID}, noFD)
		}
		c.answer(startResult{child, err})
	case m.Kind == kindHeld:
		if _, err := c.add(m, fd); err != nil {
			slog.Error("receiving a PTY", "agent", m.ID, "error", err)
			c.missed = append(c.missed, Missed{ID: m.ID, PID: m.PID, Reason: err.Error()})
		}
	}
}

func (c *Client) add(m message, fd int) (child *Child, err error) {
	switch {
	case m.Error != "":
		return nil, errors.New(m.Error)
	case fd == noFD && m.Exit == nil: // only an exited process's PTY is ever released
		return nil, errors.New("its terminal did not arrive")
	}
	exited := make(chan Exit, 1)
	child = &Child{ID: m.ID, PID: m.PID, Note: m.Note, Exited: exited, exited: exited, Drained: fd == noFD, released: fd == noFD}
	if fd == noFD {
		child.PTY, err = ptyio.Closed()
	} else {
		child.PTY, err = ptyio.Adopt(fd)
	}
	if err != nil {
		return nil, err
	}
	if c.children[m.ID] = child; m.Exit != nil {
		child.end(m.Exit)
	} else if m.Orphan {
		c.adopt(child)
	}
	return child, nil
}

func (child *Child) end(exit *Exit) {
	if child.exit == nil {
		child.exit = exit
		child.exited <- *exit
	}
}

func (c *Client) adopt(child *Child) {
	if child.exit == nil && !child.orphan {
		child.orphan = true
		go c.watchOrphan(child)
	}
}

func (c *Client) watchOrphan(child *Child) {
	for ptyio.Alive(child.PID) {
		time.Sleep(orphanPoll)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	child.end(&Exit{})
}

// PID returns the keeper's process id.
func (c *Client) PID() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.pid
}

// Start starts a process on a new PTY. A later server gets the note back with it.
func (c *Client) Start(id string, s Spec, note []byte) (*Child, error) {
	c.starting.Lock()
	defer c.starting.Unlock()
	c.mu.Lock()
	err := send(c.conn, message{Kind: kindStart, ID: id, Note: note, Spec: &spec{
		Path: []byte(s.Path), Dir: []byte(s.Dir), Argv: convert[[]byte](s.Argv), Env: convert[[]byte](s.Env),
		Cols: s.Cols, Rows: s.Rows,
	}}, noFD)
	c.awaiting = err == nil
	c.mu.Unlock()
	if err != nil {
		return nil, fmt.Errorf("the keeper cannot be reached (%w); try again", err)
	}
	r := <-c.started
	return r.child, r.err
}

// Release closes both copies of a PTY, once its process has exited and its output has been read.
func (c *Client) Release(child *Child) {
	c.mu.Lock()
	defer c.mu.Unlock()
	child.released = true
	_ = child.PTY.Close()
	_ = send(c.conn, message{Kind: kindRelease, ID: child.ID, Exit: child.exit}, noFD) // the next keeper is told afresh
}

// Drop forgets a released process.
func (c *Client) Drop(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.children, id)
	_ = send(c.conn, message{Kind: kindDrop, ID: id}, noFD)
}

// SetListener replaces the socket that the next server gets.
func (c *Client) SetListener(listener syscall.Conn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.opt.Listener = listener
	_ = c.pass(message{Kind: kindPass, Slot: ListenerFD}, listener)
}

// Close ends the keeper and waits for it.
func (c *Client) Close() {
	c.mu.Lock()
	c.closing = true
	_ = send(c.conn, message{Kind: kindClose}, noFD)
	c.mu.Unlock()
	<-c.gone
}
