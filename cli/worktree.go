package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"tiller/config"
	"tiller/session/client"
	"tiller/session/wire"
	"tiller/session/worktree"
	"tiller/tui"
)

// treeInfo is a worktree as `tiller worktree` shows it.
type treeInfo struct {
	Path       string    `json:"path"`
	Repository string    `json:"repository"`
	Branch     string    `json:"branch"`
	Base       string    `json:"base"`
	CreatedAt  time.Time `json:"created_at"`
	Agents     []string  `json:"agents"`
	Dirty      []string  `json:"dirty"`
	Unmerged   int       `json:"unmerged"`
	Missing    bool      `json:"missing"`
	Problem    *string   `json:"problem"`
}

func (a *app) worktreeVerb() *cobra.Command {
	list := func(cmd *cobra.Command, _ []string) error { return a.listTrees(cmd.Context()) }
	cmd := &cobra.Command{
		Use:   "worktree",
		Short: "List and clean up the git worktrees that tiller made",
		Long: `List and clean up the git worktrees that tiller made. It never removes another,
nor one that is in use, has uncommitted changes, or has commits that its base
lacks. Files that git ignores go with a worktree, but an edited copy keeps it.`,
		Example: "  tiller worktree\n  tiller worktree rm api\n  tiller worktree clean",
		Args:    subverbOnly,
		RunE:    list,
	}
	cmd.AddCommand(
		&cobra.Command{Use: "ls", Aliases: []string{"list"}, Short: "List them, with the work that each holds", Example: "  tiller worktree ls --json", Args: takes(0, 0), RunE: list},
		&cobra.Command{
			Use: "rm {BRANCH | PATH}...", Aliases: []string{"remove"}, Short: "Remove worktrees, and the branches that tiller made for them",
			Example: "  tiller worktree rm api\n  tiller worktree rm tiller/shop.web", Args: takes(1, -1),
			RunE: func(cmd *cobra.Command, args []string) error {
				trees, err := namedTrees(cmd.Context(), args)
				if err != nil {
					return err
				}
				return a.removeTrees(cmd.Context(), trees)
			},
		},
		&cobra.Command{
			Use: "clean", Short: "Remove every one that holds no work; in a repository, only its own", Example: "  tiller worktree clean", Args: takes(0, 0),
			RunE: func(cmd *cobra.Command, _ []string) error {
				return a.removeTrees(cmd.Context(), treesHere(cmd.Context()))
			},
		},
	)
	return cmd
}

// subverbOnly refuses an argument that is not one of a verb's own verbs.
func subverbOnly(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var verbs []string
	for _, c := range cmd.Commands() {
		verbs = append(verbs, c.Name())
	}
	return fmt.Errorf("%s has no verb %.80q%s", cmd.Name(), args[0], config.Suggest(args[0], verbs, "use one of "+strings.Join(verbs, ", ")))
}

func (a *app) listTrees(ctx context.Context) error {
	agents, err := a.list(ctx, "")
	if err != nil {
		return err
	}
	infos, rows := []treeInfo{}, [][]string{{"BRANCH", "BASE", "AGENTS", "WORK", "PATH"}}
	for _, t := range worktree.List() {
		work, err := t.Inspect(ctx)
		info := treeInfo{
			Path: t.Root, Repository: t.Origin, Branch: t.Branch, Base: cmp.Or(t.Base, t.BaseCommit), CreatedAt: t.CreatedAt.Truncate(time.Millisecond),
			Agents: []string{}, Dirty: append([]string{}, work.Dirty...), Unmerged: work.Unmerged, Missing: work.Missing,
		}
		if err != nil {
			info.Problem = new(err.Error())
		}
		for _, agent := range agents {
			if agent.State != wire.Exited && t.Holds(agent.Cwd) {
				info.Agents = append(info.Agents, agent.Name)
			}
		}
		infos = append(infos, info)
		rows = append(rows, cleanLines([]string{info.Branch, info.Base, cmp.Or(strings.Join(info.Agents, ","), "-"), info.work(), tui.ShortPath(t.Root)}))
	}
	switch {
	case len(infos) > 0:
		return show(a, infos, columns(rows)...)
	case term.IsTerminal(os.Stdout.Fd()):
		return show(a, infos, "no worktrees; `tiller new --worktree -- claude` makes one")
	}
	return show(a, infos)
}

func (t treeInfo) work() string {
	var parts []string
	if t.Missing {
		parts = append(parts, "folder missing")
	}
	if len(t.Dirty) > 0 {
		parts = append(parts, count(len(t.Dirty), "uncommitted file"))
	}
	if t.Unmerged > 0 {
		parts = append(parts, count(t.Unmerged, "unmerged commit"))
	}
	return cmp.Or(deref(t.Problem), strings.Join(parts, ", "), "none")
}

// treesHere returns the trees of the current repository, or outside one all trees.
func treesHere(ctx context.Context) []*worktree.Tree {
	here, err := worktree.Locate(ctx, ".")
	return slices.DeleteFunc(worktree.List(), func(t *worktree.Tree) bool { return err == nil && t.Common != here.Common })
}

func namedTrees(ctx context.Context, names []string) (trees []*worktree.Tree, err error) {
	for _, name := range names {
		path, _ := filepath.Abs(name)
		other := func(t *worktree.Tree) bool {
			return t.Branch != name && t.Branch != worktree.BranchPrefix+name && !sameFile(t.Root, path)
		}
		found := slices.DeleteFunc(treesHere(ctx), other)
		if len(found) == 0 {
			found = slices.DeleteFunc(worktree.List(), other)
		}
		if len(found) == 0 {
			return nil, refusal(wire.CodeRefused, "tiller has made no worktree %.80q, and removes no other; `tiller worktree` lists them", name)
		}
		if len(found) > 1 {
			return nil, usagef("%q could be %s or %s; give the path", name, found[0].Root, found[1].Root)
		}
		trees = append(trees, found[0])
	}
	return trees, nil
}

func (a *app) removeTrees(ctx context.Context, trees []*worktree.Tree) error {
	type outcome struct {
		Path    string  `json:"path"`
		Branch  string  `json:"branch"`
		Removed bool    `json:"removed"`
		Reason  *string `json:"reason"`
	}
	return a.withServer(ctx, func(c *client.Client) (kept error) {
		outcomes, lines := []outcome{}, []string{}
		for _, t := range trees {
			o := outcome{Path: t.Root, Branch: t.Branch}
			if err := c.RemoveWorktree(ctx, wire.RemoveWorktree{Path: wire.Bytes(t.Root)}); err != nil {
				o.Reason, kept = new(err.Error()), errors.Join(kept, fmt.Errorf("kept %s (%s): %w", t.Branch, tui.ShortPath(t.Root), err))
			} else {
				o.Removed, lines = true, append(lines, "removed "+tui.Clean(t.Branch))
			}
			outcomes = append(outcomes, o)
		}
		return a.partly(show(a, outcomes, lines...), kept)
	})
}

// partly returns the error of a verb that has printed its results, which in JSON tell of the failures too.
func (a *app) partly(printErr, failures error) error {
	if a.json && failures != nil {
		return errors.Join(errReported, failures)
	}
	return errors.Join(printErr, failures)
}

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
}

// move points a spec at a worktree, if one is asked for.
func (f *worktreeFlags) move(ctx context.Context, c *client.Client, spec *wire.Spec) error {
	if !f.on {
		if f.branch+f.Base+f.Setup != "" || len(f.Copy) > 0 {
			return usagef("--branch, --base, --copy and --setup describe a worktree; add --worktree")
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
		return refusal(wire.CodeExists, "an agent named %q already exists; choose another name, or remove it with `tiller rm %[1]s`", spec.Name)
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
	usual := settings.Worktree
	req.Base, req.Setup, req.Copy = cmp.Or(req.Base, usual.Base), cmp.Or(req.Setup, usual.Setup), slices.Concat(req.Copy, usual.Copy)
	req.Dir, req.Branch = string(spec.Cwd), cmp.Or(req.Branch, worktree.BranchPrefix+spec.Name)
	req.Environ, req.Output = wire.Convert[string](slices.Concat(spec.Environ, spec.Env)), os.Stderr
	dir, err := worktree.Make(ctx, req)
	if err != nil {
		return err
	}
	if origin, err := worktree.Locate(ctx, req.Dir); err == nil {
		spec.Project = cmp.Or(spec.Project, filepath.Base(origin.Root))
	}
	// A program that git does not track is only where it was.
	if program := string(spec.CLI); strings.Contains(program, "/") && !filepath.IsAbs(program) {
		if _, err := os.Stat(filepath.Join(dir, program)); err != nil {
			spec.CLI = wire.Bytes(filepath.Join(req.Dir, program))
		}
	}
	spec.Cwd = wire.Bytes(dir)
	return nil
}
