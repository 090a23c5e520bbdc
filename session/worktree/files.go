package worktree

// This file turns a checkout's files into a git tree, committed or not, and compares such trees.
// None of it touches an index or a branch.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// A file that would take more than this part of a capture's limit is omitted.
	largeShare = 8
	maxOmitted = 100
	// clockTick is how far a file's time may lag the clock.
	clockTick = 10 * time.Millisecond

	modeFile      = "100644"
	modeSubmodule = "160000"
)

// Scope says which of a checkout's files count. Ignored ones never do, nor those that tiller copied.
type Scope struct {
	Limit  int64    // on the bytes that are in no commit; none if zero
	Except []string // these do not count unless git tracks them
}

// Files are a checkout's at one moment.
type Files struct {
	Tree     string
	Head     string   // empty on a branch with no commit
	Merging  string   // the other side of a merge that is under way
	Unmerged []string // in conflict
	Omitted  []string // too large: Tree has only a note of their size and time
}

// pending is how a checkout differs from its index.
type pending struct {
	written, deleted, unmerged []string
	staged                     bool // the index differs from HEAD
}

func (p pending) none() bool { return !p.staged && len(p.written)+len(p.deleted) == 0 }

// scratch returns git with an index of its own, which starts as a copy of the checkout's or else empty.
func (c Checkout) scratch(ctx context.Context, copied bool) (g git, remove func(), err error) {
	dir, err := os.MkdirTemp("", "tiller-index")
	if err != nil {
		return g, nil, err
	}
	remove = func() { _ = os.RemoveAll(dir) } // only a temporary folder
	index := filepath.Join(dir, "index")
	if copied {
		err = copyIndex(filepath.Join(c.own, "index"), index)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		remove()
		return g, nil, err
	}
	return git{ctx: ctx, dir: c.Root, env: []string{"GIT_INDEX_FILE=" + index}, settings: []string{"core.splitIndex=false"}}, remove, nil
}

// Capture stores the checkout's files as git objects, which last only until git gc unless they are pinned.
func (c Checkout) Capture(ctx context.Context, scope Scope) (f Files, err error) {
	g, remove, err := c.scratch(ctx, true)
	if err != nil {
		return f, err
	}
	defer remove()
	p, err := c.pending(g, scope)
	if err != nil {
		return f, err
	}
	f.Head, f.Unmerged = g.commit("HEAD"), p.unmerged
	if present(filepath.Join(c.own, "MERGE_HEAD")) {
		f.Merging = g.commit("MERGE_HEAD")
	}
	if p.none() && f.Head != "" {
		f.Tree, err = g.line("rev-parse", f.Head+"^{tree}")
		return f, err
	}
	if p.written, f.Omitted, err = c.fit(p.written, scope.Limit); err != nil {
		return f, err
	}
	if err := g.stage(p); err != nil {
		return f, err
	}
	if err := g.stageNotes(f.Omitted); err != nil {
		return f, err
	}
	f.Tree, err = g.line("write-tree")
	return f, err
}

func (c Checkout) pending(g git, scope Scope) (p pending, err error) {
	status, err := g.raw("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")
	if err != nil {
		return p, err
	}
	passedOver := map[string]bool{}
	for _, name := range scope.Except {
		passedOver[name] = true
	}
	if t := c.Tree(); t != nil {
		for name := range t.Copied {
			passedOver[name] = true
		}
	}
	for _, entry := range splitNUL(status) {
		state, name := entry[:2], entry[3:]
		switch {
		case state == "??" && (passedOver[name] || strings.HasSuffix(name, "/")): // the last is another repository
		case strings.Contains(state, "U"), state == "AA", state == "DD":
			p.unmerged, p.written = append(p.unmerged, name), append(p.written, name)
		case state[1] == 'D':
			p.deleted = append(p.deleted, name)
		case state[1] == ' ':
			p.staged = true
		default:
			p.written = append(p.written, name)
		}
	}
	return p, nil
}

// fit parts files into those that a capture stores and those that it omits.
func (c Checkout) fit(names []string, limit int64) (stored, omitted []string, err error) {
	if limit == 0 {
		return names, nil, nil
	}
	var total int64
	for _, name := range names {
		var size int64
		if info, err := os.Lstat(filepath.Join(c.Root, name)); err == nil {
			size = info.Size()
		}
		if size > limit/largeShare {
			omitted = append(omitted, name)
			continue
		}
		stored, total = append(stored, name), total+size
	}
	if total > limit || len(omitted) > maxOmitted {
		return nil, nil, fmt.Errorf("its uncommitted files are over the limit of %d MiB; commit or ignore some, or raise snapshot_size under [review]", limit>>20)
	}
	return stored, omitted, nil
}

// feedPaths runs a command that takes paths on its input, unless there are none.
func (g git) feedPaths(entries []string, args ...string) error {
	if len(entries) == 0 {
		return nil
	}
	g.input = strings.Join(entries, "\x00") + "\x00"
	_, err := g.raw(args...)
	return err
}

func (g git) stage(p pending) error {
	if err := g.feedPaths(p.deleted, "update-index", "--force-remove", "-z", "--stdin"); err != nil {
		return err
	}
	return g.feedPaths(p.written, "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
}

// stageNotes stands in for large files, so that a change to one still changes the tree.
func (g git) stageNotes(names []string) error {
	var entries []string
	for _, name := range names {
		info, err := os.Lstat(filepath.Join(g.dir, name))
		if err != nil {
			return err
		}
		note := fmt.Sprintf("tiller has not stored this file: %d bytes, written %s", info.Size(), info.ModTime().UTC().Format(time.RFC3339Nano))
		id, err := g.feed([]string{note}, "hash-object", "-w", "--stdin")
		if err != nil {
			return err
		}
		entries = append(entries, modeFile+" "+id+"\t"+name)
	}
	return g.feedPaths(entries, "update-index", "-z", "--index-info")
}

// wrap makes a commit that is on no branch. The same files give the same commit.
func (g git) wrap(f Files) (string, error) {
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		g.env = append(slices.Clip(g.env), role+"_NAME=tiller", role+"_EMAIL=tiller@localhost", role+"_DATE=2000-01-01T00:00:00Z")
	}
	args := []string{"commit-tree", "--no-gpg-sign", "-m", "Files kept by tiller"}
	for _, parent := range []string{f.Head, f.Merging} {
		if parent != "" {
			args = append(args, "-p", parent)
		}
	}
	return g.line(append(args, f.Tree)...)
}

// Pin keeps files from git gc, as a commit in the reflog of refs/tiller/NAME. The ref itself is
// left on an empty commit, or `git push --mirror` would publish files that nobody has committed.
func (c Checkout) Pin(ctx context.Context, name string, f Files) (commit string, err error) {
	g := inGitDir(ctx, c.Common)
	nothing, err := g.line("mktree")
	if err != nil {
		return "", err
	}
	commit, err = g.wrap(f)
	empty, emptyErr := g.wrap(Files{Tree: nothing})
	if err := errors.Join(err, emptyErr); err != nil {
		return "", err
	}
	g.env = append(slices.Clip(g.env), "GIT_COMMITTER_DATE=2099-01-01T00:00:00Z") // so that git never expires the entry
	var updates []string
	for _, id := range []string{commit, empty} {
		updates = append(updates, "start", "update refs/tiller/"+name+" "+id, "commit")
	}
	_, err = g.feed(updates, "update-ref", "--create-reflog", "--stdin")
	return commit, err
}

// Unpin deletes refs/tiller/NAME and all below it, unless the repository has gone.
func Unpin(ctx context.Context, common, name string) error {
	if !present(common) {
		return nil
	}
	return inGitDir(ctx, common).deleteRefs("refs/tiller/" + name)
}

func (g git) deleteRefs(prefix string) error {
	deletions, err := g.line("for-each-ref", "--format=delete %(refname)", prefix)
	if err != nil || deletions == "" {
		return err
	}
	_, err = g.feed(strings.Split(deletions, "\n"), "update-ref", "--stdin")
	return err
}

// Change is how a path differs between two trees.
type Change struct {
	Path           string
	Added, Deleted bool

	oldMode, mode, id string
}

// Changes compares two trees or commits.
func (c Checkout) Changes(ctx context.Context, from, to string) (changes []Change, err error) {
	if from == to {
		return nil, nil
	}
	out, err := inGitDir(ctx, c.Common).raw("diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to, "--")
	if err != nil {
		return nil, err
	}
	for pair := range slices.Chunk(splitNUL(out), 2) {
		f := strings.Fields(strings.TrimPrefix(pair[0], ":")) // two modes, two ids and a letter
		changes = append(changes, Change{Path: pair[1], Added: f[4] == "A", Deleted: f[4] == "D", oldMode: f[0], mode: f[1], id: f[3]})
	}
	return changes, nil
}

// Sizes returns those of the changed files that still exist, by their paths.
func (c Checkout) Sizes(changes []Change) map[string]int64 {
	sizes := map[string]int64{}
	for _, change := range changes {
		if info, err := os.Lstat(filepath.Join(c.Root, change.Path)); err == nil && info.Mode().IsRegular() {
			sizes[change.Path] = info.Size()
		}
	}
	return sizes
}

// TouchedSince reports whether a file may have been written or deleted since a time.
func (c Checkout) TouchedSince(name string, since time.Time) bool {
	var stat unix.Stat_t
	for unix.Lstat(filepath.Join(c.Root, name), &stat) != nil {
		if name == "." {
			return true
		}
		name = filepath.Dir(name) // a deletion changes its folder
	}
	return time.Unix(stat.Ctim.Unix()).After(since.Add(-clockTick))
}

// WrittenSince reports whether a file is known to have been written since a time.
func (c Checkout) WrittenSince(name string, since time.Time) bool {
	info, err := os.Lstat(filepath.Join(c.Root, name))
	return err == nil && info.ModTime().After(since.Add(-clockTick))
}

// Folder returns the path from the checkout's root to a directory in it.
func (c Checkout) Folder(dir string) string {
	rel, _ := c.relative(dir)
	return rel
}

// Compare is Diff between two trees or commits.
func (c Checkout) Compare(ctx context.Context, from, to string, detail Detail) (Diff, error) {
	return git{ctx: ctx, dir: c.Root}.diff(detail, []string{"diff-tree", "-r"}, []string{from, to, "--"})
}

// TreeOf returns the tree that an id names, or "" if the repository has none such.
func (c Checkout) TreeOf(ctx context.Context, id string) string {
	tree, _ := inGitDir(ctx, c.Common).resolve(id + "^{tree}")
	return tree
}
