package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"tiller/session/fleet"
	"tiller/session/wire"
)

func (a *app) killVerb() *cobra.Command {
	return a.actionVerb("kill", "ended", "End agents and all their processes, keeping their panes", doing(wire.ReqKill))
}

func (a *app) rmVerb() *cobra.Command {
	var shells shellConsent
	cmd := a.actionVerb("rm", "removed", "End agents that still run, and remove their panes", nil)
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.remove(cmd.Context(), args, &shells) }
	shells.addFlag(cmd)
	return cmd
}

func (a *app) restartVerb() *cobra.Command {
	var fresh bool
	cmd := a.actionVerb("restart", "restarted", "Start agents again in the same conversations, ending them first if they run", nil)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		selector := strings.Join(args, ",")
		return a.forEach(cmd.Context(), args, "restarted", func(ctx context.Context, c *fleet.Fleet, agent wire.Agent) (wire.Agent, error) {
			restart := wire.Restart{Target: wire.Target{ID: agent.ID}, Fresh: fresh, Swept: !a.named(selector, agent)}
			agent, err := fleet.Do(ctx, c, wire.ReqRestart, restart)
			if err == nil {
				warnOfComeback(agent)
			}
			return agent, err
		})
	}
	cmd.Flags().BoolVar(&fresh, "fresh", false, "begin a new conversation")
	return cmd
}

func (a *app) resetVerb() *cobra.Command {
	return a.actionVerb("reset", "reset", "Put agents' terminals back in their default modes", doing(wire.ReqReset))
}

func doing(request wire.Request[wire.Target, wire.Agent]) action {
	return func(ctx context.Context, c *fleet.Fleet, agent wire.Agent) (wire.Agent, error) {
		return fleet.Do(ctx, c, request, wire.Target{ID: agent.ID})
	}
}

func (a *app) actionVerb(name, done, short string, call action) *cobra.Command {
	return &cobra.Command{
		Use:               name + " NAMES",
		Short:             short,
		Example:           "  tiller " + name + " api\n  tiller " + name + " stuck:any",
		Args:              takes(1, -1),
		ValidArgsFunction: a.completeAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.forEach(cmd.Context(), args, done, call)
		},
	}
}
