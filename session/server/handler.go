package server

import (
	"slices"

	"tiller/session"
	"tiller/session/rights"
	"tiller/session/wire"
)

// handler answers one type of request. It runs in the connection's reader, so a
// client's input and prompts keep their order, and puts aside whatever is slow.
type handler struct {
	kind   wire.Type
	access wire.Access
	serve  func(*conn, wire.Envelope)
}

var handlers = byType(slices.Concat(agentHandlers, shellHandlers, conversationHandlers, earlierHandlers, teamHandlers, reviewHandlers, backlogHandlers))

func byType(list []handler) map[wire.Type]handler {
	table := map[wire.Type]handler{}
	for _, h := range list {
		table[h.kind] = h
	}
	return table
}

var errReadOnly = &wire.Error{Code: wire.CodeForbidden, Message: "this connection is read-only; attach without --read-only to change anything"}

func (c *conn) admit(needs wire.Access) error {
	switch {
	case needs == wire.Anyone:
		return nil
	case c.defaults.ReadOnly:
		return errReadOnly
	case needs == wire.Operator:
		return c.server.ws.Rights.Check(c.by(), rights.Oversee, nil)
	}
	return nil
}

// replying decodes the payload and gives it to serve, which must call reply once, now or later.
func replying[Payload, Result any](declared wire.Request[Payload, Result], serve func(c *conn, payload Payload, reply func(Result, error))) handler {
	return handler{declared.Type, declared.Access, func(c *conn, e wire.Envelope) {
		var payload Payload
		if len(e.Payload) > 0 {
			if err := c.decode(e.Payload, &payload); err != nil {
				c.fail(e.RequestID, badRequest("invalid payload for %s: %v", e.Type, err))
				return
			}
		}
		serve(c, payload, func(result Result, err error) {
			if err != nil {
				c.fail(e.RequestID, err)
			} else if e.RequestID != "" || e.Type != wire.TypeDefaults {
				send(c, wire.TypeOK, e.RequestID, wire.OK[Result]{Result: result})
			}
		})
	}}
}

// quick answers at once, in the reader.
func quick[Payload, Result any](declared wire.Request[Payload, Result], answer func(*conn, Payload) (Result, error)) handler {
	return replying(declared, func(c *conn, payload Payload, reply func(Result, error)) { reply(answer(c, payload)) })
}

// slow answers while the reader goes on to the next request.
func slow[Payload, Result any](declared wire.Request[Payload, Result], answer func(*conn, Payload) (Result, error)) handler {
	return replying(declared, func(c *conn, payload Payload, reply func(Result, error)) {
		c.aside(func() { reply(answer(c, payload)) })
	})
}

// addressed is a request that embeds a wire.Target.
type addressed interface{ Agent() wire.Target }

func onAgent[Payload addressed, Result any](answer func(*conn, *session.Agent, Payload) (Result, error)) func(*conn, Payload) (Result, error) {
	return func(c *conn, request Payload) (result Result, err error) {
		a, err := c.server.ws.Find(request.Agent())
		if err != nil {
			return result, err
		}
		return answer(c, a, request)
	}
}

// byRight is onAgent for what an agent may do only by some right.
func byRight[Payload addressed, Result any](right rights.Right, answer func(*conn, *session.Agent, Payload) (Result, error)) func(*conn, Payload) (Result, error) {
	return onAgent(func(c *conn, a *session.Agent, request Payload) (result Result, err error) {
		if err := c.server.ws.Rights.Check(c.by(), right, a.Info()); err != nil {
			return result, err
		}
		return answer(c, a, request)
	})
}

// audited logs an action, and answers with the agent's status after it.
func audited[Payload addressed](action string, right rights.Right, do func(*conn, *session.Agent, Payload) error) func(*conn, Payload) (wire.Agent, error) {
	return byRight(right, func(c *conn, a *session.Agent, request Payload) (wire.Agent, error) {
		err := a.Audit.Do(c.by(), action, "", func() error { return do(c, a, request) })
		return *a.Info(), err
	})
}
