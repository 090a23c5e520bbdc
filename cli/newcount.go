package cli

import (
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"tiller/config"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/session/worktree"
)

// maxCount is more attempts at one task than anyone compares.
const maxCount = 20

// newSeveral starts agents on the same task, each in a new worktree.
func (a *app) newSeveral(ctx context.Context, f *fleet.Fleet, spec wire.Spec, count int, dir string, tree worktreeFlags) error {
	if f.Remote(spec.Name) {
		return usagef("--count makes worktrees, on this machine alone; use `ssh HOST tiller new --count`")
	}
	numbers, base, err := freeNumbers(ctx, f, spec, count, tree.branch)
	if err != nil {
		return err
	}
	agents, names := []wire.Agent{}, []string{}
	spec.Attempt = rand.Text()
	for _, n := range numbers {
		one, flags := spec, tree
		one.Name, flags.on = base+n, true
		if tree.branch != "" {
			flags.branch += n
		}
		var agent wire.Agent
		if err = place(ctx, f, &one, dir, &flags); err == nil {
			agent, err = f.Spawn(ctx, one)
		}
		if err != nil {
			err = fmt.Errorf("%s was not started: %w", one.Name, err)
			break
		}
		agents, names = append(agents, agent), append(names, agent.Name)
	}
	if len(agents) == 0 {
		return err
	}
	if err != nil && a.json {
		warn(err.Error())
	}
	return a.partly(show(a, agents, names...), err)
}

// freeNumbers returns endings such as "-1" that lead to no earlier agent, worktree or branch, whose work would spoil the comparison.
func freeNumbers(ctx context.Context, f *fleet.Fleet, spec wire.Spec, count int, branch string) (endings []string, base string, err error) {
	if base = fleet.Bare(spec.Name); base == "" {
		base = config.NameFrom(filepath.Base(string(spec.CLI)))
	}
	c, err := f.Client(ctx, spec.Name)
	if err != nil {
		return nil, "", err
	}
	agents, err := c.List(ctx, wire.List{})
	if err != nil {
		return nil, "", err
	}
	if branch == "" {
		branch = worktree.BranchPrefix + base
	}
	for n := 1; len(endings) < count; n++ {
		ending := "-" + strconv.Itoa(n)
		if err := config.CheckName(base + ending); err != nil {
			return nil, "", asUsage(err)
		}
		named := slices.ContainsFunc(agents, func(a wire.Agent) bool { return a.Name == base+ending })
		if !named && !worktree.HasBranch(ctx, string(spec.Cwd), branch+ending) {
			endings = append(endings, ending)
		}
	}
	return endings, base, nil
}
