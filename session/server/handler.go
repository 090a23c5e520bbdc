package server

import (
	"encoding/json"

	"tiller/session"
	"tiller/session/rights"
	"tiller/session/wire"
)

// access says who may make a request. One that says nothing is the operator's alone.
type access uint8

const (
	operates access = iota
	acts            // an agent may ask, and the answer checks its rights
	looks           // it changes nothing
)

// handler answers one type of request. It runs in the connection's reader, so a
// client's input and prompts keep their order, and puts aside whatever is slow.
type handler struct {
	access access
	run    func(*conn, wire.Envelope)
}

type none struct{}

var errReadOnly = &wire.Error{Code: wire.CodeForbidden, Message: "this connection is read-only; attach without --read-only to change anything"}

func (c *conn) admit(needs access) error {
	switch {
	case needs == looks:
		return nil
	case c.defaults.ReadOnly:
		return errReadOnly
	case needs == operates:
		return c.server.ws.Rights.Check(c.by(), rights.Oversee, nil)
	}
	return nil
}

func (h handler) that(a access) handler {
	h.access = a
	return h
}

// payloadOf refuses a request that it cannot decode.
func payloadOf[Request any](c *conn, e wire.Envelope) (request Request, ok bool) {
	if len(e.Payload) > 0 {
		if err := json.Unmarshal(e.Payload, &request); err != nil {
			c.fail(e.RequestID, badRequest("invalid payload for %s: %v", e.Type, err))
			return request, false
		}
	}
	return request, true
}

func reply[Result any](c *conn, e wire.Envelope, result Result, err error) {
	if err != nil {
		c.fail(e.RequestID, err)
	} else if e.RequestID != "" || e.Type != wire.TypeDefaults {
		send(c, wire.TypeOK, e.RequestID, wire.OK[Result]{Result: result})
	}
}

func quick[Request, Result any](answer func(*conn, Request) (Result, error)) handler {
	return handler{run: func(c *conn, e wire.Envelope) {
		if request, ok := payloadOf[Request](c, e); ok {
			result, err := answer(c, request)
			reply(c, e, result, err)
		}
	}}
}

func slow[Request, Result any](answer func(*conn, Request) (Result, error)) handler {
	run := quick(answer).run
	return handler{run: func(c *conn, e wire.Envelope) { c.aside(func() { run(c, e) }) }}
}

// inTurn is for a request that takes its place at once, and is slow only to finish.
func inTurn[Request, Result any](begin func(*conn, Request) (finish func() (Result, error), err error)) handler {
	return handler{run: func(c *conn, e wire.Envelope) {
		request, ok := payloadOf[Request](c, e)
		if !ok {
			return
		}
		finish, err := begin(c, request)
		if err != nil {
			c.fail(e.RequestID, err)
			return
		}
		c.aside(func() {
			result, err := finish()
			reply(c, e, result, err)
		})
	}}
}

// addressed is a request that embeds a wire.Target.
type addressed interface{ Agent() wire.Target }

func onAgent[Request addressed, Result any](answer func(*conn, *session.Agent, Request) (Result, error)) func(*conn, Request) (Result, error) {
	return func(c *conn, request Request) (result Result, err error) {
		a, err := c.server.ws.Find(request.Agent())
		if err != nil {
			return result, err
		}
		return answer(c, a, request)
	}
}

// byRight is onAgent for what an agent may do only by some right.
func byRight[Request addressed, Result any](right rights.Right, answer func(*conn, *session.Agent, Request) (Result, error)) func(*conn, Request) (Result, error) {
	return onAgent(func(c *conn, a *session.Agent, request Request) (result Result, err error) {
		if err := c.server.ws.Rights.Check(c.by(), right, a.Info()); err != nil {
			return result, err
		}
		return answer(c, a, request)
	})
}

// audited logs an action, and answers with the agent's status after it.
func audited[Request addressed](action string, right rights.Right, do func(*conn, *session.Agent, Request) error) func(*conn, Request) (*wire.Agent, error) {
	return byRight(right, func(c *conn, a *session.Agent, request Request) (*wire.Agent, error) {
		err := a.Audit.Do(c.by(), action, "", func() error { return do(c, a, request) })
		return a.Info(), err
	})
}
