package cli

import (
	"os"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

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
			agents, lines := tui.Inbox(agents, time.Now())
			switch {
			case a.json:
				return printJSON(agents)
			case len(lines) > 0:
				_, err = lipgloss.Println(strings.Join(lines, "\n"))
			case term.IsTerminal(os.Stdout.Fd()):
				err = printLines([]string{"nobody needs you"})
			}
			return err
		},
	}
}
