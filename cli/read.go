package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tiller/config/plain"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui"
)

func (a *app) readVerb() *cobra.Command {
	var history, styled, last bool
	cmd := &cobra.Command{
		Use:               "read NAME",
		Short:             "Print an agent's screen, a line per row",
		Example:           "  tiller read api\n  tiller read api --history | grep FAIL",
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			if last && (history || styled) {
				return usagef("--last prints only the answer, as plain text; leave out --history and --ansi")
			}
			return a.withAgent(cmd.Context(), args[0], func(c *fleet.Fleet, agent wire.Target) error {
				if last {
					answer, err := fleet.Do(cmd.Context(), c, wire.ReqLastAnswer, agent)
					if err != nil {
						return err
					}
					if answer.Partial && !a.json {
						fmt.Fprintf(os.Stderr, "tiller: this may be only the end of the answer, whose start has left the screen; see `tiller explain %s`\n", plain.Line(args[0]))
					}
					var lines []string
					for line := range strings.Lines(answer.Text) {
						lines = append(lines, strings.TrimRight(plain.Line(strings.ReplaceAll(line, "\t", "    ")), " "))
					}
					return show(a, answer, lines...)
				}
				screen, err := fleet.Do(cmd.Context(), c, wire.ReqRead, wire.Read{Target: agent, History: history})
				if err != nil {
					return err
				}
				return a.showScreen(screen, styled)
			})
		},
	}
	cmd.Flags().BoolVar(&history, "history", false, "print the scrollback first")
	cmd.Flags().BoolVar(&styled, "ansi", false, "keep colours, attributes and links")
	cmd.Flags().BoolVar(&last, "last", false, "print only the answer of its last finished turn")
	return cmd
}

func (a *app) showScreen(screen wire.Screen, styled bool) error {
	var lines []string
	for _, row := range slices.Concat(screen.History, screen.Lines) {
		if styled {
			lines = append(lines, tui.Styled(row))
		} else {
			lines = append(lines, strings.TrimRight(plain.Line(row.Text()), " "))
		}
	}
	return show(a, struct {
		Cols   int         `json:"cols"`
		Rows   int         `json:"rows"`
		Cursor wire.Cursor `json:"cursor"`
		Lines  []string    `json:"lines"`
	}{screen.Cols, screen.Rows, screen.Cursor, lines}, lines...)
}
