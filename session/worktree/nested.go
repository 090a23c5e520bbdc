package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// nestedWork names the repositories in the tree that hold work: submodules, and
// whatever was cloned or checked out under a folder that git ignores.
func (t *Tree) nestedWork(ctx context.Context) (found []string, err error) {
	seen := map[string]bool{} // git directories
	note := func(path, why string, err error) error {
		name, inside := t.relative(path)
		if !inside {
			name = "submodule " + strings.TrimPrefix(path, filepath.Join(t.own, "modules")+"/")
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if why != "" {
			found = append(found, name+" ("+why+")")
		}
		return nil
	}
	visit := func(path string, entry fs.DirEntry, err error) error {
		dir := filepath.Dir(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case entry.Name() == ".git" && dir != t.Root && marksCheckout(path):
			c, err := Locate(ctx, dir)
			if err != nil {
				return note(dir, "", err)
			}
			seen[c.own] = true
			why, err := c.workInCheckout(ctx)
			return note(dir, why, err)
		case entry.Name() == "HEAD" && !seen[dir] && isGitDir(dir): // bare, or a submodule that is not checked out
			why, err := workInRepository(ctx, dir)
			return note(dir, why, err)
		}
		return nil
	}
	for _, root := range []string{t.Root, filepath.Join(t.own, "modules")} {
		if err := filepath.WalkDir(root, visit); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func isGitDir(dir string) bool {
	return present(filepath.Join(dir, "HEAD")) && present(filepath.Join(dir, "objects")) && present(filepath.Join(dir, "refs"))
}

// marksCheckout passes over the empty .git that some tools leave to stop git's search.
func marksCheckout(dotGit string) bool {
	info, err := os.Stat(dotGit)
	if err == nil && info.IsDir() {
		return present(filepath.Join(dotGit, "objects"))
	}
	return err == nil && info.Size() > 0
}

func (c Checkout) workInCheckout(ctx context.Context) (why string, err error) {
	if c.own != c.Common { // its repository would take it for deleted, and prune it
		return "a worktree", nil
	}
	status, err := git{ctx: ctx, dir: c.Root}.raw("status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none")
	if err != nil || status != "" {
		return "uncommitted changes", err
	}
	return workInRepository(ctx, c.own)
}

func workInRepository(ctx context.Context, dir string) (why string, err error) {
	if linked, _ := os.ReadDir(filepath.Join(dir, "worktrees")); len(linked) > 0 {
		return "has worktrees", nil
	}
	g := inGitDir(ctx, dir)
	stash, err := g.resolve("refs/stash")
	if err != nil || stash != "" {
		return "stashed changes", err
	}
	head, err := g.resolve("HEAD")
	if err != nil {
		return "", err
	}
	queries := [][]string{{"--branches", "--not", "--remotes"}}
	if head != "" { // a dependency is often checked out at a tag that is on no branch
		queries = append(queries, []string{head, "--not", "--remotes", "--tags"})
	}
	for _, query := range queries {
		unpushed, err := g.feed(fetched(dir), slices.Concat([]string{"rev-list", "--max-count=1", "--ignore-missing", "--stdin"}, query)...)
		if err != nil || unpushed != "" {
			return "unpushed commits", err
		}
	}
	return "", nil
}

// fetched returns, as exclusions for rev-list, the commits that came from elsewhere under no ref's name.
func fetched(gitDir string) (exclusions []string) {
	for _, name := range []string{"shallow", "FETCH_HEAD"} {
		data, _ := os.ReadFile(filepath.Join(gitDir, name)) // without it, more counts as work
		for line := range strings.Lines(string(data)) {
			if fields := strings.Fields(line); len(fields) > 0 {
				exclusions = append(exclusions, "^"+fields[0])
			}
		}
	}
	return exclusions
}
