package client

import (
	"context"

	"tiller/session/wire"
)

// Resumables returns the agents that a reboot or a stop has ended.
func (c *Client) Resumables(ctx context.Context) ([]wire.Resumable, error) {
	result, err := Do(ctx, c, wire.ReqDormant, wire.None{})
	return result.Agents, err
}

// Resume starts such agents again, each in its own conversation.
func (c *Client) Resume(ctx context.Context, resume wire.Resume) ([]wire.Revival, error) {
	result, err := Do(ctx, c, wire.ReqResume, resume)
	return result.Agents, err
}

// Timeline returns the extent of an agent's recording, and its changes of state.
func (c *Client) Timeline(ctx context.Context, agent wire.Target) (wire.Timeline, error) {
	return Do(ctx, c, wire.ReqTimeline, agent)
}

// Rewind returns an agent's screen as it was.
func (c *Client) Rewind(ctx context.Context, rewind wire.Rewind) (wire.Moment, error) {
	return Do(ctx, c, wire.ReqRewind, rewind)
}

// ReadPage returns the next part of an agent's recording.
func (c *Client) ReadPage(ctx context.Context, read wire.ReadPage) (wire.Page, error) {
	return Do(ctx, c, wire.ReqPage, read)
}

// Search looks through all lines that agents have shown.
func (c *Client) Search(ctx context.Context, search wire.Search) (wire.Matches, error) {
	return Do(ctx, c, wire.ReqSearch, search)
}
