package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"
	"time"

	quick "github.com/segmentio/encoding/json"

	"tiller/config/plain"
	"tiller/session/wire"
)

// errNotSent is a lost link that cannot have carried the request.
var errNotSent = fmt.Errorf("%w", ErrClosed)

// readSize is in bytes, and takes a whole screen in one read.
const readSize = 32 << 10

// eventStart is how the server begins an event. Knowing one by it saves a pass over each frame.
var eventStart = fmt.Appendf(nil, `{"v":%d,"type":%q,`, wire.Version, wire.TypeEvent)

// link is one connection to one server.
type link struct {
	conn    io.ReadWriteCloser
	writing chan struct{} // held while a request is written
	lost    chan struct{} // closed once its reader has ended
	lostAt  time.Time

	mu      sync.Mutex
	next    int
	pending map[string]chan wire.Envelope
	refusal error // the last that answered no request
}

// newLink starts a reader, which gives events to deliver until that returns false.
func newLink(conn io.ReadWriteCloser, deliver func(wire.Event) bool) *link {
	l := &link{conn: conn, writing: make(chan struct{}, 1), lost: make(chan struct{}), pending: map[string]chan wire.Envelope{}}
	go func() {
		defer close(l.lost)
		defer l.close()
		l.read(deliver)
		l.lostAt = time.Now()
	}()
	return l
}

func (l *link) close() { _ = l.conn.Close() }

// drain lets the reader of a failed link have the server's last words, which
// may say that the workspace has stopped. It returns when the link was lost.
func (l *link) drain(limit time.Duration) time.Time {
	failedAt := time.Now()
	defer time.AfterFunc(limit, l.close).Stop()
	<-l.lost
	if l.lostAt.Before(failedAt) {
		return l.lostAt
	}
	return failedAt
}

func (l *link) read(deliver func(wire.Event) bool) {
	for lines := bufio.NewReaderSize(l.conn, readSize); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		if !bytes.HasPrefix(line, eventStart) {
			var e wire.Envelope
			if l.unmarshal(line, &e) != nil {
				return
			}
			if e.Type != wire.TypeEvent {
				l.answer(e)
				continue
			}
		}
		var event struct{ Payload wire.Event }
		if err := decode(l, line, &event); err != nil {
			continue // a kind from a later version
		}
		if !deliver(event.Payload) {
			return
		}
	}
}

func (l *link) answer(e wire.Envelope) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if reply, ok := l.pending[e.RequestID]; ok {
		delete(l.pending, e.RequestID)
		reply <- e
	} else if e.RequestID == "" {
		_, l.refusal = l.unwrap(e)
	}
}

// write gives up the link if ctx ends part of the way through a line.
func (l *link) write(ctx context.Context, line []byte) error {
	select {
	case l.writing <- struct{}{}:
		defer func() { <-l.writing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, l.close)()
	if _, err := l.conn.Write(line); err != nil {
		return errors.Join(ctx.Err(), errNotSent)
	}
	return nil
}

// exchange sends a request and returns the payload of its reply.
func (l *link) exchange(ctx context.Context, kind wire.Type, payload json.RawMessage) (json.RawMessage, error) {
	reply := make(chan wire.Envelope, 1)
	l.mu.Lock()
	l.next++
	id := "req_" + strconv.Itoa(l.next)
	l.pending[id] = reply
	l.mu.Unlock()
	defer func() {
		l.mu.Lock()
		delete(l.pending, id)
		l.mu.Unlock()
	}()

	// The payload is fresh from encode, so it need not be scanned again.
	line, err := quick.Append(nil, wire.Envelope{V: wire.Version, Type: kind, RequestID: id, Payload: payload}, quick.TrustRawMessage)
	if err != nil {
		return nil, err
	}
	if len(line) >= wire.MaxRequest {
		return nil, wire.Errorf(wire.CodeRefused, "the request is over the limit of %d MiB", wire.MaxRequest>>20)
	}
	if err := l.write(ctx, append(line, '\n')); err != nil {
		return nil, err
	}
	select {
	case e := <-reply:
		return l.unwrap(e)
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-l.lost:
		if len(reply) == 0 {
			return nil, ErrClosed
		}
		return l.unwrap(<-reply)
	}
}

func (l *link) unwrap(e wire.Envelope) (json.RawMessage, error) {
	if e.Type != wire.TypeError {
		return e.Payload, nil
	}
	refusal := &wire.Error{}
	if err := decode(l, e.Payload, refusal); err != nil {
		return nil, err
	}
	return nil, refusal
}

func encode[Payload any](request Payload) json.RawMessage {
	payload, _ := json.Marshal(request) // only a hook's payload can be invalid, and Report checks that
	return payload
}

// ask makes a request of this one server.
func ask[Payload, Result any](ctx context.Context, l *link, request wire.Request[Payload, Result], payload Payload) (Result, error) {
	var ok wire.OK[Result]
	reply, err := l.exchange(ctx, request.Type, encode(payload))
	if err == nil {
		err = decode(l, reply, &ok)
	}
	return ok.Result, err
}

// decode is the way in for every reply, refusal and event.
func decode[Message any](l *link, data []byte, message *Message) error {
	err := l.unmarshal(data, message)
	if l.untrusted() {
		plain.Fields(message)
	}
	return err
}

func (l *link) untrusted() bool {
	_, untrusted := l.conn.(Untrusted)
	return untrusted
}

// unmarshal has a decoder for this machine's server that is several times as quick, but puts no limit on nesting.
func (l *link) unmarshal(data []byte, message any) error {
	if l.untrusted() {
		return json.Unmarshal(data, message)
	}
	return quick.Unmarshal(data, message)
}
