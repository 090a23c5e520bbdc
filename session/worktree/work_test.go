package worktree

import (
	"strings"
	"testing"
)

func TestATreeThatHoldsWorkIsKept(t *testing.T) {
	const clone = "git clone -q $HOME/repo local/dep; cd local/dep; "
	const inRepo = "commit w; cd $HOME/repo; "
	for name, c := range map[string]struct{ base, script, why string }{
		"looked at":                   {"", inRepo + "git checkout -q --detach tiller/a", "unmerged commits (1)"},
		"merged on a scratch branch":  {"", inRepo + "git checkout -qb try; git merge -q tiller/a", "unmerged commits (1)"},
		"squashed on a scratch one":   {"", inRepo + "git checkout -qb try; git merge -q --squash tiller/a; git commit -qm s", "unmerged commits (1)"},
		"a base relative to HEAD":     {"HEAD~0", inRepo + "git checkout -q --detach tiller/a", "unmerged commits (1)"},
		"a tag with the base's name":  {"", inRepo + "git tag main tiller/a", "unmerged commits (1)"},
		"a base that has gone":        {"", inRepo + "git checkout -qb other tiller/a; git branch -qD main", "(1), and its base has gone"},
		"bare repositories forbidden": {"", "commit w; git config --global safe.bareRepository explicit", "unmerged commits (1)"},
		"a damaged branch":            {"", inRepo + "echo junk >.git/refs/heads/tiller/a; rm -r $OLDPWD", "cannot tell"},
		"a lost commit":               {"", inRepo + "rm .git/objects/$(git rev-parse tiller/a | sed 's|..|&/|')", "cannot tell"},
		"a lock":                      {"", "git worktree lock .", "locked"},
		"a stash in a paused rebase":  {"", "echo x >>a; git rebase -q --autostash --exec false HEAD~ || true", "rebase is under way"},
		"a nested worktree":           {"", "git worktree add -qb sub local/sub", "local/sub (a worktree)"},
		"a nested repository":         {"", "repository local/deep/er", "local/deep/er (unpushed commits)"},
		"a nested bare repository":    {"", "git init -q --bare local/b.git; git push -q local/b.git main", "local/b.git (unpushed commits)"},
		"a clone with an edit":        {"", clone + "echo x >>a", "local/dep (uncommitted changes)"},
		"a clone with a stash":        {"", clone + "echo x >>a; git stash -q", "local/dep (stashed changes)"},
		"a clone with another branch": {"", clone + "git checkout -qb b; commit w; git tag v; git checkout -q main", "local/dep (unpushed commits)"},
		"a clone, detached":           {"", clone + "git checkout -q --detach; commit w", "local/dep (unpushed commits)"},
		"a clone that is damaged":     {"", clone + "echo '[' >.git/config", "cannot tell"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			tree := h.treeFrom(c.base)
			h.sh(tree.Root, c.script)
			h.fails(h.remove(tree), c.why)
			if len(List()) != 1 {
				t.Error("it was refused, and yet has gone")
			}
		})
	}
}

func TestATreeThatHoldsNoWorkIsRemoved(t *testing.T) {
	const inRepo = "commit w; cd $HOME/repo; "
	for name, script := range map[string]string{
		"merged, with HEAD elsewhere": inRepo + "git merge -q tiller/a; git checkout -q --detach HEAD~2",
		"rebased":                     inRepo + "commit other; git cherry-pick tiller/a",
		"merged upstream":             inRepo + "git remote add origin /nowhere; git update-ref refs/remotes/origin/main tiller/a; git branch -qu origin/main",
		"bare repositories forbidden": inRepo + "git merge -q --squash tiller/a; git commit -qm s; git config --global safe.bareRepository explicit",
		"a clean clone":               "git clone -q $HOME/repo local/dep",
		"a shallow clone of a tag":    "git tag v; git clone -q --depth 1 --branch v file://$HOME/repo local/dep",
		"a tool's empty .git":         "mkdir -p local/a/.git local/b; : >local/b/.git",
		"on an unborn branch":         "git switch -q --orphan fresh",
		"its folder deleted":          "rm -r $PWD",
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			tree := h.tree("a")
			h.sh(tree.Root, script)
			h.must(h.remove(tree))
			if left := h.sh(h.repo, "git branch; git worktree list"); present(tree.Root) || strings.Contains(left, "tiller/a") {
				t.Fatalf("it is still there:\n%s", left)
			}
			h.must(h.undo())
			if len(List()) != 1 || h.leftovers() != "" {
				t.Errorf("after the undo there are %d trees, and %s", len(List()), h.leftovers())
			}
		})
	}
}

func TestASubmodulesOwnCommitKeepsATreeEvenOnceItIsOutOfSight(t *testing.T) {
	h := newHome(t)
	h.withSubmodule()
	tree := h.tree("a")
	h.sh(tree.Root, "git submodule -q update --init; (cd lib; commit mine); git commit -qam bump; git -C $HOME/repo merge -q tiller/a")
	h.fails(h.remove(tree), "lib (unpushed commits)")
	h.sh(tree.Root, "git submodule -q deinit -f lib")
	h.fails(h.remove(tree), "submodule lib (unpushed commits)")
	h.sh(h.dir, "rm -r "+tree.Root)
	h.fails(h.remove(tree), "submodule lib (unpushed commits)")
}

func TestBareRepositoriesGiveTrees(t *testing.T) {
	h := newHome(t)
	h.sh(h.dir, "git clone -q --bare repo shop/.bare; echo 'gitdir: ./.bare' >shop/.git; git clone -q --bare repo blog.git")
	for _, h.repo = range []string{h.dir + "/shop", h.dir + "/blog.git"} {
		tree := h.tree("a")
		h.sh(tree.Root, "commit w")
		h.fails(h.remove(tree), "merge them into main")
		h.sh(h.repo, "git branch -f main tiller/a")
		before := h.portrait(tree)
		h.must(h.remove(tree))
		h.must(h.undo())
		if after := h.portrait(tree); after != before {
			t.Errorf("it was\n%s\nand is\n%s", before, after)
		}
	}
}

func TestAFailingCheckoutHookIsAWarning(t *testing.T) {
	h := newHome(t)
	h.sh(h.repo, `mkdir -p .git/hooks; printf '#!/bin/sh\necho no lfs >&2; exit 2' >.git/hooks/post-checkout; chmod +x .git/hooks/post-checkout`)
	var remarks strings.Builder
	tree := h.make(Request{Dir: h.repo, Branch: "a", Output: &remarks})
	if !tree.Ready || !strings.Contains(remarks.String(), "no lfs") {
		t.Errorf("got %+v, with the remarks %q", tree, remarks.String())
	}

	// Neither a checkout that was there already nor any other folder passes for the new one.
	for _, path := range []string{tree.Root, h.dir} {
		_, err := Make(t.Context(), Request{Dir: h.repo, Branch: "b", Path: path, Output: &remarks})
		h.fails(err, "already exists")
		if left := h.sh(h.repo, "git branch --list b"); left != "" {
			t.Error("the failure left a branch")
		}
	}
}
