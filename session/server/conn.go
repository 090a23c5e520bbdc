package server

import (
	"context"
	"encoding/json"
	"net"
	"os"
	"sync"
	"sync/atomic"

	quickjson "github.com/segmentio/encoding/json"

	"tiller/ptyio"
	"tiller/session/audit"
	"tiller/session/internal/lines"
	"tiller/session/wire"
)

// maxSlowRequests bounds the slow requests that one connection has running.
// Its next request waits for one of them to end.
const maxSlowRequests = 1024

// maxKeyRequest is in bytes, and fits a few keys.
const maxKeyRequest = 1 << 10

// conn is one client. Whatever it fails to read blocks only its own goroutines.
type conn struct {
	server    *server
	ctx       context.Context // ends when the client has gone
	actor     atomic.Pointer[audit.Actor]
	inherited atomic.Pointer[[]wire.Bytes] // the Environ of defaults, for slow requests
	running   sync.WaitGroup
	slots     chan struct{}
	stream    stream

	// The reader's own.
	console  *console // nil until it attaches
	defaults wire.Defaults
	spawned  []string // ids
	relay    bool     // it is one of Agent Relay's clients
	leaving  bool

	writing sync.Mutex
	socket  *net.UnixConn
}

func newConn(s *server, socket *net.UnixConn) *conn {
	return &conn{server: s, socket: socket, slots: make(chan struct{}, maxSlowRequests)}
}

func (c *conn) by() audit.Actor { return *c.actor.Load() }

func (c *conn) hello(request wire.Envelope) {
	var hello wire.Hello
	_ = json.Unmarshal(request.Payload, &hello) // all of it is optional
	if by := c.by(); hello.Caller != "" && hello.Caller != by.Shell && by.Agent == "" && c.server.mode != Throwaway {
		c.actor.Store(new(c.server.ws.Rights.Claimed(hello.Caller)))
	}
	c.stream.gate.Lock()
	defer c.stream.gate.Unlock()
	c.relay = !hello.Quiet
	if c.relay {
		_, _ = c.subscriber().Subscribe(wire.Subscribe{}) // only a full filter or queue refuses
	}
	send(c, wire.TypeHelloAck, request.RequestID, wire.HelloAck{
		BrokerVersion: c.server.version, ProtocolVersion: wire.Version, WorkspaceKey: c.server.paths.ID(),
	})
}

func (c *conn) serve() {
	defer c.socket.Close() //nolint:errcheck // all has been written
	// The socket's mode keeps other users out, but not root or a descriptor that was passed on.
	peer, err := ptyio.PeerOf(c.socket)
	if err != nil || peer.UID != os.Getuid() {
		c.fail("", &wire.Error{Code: wire.CodeForbidden, Message: "this workspace is another user's"})
		return
	}
	by := c.server.ws.Rights.ActorOf(peer.PID, "script")
	if _, err := c.server.ws.Find(wire.Target{ID: by.Agent}); err != nil && c.server.mode == Throwaway {
		by = audit.Actor{By: "script"} // the demo may be run in a pane of a real workspace
	}
	if by.Outside() {
		if operator, ok := c.server.vouched(peer.PID); ok {
			by = operator
		}
	}
	c.actor.Store(&by)

	ctx, cancel := context.WithCancel(context.Background())
	c.ctx = ctx
	for line := range lines.Read(c.socket, wire.MaxRequest) {
		if line == nil {
			c.fail("", wire.Errorf(wire.CodeTooLarge, "a request is over the limit of %d MiB", wire.MaxRequest>>20))
			continue
		}
		c.handle(line)
		if c.leaving {
			break
		}
	}
	cancel()
	c.running.Wait()
	select {
	case <-c.server.stopping:
		c.emit(wire.Event{Kind: wire.KindStopped})
	default:
	}
}

func (c *conn) handle(line []byte) {
	var request wire.Envelope
	if err := c.decode(line, &request); err != nil {
		c.fail(request.RequestID, badRequest("invalid JSON: %v", err))
		return
	}
	id := request.RequestID
	h, known := handlers[request.Type]
	switch {
	case request.V != wire.Version:
		c.fail(id, c.server.mismatch(request.V))
	case request.Type == wire.TypeHello:
		c.hello(request)
	case !known:
		c.fail(id, wire.Errorf(wire.CodeUnsupported,
			"the server (tiller %s) has no request %.80q; if a later tiller has, run its `tiller upgrade`, which ends no agent", c.server.version, request.Type))
	case c.admit(h.access) != nil:
		c.fail(id, c.admit(h.access))
	default:
		h.serve(c, request)
	}
}

// decode is for the reader. A console's keys take a quicker decoder, which puts no limit on nesting.
func (c *conn) decode(data []byte, into any) error {
	if c.console != nil && len(data) <= maxKeyRequest {
		return quickjson.Unmarshal(data, into)
	}
	return json.Unmarshal(data, into)
}

// aside does the slow part of a request, while the reader goes on to the next.
func (c *conn) aside(work func()) {
	c.slots <- struct{}{}
	c.running.Go(func() {
		work()
		<-c.slots
	})
}

func (s *server) mismatch(theirs int) error {
	older, remedy := "client", "use "+s.paths.Binary()+", which is the server's own"
	if theirs > wire.Version {
		older, remedy = "server", "run the newer one's `tiller upgrade`, which ends no agent"
	}
	return wire.Errorf(wire.CodeVersion,
		"the client speaks protocol %d and the server (tiller %s) speaks %d, so the %s is the older; %s", theirs, s.version, wire.Version, older, remedy)
}

func badRequest(format string, args ...any) error {
	return wire.Errorf(wire.CodeBadRequest, format, args...)
}

func (c *conn) fail(id string, err error) { send(c, wire.TypeError, id, wire.AsError(err)) }

// send writes one message, and reports whether the client is still there.
func send[Payload any](c *conn, kind wire.Type, id string, payload Payload) bool {
	// The payload is encoded in place, not as a RawMessage that is then scanned again.
	line, err := json.Marshal(struct {
		wire.Envelope
		Payload Payload `json:"payload"`
	}{wire.Envelope{V: wire.Version, Type: kind, RequestID: id}, payload})
	if err != nil {
		c.fail(id, err)
		return true
	}
	return c.writeLine(line)
}

func (c *conn) writeLine(line []byte) bool {
	c.writing.Lock()
	defer c.writing.Unlock()
	_, err := c.socket.Write(append(line, '\n'))
	return err == nil
}
