package worktree

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// maxOutput bounds what is kept of git's output.
const maxOutput = 64 << 20

var (
	// ErrNoRepository is returned for a directory that is in no git repository.
	ErrNoRepository = errors.New("not in a git repository")
	// errSaidNo is status 1 with no complaint, which is how git's queries say no.
	errSaidNo  = errors.New("exit status 1")
	errTooLong = errors.New("git's answer is too long")
)

// unwanted variables would point git at another repository, as they do under a
// git hook, or change the meaning of our arguments.
var unwanted = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_OBJECT_DIRECTORY",
	"GIT_DIFF_OPTS", "GIT_LITERAL_PATHSPECS",
}

// Runner runs commands for someone else. The zero value runs them as this process's own.
type Runner struct {
	Environ []string
	Run     func(*exec.Cmd) error
}

// git runs the real git in a directory.
type git struct {
	ctx      context.Context
	dir      string
	env      []string
	settings []string // as for git -c
	runner   Runner
	input    string
	limit    int // of its output; maxOutput if zero
}

// inGitDir is for commands that need no checkout. It names the git directory, as
// safe.bareRepository=explicit demands, and a work tree, as the real one may be gone.
func inGitDir(ctx context.Context, dir string) git {
	return git{ctx: ctx, dir: dir, env: []string{"GIT_DIR=" + dir, "GIT_WORK_TREE=" + dir}}
}

// capped keeps the first bytes up to its limit and a few more, to show that there were more.
type capped struct {
	limit int
	kept  []byte
}

func (c *capped) Write(p []byte) (int, error) {
	if len(c.kept) > c.limit {
		return 0, io.ErrShortBuffer
	}
	c.kept = append(c.kept, p...)
	return len(p), nil
}

func (g git) raw(args ...string) (string, error) {
	// No optional locks, or an agent's own commit could fail on ours.
	options := []string{"--no-optional-locks", "-C", g.dir, "-c", "core.quotePath=false", "-c", "core.fsmonitor=false"}
	for _, setting := range g.settings {
		options = append(options, "-c", setting)
	}
	cmd := exec.CommandContext(g.ctx, "git", append(options, args...)...)
	environ, run := os.Environ(), (*exec.Cmd).Run
	if g.runner.Run != nil {
		environ, run = g.runner.Environ, g.runner.Run
	}
	inherited := WithoutGitVariables(environ)
	stdout, stderr := capped{limit: cmp.Or(g.limit, maxOutput)}, capped{limit: maxOutput}
	cmd.Env = slices.Concat(inherited, []string{"LC_ALL=C"}, g.env)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, time.Second
	if g.input != "" {
		cmd.Stdin = strings.NewReader(g.input)
	}
	err := run(cmd)
	said := strings.TrimPrefix(string(bytes.TrimSpace(stderr.kept)), "fatal: ")
	switch {
	case len(stdout.kept) > stdout.limit:
		err = errTooLong
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // a hook has left something running
		err = nil
	case errors.Is(err, exec.ErrNotFound):
		err = errors.New("git is not on PATH; install it")
	case strings.HasPrefix(said, "not a git repository (or any"):
		err = fmt.Errorf("%s is %w", g.dir, ErrNoRepository)
	case said != "":
		err = fmt.Errorf("git: %.500s", said)
	case cmd.ProcessState.ExitCode() == 1:
		err = fmt.Errorf("git %s: %w", args[0], errSaidNo)
	default:
		err = fmt.Errorf("git %s: %w", args[0], err)
	}
	return string(stdout.kept), err
}

// WithoutGitVariables returns an environment in which git finds its repository by the directory.
func WithoutGitVariables(environ []string) []string {
	return slices.DeleteFunc(slices.Clone(environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(unwanted, name)
	})
}

func (g git) do(args ...string) error {
	_, err := g.raw(args...)
	return err
}

func (g git) line(args ...string) (string, error) {
	out, err := g.raw(args...)
	return strings.TrimSuffix(out, "\n"), err
}

// query returns "" where git answers no, and an error where it cannot answer.
func (g git) query(args ...string) (string, error) {
	out, err := g.line(args...)
	if errors.Is(err, errSaidNo) {
		return "", nil
	}
	return out, err
}

// feed gives git one argument a line, as there may be too many for a command line.
func (g git) feed(lines []string, args ...string) (string, error) {
	if len(lines) > 0 {
		g.input = strings.Join(lines, "\n") + "\n"
	}
	return g.line(args...)
}

// resolve returns the object that a name leads to, or "" if there is no such name.
func (g git) resolve(name string) (string, error) {
	return g.query("rev-parse", "--quiet", "--verify", "--end-of-options", name)
}

// headRef returns the branch that HEAD is on, or "" if it is detached.
func (g git) headRef() (string, error) { return g.query("symbolic-ref", "--quiet", "HEAD") }

// commit returns "" for a name that leads to none, for whatever reason.
func (g git) commit(name string) string {
	id, _ := g.resolve(name + "^{commit}")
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

// Repository returns the shared git directory of the repository that a directory is in, which may be a bare one.
func Repository(ctx context.Context, dir string) (string, error) {
	return git{ctx: ctx, dir: dir}.line("rev-parse", "--path-format=absolute", "--git-common-dir")
}

// locateOrigin is Locate, but lets a bare repository's folder stand for a checkout.
func locateOrigin(ctx context.Context, dir string) (Checkout, error) {
	c, err := Locate(ctx, dir)
	if err == nil {
		return c, nil
	}
	bare, _ := git{ctx: ctx, dir: dir}.line("rev-parse", "--is-bare-repository") // Locate's error says more
	if bare != "true" {
		return c, err
	}
	common, commonErr := Repository(ctx, dir)
	root, rootErr := filepath.EvalSymlinks(dir)
	return Checkout{root, common, common}, errors.Join(commonErr, rootErr)
}

// repositoryFolder is the folder by which people know a repository.
func repositoryFolder(common string) string {
	if name := filepath.Base(common); name == ".git" || name == ".bare" {
		return filepath.Dir(common)
	}
	return common
}

func splitNUL(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == 0 })
}
