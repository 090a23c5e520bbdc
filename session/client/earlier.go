package client

import (
	"context"

	"tiller/session/wire"
)

// Earlier lists the conversations that agents have stored of a repository.
func (c *Client) Earlier(ctx context.Context, list wire.ListEarlier) (wire.EarlierList, error) {
	return Do(ctx, c, wire.ReqEarlier, list)
}

// Continue starts an agent in an earlier conversation.
func (c *Client) Continue(ctx context.Context, req wire.Continue) (wire.Agent, error) {
	return Do(ctx, c, wire.ReqContinue, req)
}

// Fork starts an agent in a copy of another's conversation.
func (c *Client) Fork(ctx context.Context, fork wire.Fork) (wire.Agent, error) {
	return Do(ctx, c, wire.ReqFork, fork)
}
