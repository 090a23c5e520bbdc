// Package repo tells the project and branch of a directory. It reads git's
// files, because it is asked about every agent every few seconds.
package repo

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	maxPointer = 4096 // bytes of a HEAD or .git file
	shortHash  = 7
	gitTimeout = time.Second

	// reftableHead is what HEAD says in a repository that keeps it elsewhere.
	reftableHead = ".invalid"
)

// Branch returns the branch of the work tree that dir is in or, when detached, its commit.
func Branch(dir string) (branch string, inRepository bool) {
	root, gitDir := find(dir)
	if root == "" {
		return "", false
	}
	return branchOf(pointer(filepath.Join(gitDir, "HEAD")), root), true
}

func branchOf(head, root string) string {
	branch, named := strings.CutPrefix(head, "ref: refs/heads/")
	switch {
	case !named:
		return head[:min(len(head), shortHash)]
	case branch != reftableHead:
		return branch
	}
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	out, _ := exec.CommandContext(ctx, "git", "-C", root, "branch", "--show-current").Output() // no git, no branch
	return strings.TrimSpace(string(out))
}

// pointer reads a one-line file, and is empty for anything else.
func pointer(path string) string {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a FIFO must not hang us
	if err != nil {
		return ""
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(f, maxPointer))
	line, _, _ := strings.Cut(string(data), "\n")
	return strings.TrimSpace(line)
}
