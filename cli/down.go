package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tiller/config"
	"tiller/session/client"
	"tiller/session/wire"
)

func (a *app) downVerb() *cobra.Command {
	return &cobra.Command{
		Use:   "down [FILE]",
		Short: "End and remove the agents that up started",
		Long: `End and remove the agents that up started from a project's tiller.toml, and no
others. Their worktrees stay, and the next up goes back to them.`,
		Example: "  tiller down\n  tiller down ~/shop",
		Args:    takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			// The file is not read: its agents can be ended whatever has become of its text.
			file, err := config.FindProject(strings.Join(args, ""))
			if err != nil {
				return usagef("%v; without the file, use `tiller rm project:NAME`", err)
			}
			agents, err := a.list(cmd.Context(), "")
			if err != nil {
				return err
			}
			agents = slices.DeleteFunc(agents, func(agent wire.Agent) bool { return agent.Origin == nil || string(agent.Origin.File) != file })
			if len(agents) == 0 {
				return show(a, agents, cleanLines([]string{"no agent of " + file + " is up"})...)
			}
			var names []string
			for _, agent := range agents {
				names = append(names, agent.Name)
			}
			return a.forEach(cmd.Context(), names, "removed", func(ctx context.Context, c *client.Client, agent wire.Agent) (wire.Agent, error) {
				return c.Release(ctx, wire.Target{ID: agent.ID})
			})
		},
	}
}
