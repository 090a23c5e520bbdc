package cli

import (
	"context"

	"github.com/spf13/cobra"

	"tiller/session/fleet"
	"tiller/session/wire"
)

func (a *app) muteVerb() *cobra.Command {
	var off bool
	cmd := &cobra.Command{
		Use:               "mute NAMES",
		Short:             "Silence agents' notifications",
		Example:           "  tiller mute build\n  tiller mute build --off",
		Args:              takes(1, -1),
		ValidArgsFunction: a.completeAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			done := "muted"
			if off {
				done = "unmuted"
			}
			return a.forEach(cmd.Context(), args, done, func(ctx context.Context, c *fleet.Fleet, agent wire.Agent) (wire.Agent, error) {
				return fleet.Do(ctx, c, wire.ReqMute, wire.Mute{Target: wire.Target{ID: agent.ID}, Off: off})
			})
		},
	}
	cmd.Flags().BoolVar(&off, "off", false, "turn them on again")
	return cmd
}
