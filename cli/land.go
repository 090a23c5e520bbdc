package cli

import (
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"tiller/session/fleet"
	"tiller/session/wire"
)

func (a *app) landVerb() *cobra.Command {
	var land wire.Land
	shells := shellConsent{worktree: true}
	var yes bool
	cmd := &cobra.Command{
		Use:   "land NAME",
		Short: "Merge an agent's work if the result passes its check",
		Long: `Commit an agent's work, merge it with its base, and run its check on the result.
Only if that passes does the base move, and the agent and its worktree are put
away. Your own uncommitted edits are never touched. On a conflict or a failed
check the exit status is 5. tiller undo takes a land back.`,
		Example:           "  tiller land api\n  tiller land api --squash -m 'Add a tax field' --yes\n  tiller land api --pr",
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			what := "merge the work of %s into its base"
			if land.PR {
				what = "push the branch of %s and open a pull request"
			}
			return a.withConsent(cmd.Context(), args[0], yes, what, func(f *fleet.Fleet, agent wire.Target) error {
				land.Target = agent
				asks := !yes && !land.Keep && !land.PR
				land.EndShell = shells.given || asks && shells.ask(cmd.Context(), a, f, agent)
				if !f.Remote(agent.ID) {
					land.Environ = wire.Convert[wire.Bytes](os.Environ())
				}
				landed, err := fleet.Do(cmd.Context(), f, wire.ReqLand, land)
				if err != nil {
					return err
				}
				return show(a, landed, cleanLines(landedLines(landed))...)
			})
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&land.Squash, "squash", false, "make one commit of it all")
	flags.StringVarP(&land.Message, "message", "m", "", "the `MESSAGE` of the commits that it makes (default: the agent's task)")
	flags.BoolVar(&land.Keep, "keep", false, "leave the agent running in its worktree")
	flags.BoolVar(&land.PR, "pr", false, "push the branch and open a pull request with gh, in place of merging")
	addYesFlag(cmd, &yes)
	shells.addFlag(cmd)
	return cmd
}

func landedLines(l wire.Landed) []string {
	line := fmt.Sprintf("landed %s on %s as %.12s", l.Name, l.Base, l.Commit)
	if l.PullRequest != nil {
		line = fmt.Sprintf("pushed %s: %s", l.Branch, l.PullRequest.URL)
	}
	if l.Check == nil {
		line += "; it has no check"
	} else {
		line += "; " + wordResult(l.Check)
	}
	return append([]string{line}, l.Notes...)
}

func (a *app) discardVerb() *cobra.Command {
	shells := shellConsent{worktree: true}
	var yes bool
	cmd := &cobra.Command{
		Use:   "discard NAME",
		Short: "End an agent and put its worktree away, with its work",
		Long: `End an agent and put its worktree and branch away, whatever work they hold.
tiller undo brings them back, for 14 days.`,
		Example:           "  tiller discard api-2",
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withConsent(cmd.Context(), args[0], yes, "end %s and put its worktree away", func(f *fleet.Fleet, agent wire.Target) error {
				discard := wire.Close{Target: agent, EndShell: shells.given || !yes && shells.ask(cmd.Context(), a, f, agent)}
				return a.showStep(fleet.Do(cmd.Context(), f, wire.ReqDiscard, discard))
			})
		},
	}
	shells.addFlag(cmd)
	addYesFlag(cmd, &yes)
	return cmd
}

func (a *app) rollbackVerb() *cobra.Command {
	var turn int
	var yes bool
	cmd := &cobra.Command{
		Use:   "rollback NAME --turn N",
		Short: "Put an agent's files back as they were before a turn",
		Long: `Put the files of an agent's worktree back as they were before a turn. Its
branch, its index, ignored files and its conversation stay as they are.
tiller review lists the turns, and tiller undo takes a rollback back.`,
		Example:           "  tiller rollback api --turn 3",
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			if turn < 1 {
				return usagef("give --turn N, counted from 1; `tiller review %s` lists the turns", args[0])
			}
			what := "put the files of %s back as they were before turn " + strconv.Itoa(turn)
			return a.withConsent(cmd.Context(), args[0], yes, what, func(f *fleet.Fleet, agent wire.Target) error {
				return a.showStep(fleet.Do(cmd.Context(), f, wire.ReqRollback, wire.Rollback{Target: agent, Turn: turn}))
			})
		},
	}
	cmd.Flags().IntVar(&turn, "turn", 0, "go back to before turn `N`")
	addYesFlag(cmd, &yes)
	return cmd
}

func (a *app) showStep(step wire.UndoStep, err error) error {
	if err != nil {
		return err
	}
	if step.Warning != "" {
		warn("warning: " + step.Warning)
	}
	return show(a, step, cleanLines([]string{fmt.Sprintf("%s; `tiller undo %s` takes that back", step.Did, step.ID)})...)
}
