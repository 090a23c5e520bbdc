package fleet

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"tiller/session/client"
	"tiller/session/wire"
)

// The methods in this file are the client's of the same names, over all hosts that a selector reaches.

// List returns the agents that match, host by host.
func (f *Fleet) List(ctx context.Context, list wire.List) ([]wire.Agent, error) {
	return gather(ctx, f, list.Select, func(c *client.Client, selector string) ([]wire.Agent, error) {
		return c.List(ctx, wire.List{Select: selector, Caller: list.Caller, Strict: list.Strict})
	})
}

// Queue returns the prompts that wait for the agents of a selector.
func (f *Fleet) Queue(ctx context.Context, selector string) ([]wire.Prompt, error) {
	return gather(ctx, f, selector, func(c *client.Client, selector string) ([]wire.Prompt, error) {
		agents, listErr := c.List(ctx, wire.List{Select: selector})
		prompts, err := c.Queue(ctx)
		return slices.DeleteFunc(prompts, func(p wire.Prompt) bool {
			return !slices.ContainsFunc(agents, func(a wire.Agent) bool { return a.ID == p.AgentID })
		}), cmp.Or(listErr, err)
	})
}

// Pulses returns those of one host.
func (f *Fleet) Pulses(ctx context.Context, host string) ([]wire.Pulse, error) {
	return gather(ctx, f, host+"/", func(c *client.Client, _ string) ([]wire.Pulse, error) { return c.Pulses(ctx) })
}

// Interventions returns the audit log of the hosts of a selector, oldest first.
func (f *Fleet) Interventions(ctx context.Context, selector string) ([]wire.Intervention, error) {
	entries, err := gather(ctx, f, selector, func(c *client.Client, selector string) ([]wire.Intervention, error) {
		return c.Interventions(ctx, Names(selector))
	})
	slices.SortStableFunc(entries, func(a, b wire.Intervention) int { return a.TS.Compare(b.TS) })
	return entries, err
}

// Names splits a list of names. It is nil for all.
func Names(selector string) []string {
	list := strings.FieldsFunc(selector, func(r rune) bool { return r == ',' })
	if len(list) == 0 || slices.Contains(list, "all") {
		return nil
	}
	return list
}

// Resume brings back the named agents, or else all of the home's.
func (f *Fleet) Resume(ctx context.Context, resume wire.Resume) ([]wire.Revival, error) {
	selector := strings.Join(resume.Names, ",")
	if Names(selector) == nil {
		selector = "/"
	}
	return gather(ctx, f, selector, func(c *client.Client, selector string) ([]wire.Revival, error) {
		req := resume
		req.Names = Names(selector)
		if !f.isLocal(c) {
			req.Environ = nil
		}
		return c.Resume(ctx, req)
	})
}

func (f *Fleet) isLocal(c *client.Client) bool {
	f.home.mu.Lock()
	defer f.home.mu.Unlock()
	return !f.home.remote() && f.home.client == c
}

// Search returns the newest matches of all.
func (f *Fleet) Search(ctx context.Context, search wire.Search) (wire.Matches, error) {
	var more atomic.Bool
	matches, err := gather(ctx, f, search.Select, func(c *client.Client, selector string) ([]wire.Match, error) {
		search := search
		search.Select = selector
		found, err := c.Search(ctx, search)
		more.CompareAndSwap(false, found.More)
		return found.Matches, err
	})
	slices.SortStableFunc(matches, func(a, b wire.Match) int { return a.At.Compare(b.At) })
	if over := len(matches) - search.Limit; search.Limit > 0 && over > 0 {
		return wire.Matches{Matches: matches[over:], More: true}, err
	}
	return wire.Matches{Matches: matches, More: more.Load()}, err
}

// Wait with All ends once each host's agents have met the condition, which need not be at one moment.
func (f *Fleet) Wait(ctx context.Context, wait wire.Wait) (met []wire.Met, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	byHost := map[string][]string{}
	for _, id := range wait.IDs {
		byHost[HostOf(id)] = append(byHost[HostOf(id)], Bare(id))
	}
	type answer struct {
		met []wire.Met
		err error
	}
	answers := make(chan answer, len(byHost))
	for host, ids := range byHost {
		go func() {
			part := wait
			part.IDs = ids
			met, err := route(ctx, f, wire.Target{Name: host + "/"}, func(c *client.Client) ([]wire.Met, error) { return c.Wait(ctx, part) })
			answers <- answer{met, err}
		}()
	}
	for range byHost {
		a := <-answers
		met = append(met, a.met...)
		if (a.err == nil) != wait.All {
			return a.met, a.err
		}
		// One host's agents may all have exited, and it is the others' time-out that counts.
		if err == nil || wire.AsError(a.err).Code == wire.CodeTimeout {
			err = a.err
		}
	}
	return met, err
}
