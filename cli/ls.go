package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"tiller/config"
	"tiller/session/client"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui"
)

func (a *app) lsVerb() *cobra.Command {
	return &cobra.Command{
		Use:               "ls [NAMES]",
		Aliases:           []string{"list"},
		Short:             "List the agents",
		Example:           "  tiller ls\n  tiller ls stuck:any --json",
		Args:              takes(0, -1),
		ValidArgsFunction: a.completeAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			agents, err := a.list(cmd.Context(), strings.Join(args, ","))
			switch {
			case err != nil:
				return err
			case a.json:
				return printJSON(agents)
			case len(agents) > 0:
				// This writer drops the colours if they go to a pipe, or NO_COLOR is set.
				_, err = lipgloss.Println(strings.Join(columns(tui.Table(agents, time.Now())), "\n"))
				return err
			case len(args) == 0 && term.IsTerminal(os.Stdout.Fd()):
				fmt.Println("no agents" + cmp.Or(a.resumeHint(cmd.Context()), "; `tiller new -- claude` starts one"))
			}
			return nil
		},
	}
}

// list starts no server: a workspace that is not running has no agents.
func (a *app) list(ctx context.Context, selector string) (agents []wire.Agent, err error) {
	err = a.withFleet(ifRunning, func(f *fleet.Fleet) error {
		agents, err = f.List(ctx, wire.List{Select: selector, Caller: os.Getenv(config.EnvAgentID)})
		return err
	})
	if errors.Is(err, client.ErrNoServer) {
		err = nil
	}
	return agents, err
}
