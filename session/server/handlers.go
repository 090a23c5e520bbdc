package server

import (
	"encoding/json"
	"time"

	"tiller/session"
	"tiller/session/wire"
)

// handler answers one type of request. One that is not slow runs in the
// connection's reader, so a client's input keeps its order.
type handler struct {
	slow bool
	run  func(*conn, wire.Envelope)
}

type none struct{}

var handlers = map[wire.Type]handler{
	wire.TypeStatus: quick(func(c *conn, _ none) (wire.Status, error) { return c.server.status(), nil }),
	wire.TypeList: quick(func(c *conn, list wire.List) (wire.Agents, error) {
		agents, err := c.server.ws.Select(list)
		return wire.Agents{Agents: agents}, err
	}),
	wire.TypeSpawn: slow(func(c *conn, spawn wire.Spawn) (*wire.Agent, error) {
		a, err := c.server.ws.Spawn(spawn.Agent)
		if err != nil {
			return nil, err
		}
		return a.Info(), nil
	}),
	wire.TypeInput: quick(func(c *conn, in wire.SendInput) (*wire.Agent, error) {
		_, err := c.act(in.Target, func(a *session.Agent) error {
			if c.console != nil {
				c.console.claim(a)
			}
			return a.Send(in)
		})
		return nil, err
	}),
	wire.TypeRead: slow(func(c *conn, read wire.Read) (screen wire.Screen, err error) {
		_, err = c.act(read.Target, func(a *session.Agent) error {
			screen = a.Read(read.History)
			return nil
		})
		return screen, err
	}),
	wire.TypeWait: slow(func(c *conn, wait wire.Wait) (wire.Waited, error) {
		met, err := c.server.ws.Wait(c.ctx, wait)
		return wire.Waited{Agents: met}, err
	}),
	wire.TypeExplain: quick(func(c *conn, t wire.Target) (e wire.Explanation, err error) {
		c.server.ws.Reload()
		_, err = c.act(t, func(a *session.Agent) error {
			e = a.Explain()
			return nil
		})
		return e, err
	}),
	wire.TypeReport: quick(func(c *conn, report wire.Report) (*wire.Agent, error) {
		_, err := c.act(report.Target, func(a *session.Agent) error { return a.Report(report) })
		return nil, err
	}),
	wire.TypeAck: quick(func(c *conn, ack wire.Ack) (*wire.Agent, error) {
		return c.act(ack.Target, func(a *session.Agent) error { return a.Ack(time.Duration(ack.ForMS) * time.Millisecond) })
	}),
	wire.TypeRename: quick(func(c *conn, rename wire.Rename) (*wire.Agent, error) {
		return c.act(rename.Target, func(a *session.Agent) error { return c.server.ws.Rename(a, rename.To) })
	}),
	wire.TypeReset:   quick(func(c *conn, t wire.Target) (*wire.Agent, error) { return c.act(t, (*session.Agent).Reset) }),
	wire.TypeKill:    slow(func(c *conn, t wire.Target) (*wire.Agent, error) { return c.act(t, (*session.Agent).Kill) }),
	wire.TypeRestart: slow(func(c *conn, t wire.Target) (*wire.Agent, error) { return c.act(t, (*session.Agent).Restart) }),
	wire.TypeRelease: slow(func(c *conn, t wire.Target) (*wire.Agent, error) { return c.act(t, c.server.ws.Remove) }),
	wire.TypeStop:    slow(func(c *conn, _ none) (*none, error) { return nil, c.server.stop() }),

	wire.TypeAttach: quick((*conn).attach),
	wire.TypeShowView: quick(func(c *conn, view wire.View) (*none, error) {
		if c.console == nil {
			return nil, badRequest("send %q before %q", wire.TypeAttach, wire.TypeShowView)
		}
		c.console.show(view)
		return nil, nil
	}),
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
		} else {
			send(c, wire.TypeOK, e.RequestID, wire.OK[Result]{Result: result})
		}
	}}
}

func slow[Request, Result any](answer func(*conn, Request) (Result, error)) handler {
	h := quick(answer)
	h.slow = true
	return h
}

// act does something to one agent, and returns its status afterwards.
func (c *conn) act(t wire.Target, do func(*session.Agent) error) (*wire.Agent, error) {
	a, err := c.server.ws.Find(t)
	if err != nil {
		return nil, err
	}
	if err := do(a); err != nil {
		return nil, err
	}
	return a.Info(), nil
}
