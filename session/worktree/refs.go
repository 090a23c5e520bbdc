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

	"tiller/session/wire"
)

// This file has what a removal does to refs: the pins, and the branch with its reflog and settings.

// commitsPerCommand keeps a command line within every system's limit.
const commitsPerCommand = 1000

func (r *removal) pinPrefix() string { return "refs/tiller/removed/" + r.id + "/" }

// pin keeps from git gc all that it would have kept for the tree's sake.
func (r *removal) pin(ctx context.Context) error {
	g := inGitDir(ctx, r.gitDir())
	commits, err := r.knownCommits(g)
	if err != nil {
		return err
	}
	var objects []string
	for some := range slices.Chunk(commits, commitsPerCommand) {
		tips, err := g.line(append([]string{"merge-base", "--independent"}, some...)...)
		if err != nil {
			return err
		}
		objects = append(objects, strings.Fields(tips)...)
	}
	if r.Missing || r.Kind == wire.UndoDiscard { // any other was found clean, so its index is its HEAD
		staged, err := g.stagedObjects()
		if err != nil {
			return err
		}
		objects = append(objects, staged...)
	}
	var updates []string
	for _, id := range objects {
		updates = append(updates, "update "+r.pinPrefix()+id+" "+id)
	}
	_, err = g.feed(updates, "update-ref", "--stdin")
	return err
}

// stagedObjects returns the index's tree, or amid a conflict one that has each of its files under a made-up name.
func (g git) stagedObjects() ([]string, error) {
	if tree, err := g.line("write-tree"); err == nil {
		return []string{tree}, nil
	}
	index, err := g.raw("ls-files", "--stage", "-z")
	var entries []string
	for i, entry := range splitNUL(index) {
		if f := strings.Fields(entry); f[0] != modeSubmodule {
			entries = append(entries, fmt.Sprintf("%s blob %s\t%d", modeFile, f[1], i))
		}
	}
	if err != nil {
		return nil, err
	}
	tree, err := g.feed(entries, "mktree", "--missing")
	return []string{tree}, err
}

// knownCommits returns those of the branch, HEAD, their reflogs and the tree's private refs.
func (r *removal) knownCommits(g git) ([]string, error) {
	private, err := g.line("for-each-ref", "--format=%(refname)", "refs/worktree", "refs/bisect", "refs/rewritten")
	if err != nil {
		return nil, err
	}
	names := append(strings.Fields(private), "ORIG_HEAD", "MERGE_HEAD", "MERGE_AUTOSTASH")
	for _, tip := range []ref{{"HEAD", r.Head.Commit}, r.Deleted} {
		if tip.Commit == "" {
			continue
		}
		log, err := g.line("rev-list", "--walk-reflogs", string(tip.Name), "--")
		if err != nil {
			return nil, err
		}
		names = append(append(names, tip.Commit), strings.Fields(log)...)
	}
	if r.Head.Commit == "" { // git does not walk the reflog of a HEAD on an unborn branch
		log, _ := os.ReadFile(filepath.Join(r.gitDir(), "logs", "HEAD"))
		for line := range strings.Lines(string(log)) {
			if fields := strings.Fields(line); len(fields) > 1 {
				names = append(names, fields[1])
			}
		}
	}
	for i := range names {
		names[i] += "^{commit}"
	}
	found, err := g.feed(names, "cat-file", "--batch-check=%(objectname)")
	commits := slices.DeleteFunc(strings.Split(found, "\n"), func(line string) bool { return strings.HasSuffix(line, " missing") })
	slices.Sort(commits)
	return slices.Compact(commits), err
}

func (r *removal) unpin(ctx context.Context) error {
	if !present(r.shelf()) { // it outlasts the pins, so they or the repository have gone
		return nil
	}
	return inGitDir(ctx, string(r.Common)).deleteRefs(r.pinPrefix())
}

func (g git) branchSettings(branch string) (settings []setting, err error) {
	all, err := g.raw("config", "--local", "--list", "-z")
	for _, entry := range splitNUL(all) {
		key, value, _ := strings.Cut(entry, "\n")
		name, ok := strings.CutPrefix(key, "branch."+branch+".")
		if ok && !strings.Contains(name, ".") {
			settings = append(settings, setting{wire.Bytes(key), wire.Bytes(value)})
		}
	}
	return settings, err
}

func (r *removal) reflog() string {
	return filepath.Join(string(r.Common), "logs", string(r.Deleted.Name))
}

func (r *removal) reflogAside() string { return filepath.Join(r.shelf(), "reflog") }

func (r *removal) saveReflog() error {
	if r.Deleted.Name == "" {
		return nil
	}
	return copyIfThere(r.reflog(), r.reflogAside())
}

func copyIfThere(from, to string) error {
	if !present(from) {
		return nil
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), fs.ModePerm); err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o666)
}

// deleteBranch leaves one that has moved meanwhile, or is checked out elsewhere.
func (r *removal) deleteBranch(ctx context.Context) error {
	if r.Deleted.Name == "" {
		return nil
	}
	g := inGitDir(ctx, string(r.Common))
	tip, tipErr := g.resolve(string(r.Deleted.Name))
	user, userErr := g.checkoutOf(string(r.Deleted.Name))
	if err := errors.Join(tipErr, userErr); err != nil {
		return err
	}
	if tip != r.Deleted.Commit || user != "" {
		return nil
	}
	_, err := g.raw("branch", "-D", "--", r.Branch)
	return err
}

// checkoutOf returns the checkout that is on a branch, or "".
func (g git) checkoutOf(branchRef string) (string, error) {
	listing, err := g.raw("worktree", "list", "--porcelain")
	for entry := range strings.SplitSeq(listing, "\n\n") {
		lines := strings.Split(entry, "\n")
		if slices.Contains(lines, "branch "+branchRef) {
			return strings.TrimPrefix(lines[0], "worktree "), nil
		}
	}
	return "", err
}

// branches are those that the tree needs as they were.
func (r *removal) branches() (refs []ref) {
	for _, b := range []ref{r.Deleted, r.Head} {
		if b.Name != "" && !slices.Contains(refs, b) {
			refs = append(refs, b)
		}
	}
	return refs
}

func (r *removal) restoreBranches(ctx context.Context) error {
	g := inGitDir(ctx, string(r.Common))
	for _, b := range r.branches() {
		tip, err := g.resolve(string(b.Name))
		if err != nil {
			return err
		}
		if tip != "" || b.Commit == "" {
			continue
		}
		if b == r.Deleted { // first, as a branch that exists is taken to be whole
			if err := r.restoreReflogAndSettings(g); err != nil {
				return err
			}
		}
		if _, err := g.raw("update-ref", "-m", "tiller undo", string(b.Name), b.Commit, ""); err != nil {
			return err
		}
	}
	return nil
}

func (r *removal) restoreReflogAndSettings(g git) error {
	now, err := g.branchSettings(r.Branch)
	if err != nil {
		return err
	}
	for _, s := range r.Config {
		if slices.Contains(now, s) {
			continue
		}
		if _, err := g.raw("config", "--local", "--add", string(s.Key), string(s.Value)); err != nil {
			return err
		}
	}
	return copyIfThere(r.reflogAside(), r.reflog())
}
