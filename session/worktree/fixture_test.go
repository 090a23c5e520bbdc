package worktree

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"tiller/config"
	"tiller/session/wire"
)

// home is a private home with a repository named repo, in which `local/` is ignored.
type home struct {
	*testing.T
	dir, repo string
}

const shellHelpers = `commit() { echo "$1" >"$1"; git add "$1"; git commit -qm "$1"; }
repository() { git init -q "$1"; (cd "$1"; commit a); }
`

func newHome(t *testing.T) *home {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, value := range map[string]string{
		"HOME": dir, "XDG_DATA_HOME": dir + "/data", "XDG_CONFIG_HOME": dir + "/config", "GIT_CONFIG_GLOBAL": dir + "/.gitconfig", "GIT_CONFIG_NOSYSTEM": "1",
	} {
		t.Setenv(name, value)
	}
	h := &home{t, dir, dir + "/repo"}
	h.sh(dir, `printf '[user]\nname=t\nemail=t@example.com\n[init]\ndefaultBranch=main\n[protocol "file"]\nallow=always\n[maintenance]\nauto=false\n[gc]\nwriteCommitGraph=false\n[core]\nfsync=none\n' >.gitconfig
		repository repo; cd repo; echo local/ >.gitignore; git add .; git commit -qm ignore`)
	return h
}

func (h *home) sh(dir, script string) string {
	h.Helper()
	cmd := exec.Command("sh", "-ec", shellHelpers+script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		h.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func (h *home) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *home) fails(err error, message string) {
	h.Helper()
	if err == nil || !strings.Contains(err.Error(), message) {
		h.Fatalf("got %v, want an error with %q", err, message)
	}
}

func (h *home) tree(name string) *Tree {
	return h.make(Request{Dir: h.repo, Branch: BranchPrefix + name})
}

func (h *home) treeFrom(base string) *Tree {
	return h.make(Request{Dir: h.repo, Branch: BranchPrefix + "a", Worktree: config.Worktree{Base: base}})
}

func (h *home) make(req Request) *Tree {
	h.Helper()
	if req.Output == nil {
		req.Output = io.Discard
	}
	req.Environ = os.Environ()
	dir, err := Make(h.Context(), req)
	h.must(err)
	c, err := Locate(h.Context(), dir)
	h.must(err)
	return c.Tree()
}

func (h *home) withSubmodule() {
	h.sh(h.dir, "repository lib; cd repo; git submodule -q add ../lib lib; git commit -qm lib")
}

func (h *home) remove(t *Tree) error { return t.Remove(h.Context(), NewStep(), Terms{}) }

func (h *home) undo() error {
	_, err := Undo(h.Context(), h.repo, "")
	return err
}

func (h *home) steps() []wire.UndoStep {
	h.Helper()
	steps, err := Steps(h.Context(), h.repo)
	h.must(err)
	return steps
}

func (h *home) collectGarbage() { h.sh(h.repo, "git worktree prune; git gc -q --prune=now") }

// portrait is all that a user could tell of a tree. It fails if git lacks a commit that a reflog names.
func (h *home) portrait(t *Tree) string {
	h.Helper()
	return h.sh(t.Root, `find . -name .git -prune -o -type f -exec cksum {} + | sort; find . -type l -o -type d -o -perm -100 | sort
		git status --porcelain --branch --ignored; git ls-files --stage; git config --get-regexp '^branch' || true
		git log -g --format=%H HEAD; git for-each-ref refs/worktree refs/heads/`+t.Branch+`; git log -g --format=%H `+t.Branch+` | sort -u
		git fsck --connectivity-only --no-dangling; test ! -f .gitmodules || git submodule foreach 'git log -g --format=%H; git status --porcelain'`)
}

// leftovers names whatever removals still hold.
func (h *home) leftovers() string {
	return h.sh(h.repo, `git for-each-ref refs/tiller; find "$HOME" -path '*/.removed/*' -o -path '*/tiller/removed/*' -o -name '.tiller-removed*'`)
}
