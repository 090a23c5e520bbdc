package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/shirou/gopsutil/v4/process"
)

// Work is what would be lost with a tree.
type Work struct {
	Missing  bool     // its folder is gone
	Dirty    []string // files with changes that are in no commit
	Unmerged int      // commits whose changes its base does not have
}

// Inspect looks for work in the tree.
func (t *Tree) Inspect(ctx context.Context) (w Work, err error) {
	if w.Missing = t.missing(); !w.Missing {
		if w.Dirty, err = t.dirty(ctx); err != nil {
			return w, err
		}
	}
	w.Unmerged, err = t.unmerged(ctx)
	return w, err
}

func (t *Tree) dirty(ctx context.Context) ([]string, error) {
	if now, err := Locate(ctx, t.Root); err != nil || now.own != t.own {
		return nil, fmt.Errorf("%s is no longer the worktree that tiller made", t.Root)
	}
	g := git{ctx: ctx, dir: t.Root}
	status, statusErr := g.raw("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none")
	flags, flagsErr := g.raw("ls-files", "-z", "-v")
	if err := errors.Join(statusErr, flagsErr); err != nil {
		return nil, err
	}
	intact, dirty := t.copies()
	for _, entry := range splitNUL(status) {
		if state, name := entry[:2], entry[3:]; state != "??" || !slices.Contains(intact, name) {
			dirty = append(dirty, name)
		}
	}
	// git status does not look at files marked assume-unchanged or skip-worktree.
	for _, entry := range splitNUL(flags) {
		if tag, name := entry[0], entry[2:]; tag == 'S' || tag == 'h' || tag == 's' {
			if now, err := g.line("hash-object", "--", name); err == nil {
				if was, _ := g.line("rev-parse", ":0:"+name); was != now {
					dirty = append(dirty, name)
				}
			}
		}
	}
	slices.Sort(dirty)
	return slices.Compact(dirty), nil
}

// unmerged counts on both the branch and HEAD, which an agent may have moved or detached.
func (t *Tree) unmerged(ctx context.Context) (most int, err error) {
	g := git{ctx: ctx, dir: t.Common}
	names := []string{"HEAD"} // of the main checkout
	if t.Base != "" && t.Base != t.Branch {
		names = append(names, t.Base, t.Base+"@{upstream}")
	}
	var targets []string
	for _, name := range names {
		if id := g.commit(name); id != "" {
			targets = append(targets, id)
		}
	}
	for _, name := range []string{"refs/heads/" + t.Branch, "worktrees/" + filepath.Base(t.own) + "/HEAD"} {
		tip := g.commit(name)
		if tip == "" {
			continue
		}
		out, err := g.line(append([]string{"rev-list", "--count", tip, "--not"}, targets...)...)
		if err != nil {
			return 0, err
		}
		ahead, err := strconv.Atoi(out)
		if err != nil {
			return 0, err
		}
		if ahead > 0 && !slices.ContainsFunc(targets, func(target string) bool { return g.absorbed(tip, target) }) {
			most = max(most, ahead)
		}
	}
	return most, nil
}

// absorbed holds after a squash or a rebase: there are changes, and merging them would add nothing.
// Before git 2.38 it never holds, which errs on the safe side.
func (g git) absorbed(tip, target string) bool {
	merged, mergeErr := g.line("merge-tree", "--write-tree", target, tip)
	tree, treeErr := g.line("rev-parse", target+"^{tree}")
	changed, diffErr := g.line("diff", "--name-only", target+"..."+tip, "--")
	return errors.Join(mergeErr, treeErr, diffErr) == nil && merged == tree && changed != ""
}

// KeptError says why a tree was not removed.
type KeptError struct{ Reason string }

func (e *KeptError) Error() string { return e.Reason }

// Remove deletes the tree, and its branch if tiller made that, unless it holds work or is in use.
func (t *Tree) Remove(ctx context.Context) error {
	unlock, err := lock(t.Common)
	if err != nil {
		return err
	}
	defer unlock()
	g := git{ctx: ctx, dir: t.Common}
	tip := g.commit("refs/heads/" + t.Branch)
	if user := t.user(ctx); user != "" {
		return &KeptError{user + " is running in it; end that, or leave the folder"}
	}
	switch w, err := t.Inspect(ctx); {
	case err != nil:
		return err
	case len(w.Dirty) > 0:
		return &KeptError{fmt.Sprintf("it has uncommitted changes (%.200s); commit and merge them, or discard them with git", strings.Join(w.Dirty, ", "))}
	case w.Unmerged > 0:
		return &KeptError{fmt.Sprintf("it has unmerged commits (%d); merge them, or discard them with git", w.Unmerged)}
	}
	// With the copies gone git needs no --force, and so checks once more by itself.
	intact, _ := t.copies()
	untracked, _ := git{ctx: ctx, dir: t.Root}.raw("ls-files", "-z", "--others", "--exclude-standard")
	for _, name := range splitNUL(untracked) {
		if slices.Contains(intact, name) {
			_ = os.Remove(filepath.Join(t.Root, name)) // if it stays, git refuses
			t.Ready = false
		}
	}
	if _, err := g.raw("worktree", "remove", t.Root); err != nil {
		return errors.Join(&KeptError{err.Error()}, t.save())
	}
	_ = os.Remove(t.link())
	if t.MadeBranch && tip != "" && tip == g.commit("refs/heads/"+t.Branch) {
		_, _ = g.raw("branch", "-D", "--", t.Branch) // git refuses if it is checked out elsewhere
	}
	return nil
}

// user names a process whose directory is in the tree. It may be an agent of any workspace, or a shell.
func (t *Tree) user(ctx context.Context) string {
	all, _ := process.ProcessesWithContext(ctx) // with no table there are none to name
	for _, p := range all {
		if dir, err := p.CwdWithContext(ctx); err == nil && dir != "" && t.Holds(dir) {
			if name, err := p.NameWithContext(ctx); err == nil && name != "git" { // that is our own look at its changes
				return fmt.Sprintf("%s (pid %d)", name, p.Pid)
			}
		}
	}
	return ""
}
