package cli

import (
	"fmt"
	"os"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"tiller/config/plain"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui"
)

func (a *app) diffVerb() *cobra.Command {
	var stat bool
	var turn int
	cmd := &cobra.Command{
		Use:   "diff NAME",
		Short: "Show what has changed in an agent's checkout",
		Long: `Show what has changed in an agent's checkout, new files included. In a worktree
of tiller's that is everything since it left its base, committed or not, and
elsewhere everything since HEAD. Piped, it is a patch for git apply, with binary
files too.`,
		Example:           "  tiller diff api\n  tiller diff api --stat\n  tiller diff api --turn 2",
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("turn") && turn < 1 {
				return usagef("--turn counts from 1; `tiller review %s` lists the turns", args[0])
			}
			return a.withAgent(cmd.Context(), args[0], func(c *fleet.Fleet, agent wire.Target) error {
				toApply := !a.json && !stat && !term.IsTerminal(os.Stdout.Fd())
				d, err := fleet.Do(cmd.Context(), c, wire.ReqDiff, wire.ReadDiff{Target: agent, Whole: toApply, Turn: turn})
				if err != nil {
					return err
				}
				if turn > 0 && d.Tree == "" { // it has passed over the turn, and answered with the whole branch
					return wire.Errorf(wire.CodeUnsupported, "the server is too old to know turns; run `tiller upgrade`, which ends no agent")
				}
				if a.json {
					return printJSON(d)
				}
				for _, warning := range tui.DiffWarnings(d) {
					defer warn("warning: " + warning) // where it is still in sight
				}
				return a.printDiff(d, stat)
			})
		},
	}
	cmd.Flags().BoolVar(&stat, "stat", false, "list only the files, with the lines added and removed")
	cmd.Flags().IntVar(&turn, "turn", 0, "show only what turn `N` changed")
	return cmd
}

func (a *app) printDiff(d wire.Diff, stat bool) error {
	switch {
	case stat:
		var rows [][]string
		for _, f := range d.Files {
			rows = append(rows, []string{fmt.Sprint("+", f.Added), fmt.Sprint("-", f.Removed), plain.Line(f.Path)})
		}
		return printLines(columns(rows))
	case !term.IsTerminal(os.Stdout.Fd()):
		if d.Truncated { // part of a patch would apply as if it were all
			return wire.Errorf(wire.CodeTooLarge, "the server has cut the patch short; run `tiller upgrade`, or use git in %s", d.Root)
		}
		return printText(string(d.Patch))
	case len(d.Files) == 0:
		return printLines([]string{"no changes against " + plain.Line(d.Base)})
	}
	return showStyled(a, d, tui.Patch(d))
}
