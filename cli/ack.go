package cli

import (
	"context"

	"github.com/spf13/cobra"

	"tiller/session/fleet"
	"tiller/session/wire"
)

func (a *app) ackVerb() *cobra.Command {
	var snooze duration
	cmd := &cobra.Command{
		Use:               "ack NAMES",
		Short:             "Dismiss or snooze what agents have in the inbox",
		Example:           "  tiller ack tests\n  tiller ack stuck:rate_limit --for 30m",
		Args:              takes(1, -1),
		ValidArgsFunction: a.completeAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.forEach(cmd.Context(), args, "acknowledged", func(ctx context.Context, c *fleet.Fleet, agent wire.Agent) (wire.Agent, error) {
				return fleet.Do(ctx, c, wire.ReqAck, wire.Ack{Target: wire.Target{ID: agent.ID}, ForMS: snooze.milliseconds()})
			})
		},
	}
	cmd.Flags().Var(&snooze, "for", "bring it back after this long, if it still holds")
	return cmd
}
