package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"tiller/session/fleet"
	"tiller/session/wire"
)

func (a *app) reviewVerb() *cobra.Command {
	var handBack bool
	cmd := &cobra.Command{
		Use:   "review NAME",
		Short: "Show whether an agent's work is ready to land",
		Long: `Show whether an agent's work is ready to land: its last check, its conflicts, what
to look at, and the turns that it can be rolled back to. It runs no check.`,
		Example:           "  tiller review api\n  tiller review api --hand-back",
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withAgent(cmd.Context(), args[0], func(f *fleet.Fleet, agent wire.Target) error {
				if !handBack {
					return a.showReview(cmd.Context(), f, agent)
				}
				receipt, err := fleet.Do(cmd.Context(), f, wire.ReqHandBack, wire.HandBack{Target: agent})
				if err != nil {
					return err
				}
				return a.showReceipts([]wire.Prompt{receipt}, nil)
			})
		},
	}
	cmd.Flags().BoolVar(&handBack, "hand-back", false, "prompt the agent with its conflicts and its failed check")
	return cmd
}

func (a *app) showReview(ctx context.Context, f *fleet.Fleet, agent wire.Target) error {
	r, err := fleet.Do(ctx, f, wire.ReqReview, agent)
	if err != nil {
		return err
	}
	shots, err := fleet.Do(ctx, f, wire.ReqSnapshots, agent)
	if err != nil {
		return err
	}
	lines := reportLines(r)
	if r.Check != nil && *r.Check == wire.CheckFailed {
		lines = append(outputLines(r.Result), lines...)
	}
	for _, shot := range shots.Snapshots {
		lines = append(lines, fmt.Sprintf("  turn %d: %s  %.12s  %s", shot.Turn, shot.At.Local().Format(timeLayout), shot.Commit, shot.Prompt))
	}
	if shots.BeforeLoop > 0 {
		lines = append(lines, fmt.Sprintf("`tiller rollback %s --turn %d` goes back to before it was stuck", r.Name, shots.BeforeLoop))
	}
	return show(a, struct {
		wire.ReviewReport
		wire.Snapshots
	}{r, shots}, cleanLines(lines)...)
}
