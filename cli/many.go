package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"tiller/config"
	"tiller/session/fleet"
	"tiller/session/wire"
)

// named reports whether a selector names an agent, and does not merely sweep it in.
func (a *app) named(selector string, agent wire.Agent) bool {
	return slices.ContainsFunc(strings.Split(selector, ","), func(term string) bool {
		term = strings.TrimSpace(term)
		host := fleet.HostOf(term)
		return fleet.Bare(term) == fleet.Bare(agent.Name) && (strings.EqualFold(host, cmp.Or(fleet.HostOf(agent.Name), config.LocalHost)) || host == "" && (agent.Host == nil || a.host != ""))
	})
}

// errSkipped leaves an agent out of the results of inParallel.
var errSkipped = errors.New("skipped")

// inParallel acts on all agents at once, and returns the results of those for which it worked.
func inParallel[Result any](ctx context.Context, agents []wire.Agent, act func(context.Context, wire.Agent) (Result, error)) ([]Result, error) {
	results, errs := make([]Result, len(agents)), make([]error, len(agents))
	var group sync.WaitGroup
	for i, agent := range agents {
		group.Go(func() { results[i], errs[i] = act(ctx, agent) })
	}
	group.Wait()
	done := []Result{}
	for i, err := range errs {
		if err == nil {
			done = append(done, results[i])
		}
	}
	return done, errors.Join(slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, errSkipped) })...)
}

type action func(context.Context, *fleet.Fleet, wire.Agent) (wire.Agent, error)

// forEach acts on the selected agents, and prints each that it did after the
// word done. An exited agent that a selector swept in is passed over, unless
// that leaves nobody.
func (a *app) forEach(ctx context.Context, selectors []string, done string, act action) error {
	selector := strings.Join(selectors, ",")
	return a.withAgents(ctx, selector, func(c *fleet.Fleet, agents []wire.Agent) error {
		return a.actOn(ctx, c, selector, agents, done, act)
	})
}

// actOn is forEach for agents that have been selected.
func (a *app) actOn(ctx context.Context, c *fleet.Fleet, selector string, agents []wire.Agent, done string, act action) error {
	acted, err := inParallel(ctx, agents, func(ctx context.Context, agent wire.Agent) (wire.Agent, error) {
		result, err := act(ctx, c, agent)
		if wire.AsError(err).Code == wire.CodeExited && !a.named(selector, agent) {
			err = errSkipped
		}
		return result, err
	})
	switch {
	case err == nil && len(acted) == 0:
		return wire.Errorf(wire.CodeExited, "every agent that matches %q has exited", selector)
	case err != nil && a.json:
		return err
	}
	var lines []string
	for _, agent := range acted {
		if done != "" {
			lines = append(lines, done+" "+agent.Name)
		}
	}
	return errors.Join(show(a, acted, lines...), err)
}
