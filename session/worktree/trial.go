package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tiller/session/wire"
)

// Trial is what would come of merging a tree's files into its base.
type Trial struct {
	From      string   // the tree of the commit that the two share
	Merged    string   // the tree of the result
	Conflicts []string // nil if the merge could not be tried
}

// BaseName is how people know the tree's base.
func (t *Tree) BaseName() string { return cmp.Or(t.Base, fmt.Sprintf("%.12s", t.BaseCommit)) }

// BaseTip returns the commit that the tree's base is at.
func (t *Tree) BaseTip(ctx context.Context) (string, error) {
	tips, err := t.baseTips(inGitDir(ctx, t.Common))
	if err != nil {
		return "", err
	}
	return tips[0], nil
}

// Try merges files with a commit, and changes no checkout. From may be set in spite of an error.
func (t *Tree) Try(ctx context.Context, f Files, base string) (trial Trial, err error) {
	g := git{ctx: ctx, dir: t.Root}
	work, err := g.wrap(f)
	if err != nil {
		return trial, err
	}
	shared, _ := g.line("merge-base", work, base) // an orphan branch shares none
	trial.From = t.TreeOf(ctx, cmp.Or(shared, t.BaseCommit))
	if trial.Merged, trial.Conflicts, err = g.merge(base, work); err != nil {
		return trial, err
	}
	trial.Conflicts = append(trial.Conflicts, f.Unmerged...)
	slices.Sort(trial.Conflicts)
	trial.Conflicts = slices.Compact(trial.Conflicts)
	return trial, nil
}

// merge returns a list that is empty, and not nil, if there are no conflicts.
func (g git) merge(ours, theirs string) (tree string, conflicts []string, err error) {
	out, err := g.raw("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
	fields := splitNUL(out)
	if len(fields) == 0 || err != nil && !errors.Is(err, errSaidNo) && len(fields) == 1 {
		return "", nil, cmp.Or(g.needVersion(2, 38, "trial merges and landing need"), err)
	}
	conflicts = fields[1:]
	if err != nil && len(conflicts) == 0 { // git names no file for some, as when a folder was renamed in two ways
		conflicts = []string{"."}
	}
	return fields[0], conflicts, nil
}

// needVersion says so if git is older than that.
func (g git) needVersion(major, minor int, who string) error {
	said, _ := g.line("version") // without an answer, the caller's own error says more
	var have [2]int
	_, err := fmt.Sscanf(said, "git version %d.%d", &have[0], &have[1])
	if err != nil || slices.Compare(have[:], []int{major, minor}) >= 0 {
		return nil
	}
	return wire.Errorf(wire.CodeRefused, "%s git %d.%d or later, and this is %s; upgrade it", who, major, minor, strings.TrimPrefix(said, "git version "))
}
