package server

import (
	"tiller/session"
	"tiller/session/wire"
)

var conversationHandlers = []handler{
	slow(wire.ReqTurns, onAgent(func(c *conn, a *session.Agent, read wire.ReadTurns) (wire.Turns, error) {
		return a.Follower.Turns(c.ctx, read.Before)
	})),
	slow(wire.ReqConversation, onAgent(func(c *conn, a *session.Agent, read wire.ReadConversation) (wire.Conversation, error) {
		return a.Follower.Conversation(c.ctx, read)
	})),
	slow(wire.ReqUsage, func(c *conn, read wire.ReadUsage) (wire.Spending, error) { return c.server.ws.Spending(read) }),
}
