package cli

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"tiller/session/client"
	"tiller/session/wire"
)

func (a *app) killVerb() *cobra.Command {
	return a.actionVerb("kill", "ended", "End agents and all their processes, keeping their panes", (*client.Client).Kill)
}

func (a *app) rmVerb() *cobra.Command {
	return a.actionVerb("rm", "removed", "End agents that still run, and remove their panes", (*client.Client).Release)
}

func (a *app) restartVerb() *cobra.Command {
	return a.actionVerb("restart", "restarted", "Start agents' commands again, ending them first if they run", (*client.Client).Restart)
}

func (a *app) resetVerb() *cobra.Command {
	return a.actionVerb("reset", "reset", "Put agents' terminals back in their default modes", (*client.Client).Reset)
}

func (a *app) actionVerb(name, done, short string, call func(*client.Client, context.Context, wire.Target) (wire.Agent, error)) *cobra.Command {
	return &cobra.Command{
		Use:               name + " NAMES",
		Short:             short,
		Example:           "  tiller " + name + " api\n  tiller " + name + " stuck:any",
		Args:              takes(1, -1),
		ValidArgsFunction: a.completeAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.forEach(cmd.Context(), args, done, func(ctx context.Context, c *client.Client, agent wire.Agent) (wire.Agent, error) {
				return call(c, ctx, wire.Target{ID: agent.ID})
			})
		},
	}
}

type action func(context.Context, *client.Client, wire.Agent) (wire.Agent, error)

// forEach acts on all the selected agents at once, and prints each that it did
// after the word done. An exited agent that a selector swept in is passed over,
// unless that leaves nobody.
func (a *app) forEach(ctx context.Context, selectors []string, done string, act action) error {
	selector := strings.Join(selectors, ",")
	return a.withAgents(ctx, selector, func(c *client.Client, agents []wire.Agent) error {
		errs := make([]error, len(agents))
		results := make([]wire.Agent, len(agents))
		var group sync.WaitGroup
		for i, agent := range agents {
			group.Go(func() { results[i], errs[i] = act(ctx, c, agent) })
		}
		group.Wait()

		var acted []wire.Agent
		var lines []string
		for i, agent := range agents {
			refused, _ := errors.AsType[*wire.Error](errs[i])
			if errs[i] == nil {
				if acted = append(acted, results[i]); done != "" {
					lines = append(lines, done+" "+agent.Name)
				}
			} else if refused != nil && refused.Code == wire.CodeExited && !slices.Contains(strings.Split(selector, ","), agent.Name) {
				errs[i] = nil
			}
		}
		err := errors.Join(errs...)
		switch {
		case err == nil && acted == nil:
			return refusal(wire.CodeExited, "every agent that matches %q has exited", selector)
		case err != nil && a.json:
			return err
		}
		return errors.Join(show(a, acted, lines...), err)
	})
}
