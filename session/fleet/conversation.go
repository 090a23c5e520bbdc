package fleet

import (
	"context"

	"tiller/session/client"
	"tiller/session/wire"
)

// Turns is the client's, on the agent's host.
func (f *Fleet) Turns(ctx context.Context, agent wire.Target) ([]wire.Turn, error) {
	return route(ctx, f, agent, func(c *client.Client) ([]wire.Turn, error) { return c.Turns(ctx, bareTarget(agent)) })
}

// Usage adds up that of all hosts that a selector reaches.
func (f *Fleet) Usage(ctx context.Context, read wire.ReadUsage) (wire.Spending, error) {
	parts, err := gather(ctx, f, read.Select, func(c *client.Client, selector string) ([]wire.Spending, error) {
		part := read
		part.Select = selector
		spending, err := c.Usage(ctx, part)
		return []wire.Spending{spending}, err
	})
	all := wire.Spending{Agents: []wire.AgentUsage{}, Projects: []wire.ProjectUsage{}, Limits: []wire.Limit{}}
	for _, part := range parts {
		all.Limits = append(all.Limits, part.Limits...)
		for _, agent := range part.Agents {
			all.Add(agent)
		}
	}
	return all, err
}
