package repo

import (
	"path/filepath"
	"strings"
)

// Checkout is a work tree, by its real paths. It is the zero value outside a repository.
type Checkout struct {
	Root   string
	Common string // the git directory that all checkouts of the repository share
	Linked bool   // it is not the main one
}

// Locate returns the checkout that dir is in, or was in before it was removed.
func Locate(dir string) Checkout {
	root, gitDir := find(realPath(dir))
	if root == "" {
		return Checkout{}
	}
	common := pointer(filepath.Join(gitDir, "commondir"))
	return Checkout{Root: root, Common: realPath(under(gitDir, common)), Linked: common != ""}
}

// find returns the top of the work tree that dir is in, and its own git directory.
func find(dir string) (root, gitDir string) {
	for root := dir; ; root = filepath.Dir(root) {
		gitDir := filepath.Join(root, ".git")
		if target, ok := strings.CutPrefix(pointer(gitDir), "gitdir: "); ok { // a worktree or a submodule
			gitDir = under(root, target)
		}
		if pointer(filepath.Join(gitDir, "HEAD")) != "" {
			return root, gitDir
		}
		if root == filepath.Dir(root) {
			return "", ""
		}
	}
}

func under(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// Together returns a test for the directories of dir's repository or, outside one, for dir itself. It is not safe for concurrent use.
func Together(dir string) func(other string) bool {
	own, seen := Locate(dir).Common, map[string]bool{}
	return func(other string) bool {
		together, known := seen[other]
		switch {
		case known || !filepath.IsAbs(other):
		case own == "":
			together = realPath(other) == realPath(dir)
		default:
			together = Locate(other).Common == own
		}
		seen[other] = together
		return together
	}
}
