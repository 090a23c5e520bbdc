package cli

import (
	"context"

	"github.com/spf13/cobra"

	"tiller/session/fleet"
	"tiller/session/wire"
)

func (a *app) killVerb() *cobra.Command {
	return a.actionVerb("kill", "ended", "End agents and all their processes, keeping their panes", (*fleet.Fleet).Kill)
}

func (a *app) rmVerb() *cobra.Command {
	return a.actionVerb("rm", "removed", "End agents that still run, and remove their panes", (*fleet.Fleet).Release)
}

func (a *app) restartVerb() *cobra.Command {
	var fresh bool
	cmd := a.actionVerb("restart", "restarted", "Start agents again in the same conversations, ending them first if they run",
		func(c *fleet.Fleet, ctx context.Context, agent wire.Target) (wire.Agent, error) {
			return c.Restart(ctx, wire.Restart{Target: agent, Fresh: fresh})
		})
	cmd.Flags().BoolVar(&fresh, "fresh", false, "begin a new conversation")
	return cmd
}

func (a *app) resetVerb() *cobra.Command {
	return a.actionVerb("reset", "reset", "Put agents' terminals back in their default modes", (*fleet.Fleet).Reset)
}

func (a *app) actionVerb(name, done, short string, call func(*fleet.Fleet, context.Context, wire.Target) (wire.Agent, error)) *cobra.Command {
	return &cobra.Command{
		Use:               name + " NAMES",
		Short:             short,
		Example:           "  tiller " + name + " api\n  tiller " + name + " stuck:any",
		Args:              takes(1, -1),
		ValidArgsFunction: a.completeAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.forEach(cmd.Context(), args, done, func(ctx context.Context, c *fleet.Fleet, agent wire.Agent) (wire.Agent, error) {
				return call(c, ctx, wire.Target{ID: agent.ID})
			})
		},
	}
}
