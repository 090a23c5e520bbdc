package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui"
)

func (a *app) interruptVerb() *cobra.Command {
	return &cobra.Command{
		Use:               "interrupt NAMES",
		Short:             "Stop an agent's turn, with its own keys",
		Long:              "Stop an agent's turn, with its own keys. Nothing is typed at one that is not working.",
		Example:           "  tiller interrupt stuck:any",
		Args:              takes(1, -1),
		ValidArgsFunction: a.completeAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			selector := strings.Join(args, ",")
			return a.withAgents(cmd.Context(), selector, func(c *fleet.Fleet, agents []wire.Agent) error {
				agents = slices.DeleteFunc(agents, func(agent wire.Agent) bool {
					return !a.named(selector, agent) && (agent.State == wire.Exited || agent.State == wire.Waiting)
				})
				results, err := inParallel(cmd.Context(), agents, func(ctx context.Context, agent wire.Agent) (wire.Interrupted, error) {
					return fleet.Do(ctx, c, wire.ReqInterrupt, wire.Target{ID: agent.ID})
				})
				if err != nil && a.json {
					return err
				}
				var lines []string
				for _, r := range results {
					lines = append(lines, tui.Interrupted(r))
				}
				return errors.Join(show(a, results, lines...), err)
			})
		},
	}
}
