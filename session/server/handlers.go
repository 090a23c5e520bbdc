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
	wire.TypeStop:   slow(func(c *conn, _ none) (*none, error) { return nil, c.server.stop() }),
	wire.TypeSpawn:  slow((*conn).spawn),
	wire.TypeList: quick(func(c *conn, list wire.List) (wire.Agents, error) {
		agents, err := c.server.ws.Select(list)
		return wire.Agents{Agents: agents}, err
	}),
	wire.TypeWait: slow(func(c *conn, wait wire.Wait) (wire.Waited, error) {
		met, err := c.server.ws.Wait(c.ctx, wait)
		return wire.Waited{Agents: met}, err
	}),
	wire.TypePulses: quick(func(c *conn, _ none) (wire.Pulses, error) {
		list := wire.Pulses{Pulses: []wire.Pulse{}}
		for _, a := range c.server.ws.Agents() {
			list.Pulses = append(list.Pulses, a.Pulse())
		}
		return list, nil
	}),

	wire.TypeRead: slow(onAgent(func(_ *conn, a *session.Agent, read wire.Read) (wire.Screen, error) { return a.Read(read.History), nil })),
	wire.TypeLastAnswer: slow(onAgent(func(_ *conn, a *session.Agent, _ wire.Target) (wire.LastAnswer, error) {
		return wire.LastAnswer{Text: a.LastAnswer()}, nil
	})),
	wire.TypeExplain: quick(onAgent(func(c *conn, a *session.Agent, _ wire.Target) (wire.Explanation, error) {
		c.server.ws.Reload()
		return a.Explain(), nil
	})),
	wire.TypeReport: quick(onAgent(func(_ *conn, a *session.Agent, report wire.Report) (*none, error) { return nil, a.Report(report) })),
	wire.TypeInput:  quick(onAgent((*conn).input)),

	wire.TypePrompt:     slow(onAgent((*conn).prompt)),
	wire.TypeQueue:      quick(func(c *conn, _ none) (wire.Prompts, error) { return wire.Prompts{Prompts: c.server.ws.Queue()}, nil }),
	wire.TypeEditPrompt: slow(func(c *conn, edit wire.EditPrompt) (wire.Prompt, error) { return c.server.ws.EditPrompt(edit, c.by()) }),
	wire.TypeAnswer: slow(onAgent(func(c *conn, a *session.Agent, answer wire.Answer) (wire.Answered, error) {
		return a.Answer(answer, c.by())
	})),
	wire.TypeInterrupt: slow(onAgent(func(c *conn, a *session.Agent, _ wire.Target) (wire.Interrupted, error) { return a.Interrupt(c.by()) })),

	wire.TypeReset:   quick(audited("reset", func(_ *conn, a *session.Agent, _ wire.Target) error { return a.Reset() })),
	wire.TypeKill:    slow(audited("kill", func(_ *conn, a *session.Agent, _ wire.Target) error { return a.Kill() })),
	wire.TypeRestart: slow(audited("restart", func(_ *conn, a *session.Agent, _ wire.Target) error { return a.Restart() })),
	wire.TypeRelease: slow(audited("rm", func(c *conn, a *session.Agent, _ wire.Target) error { return c.server.ws.Remove(a) })),
	wire.TypeRename:  quick(audited("rename", func(c *conn, a *session.Agent, r wire.Rename) error { return c.server.ws.Rename(a, r.To) })),
	wire.TypeAck: quick(audited("ack", func(_ *conn, a *session.Agent, ack wire.Ack) error {
		a.Ack(time.Duration(ack.ForMS) * time.Millisecond)
		return nil
	})),
	wire.TypeMute: quick(onAgent(func(c *conn, a *session.Agent, mute wire.Mute) (*wire.Agent, error) {
		a.Mute(!mute.Off)
		a.Record(c.by(), map[bool]string{false: "mute", true: "unmute"}[mute.Off], "", "ok")
		return a.Info(), nil
	})),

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

// audited logs an action, and answers with the agent's status after it.
func audited[Request addressed](action string, do func(*conn, *session.Agent, Request) error) func(*conn, Request) (*wire.Agent, error) {
	return onAgent(func(c *conn, a *session.Agent, request Request) (*wire.Agent, error) {
		err := a.Audited(c.by(), action, "", func() error { return do(c, a, request) })
		return a.Info(), err
	})
}

func (c *conn) spawn(spawn wire.Spawn) (*wire.Agent, error) {
	a, err := c.server.ws.Spawn(spawn.Agent)
	if err != nil {
		return nil, err
	}
	if text := spawn.Agent.Prompt; text != "" {
		if _, err := a.Enqueue(session.Order{Actor: c.by(), Text: text}); err != nil {
			return nil, err
		}
	}
	return a.Info(), nil
}

// input logs a script's keys, but not what they were: it may be a password.
func (c *conn) input(a *session.Agent, in wire.SendInput) (*none, error) {
	if c.console == nil {
		return nil, a.Audited(c.by(), "keys", "", func() error { return a.Send(in) })
	}
	c.console.claim(a)
	return nil, a.Send(in)
}

func (c *conn) prompt(a *session.Agent, p wire.SendPrompt) (wire.Prompt, error) {
	if p.Until != "" && p.Until != wire.UntilDelivered && p.Until != wire.UntilDone {
		return wire.Prompt{}, badRequest("cannot wait for %.80q; wait for %q or %q", p.Until, wire.UntilDelivered, wire.UntilDone)
	}
	order := session.Order{Actor: c.by(), Text: p.Text, Interrupt: p.Interrupt}
	if p.TimeoutMS > 0 {
		order.Expires = time.Now().Add(time.Duration(p.TimeoutMS) * time.Millisecond)
	}
	ticket, err := a.Enqueue(order)
	if err != nil {
		return wire.Prompt{}, err
	}
	return ticket.Await(c.ctx, p.Until), nil
}
