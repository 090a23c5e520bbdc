package cli

import (
	"cmp"
	"context"
	"os"
	"strings"
	"time"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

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
	Nested     []string  `json:"nested"`
	Paused     *string   `json:"paused"`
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
lacks. A removed worktree is kept aside for 14 days, with the files that git
ignores, and "tiller undo" brings it back.`,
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
				return a.removeTrees(cmd.Context(), trees, false)
			},
		},
		&cobra.Command{
			Use: "clean", Short: "Remove every one that holds no work; in a repository, only its own", Example: "  tiller worktree clean", Args: takes(0, 0),
			RunE: func(cmd *cobra.Command, _ []string) error {
				trees, err := treesHere(cmd.Context())
				if err != nil {
					return err
				}
				return a.removeTrees(cmd.Context(), trees, true)
			},
		},
		a.purgeVerb(),
	)
	return cmd
}

func (a *app) listTrees(ctx context.Context) error {
	agents, err := a.list(ctx, everyLocal)
	if err != nil {
		return err
	}
	steps, err := worktree.Steps(ctx, "") // first, as it puts back a tree whose removal was cut off
	if err != nil {
		warn(err.Error())
	}
	infos, rows := []treeInfo{}, [][]string{{"BRANCH", "BASE", "AGENTS", "WORK", "PATH"}}
	for _, t := range worktree.List() {
		work, err := t.Inspect(ctx)
		info := treeInfo{
			Path: t.Root, Repository: t.Origin, Branch: t.Branch, Base: cmp.Or(t.Base, t.BaseCommit), CreatedAt: t.CreatedAt.Truncate(time.Millisecond),
			Agents: []string{}, Dirty: append([]string{}, work.Dirty...), Unmerged: work.Unmerged, Missing: work.Missing,
			Nested: append([]string{}, work.Nested...),
		}
		if work.Paused != "" {
			info.Paused = &work.Paused
		}
		if err != nil {
			info.Problem = new(err.Error())
		}
		for _, agent := range agents {
			if agent.State != wire.Exited && (t.Holds(agent.Cwd) || t.Holds(agent.Dir())) {
				info.Agents = append(info.Agents, agent.Name)
			}
		}
		infos = append(infos, info)
		rows = append(rows, cleanLines([]string{info.Branch, info.Base, cmp.Or(strings.Join(info.Agents, ","), "-"), info.work(), tui.ShortPath(t.Root)}))
	}
	var lines []string
	switch {
	case len(infos) > 0:
		lines = columns(rows)
	case term.IsTerminal(os.Stdout.Fd()):
		lines = []string{"no worktrees; `tiller new --worktree -- claude` makes one"}
	}
	if len(steps) > 0 && !a.json {
		defer warn("kept aside: " + held(steps) + "; `tiller undo --list` shows more, and `tiller worktree purge` frees the space")
	}
	return show(a, infos, lines...)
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
	if len(t.Nested) > 0 {
		parts = append(parts, "work in "+count(len(t.Nested), "nested checkout"))
	}
	if t.Paused != nil {
		parts = append(parts, *t.Paused+" under way")
	}
	return cmp.Or(deref(t.Problem), strings.Join(parts, ", "), "none")
}
