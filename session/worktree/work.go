package worktree

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Work is what a tree holds that is nowhere else.
type Work struct {
	Missing  bool     // its folder is gone
	Dirty    []string // files with changes that are in no commit
	Unmerged int      // commits whose changes its base does not have
	Nested   []string // repositories in it that hold work, each with the reason
	Paused   string   // a git command that is halfway
}

// pausedMarks are the files by which git knows that a command is halfway. Some hold stashed changes.
var pausedMarks = []struct{ file, command string }{
	{"rebase-merge", "rebase"}, {"rebase-apply", "rebase"}, {"MERGE_HEAD", "merge"}, {"MERGE_AUTOSTASH", "merge"}, {"sequencer", "cherry-pick"},
}

// Inspect looks for work in the tree. After an error, the lack of any means nothing.
func (t *Tree) Inspect(ctx context.Context) (w Work, err error) {
	w.Missing, w.Paused = t.missing(), t.paused()
	if !w.Missing {
		if w.Dirty, err = t.dirty(ctx); err != nil {
			return w, err
		}
	}
	if w.Unmerged, err = t.unmerged(ctx); err != nil {
		return w, err
	}
	w.Nested, err = t.nestedWork(ctx)
	return w, err
}

func (t *Tree) dirty(ctx context.Context) ([]string, error) {
	now, err := Locate(ctx, t.Root)
	if err != nil {
		return nil, err
	}
	if now.own != t.own {
		return nil, fmt.Errorf("%s is no longer the worktree that tiller made", t.Root)
	}
	g := git{ctx: ctx, dir: t.Root}
	status, statusErr := g.raw("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none")
	flags, flagsErr := g.raw("ls-files", "-z", "-v")
	if err := errors.Join(statusErr, flagsErr); err != nil {
		return nil, err
	}
	intact, dirty := t.copies()
	for _, entry := range splitNUL(status) {
		if state, name := entry[:2], entry[3:]; state != "??" || !slices.Contains(intact, name) {
			dirty = append(dirty, name)
		}
	}
	// git status does not look at files marked assume-unchanged or skip-worktree.
	for _, entry := range splitNUL(flags) {
		if tag, name := entry[0], entry[2:]; tag == 'S' || tag == 'h' || tag == 's' {
			if now, err := g.line("hash-object", "--", name); err == nil {
				if was, _ := g.line("rev-parse", ":0:"+name); was != now {
					dirty = append(dirty, name)
				}
			}
		}
	}
	slices.Sort(dirty)
	return slices.Compact(dirty), nil
}

// baseTips returns the commit of the tree's base, and then that of the base's upstream.
// Only a ref is followed, since a name such as HEAD~1 means something else by now.
// Without one, the base is the commit at which the tree began.
func (t *Tree) baseTips(g git) ([]string, error) {
	if t.Base == "" {
		return []string{t.BaseCommit}, nil
	}
	name := strings.TrimPrefix(t.Base, "refs/")
	candidates := []string{"refs/heads/" + name, "refs/" + name, "refs/tags/" + name, "refs/remotes/" + name, "refs/remotes/" + name + "/HEAD"}
	listing, err := g.line(append([]string{"for-each-ref", "--format=%(refname) %(upstream)"}, candidates...)...)
	if err != nil {
		return nil, err
	}
	upstreams := map[string]string{}
	for line := range strings.SplitSeq(listing, "\n") {
		ref, upstream, _ := strings.Cut(line, " ")
		upstreams[ref] = upstream
	}
	var tips []string
	for _, base := range candidates {
		upstream, found := upstreams[base]
		if !found {
			continue
		}
		for _, ref := range []string{base, upstream} {
			if ref == "" || ref == t.branchRef() { // a branch is not merged by being itself
				continue
			}
			id, err := g.resolve(ref)
			if err != nil {
				return nil, err
			}
			if id != "" {
				tips = append(tips, id)
			}
		}
		break
	}
	if len(tips) == 0 {
		tips = []string{t.BaseCommit}
	}
	return tips, nil
}

func (t *Tree) branchRef() string { return "refs/heads/" + t.Branch }

// unmerged counts on both the branch and HEAD, which an agent may have moved or detached.
func (t *Tree) unmerged(ctx context.Context) (most int, err error) {
	g := inGitDir(ctx, t.own)
	targets, err := t.baseTips(g)
	if err != nil {
		return 0, err
	}
	for _, name := range []string{t.branchRef(), "HEAD"} {
		tip, err := g.resolve(name)
		if err != nil {
			return 0, err
		}
		if tip == "" {
			continue
		}
		out, err := g.line(append([]string{"rev-list", "--count", tip, "--not"}, targets...)...)
		if err != nil {
			return 0, err
		}
		ahead, err := strconv.Atoi(out)
		if err != nil {
			return 0, err
		}
		if ahead > 0 && !slices.ContainsFunc(targets, func(target string) bool { return g.absorbed(tip, target) }) {
			most = max(most, ahead)
		}
	}
	return most, nil
}

// absorbed holds after a squash or a rebase: there are changes, and merging them would add nothing.
// Before git 2.38 it never holds, which errs on the safe side.
func (g git) absorbed(tip, target string) bool {
	merged, mergeErr := g.line("merge-tree", "--write-tree", target, tip)
	tree, treeErr := g.line("rev-parse", target+"^{tree}")
	changed, diffErr := g.line("diff-tree", "-r", "--name-only", "--merge-base", target, tip, "--")
	return errors.Join(mergeErr, treeErr, diffErr) == nil && merged == tree && changed != ""
}
