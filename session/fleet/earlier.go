package fleet

import (
	"context"

	"tiller/session/client"
	"tiller/session/wire"
)

// Earlier lists the conversations on the host of a name.
func (f *Fleet) Earlier(ctx context.Context, name string, list wire.ListEarlier) (wire.EarlierList, error) {
	if f.Remote(name) {
		list.Environ = nil
	}
	return route(ctx, f, wire.Target{Name: name}, func(c *client.Client) (wire.EarlierList, error) { return c.Earlier(ctx, list) })
}

// SpawnIn is Spawn in an earlier conversation or, with no id, in a new one.
func (f *Fleet) SpawnIn(ctx context.Context, id string, spec wire.Spec) (wire.Agent, error) {
	if f.Remote(spec.Name) {
		spec.Environ = nil
	}
	target := wire.Target{Name: spec.Name}
	spec.Name = Bare(spec.Name)
	return route(ctx, f, target, func(c *client.Client) (wire.Agent, error) {
		if id == "" {
			return c.Spawn(ctx, spec)
		}
		return c.Continue(ctx, wire.Continue{Conversation: id, Agent: spec})
	})
}

// Fork takes the new name with or without the agent's host.
func (f *Fleet) Fork(ctx context.Context, fork wire.Fork) (wire.Agent, error) {
	if host := HostOf(fork.To); host != "" && host == HostOf(fork.ID) {
		fork.To = Bare(fork.To)
	}
	return Do(ctx, f, wire.ReqFork, fork)
}
