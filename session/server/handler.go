package server

import (
	"encoding/json"

	"tiller/session"
	"tiller/session/wire"
)

// access says who may make a request. One that says nothing is the operator's alone.
type access uint8

const (
	operates access = iota
	acts            // an agent may ask, and the answer checks its rights
	looks           // it changes nothing
)

// handler answers one type of request. One that is not slow runs in the
// connection's reader, so a client's input keeps its order.
type handler struct {
	access access
	slow   bool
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
		return c.server.ws.Check(c.by(), session.Oversee, nil)
	}
	return nil
}

func (h handler) that(a access) handler {
	h.access = a
	return h
}

func quick[Request, Result any](answer func(*conn, Request) (Result, error)) handler {
	return handler{run: func(c *conn, e wire.Envelope) {
		var request Request
		if len(e.Payload) > 0 {
			if err := json.Unmarshal(e.Payload, &request); err != nil {
				c.fail(e.RequestID, badRequest("invalid payload for %s: %v", e.Type, err))
				return
			}
		}
		if result, err := answer(c, request); err != nil {
			c.fail(e.RequestID, err)
		} else if e.RequestID != "" || e.Type != wire.TypeDefaults {
			send(c, wire.TypeOK, e.RequestID, wire.OK[Result]{Result: result})
		}
	}}
}

func slow[Request, Result any](answer func(*conn, Request) (Result, error)) handler {
	h := quick(answer)
	h.slow = true
	return h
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
func byRight[Request addressed, Result any](right session.Right, answer func(*conn, *session.Agent, Request) (Result, error)) func(*conn, Request) (Result, error) {
	return onAgent(func(c *conn, a *session.Agent, request Request) (result Result, err error) {
		if err := c.server.ws.Check(c.by(), right, a); err != nil {
			return result, err
		}
		return answer(c, a, request)
	})
}

// audited logs an action, and answers with the agent's status after it.
func audited[Request addressed](action string, right session.Right, do func(*conn, *session.Agent, Request) error) func(*conn, Request) (*wire.Agent, error) {
	return byRight(right, func(c *conn, a *session.Agent, request Request) (*wire.Agent, error) {
		err := a.Audited(c.by(), action, "", func() error { return do(c, a, request) })
		return a.Info(), err
	})
}
