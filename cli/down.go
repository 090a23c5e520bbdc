package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tiller/config"
	"tiller/session"
	"tiller/session/client"
	"tiller/session/wire"
)

func (a *app) downVerb() *cobra.Command {
	var shells shellConsent
	cmd := &cobra.Command{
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
			forgotten, err := a.forgetProject(cmd.Context(), file)
			if err != nil {
				return err
			}
			agents, err := a.list(cmd.Context(), everyLocal)
			if err != nil {
				return err
			}
			agents = slices.DeleteFunc(agents, func(agent wire.Agent) bool { return agent.Origin == nil || string(agent.Origin.File) != file })
			for _, name := range forgotten {
				if !a.json {
					fmt.Println("removed", name)
				}
			}
			if len(agents) == 0 && len(forgotten) > 0 {
				return show(a, agents)
			} else if len(agents) == 0 {
				return show(a, agents, cleanLines([]string{"no agent of " + file + " is up"})...)
			}
			var names []string
			for _, agent := range agents {
				names = append(names, agent.Name)
			}
			return a.remove(cmd.Context(), names, &shells)
		},
	}
	shells.addFlag(cmd)
	return cmd
}

// forgetProject drops those of a project's agents that a stop or a reboot has ended, or resume would bring them back.
func (a *app) forgetProject(ctx context.Context, file string) (names []string, err error) {
	w, err := a.workspace()
	if err != nil || session.CountSaved(w) == 0 {
		return nil, err
	}
	err = a.withServer(ctx, func(c *client.Client) error {
		dormant, err := c.Resumables(ctx)
		for _, d := range dormant {
			if d.Origin != nil && string(d.Origin.File) == file {
				names = append(names, d.Name)
			}
		}
		if len(names) > 0 {
			_, err = c.Resume(ctx, wire.Resume{Names: names, Forget: true})
		}
		return err
	})
	return names, err
}
