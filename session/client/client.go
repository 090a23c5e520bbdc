// Package client talks to a running tiller workspace.
//
// A request that the server refuses returns a [*wire.Error].
package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strconv"
	"sync"
	"syscall"

	"tiller/config"
	"tiller/session/wire"
)

var (
	// ErrNoServer means that the workspace is not running.
	ErrNoServer = errors.New("the workspace is not running")
	// ErrClosed means that the connection has ended.
	ErrClosed = errors.New("the connection to the server was closed")
)

// eventBuffer lets a reader of Events fall a little behind without holding up replies.
const eventBuffer = 64

// Client is a connection to one workspace. It is safe for concurrent use.
type Client struct {
	conn    net.Conn
	events  chan wire.Event
	closing chan struct{}
	closed  chan struct{}
	once    sync.Once
	writing chan struct{} // held while a request is written

	mu      sync.Mutex
	next    int
	pending map[string]chan wire.Envelope
}

// Dial connects to a workspace. The empty id selects it as the tiller command
// would. Dial starts no server.
func Dial(ctx context.Context, workspace string) (*Client, error) {
	w, err := config.SelectWorkspace(workspace)
	if err != nil {
		return nil, err
	}
	var conn net.Conn
	if err = w.CheckRuntimeDir(); err == nil {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", w.Socket())
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) {
		return nil, ErrNoServer
	}
	if err != nil {
		return nil, err
	}
	c := &Client{
		conn: conn, events: make(chan wire.Event, eventBuffer), pending: map[string]chan wire.Envelope{},
		closing: make(chan struct{}), closed: make(chan struct{}), writing: make(chan struct{}, 1),
	}
	go c.read()
	if _, err := exchange(ctx, c, wire.TypeHello, wire.Hello{ClientName: "tiller/session/client", Caller: os.Getenv(config.EnvAgentID)}); err != nil {
		_ = c.Close()
		return nil, err
	}
	return c, nil
}

// Close ends the connection. The agents go on.
func (c *Client) Close() (err error) {
	c.once.Do(func() {
		close(c.closing)
		err = c.conn.Close()
	})
	<-c.closed
	return err
}

// Events delivers what the server sends after Attach, and is closed when the
// connection ends. Keep reading it: replies queue behind unread events.
func (c *Client) Events() <-chan wire.Event { return c.events }

// Done is closed when the connection has ended.
func (c *Client) Done() <-chan struct{} { return c.closed }

func (c *Client) read() {
	defer close(c.closed)
	defer close(c.events)
	for decoder := json.NewDecoder(c.conn); ; {
		var e wire.Envelope
		if decoder.Decode(&e) != nil {
			return
		}
		if e.Type != wire.TypeEvent {
			c.mu.Lock()
			if reply, ok := c.pending[e.RequestID]; ok {
				delete(c.pending, e.RequestID)
				reply <- e
			}
			c.mu.Unlock()
			continue
		}
		var event wire.Event
		if json.Unmarshal(e.Payload, &event) != nil {
			continue // a kind from a later version
		}
		select {
		case c.events <- event:
		case <-c.closing:
			return
		}
	}
}

// write gives up the connection if ctx ends part of the way through a line.
func (c *Client) write(ctx context.Context, line []byte) error {
	select {
	case c.writing <- struct{}{}:
		defer func() { <-c.writing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = c.conn.Close() })()
	if _, err := c.conn.Write(line); err != nil {
		return errors.Join(ctx.Err(), ErrClosed)
	}
	return nil
}

// exchange sends a request and returns the payload of its reply.
func exchange[Request any](ctx context.Context, c *Client, kind wire.Type, request Request) (json.RawMessage, error) {
	reply := make(chan wire.Envelope, 1)
	c.mu.Lock()
	c.next++
	id := "req_" + strconv.Itoa(c.next)
	c.pending[id] = reply
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		delete(c.pending, id)
		c.mu.Unlock()
	}()

	payload, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	line, err := json.Marshal(wire.Envelope{V: wire.Version, Type: kind, RequestID: id, Payload: payload})
	if err != nil {
		return nil, err
	}
	if len(line) >= wire.MaxRequest {
		return nil, &wire.Error{Code: wire.CodeRefused, Message: fmt.Sprintf("the request is over the limit of %d MiB", wire.MaxRequest>>20)}
	}
	if err := c.write(ctx, append(line, '\n')); err != nil {
		return nil, err
	}

	select {
	case e := <-reply:
		return unwrap(e)
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-c.closed:
		if len(reply) == 0 {
			return nil, ErrClosed
		}
		return unwrap(<-reply)
	}
}

func unwrap(e wire.Envelope) (json.RawMessage, error) {
	if e.Type != wire.TypeError {
		return e.Payload, nil
	}
	refusal := &wire.Error{}
	if err := json.Unmarshal(e.Payload, refusal); err != nil {
		return nil, err
	}
	return nil, refusal
}

func call[Result, Request any](ctx context.Context, c *Client, kind wire.Type, request Request) (Result, error) {
	var ok wire.OK[Result]
	payload, err := exchange(ctx, c, kind, request)
	if err == nil {
		err = json.Unmarshal(payload, &ok)
	}
	return ok.Result, err
}
