package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tiller/session/fleet"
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
			if selector := strings.Join(args, ""); selector != "" && fleet.Bare(selector) != "all" {
				return a.withAgents(ctx, selector, func(f *fleet.Fleet, agents []wire.Agent) error {
					for _, agent := range agents {
						req.Agents = append(req.Agents, fleet.Bare(agent.ID))
						if fleet.HostOf(agent.ID) != fleet.HostOf(agents[0].ID) {
							return usagef("each host numbers its own events; follow one at a time, as in `tiller events HOST/all`")
						}
					}
					return printEvents(ctx, f, agents[0].ID, req)
				})
			}
			return a.withFleet(starting, func(f *fleet.Fleet) error { return printEvents(ctx, f, strings.Join(args, ""), req) })
		},
	}
	cmd.Flags().Uint64Var(&since, "since", 0, "first print the events after this `SEQ`; 0 is all that the server still has")
	cmd.Flags().StringSliceVar(&kinds, "kind", nil, "only these `KINDS`, such as state,stuck")
	return cmd
}

// printEvents follows the host of a name or id.
func printEvents(ctx context.Context, f *fleet.Fleet, word string, req wire.Subscribe) error {
	c, err := f.Client(ctx, word)
	if err != nil {
		return err
	}
	sub, err := c.Subscribe(ctx, req)
	if err != nil {
		return err
	}
	defer sub.Close()
	for e, err := range sub.Events() {
		f.Qualify(word, &e)
		if err == nil {
			err = printJSON(e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
