package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/charmbracelet/x/term"

	"tiller/config/plain"
	"tiller/session/client"
	"tiller/session/wire"
	"tiller/session/worktree"
	"tiller/tui"
)

// treesHere returns the trees of the current repository, or outside one all trees.
func treesHere(ctx context.Context) ([]*worktree.Tree, error) {
	worktree.Recover(ctx)
	common, err := worktree.Repository(ctx, ".")
	if errors.Is(err, worktree.ErrNoRepository) {
		return worktree.List(), nil
	}
	return slices.DeleteFunc(worktree.List(), func(t *worktree.Tree) bool { return t.Common != common }), err
}

func namedTrees(ctx context.Context, names []string) (trees []*worktree.Tree, err error) {
	here, _ := treesHere(ctx) // they only settle which of two is meant
	for _, name := range names {
		path, _ := filepath.Abs(name)
		other := func(t *worktree.Tree) bool {
			return t.Branch != name && t.Branch != worktree.BranchPrefix+name && !sameFile(t.Root, path)
		}
		found := slices.DeleteFunc(slices.Clone(here), other)
		if len(found) == 0 {
			found = slices.DeleteFunc(worktree.List(), other)
		}
		if len(found) == 0 {
			return nil, wire.Errorf(wire.CodeRefused, "tiller has made no worktree %.80q, and removes no other; `tiller worktree` lists them", name)
		}
		if len(found) > 1 {
			return nil, usagef("%q could be %s or %s; give the path", name, found[0].Root, found[1].Root)
		}
		trees = append(trees, found[0])
	}
	return trees, nil
}

func (a *app) removeTrees(ctx context.Context, trees []*worktree.Tree, sweep bool) error {
	type outcome struct {
		Path    string  `json:"path"`
		Branch  string  `json:"branch"`
		Removed bool    `json:"removed"`
		Reason  *string `json:"reason"`
	}
	return a.withServer(ctx, func(c *client.Client) (kept error) {
		request := wire.RemoveWorktrees{Sweep: sweep}
		for _, t := range trees {
			request.Paths = append(request.Paths, wire.Bytes(t.Root))
		}
		removals, err := c.RemoveWorktrees(ctx, request)
		if err != nil {
			return err
		}
		outcomes, lines := []outcome{}, []string{}
		for i, t := range trees {
			o := outcome{Path: t.Root, Branch: t.Branch}
			if text := removals[i].Warning; text != "" {
				warn("warning: " + text)
			}
			if err := removals[i].Kept; err != nil {
				o.Reason, kept = new(err.Error()), errors.Join(kept, fmt.Errorf("kept %s (%s): %w", t.Branch, tui.ShortPath(t.Root), err))
			} else {
				o.Removed, lines = true, append(lines, "removed "+plain.Line(t.Branch))
			}
			outcomes = append(outcomes, o)
		}
		if len(lines) > 0 && !a.json && term.IsTerminal(os.Stdout.Fd()) {
			lines = append(lines, "`tiller undo` takes this back, for 14 days")
		}
		return a.partly(show(a, outcomes, lines...), kept)
	})
}
