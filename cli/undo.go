package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"tiller/cli/internal/doctor"
	"tiller/config"
	"tiller/config/plain"
	"tiller/session/client"
	"tiller/session/wire"
	"tiller/session/worktree"
	"tiller/tui"
)

func (a *app) undoVerb() *cobra.Command {
	var list, yes bool
	cmd := &cobra.Command{
		Use:   "undo [STEP]",
		Short: "Take back this repository's last land, discard, rollback or removal",
		Long: `Take back this repository's last land, discard, rollback or removal of worktrees.
Repeated, it goes further back, as far as 14 days. It overwrites nothing, and
refuses if later work is built on the step or it was pushed. A worktree comes back
without its agent. STEP is an id from --list.`,
		Example: "  tiller undo\n  tiller undo --list\n  tiller undo --yes 3fa85f64",
		Args:    takes(0, 1),
		RunE: func(cmd *cobra.Command, ids []string) error {
			if list {
				return a.listSteps(cmd.Context(), ids)
			}
			return a.undo(cmd.Context(), ids, yes)
		},
	}
	cmd.Flags().BoolVar(&list, "list", false, "list what can be taken back, newest first; outside a repository, in all")
	addYesFlag(cmd, &yes)
	return cmd
}

// stepsHere returns the named steps, or with no names all, of the current repository or outside one of all.
func stepsHere(ctx context.Context, ids []string) (dir string, steps []wire.UndoStep, err error) {
	if dir, err = os.Getwd(); err != nil {
		return "", nil, err
	}
	all, err := worktree.Steps(ctx, dir)
	if len(ids) == 0 {
		return dir, all, err
	}
	for _, id := range ids {
		at := slices.IndexFunc(all, func(step wire.UndoStep) bool { return step.ID == id })
		if at < 0 {
			return dir, nil, errors.Join(wire.Errorf(wire.CodeRefused, "there is no step %.80q here; `tiller undo --list` shows them", id), err)
		}
		steps = append(steps, all[at])
	}
	return dir, steps, nil
}

func (a *app) listSteps(ctx context.Context, ids []string) error {
	_, steps, err := stepsHere(ctx, ids)
	if len(steps) == 0 && err != nil {
		return err
	}
	rows := [][]string{{"STEP", "WHEN", "SIZE", "REPOSITORY", "DID"}}
	var notes []string
	for _, step := range steps {
		rows = append(rows, cleanLines([]string{step.ID, step.At.Local().Format(timeLayout), doctor.Amount(step.Bytes), tui.ShortPath(string(step.Repository)), step.Did}))
		if step.Problem != nil {
			notes = append(notes, plain.Line(fmt.Sprintf("%s cannot be taken back: %s", step.ID, *step.Problem)))
		}
		for _, tree := range step.Worktrees {
			if tree.Problem != nil {
				notes = append(notes, plain.Line(fmt.Sprintf("%s: %s cannot come back: %s", step.ID, tree.Branch, *tree.Problem)))
			}
		}
	}
	switch {
	case len(steps) > 0:
		return a.partly(show(a, steps, append(columns(rows), notes...)...), err)
	case term.IsTerminal(os.Stdout.Fd()):
		return show(a, steps, "nothing to undo")
	}
	return show(a, steps)
}

func branchesOf(step wire.UndoStep) string {
	var branches []string
	for _, tree := range step.Worktrees {
		branches = append(branches, tree.Branch)
	}
	return strings.Join(branches, ", ")
}

func (a *app) undo(ctx context.Context, ids []string, yes bool) error {
	dir, steps, err := stepsHere(ctx, ids)
	if err != nil {
		return err
	}
	if _, err := worktree.Repository(ctx, dir); err != nil && len(ids) == 0 {
		return wire.Errorf(wire.CodeRefused, "%v; go to one, or name a step of `tiller undo --list`", err)
	}
	if len(steps) == 0 {
		return wire.Errorf(wire.CodeRefused, "there is nothing to undo in this repository")
	}
	when := steps[0].At.Local().Format(timeLayout)
	action := fmt.Sprintf("take back the step that %s, at %s", steps[0].Did, when)
	if steps[0].Kind == wire.UndoRemoval {
		action = fmt.Sprintf("bring back %s, removed %s", branchesOf(steps[0]), when)
	}
	if !yes && !a.confirm(strings.ToUpper(action[:1])+action[1:]+"?") {
		return wire.Errorf(wire.CodeRefused, "nothing was undone; add --yes to %s", action)
	}
	return a.withServer(ctx, func(c *client.Client) error {
		step, err := c.Undo(ctx, wire.Undo{Dir: wire.Bytes(dir), ID: steps[0].ID}) // the one that was agreed to
		if err != nil {
			return err
		}
		var lines []string
		if step.Kind == wire.UndoLand || step.Kind == wire.UndoRollback {
			lines = append(lines, "took back the step that "+plain.Line(step.Did))
		}
		for _, tree := range step.Worktrees {
			lines = append(lines, fmt.Sprintf("restored %s (%s)", plain.Line(tree.Branch), tui.ShortPath(string(tree.Path))))
		}
		return show(a, step, lines...)
	})
}

func (a *app) purgeVerb() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:     "purge [STEP...]",
		Short:   "Delete removed worktrees for good; in a repository, only its own",
		Example: "  tiller worktree purge\n  tiller worktree purge --yes 3fa85f64",
		RunE:    func(cmd *cobra.Command, ids []string) error { return a.purge(cmd.Context(), ids, yes) },
	}
	addYesFlag(cmd, &yes)
	return cmd
}

func (a *app) purge(ctx context.Context, ids []string, yes bool) error {
	_, steps, unreadable := stepsHere(ctx, ids)
	if len(steps) == 0 {
		if unreadable != nil {
			return unreadable
		}
		return show(a, steps, "nothing to purge")
	}
	if !yes && !a.confirm("Delete "+held(steps)+" for good?") {
		return wire.Errorf(wire.CodeRefused, "nothing was purged; add --yes to delete %s for good", held(steps))
	}
	var agreed wire.PurgeUndo
	for _, step := range steps {
		agreed.IDs = append(agreed.IDs, step.ID)
	}
	if err := a.purgeSteps(ctx, agreed); err != nil {
		return err
	}
	return a.partly(show(a, steps, "purged "+held(steps)), unreadable)
}

// purgeSteps starts no server for the operator, since that takes room and the disk may be full.
func (a *app) purgeSteps(ctx context.Context, purge wire.PurgeUndo) error {
	c, err := a.dial(ctx)
	if errors.Is(err, client.ErrNoServer) {
		if os.Getenv(config.EnvAgentID) == "" {
			return worktree.Purge(ctx, purge.IDs)
		}
		c, err = a.start(ctx)
	}
	if err != nil {
		return err
	}
	defer c.Close()
	return c.PurgeUndo(ctx, purge)
}

// held sums up what steps keep on disk.
func held(steps []wire.UndoStep) string {
	trees, others, bytes := 0, 0, int64(0)
	for _, step := range steps {
		if len(step.Worktrees) == 0 {
			others++
		}
		trees += len(step.Worktrees)
		bytes += step.Bytes
	}
	var parts []string
	if trees > 0 {
		parts = append(parts, fmt.Sprintf("%s (%s)", count(trees, "removed worktree"), doctor.Amount(bytes)))
	}
	if others > 0 {
		parts = append(parts, "what would undo "+count(others, "step"))
	}
	return strings.Join(parts, " and ")
}
