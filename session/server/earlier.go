package server

import (
	"tiller/session"
	"tiller/session/rights"
	"tiller/session/wire"
)

var earlierHandlers = []handler{
	slow(wire.ReqEarlier, func(c *conn, list wire.ListEarlier) (wire.EarlierList, error) {
		if c.by().Confined { // it sees only its own repository
			list = wire.ListEarlier{Limit: list.Limit}
		}
		list.Dir, list.Environ = c.directory(string(list.Dir)), c.environ(list.Environ)
		return c.server.ws.Earlier(c.ctx, list)
	}),
	slow(wire.ReqContinue, func(c *conn, req wire.Continue) (wire.Agent, error) {
		return c.started(c.server.ws.Continue(c.ctx, c.by(), req.Conversation, c.complete(req.Agent)))
	}),
	// The new one gets the other's variables, so the right to read that is not enough.
	slow(wire.ReqFork, byRight(rights.Manage, func(c *conn, a *session.Agent, fork wire.Fork) (wire.Agent, error) {
		return c.started(c.server.ws.Fork(c.by(), a, fork.To))
	})),
}

func (c *conn) started(a *session.Agent, err error) (wire.Agent, error) {
	if err != nil {
		return wire.Agent{}, err
	}
	return c.dress(*a.Info())[0], nil
}
