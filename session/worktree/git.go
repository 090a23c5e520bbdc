package worktree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// maxOutput bounds what is kept of git's output.
const maxOutput = 8 << 20

// errNoRepository is returned for a directory that is in no git checkout.
var errNoRepository = errors.New("not in a git repository")

// locators would point git at another repository, as they do under a git hook.
var locators = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_OBJECT_DIRECTORY"}

// git runs the real git in a directory.
type git struct {
	ctx context.Context
	dir string
	env []string
}

// capped keeps the first maxOutput bytes and a few more, to show that there were more.
type capped struct{ kept []byte }

func (c *capped) Write(p []byte) (int, error) {
	if len(c.kept) > maxOutput {
		return 0, io.ErrShortBuffer
	}
	c.kept = append(c.kept, p...)
	return len(p), nil
}

func (g git) raw(args ...string) (string, error) {
	// No optional locks, or an agent's own commit could fail on ours.
	cmd := exec.CommandContext(g.ctx, "git", append([]string{"--no-optional-locks", "-C", g.dir, "-c", "core.quotePath=false", "-c", "core.fsmonitor=false"}, args...)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(locators, name)
	})
	var stdout, stderr capped
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = append(append(cmd.Env, "LC_ALL=C"), g.env...), &stdout, &stderr, time.Second
	err := cmd.Run()
	said := strings.TrimPrefix(string(bytes.TrimSpace(stderr.kept)), "fatal: ")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		err = errors.New("git is not on PATH; install it")
	case errors.Is(err, exec.ErrWaitDelay): // a hook has left something running
		err = nil
	case err != nil && strings.HasPrefix(said, "not a git repository"):
		err = fmt.Errorf("%s is %w", g.dir, errNoRepository)
	case err != nil && said != "":
		err = fmt.Errorf("git: %.500s", said)
	case err != nil:
		err = fmt.Errorf("git %s: %w", args[0], err)
	}
	return string(stdout.kept), err
}

func (g git) line(args ...string) (string, error) {
	out, err := g.raw(args...)
	return strings.TrimSuffix(out, "\n"), err
}

// commit returns "" for a name that leads to none.
func (g git) commit(name string) string {
	id, _ := g.line("rev-parse", "--quiet", "--verify", "--end-of-options", name+"^{commit}")
	return id
}

// Checkout is a work tree of a repository: its main one, or a linked one.
type Checkout struct {
	Root   string
	Common string // the git directory that all checkouts of the repository share
	own    string // its own git directory
}

// Locate returns the checkout that a directory is in.
func Locate(ctx context.Context, dir string) (Checkout, error) {
	out, err := git{ctx: ctx, dir: dir}.line("rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir", "--git-dir")
	if err != nil {
		return Checkout{}, err
	}
	paths := strings.Split(out, "\n")
	if len(paths) != 3 {
		return Checkout{}, fmt.Errorf("cannot tell the repository of %q; tiller needs git 2.31 or later, and a path with no line break", dir)
	}
	return Checkout{paths[0], paths[1], paths[2]}, nil
}

func splitNUL(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == 0 })
}
