package cli

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"tiller/config"
	"tiller/session/client"
	"tiller/session/wire"
	"tiller/session/worktree"
)

// worktreeFlags are those of `new`.
type worktreeFlags struct {
	on     bool
	branch string
	config.Worktree
}

func (f *worktreeFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.on, "worktree", false, "start it in a git worktree and on a branch of its own")
	flags.StringVar(&f.branch, "branch", "", "the worktree's `BRANCH` (default tiller/NAME)")
	flags.StringVar(&f.Base, "base", "", "start that branch from `REF` (default: the current branch)")
	flags.StringArrayVar(&f.Copy, "copy", nil, "copy untracked files that match `PATTERN` into the worktree; may be repeated")
	flags.StringVar(&f.Setup, "setup", "", "run this shell `COMMAND` in the new worktree first")
	flags.StringVar(&f.Teardown, "teardown", "", "run this shell `COMMAND` in the worktree before it is put away")
}

// move points a spec at a worktree, if one is asked for.
func (f *worktreeFlags) move(ctx context.Context, c *client.Client, spec *wire.Spec) error {
	if !f.on {
		if f.branch+f.Base+f.Setup+f.Teardown != "" || len(f.Copy) > 0 {
			return usagef("--branch, --base, --copy, --setup and --teardown describe a worktree; add --worktree")
		}
		return nil
	}
	agents, err := c.List(ctx, wire.List{})
	if err != nil {
		return err
	}
	taken := func(name string) bool {
		return slices.ContainsFunc(agents, func(a wire.Agent) bool { return a.Name == name })
	}
	if taken(spec.Name) {
		return wire.Errorf(wire.CodeExists, "an agent named %q already exists; choose another name, or remove it with `tiller rm %[1]s`", spec.Name)
	}
	// Only a name that is given leads back to an earlier worktree.
	base, trees := config.NameFrom(filepath.Base(string(spec.CLI))), worktree.List()
	for name, n := base, 2; spec.Name == ""; name, n = base+"-"+strconv.Itoa(n), n+1 {
		if !taken(name) && !slices.ContainsFunc(trees, func(t *worktree.Tree) bool { return t.Branch == worktree.BranchPrefix+name }) {
			spec.Name = name
		}
	}
	return moveToWorktree(ctx, spec, worktree.Request{Worktree: f.Worktree, Branch: f.branch})
}

// moveToWorktree completes a request from the settings and the spec, and points the spec at the tree.
func moveToWorktree(ctx context.Context, spec *wire.Spec, req worktree.Request) error {
	settings, err := config.Load()
	if err != nil {
		return asUsage(err)
	}
	if req.Output == nil {
		req.Output = os.Stderr
	}
	return worktree.Place(ctx, spec, req, settings)
}
