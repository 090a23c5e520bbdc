package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tiller/ptyio"

	"tiller/session/wire"
)

// Terms say what does not keep a tree from being put aside.
type Terms struct {
	Discard bool     // its own work, committed or not
	Files   []string // these, though they are in no commit
	PIDs    []int    // these processes, which are about to be ended

	Teardown Teardown // if there is a command, neither does what the set-up has left running
}

// Remove puts the tree aside, and its branch if tiller made that, unless it holds
// work or is in use. The removals of one step are taken back together.
func (t *Tree) Remove(ctx context.Context, step string, terms Terms) error {
	if err := t.tearDown(ctx, terms); err != nil {
		return err
	}
	unlock, err := lockRemovals(t.Common)
	if err != nil {
		return err
	}
	defer unlock()
	if load(t.own) == nil {
		return wire.Errorf(wire.CodeRefused, "it has been removed already")
	}
	if err := t.CheckRemovable(ctx, terms); err != nil {
		return err
	}
	kind := wire.UndoRemoval
	if terms.Discard {
		kind = wire.UndoDiscard
	}
	return t.putAside(ctx, step, kind, t.MadeBranch)
}

// CheckRemovable says why the tree cannot be put aside.
func (t *Tree) CheckRemovable(ctx context.Context, terms Terms) error {
	if t.teardownCommand(terms.Teardown) != "" {
		left, _ := setUpProcesses(t.Common, t.Branch).Members() // with no table there are none to name either
		terms.PIDs = slices.Concat(terms.PIDs, left)
	}
	if user := t.user(terms.PIDs); user != "" {
		return wire.Errorf(wire.CodeRefused, "%s is running in it; end that, or leave the folder", user)
	}
	if present(filepath.Join(t.own, "locked")) {
		return wire.Errorf(wire.CodeRefused, "it is locked; `git worktree unlock` ends that")
	}
	w, err := t.Inspect(ctx)
	w.Dirty = slices.DeleteFunc(w.Dirty, func(name string) bool { return slices.Contains(terms.Files, name) })
	if terms.Discard {
		w = Work{Nested: w.Nested}
	}
	switch {
	case err != nil:
		return fmt.Errorf("cannot tell whether it holds work: %w", err)
	case len(w.Dirty) > 0:
		return wire.Errorf(wire.CodeRefused, "it has uncommitted changes (%.200s); commit and merge them, or discard them with git", strings.Join(w.Dirty, ", "))
	case w.Unmerged > 0 && t.Base != "" && inGitDir(ctx, t.Common).commit(t.Base) == "":
		return wire.Errorf(wire.CodeRefused, "it has unmerged commits (%d), and its base has gone; `git branch %s REF` says where that went", w.Unmerged, t.Base)
	case w.Unmerged > 0:
		return wire.Errorf(wire.CodeRefused, "it has unmerged commits (%d); merge them into %s, or discard them with git", w.Unmerged, cmp.Or(t.Base, "its base"))
	case len(w.Nested) > 0:
		return wire.Errorf(wire.CodeRefused, "it holds another repository's work: %.300s; push that, or move or delete it", strings.Join(w.Nested, ", "))
	case w.Paused != "":
		return wire.Errorf(wire.CodeRefused, "a %s is under way in it; finish or abort that", w.Paused)
	}
	return nil
}

// putAside needs lockRemovals. If it fails, it takes back what it has done.
func (t *Tree) putAside(ctx context.Context, step string, kind wire.UndoKind, withBranch bool) error {
	ctx = context.WithoutCancel(ctx) // a caller that leaves must not stop it halfway
	r, err := t.planRemoval(ctx, step, kind, withBranch)
	if err != nil {
		return err
	}
	if err := perform(change{"record the removal", r.create}); err != nil {
		return err
	}
	err = perform(
		change{"make room in the repository", r.makeShelf},
		change{"pin the commits", func() error { return r.pin(ctx) }},
		change{"move the git directory aside", func() error { return os.Rename(t.own, r.gitDirAside()) }},
		change{"move the files aside", r.moveFilesAside},
		change{"delete the branch", func() error { return r.deleteBranch(ctx) }},
		change{"finish the removal", func() error { return r.become(removed) }},
	)
	if err == nil {
		os.Remove(t.link()) // one that stays leads nowhere
		return nil
	}
	undoErr := r.restore(ctx)
	if undoErr != nil && (present(r.gitDirAside()) || r.filesAside() != "") {
		return errors.Join(err, fmt.Errorf("nor is it back in place yet, which `tiller worktree` tries again: %w", undoErr))
	}
	return err
}

// user names a process whose directory is in the tree. It may be an agent of any workspace, or a shell.
func (t *Tree) user(except []int) string {
	for _, p := range ptyio.Everyone() {
		if dir := p.Dir(); dir == "" || !t.Holds(dir) || slices.Contains(except, p.PID) {
			continue
		}
		if name := filepath.Base(append(p.Argv, "a process")[0]); name != "git" { // that is our own look at its changes
			return fmt.Sprintf("%s (pid %d)", name, p.PID)
		}
	}
	return ""
}
