package cli

import (
	"github.com/spf13/cobra"

	"tiller/session/fleet"
	"tiller/session/wire"
)

func (a *app) renameVerb() *cobra.Command {
	return &cobra.Command{
		Use:               "rename NAME NEW",
		Short:             "Give an agent a new name",
		Example:           "  tiller rename claude-2 docs",
		Args:              takes(2, 2),
		ValidArgsFunction: a.completeAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withAgent(cmd.Context(), args[0], func(c *fleet.Fleet, target wire.Target) error {
				agent, err := c.Rename(cmd.Context(), wire.Rename{Target: target, To: args[1]})
				if err != nil {
					return err
				}
				return show(a, agent, agent.Name)
			})
		},
	}
}
