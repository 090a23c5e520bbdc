package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"tiller/session/client"
	"tiller/session/wire"
)

func (a *app) eventsVerb() *cobra.Command {
	var (
		since uint64
		kinds []string
	)
	cmd := &cobra.Command{
		Use:   "events [NAMES]",
		Short: "Follow the workspace's events, one JSON object a line",
		Long: `Follow the workspace's events, one JSON object a line, until it stops. Each has
kind, seq and ts. Output is left out unless --kind names worker_stream, or all.`,
		Example:           "  tiller events --kind stuck,unstuck\n  tiller events api --since 0",
		Args:              takes(0, 1),
		ValidArgsFunction: a.completeAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, req := cmd.Context(), wire.Subscribe{}
			if len(kinds) == 0 {
				req.Without = []wire.Kind{wire.KindOutput}
			} else if !slices.Contains(kinds, "all") {
				req.Kinds = wire.Convert[wire.Kind](kinds)
			}
			if cmd.Flags().Changed("since") {
				req.Since = &since
			}
			if len(args) > 0 && args[0] != "all" {
				return a.withAgents(ctx, args[0], func(c *client.Client, agents []wire.Agent) error {
					for _, agent := range agents {
						req.Agents = append(req.Agents, agent.ID)
					}
					return printEvents(ctx, c, req)
				})
			}
			c, err := a.start(ctx)
			if err != nil {
				return err
			}
			defer c.Close()
			return printEvents(ctx, c, req)
		},
	}
	cmd.Flags().Uint64Var(&since, "since", 0, "first print the events after this `SEQ`; 0 is all that the server still has")
	cmd.Flags().StringSliceVar(&kinds, "kind", nil, "only these `KINDS`, such as state,stuck")
	return cmd
}

func printEvents(ctx context.Context, c *client.Client, req wire.Subscribe) error {
	sub, err := c.Subscribe(ctx, req)
	if err != nil {
		return err
	}
	defer sub.Close()
	for e, err := range sub.Events() {
		if err == nil {
			err = printJSON(e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
