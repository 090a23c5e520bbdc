package worktree

import (
	"strings"
	"testing"
)

func TestAPinOutlastsGarbageCollectionAndIsNeverPushed(t *testing.T) {
	h := newHome(t)
	tree := h.tree("a")
	h.sh(tree.Root, "echo hunter2 >notes")
	files, err := tree.Capture(h.Context(), Scope{})
	h.must(err)
	commit, err := tree.Pin(h.Context(), "snapshots/a/1", files)
	h.must(err)
	h.sh(tree.Root, "rm notes")

	const collect = "git -c gc.reflogExpire=1.second.ago -c gc.reflogExpireUnreachable=2098-01-01 gc -q --prune=now; "
	if got := h.sh(h.repo, collect+"git show "+commit+":notes"); got != "hunter2\n" {
		t.Errorf("the pinned file has %q", got)
	}
	pushed := h.sh(h.repo, "git init -q --bare ../mirror; git push -q --mirror ../mirror; git -C ../mirror cat-file --batch-all-objects --batch")
	if strings.Contains(pushed, "hunter2") || !strings.Contains(pushed, "commit") {
		t.Errorf("the mirror has %q", pushed)
	}
	h.must(Unpin(h.Context(), tree.Common, "snapshots/a/"))
	if left := h.sh(h.repo, collect+"git cat-file -t "+commit+" 2>/dev/null || true"); left != "" {
		t.Errorf("the unpinned commit is still there: %q", left)
	}
}
