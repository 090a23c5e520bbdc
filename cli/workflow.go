package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"tiller/session/client"
	"tiller/session/wire"
)

func (a *app) workflowVerb() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "workflow",
		Short: "Check and run workflows of agents and commands",
		Long: `Check and run workflows of agents and commands, in Agent Relay's YAML format.

Where a verb takes RUN, give a run's number, or a workflow's file for its latest
run. With neither it is the latest run of all.`,
		Example: "  tiller workflow validate feature.yaml\n  tiller workflow run feature.yaml --var task='add a cart'\n  tiller workflow status",
		Args:    subverbOnly,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.validateVerb(), a.runVerb(), a.runStatusVerb(), a.runListVerb(), a.runCancelVerb(), a.runResumeVerb())
	return cmd
}

// withRun finds the run that a verb's argument means. Of a file's runs, or of
// all, it takes the latest in a wanted state, or else the latest.
func (a *app) withRun(ctx context.Context, args []string, wanted wire.Progress, use func(*client.Client, wire.Run) error) error {
	return a.withServer(ctx, func(c *client.Client) error {
		which := strings.Join(args, "")
		id, _ := strconv.Atoi(which)
		runs, err := c.Runs(ctx, wire.ListRuns{ID: id})
		if path, absErr := filepath.Abs(which); id == 0 && which != "" {
			runs, err = slices.DeleteFunc(runs, func(r wire.Run) bool { return !sameFile(string(r.File), path) }), errors.Join(err, absErr)
			which = " of " + which
		}
		if err != nil {
			return err
		}
		if len(runs) == 0 {
			return fmt.Errorf("this workspace has had no run%s; `tiller workflow run` starts one", which)
		}
		slices.Reverse(runs)
		return use(c, runs[max(0, slices.IndexFunc(runs, func(r wire.Run) bool { return r.State == wanted }))])
	})
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return a == b || errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
