package cli

import (
	"context"
	"os"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui"
)

func (a *app) inboxVerb() *cobra.Command {
	return &cobra.Command{
		Use:               "inbox [NAMES]",
		Short:             "List who is waiting, stuck, failed or finished, most urgent first",
		Example:           "  tiller inbox",
		ValidArgsFunction: a.completeAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			agents, err := a.list(cmd.Context(), strings.Join(args, ","))
			if err != nil {
				return err
			}
			switch needy := tui.Needy(agents); {
			case a.json:
				return printJSON(needy)
			case len(needy) > 0:
				return a.withFleet(ifRunning, func(f *fleet.Fleet) error { return printInbox(cmd.Context(), f, needy) })
			case term.IsTerminal(os.Stdout.Fd()):
				err = printLines([]string{"nobody needs you"})
			}
			return err
		},
	}
}

func printInbox(ctx context.Context, f *fleet.Fleet, needy []wire.Agent) error {
	lastTurn := func(id string) *wire.Turn {
		page, err := fleet.Do(ctx, f, wire.ReqTurns, wire.ReadTurns{Target: wire.Target{ID: id}})
		if err != nil || len(page.Turns) == 0 { // it has been removed since, and its heading must do
			return nil
		}
		return &page.Turns[len(page.Turns)-1]
	}
	_, err := lipgloss.Println(strings.Join(tui.Inbox(needy, lastTurn, time.Now()), "\n"))
	return err
}
