package server

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"

	"tiller/session"
	"tiller/session/wire"
)

// maxSlowRequests bounds the slow requests that one connection has running.
// Its next request waits for one of them to end.
const maxSlowRequests = 1024

// conn is one client. Whatever it fails to read blocks only its own goroutines.
type conn struct {
	server  *server
	ctx     context.Context               // ends when the client has gone
	console *console                      // nil until it attaches; the reader's
	actor   atomic.Pointer[session.Actor] // for the audit log
	running sync.WaitGroup
	slots   chan struct{}

	writing sync.Mutex
	socket  net.Conn
}

func newConn(s *server, socket net.Conn) *conn {
	c := &conn{server: s, socket: socket, slots: make(chan struct{}, maxSlowRequests)}
	c.actor.Store(&session.Actor{By: "script"})
	return c
}

func (c *conn) by() session.Actor { return *c.actor.Load() }

func (c *conn) hello(request wire.Envelope) {
	var hello wire.Hello
	_ = json.Unmarshal(request.Payload, &hello) // all of it is optional
	if a, err := c.server.ws.Find(wire.Target{ID: hello.Caller}); err == nil {
		c.actor.Store(&session.Actor{By: "agent " + a.Info().Name})
	}
	send(c, wire.TypeHelloAck, request.RequestID, wire.HelloAck{
		BrokerVersion: c.server.version, ProtocolVersion: wire.Version, WorkspaceKey: c.server.paths.ID(),
	})
}

func (c *conn) serve() {
	ctx, cancel := context.WithCancel(context.Background())
	c.ctx = ctx
	lines := bufio.NewScanner(c.socket)
	lines.Buffer(nil, wire.MaxRequest)
	for lines.Scan() {
		if len(bytes.TrimSpace(lines.Bytes())) > 0 {
			c.handle(lines.Bytes())
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		c.fail("", badRequest("a request is over the limit of %d MiB", wire.MaxRequest>>20))
	}
	cancel()
	c.running.Wait()
	_ = c.socket.Close()
}

func (c *conn) handle(line []byte) {
	var request wire.Envelope
	if err := json.Unmarshal(line, &request); err != nil {
		c.fail("", badRequest("invalid JSON: %v", err))
		return
	}
	id := request.RequestID
	h, known := handlers[request.Type]
	switch {
	case request.V != wire.Version:
		c.fail(id, &wire.Error{Code: wire.CodeVersion, Message: fmt.Sprintf(
			"the client speaks protocol %d and the server (tiller %s) speaks %d; use %s to reach this workspace",
			request.V, c.server.version, wire.Version, c.server.paths.Binary())})
	case request.Type == wire.TypeHello:
		c.hello(request)
	case !known:
		c.fail(id, badRequest("the server (tiller %s) has no request %.80q", c.server.version, request.Type))
	case h.slow:
		c.slots <- struct{}{}
		c.running.Go(func() {
			h.run(c, request)
			<-c.slots
		})
	default:
		h.run(c, request)
	}
}

func badRequest(format string, args ...any) error {
	return &wire.Error{Code: wire.CodeBadRequest, Message: fmt.Sprintf(format, args...)}
}

func (c *conn) fail(id string, err error) {
	refusal := &wire.Error{Code: wire.CodeFailed, Message: err.Error()}
	errors.As(err, &refusal)
	send(c, wire.TypeError, id, refusal)
}

// send writes one message. If the client has gone, the reader finds out too.
func send[Payload any](c *conn, kind wire.Type, id string, payload Payload) {
	// The payload is encoded in place, not as a RawMessage that is then scanned again.
	line, err := json.Marshal(struct {
		wire.Envelope
		Payload Payload `json:"payload"`
	}{wire.Envelope{V: wire.Version, Type: kind, RequestID: id}, payload})
	if err != nil {
		c.fail(id, err)
		return
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	_, _ = c.socket.Write(append(line, '\n'))
}
