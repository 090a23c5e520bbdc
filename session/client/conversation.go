package client

import (
	"context"

	"tiller/session/wire"
)

// Turns returns all turns of an agent's conversation, oldest first.
func (c *Client) Turns(ctx context.Context, agent wire.Target) ([]wire.Turn, error) {
	turns := []wire.Turn{}
	for read := (wire.ReadTurns{Target: agent}); ; {
		page, err := Do(ctx, c, wire.ReqTurns, read)
		turns = append(page.Turns, turns...)
		if err != nil || !page.More || len(page.Turns) == 0 || page.Turns[0].N == read.Before {
			return turns, err
		}
		read.Before = page.Turns[0].N
	}
}

// Conversation returns a page of an agent's prompts, texts and calls.
func (c *Client) Conversation(ctx context.Context, read wire.ReadConversation) (wire.Conversation, error) {
	return Do(ctx, c, wire.ReqConversation, read)
}

// Usage returns what agents have spent.
func (c *Client) Usage(ctx context.Context, read wire.ReadUsage) (wire.Spending, error) {
	return Do(ctx, c, wire.ReqUsage, read)
}
