package worktree

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"tiller/config"
	"tiller/session/wire"
)

// obstacle says why the tree cannot come back as things stand.
func (r *removal) obstacle(ctx context.Context) error {
	files, root := r.filesAside(), string(r.Root)
	switch {
	case !present(r.shelf()):
		return wire.Errorf(wire.CodeRefused, "its repository is no longer at %s; if that has moved, run `tiller undo` there", repositoryFolder(string(r.Common)))
	case r.state == removed && !present(r.gitDirAside()):
		return wire.Errorf(wire.CodeRefused, "its git directory is gone from %s", r.shelf())
	case r.state == removed && files == "" && !r.Missing:
		return wire.Errorf(wire.CodeRefused, "its files are gone; `git branch NAME %.12s` brings back its commits", r.Head.Commit)
	case (files != "" || r.Missing) && occupied(root):
		return wire.Errorf(wire.CodeRefused, "%s is taken; move or remove what is there", root)
	case !present(r.gitDirAside()): // git still knows the tree, so its branch is its own
		return nil
	}
	g := inGitDir(ctx, string(r.Common))
	for _, b := range r.branches() {
		tip, err := g.resolve(string(b.Name))
		if err != nil {
			return err
		}
		if tip != "" && tip != b.Commit {
			return wire.Errorf(wire.CodeRefused, "the branch %s is now at another commit; rename it with `git branch -m`", shortBranch(b))
		}
	}
	user, err := g.checkoutOf(string(r.Head.Name))
	if user != "" {
		return wire.Errorf(wire.CodeRefused, "the branch %s is checked out in %s; switch that to another", shortBranch(r.Head), user)
	}
	return err
}

func shortBranch(b ref) string { return strings.TrimPrefix(string(b.Name), "refs/heads/") }

// occupied holds for anything but an empty folder.
func occupied(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.IsDir() {
		return present(path)
	}
	entries, err := os.ReadDir(path)
	return err != nil || len(entries) > 0
}

// restore puts back whichever parts are aside, so it takes back a whole removal or
// part of one, and can be repeated if it is cut off. It needs lockRemovals.
//
// The git directory leaves first and returns last: `git worktree prune` deletes
// one whose checkout is missing.
func (r *removal) restore(ctx context.Context) error {
	if r.untouched() {
		return r.free(ctx)
	}
	if err := r.obstacle(ctx); err != nil {
		return err
	}
	own := r.gitDir()
	if present(r.gitDirAside()) && present(own) || present(own+"-"+r.id) { // another worktree has taken git's name for it
		own += "-" + r.id
	}
	was, files := r.state, r.filesAside()
	err := perform(
		change{"begin to restore it", func() error { return r.become(moving) }},
		change{"restore the branch", func() error { return r.restoreBranches(ctx) }},
		change{"link the files to the git directory", func() error { return r.relink(ctx, own) }},
		change{"move the files back", func() error { return moveBack(r.filesAside(), string(r.Root)) }},
		change{"move the git directory back", func() error { return moveBack(r.gitDirAside(), own) }},
		change{"list the worktree", (&Tree{Checkout: Checkout{own: own}}).addToIndex},
		change{"finish restoring it", func() error { return r.become(freeing) }},
	)
	allAside := present(r.gitDirAside()) && r.filesAside() == files
	switch {
	case err == nil:
		_ = r.free(ctx) // the tree is back, and the next look tries again
	case was == removed && allAside:
		_ = r.become(removed) // so that it waits for the next undo, and does not return unasked
	}
	return err
}

// untouched holds for a removal that got no further than its record.
func (r *removal) untouched() bool {
	return r.state == moving && !present(r.shelf()) && r.filesAside() == "" && load(r.gitDir()) != nil
}

func moveBack(from, to string) error {
	if !present(from) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	if !occupied(to) {
		os.Remove(to)
	}
	return os.Rename(from, to)
}

// submoduleLink matches the .git file of a worktree's submodule.
const submoduleLink = `/worktrees/[^/]+/(modules/.+)\n?$`

// relink points the checkout and its submodules at a git directory that returns
// to another path, as when the repository has moved.
func (r *removal) relink(ctx context.Context, own string) error {
	if r.Missing || !present(r.gitDirAside()) {
		return nil
	}
	root := string(r.Root)
	files := cmp.Or(r.filesAside(), root)
	link, err := os.ReadFile(filepath.Join(files, ".git"))
	if err != nil {
		return err
	}
	target := strings.TrimSuffix(strings.TrimPrefix(string(link), "gitdir: "), "\n")
	if target == own || filepath.Join(root, target) == own {
		return nil
	}
	pattern := regexp.MustCompile(submoduleLink)
	err = filepath.WalkDir(files, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != ".git" || !entry.Type().IsRegular() {
			return err
		}
		link, err := os.ReadFile(path)
		match := pattern.FindStringSubmatch(string(link))
		if match == nil || !isGitDir(filepath.Join(r.gitDirAside(), match[1])) {
			return err
		}
		checkout := root + strings.TrimPrefix(filepath.Dir(path), files)
		settings := filepath.Join(r.gitDirAside(), match[1], "config")
		if _, err := inGitDir(ctx, string(r.Common)).raw("config", "--file", settings, "core.worktree", checkout); err != nil {
			return err
		}
		return writeLink(path, filepath.Join(own, match[1]))
	})
	if err != nil {
		return err
	}
	if err := config.ReplaceFile(filepath.Join(r.gitDirAside(), "gitdir"), []byte(root+"/.git\n"), 0o600); err != nil {
		return err
	}
	return writeLink(filepath.Join(files, ".git"), own) // last, as it tells that all is done
}

func writeLink(dotGit, gitDir string) error {
	return config.ReplaceFile(dotGit, fmt.Appendf(nil, "gitdir: %s\n", gitDir), 0o600)
}
