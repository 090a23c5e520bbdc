package worktree

import (
	"os"
	"slices"
	"testing"
)

func TestChangesInsideASubmoduleAreNeverLeftOutUnsaid(t *testing.T) {
	h := newHome(t)
	h.withSubmodule()
	tree := h.tree("a")
	h.sh(tree.Root, "git submodule -q update --init; git config diff.ignoreSubmodules all")
	then := h.capture(tree, Scope{})
	h.sh(tree.Root, "echo outer >b; mv lib/a lib/moved; echo inner >lib/new")

	d, err := tree.Diff(t.Context(), Whole)
	h.must(err)
	if !slices.Contains(d.Files, File{"lib/new", 1, 0}) {
		t.Errorf("the files are %+v", d.Files)
	}
	h.must(os.WriteFile(h.dir+"/patch", []byte(d.Patch), 0o600))
	h.same("the patched files", h.sh(h.repo, "git apply ../patch; cat b lib/new; ls lib; rm b"), "outer\ninner\nmoved\nnew\n")

	h.fails(h.land(tree, Landing{}, ""), "inside the submodule lib would be left out")
	step, err := tree.Rollback(t.Context(), then, Scope{}, "rolled back")
	h.must(err)
	h.same("the step", step.Did, "rolled back, except for lib, which no snapshot holds")

	h.sh(tree.Root, "echo outer >b; git -C lib checkout -q .; git -C lib clean -qf; git init -q app; echo new >app/main")
	h.fails(h.land(tree, Landing{}, ""), "app/ is a repository of its own")
	h.sh(tree.Root, "rm -rf app/.git")
	h.must(h.land(tree, Landing{}, ""))
	h.same("what has landed", h.sh(h.repo, "cat b app/main"), "outer\nnew\n")
}
