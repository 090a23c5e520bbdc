// Package client talks to a running tiller workspace.
//
// A request that the server refuses returns a [*wire.Error].
//
// A client outlives a crash or an upgrade of the server: it connects again by
// itself, and repeats the requests that are safe to repeat, which are prompts
// and those that only read or wait. Any other that was cut off returns
// [ErrInterrupted].
package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"tiller/config"
	"tiller/session/wire"
)

var (
	// ErrNoServer means that the workspace is not running.
	ErrNoServer = errors.New("the workspace is not running")
	// ErrClosed means that the client has been closed, or the workspace has ended.
	ErrClosed = errors.New("the connection to the server was closed")
	// ErrInterrupted means that a request may or may not have been carried out.
	ErrInterrupted = errors.New("the server was cut off while it had this request, so it may or may not have been done; look before you try again")
)

const (
	// eventBuffer lets a reader of Events fall a little behind without holding up replies.
	eventBuffer = 64
	// helloTimeout covers a new server's taking over a thousand agents.
	helloTimeout = 30 * time.Second
	// helloTries is how many servers in a row may die before they have answered.
	helloTries = 20
)

var errSilent = fmt.Errorf("the server has not answered for %v; is it suspended?", helloTimeout)

// Client is a connection to one workspace. It is safe for concurrent use.
type Client struct {
	transport Transport
	caller    string
	life      context.Context // ends with Close
	end       context.CancelFunc
	closed    chan struct{}
	events    chan wire.Event
	stopped   atomic.Bool // the server has said that it is the last

	mu      sync.Mutex
	link    *link
	relink  chan struct{} // closed once link is replaced
	setting map[wire.Type]json.RawMessage
}

// standing are the requests that a new server is told again, in this order.
var standing = []wire.Type{wire.TypeDefaults, wire.TypeAttach, wire.TypeShowView}

// Connect returns a client that reaches its server through a transport.
func Connect(ctx context.Context, transport Transport) (*Client, error) {
	return ConnectAs(ctx, transport, os.Getenv(config.EnvAgentID))
}

// ConnectAs is Connect with the Caller of its Hello. That can only narrow the rights that the server finds for itself.
func ConnectAs(ctx context.Context, transport Transport, caller string) (c *Client, err error) {
	c = &Client{
		caller: caller, transport: transport, closed: make(chan struct{}), events: make(chan wire.Event, eventBuffer),
		relink: make(chan struct{}), setting: map[wire.Type]json.RawMessage{},
	}
	c.life, c.end = context.WithCancel(context.Background())
	if c.link, err = c.greet(ctx, c.deliver); err != nil {
		c.end()
		return nil, err
	}
	go c.stayLinked()
	return c, nil
}

func (c *Client) greet(ctx context.Context, deliver func(wire.Event) bool) (*link, error) {
	for try := 1; ; try++ {
		conn, err := c.transport(ctx)
		if err != nil {
			return nil, err
		}
		l := newLink(conn, deliver)
		limited, cancel := context.WithTimeout(ctx, helloTimeout)
		_, err = l.exchange(limited, wire.TypeHello, encode(wire.Hello{ClientName: "tiller/session/client", Caller: c.caller, Quiet: true}))
		cancel()
		if err == nil {
			return l, nil
		}
		l.close()
		<-l.lost
		switch {
		case l.refusal != nil:
			return nil, l.refusal
		case ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded):
			return nil, errSilent
		case !errors.Is(err, ErrClosed) || try == helloTries:
			return nil, err
		}
	}
}

func (c *Client) deliver(e wire.Event) bool {
	if e.Kind == wire.KindStopped {
		c.stopped.Store(true)
	}
	if c.told(wire.TypeAttach) == nil {
		return true // nobody reads them
	}
	select {
	case c.events <- e:
		return true
	case <-c.life.Done():
		return false
	}
}

func (c *Client) told(kind wire.Type) json.RawMessage {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.setting[kind]
}

// tell keeps the payload of a standing request for later servers.
func (c *Client) tell(kind wire.Type, payload json.RawMessage) (old json.RawMessage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	old, c.setting[kind] = c.setting[kind], payload
	return old
}

func (c *Client) stayLinked() {
	defer close(c.closed)
	defer close(c.events)
	for l := c.link; ; {
		stop := context.AfterFunc(c.life, l.close)
		<-l.lost
		stop()
		if c.life.Err() != nil || c.stopped.Load() {
			return
		}
		c.deliver(wire.Event{Kind: wire.KindReconnecting})
		var err error
		if l, err = c.greet(c.life, c.deliver); err != nil {
			return
		}
		for _, kind := range standing {
			if payload := c.told(kind); payload != nil {
				if _, err := l.exchange(c.life, kind, payload); err != nil && !errors.Is(err, ErrClosed) {
					l.close() // a link without its limits must not be used
					<-l.lost
					return
				}
			}
		}
		c.mu.Lock()
		close(c.relink)
		c.link, c.relink = l, make(chan struct{})
		c.mu.Unlock()
		c.deliver(wire.Event{Kind: wire.KindReconnected})
	}
}

// Close ends the connection and its subscriptions. The agents go on.
func (c *Client) Close() error {
	c.end()
	<-c.closed
	return nil
}

// Events delivers what the server sends after Attach, and is closed when the
// client ends. Keep reading it: replies queue behind unread events.
func (c *Client) Events() <-chan wire.Event { return c.events }

// Done is closed when the client has been closed, or the workspace has ended.
func (c *Client) Done() <-chan struct{} { return c.closed }
