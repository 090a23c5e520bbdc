package rig

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net"
	"os/exec"
	"strings"
	"sync"
	"time"

	"tiller/session/client"
)

// Client returns a Go client of the workspace, which is started if need be.
func (r *Rig) Client() *client.Client {
	r.T.Helper()
	socket := r.Status().Socket
	c, err := client.Connect(r.T.Context(), func(ctx context.Context) (io.ReadWriteCloser, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	})
	r.must(err)
	r.T.Cleanup(func() { _ = c.Close() })
	return c
}

// Peer is a connection that speaks in lines.
type Peer struct {
	Conn  net.Conn
	rig   *Rig
	lines *bufio.Reader
}

// Dial connects to a socket.
func (r *Rig) Dial(path string) *Peer {
	r.T.Helper()
	conn, err := net.Dial("unix", path)
	r.must(err)
	r.T.Cleanup(func() { _ = conn.Close() })
	return &Peer{conn, r, bufio.NewReader(conn)}
}

// Say sends a line.
func (p *Peer) Say(line string) {
	p.rig.T.Helper()
	_, err := io.WriteString(p.Conn, line+"\n")
	p.rig.must(err)
}

// Next returns the next line, or "" at the end.
func (p *Peer) Next() string {
	p.rig.T.Helper()
	_ = p.Conn.SetReadDeadline(time.Now().Add(Patience))
	line, err := p.lines.ReadString('\n')
	if err != io.EOF {
		p.rig.must(err)
	}
	return line
}

func containsAll(text string, parts []string) bool {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return false
		}
	}
	return true
}

// Expect reads the next line, which must have all of these in it.
func (p *Peer) Expect(parts ...string) {
	p.rig.T.Helper()
	if line := p.Next(); !containsAll(line, parts) {
		p.rig.T.Fatalf("got %.500q, want %q", line, parts)
	}
}

// Await passes over lines until one has all of these in it.
func (p *Peer) Await(parts ...string) string {
	p.rig.T.Helper()
	for {
		if line := p.Next(); containsAll(line, parts) {
			return line
		} else if line == "" {
			p.rig.T.Fatalf("the connection ended before %q", parts)
		}
	}
}

// Decode parses a line of JSON.
func Decode[T any](r *Rig, line string) (value T) {
	r.T.Helper()
	if err := json.Unmarshal([]byte(line), &value); err != nil {
		r.T.Fatalf("%.300q: %v", line, err)
	}
	return value
}

// Background is a tiller that runs beside the test.
type Background struct {
	Cmd *exec.Cmd
	rig *Rig

	mu     sync.Mutex
	output []byte
}

// Start runs tiller until it ends, or the test does.
func (r *Rig) Start(args ...string) *Background {
	r.T.Helper()
	b := &Background{Cmd: r.Command(r.T.Context(), Binary, args...), rig: r}
	b.Cmd.Stdout, b.Cmd.Stderr = b, b
	r.must(b.Cmd.Start())
	r.T.Cleanup(func() { _ = b.Cmd.Wait() })
	return b
}

func (b *Background) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.output = append(b.output, p...)
	return len(p), nil
}

// Output returns all that it has printed.
func (b *Background) Output() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return string(b.output)
}

// Expect waits until it has printed all of these.
func (b *Background) Expect(parts ...string) {
	b.rig.T.Helper()
	b.rig.Until(strings.Join(parts, " and "), func() (string, bool) { return b.Output(), containsAll(b.Output(), parts) })
}

// Wait returns its exit status.
func (b *Background) Wait() int {
	defer time.AfterFunc(Patience, func() { _ = b.Cmd.Process.Kill() }).Stop()
	_ = b.Cmd.Wait() // the status says it all
	return b.Cmd.ProcessState.ExitCode()
}

// ExpectFile waits until a file of the home has all of these in it.
func (r *Rig) ExpectFile(name string, parts ...string) string {
	r.T.Helper()
	r.Until(name+" to have "+strings.Join(parts, " and "), func() (string, bool) {
		return r.File(name), r.File(name) != "" && containsAll(r.File(name), parts)
	})
	return r.File(name)
}
