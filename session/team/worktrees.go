package team

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"tiller/config"
	"tiller/session"
	"tiller/session/wire"
	"tiller/session/workflow"
	"tiller/session/worktree"
)

// tidyEvery is how late a running workspace may be in freeing a removed worktree whose time is up.
const tidyEvery = 6 * time.Hour

func tidyRemovals(ctx context.Context) {
	for {
		worktree.Tidy(ctx, time.Now())
		select {
		case <-ctx.Done():
			return
		case <-time.After(tidyEvery):
		}
	}
}

// RemoveWorktrees removes those that hold no work, and that nobody needs.
func (t *Team) RemoveWorktrees(ctx context.Context, remove wire.RemoveWorktrees) []wire.Removal {
	worktree.Recover(ctx)
	trees := worktree.List()
	steps := map[string]string{} // by repository
	removeOne := func(path string, warn func(string)) error {
		at := slices.IndexFunc(trees, func(tree *worktree.Tree) bool { return tree.Root == path })
		if at < 0 {
			return wire.Errorf(wire.CodeRefused, "tiller did not make it; `tiller worktree` lists those that it did")
		}
		tree := trees[at]
		if err := t.checkUnneeded(tree, remove.Sweep, nil); err != nil {
			return err
		}
		if steps[tree.Common] == "" {
			steps[tree.Common] = worktree.NewStep()
		}
		return tree.Remove(ctx, steps[tree.Common], worktree.Terms{Teardown: t.ws.Teardown(nil, warn)})
	}
	removals := []wire.Removal{}
	for _, path := range remove.Paths {
		removal := wire.Removal{Path: path}
		if err := removeOne(string(path), func(text string) { removal.Warning = text }); err != nil {
			removal.Kept = new(wire.AsError(err))
		}
		removals = append(removals, removal)
	}
	return removals
}

// Unneeded says who needs a tree, other than an agent that is leaving it, which may be nil.
func (t *Team) Unneeded(tree *worktree.Tree, leaving *session.Agent) error {
	return t.checkUnneeded(tree, false, leaving)
}

// checkUnneeded says who runs in a tree, or is to run there again. Trees are the user's, so every workspace counts.
func (t *Team) checkUnneeded(tree *worktree.Tree, sweep bool, leaving *session.Agent) error {
	exited := map[string]bool{}
	var shells session.Shells
	if leaving != nil {
		shells = session.ShellsOf(t.ws.Roster, leaving, true)
	}
	for _, a := range t.ws.Agents() {
		info := a.Info()
		switch {
		case !tree.Holds(info.Cwd) && !tree.Holds(info.Dir()):
		case a == leaving, slices.Contains(shells, a):
			exited[info.Name] = true
		case info.State != wire.Exited:
			return wire.Errorf(wire.CodeRefused, "%s is running in it; `tiller rm %[1]s` ends that", info.Name)
		case wantsRestart(a):
			return wire.Errorf(wire.CodeRefused, "%s is about to be restarted in it; `tiller rm %[1]s` ends that", info.Name)
		default:
			exited[info.Name] = true
		}
	}
	if t.Runner.Uses(tree.Holds) {
		return wire.Errorf(wire.CodeRefused, "a running workflow uses it; wait for that, or cancel it")
	}
	for _, w := range config.Workspaces() {
		dirs, err := session.SavedDirs(w)
		if err != nil {
			return fmt.Errorf("cannot tell whether an agent of workspace %s needs it: %w", w.ID(), err)
		}
		if w == t.opt.Paths { // a pane knows better than its file
			maps.DeleteFunc(dirs, func(name, _ string) bool { return exited[name] })
		}
		for _, name := range slices.Sorted(maps.Keys(dirs)) {
			if tree.Holds(dirs[name]) {
				return wire.Errorf(wire.CodeRefused, "%s of workspace %s runs or can be resumed in it; `tiller -w %[2]s resume --forget %[1]s` gives it up, and `rm` ends one that runs", name, w.ID())
			}
		}
		if err := checkRuns(w, tree, sweep); err != nil {
			return err
		}
	}
	return nil
}

// checkRuns lets a run that has ended keep a tree only from a sweep, since nothing else gives up on a run.
func checkRuns(w config.Workspace, tree *worktree.Tree, sweep bool) error {
	runs, err := workflow.Unfinished(w)
	if err != nil && sweep {
		return fmt.Errorf("cannot tell whether a workflow of workspace %s needs it: %w", w.ID(), err)
	}
	_, serving := w.Holder()
	for _, run := range runs {
		switch {
		case !slices.ContainsFunc(run.Dirs, tree.Holds):
		case run.Running && serving:
			return wire.Errorf(wire.CodeRefused, "run %d of a workflow in workspace %s uses it; wait for that, or cancel it", run.ID, w.ID())
		case sweep:
			return wire.Errorf(wire.CodeRefused, "run %d of a workflow in workspace %s can be resumed in it; `tiller worktree rm %s` removes it all the same", run.ID, w.ID(), tree.Branch)
		}
	}
	return nil
}
