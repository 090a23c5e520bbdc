package cli

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"tiller/config"
	"tiller/session/fleet"
	"tiller/session/wire"
)

func (a *app) reportVerb() *cobra.Command {
	var name, class string
	cmd := &cobra.Command{
		Use:   "report STATE [MESSAGE...]",
		Short: "State your own status, from a script in a pane",
		Long: `State your own status, from a script in a pane. STATE is working, waiting, idle
or done; "clear" takes the last report back. The screen overrules a stale report.`,
		Example: "  tiller report working 'migrating table 3 of 9'\n  tiller report waiting 'needs the deploy key'",
		Args:    takes(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			send := func(c *fleet.Fleet, agent wire.Target) error {
				_, err := fleet.Do(cmd.Context(), c, wire.ReqReport, wire.Report{Target: agent, State: args[0], Class: class, Message: strings.Join(args[1:], " ")})
				if err != nil {
					return err
				}
				return show(a, struct{}{})
			}
			if name != "" {
				return a.withAgent(cmd.Context(), name, send)
			}
			id := os.Getenv(config.EnvAgentID)
			if id == "" {
				return usagef("this is not a tiller pane; say whose status it is with --agent NAME")
			}
			return a.withFleet(ifRunning, func(c *fleet.Fleet) error { return send(c, wire.Target{ID: id}) })
		},
	}
	cmd.Flags().StringVar(&name, "agent", "", "report for this `NAME` (default: the pane that this runs in)")
	cmd.Flags().StringVar(&class, "class", "", "the `CLASS` of an error, such as rate_limit or auth")
	return cmd
}
