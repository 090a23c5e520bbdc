package worktree

import (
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

	"golang.org/x/sys/unix"

	"tiller/config"
	"tiller/session/internal/launch"
	"tiller/session/wire"
)

// BranchPrefix starts the branch of an agent that was given none.
const BranchPrefix = "tiller/"

// Request describes a tree.
type Request struct {
	config.Worktree
	From     string // where the patterns to copy start and the set-up runs; Dir if empty or in another checkout
	Dir      string // any directory of the checkout to start from
	Branch   string
	Existing bool   // the branch must exist
	New      bool   // it must not
	Path     string // empty for a place in tiller's own folder

	Program string            // that is to run there, if any
	Environ []string          // of the set-up command, and of that program
	Output  io.Writer         `json:"-"` // gets that command's output
	Warn    func(text string) `json:"-"` // gets what is amiss and stops nothing; if nil, Output does

	Run func(*exec.Cmd) error `json:"-"` // runs git and that command; may be nil
}

func (req *Request) warn(text string) {
	if req.Warn != nil {
		req.Warn(text)
		return
	}
	_, _ = fmt.Fprintln(req.Output, "tiller:", text)
}

// Complete adds what the settings say of every worktree. Their teardown is read when it is needed.
func (req *Request) Complete(usual config.Worktree) {
	req.Base, req.Setup, req.Copy = cmp.Or(req.Base, usual.Base), cmp.Or(req.Setup, usual.Setup), slices.Concat(req.Copy, usual.Copy)
}

// check keeps a slip from leaving a branch behind. A program with a path may be the set-up's to make.
func (req *Request) check() error {
	if err := launch.CheckDir(req.Dir); err != nil || req.Program == "" || strings.Contains(req.Program, "/") {
		return err
	}
	env := launch.Env(req.Environ)
	if slices.ContainsFunc(filepath.SplitList(env.Get("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) }) {
		return nil
	}
	_, err := launch.Find(req.Program, req.Dir, env)
	return err
}

// origin checks the request, and returns the checkout that it starts from.
func (req *Request) origin(ctx context.Context) (Checkout, error) {
	if err := req.check(); err != nil {
		return Checkout{}, err
	}
	from, err := locateOrigin(ctx, req.Dir)
	if errors.Is(err, ErrNoRepository) {
		err = fmt.Errorf("%w, so it can have no worktree; run `git init` and commit there", err)
	}
	return from, err
}

// Make makes and sets up tiller's tree for a branch, unless that has been done.
// It returns the directory there that matches req.Dir.
func Make(ctx context.Context, req Request) (dir string, err error) {
	from, err := req.origin(ctx)
	if err != nil {
		return "", err
	}
	inside, _ := from.relative(req.Dir)
	prefix, ok := from.relative(req.From)
	if !ok {
		prefix = inside
	}
	t, err := from.add(ctx, req)
	if err != nil {
		return "", err
	}
	for _, folder := range []string{inside, prefix} { // git has no empty or untracked folders
		if err := os.MkdirAll(filepath.Join(t.Root, folder), 0o777); err != nil {
			return "", err
		}
	}
	if err := t.setUp(ctx, req, from.Root, prefix); err != nil {
		return "", fmt.Errorf("%w; the worktree is kept at %s, and is set up again on the next try", err, t.Root)
	}
	return filepath.Join(t.Root, inside), nil
}

// lock takes turns with other processes. git's own locks fail instead of waiting.
func lock(dir string) (unlock func(), err error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	_ = unix.Flock(int(f.Fd()), unix.LOCK_EX) // a file system without locks leaves us with git's
	return func() { unlockAndClose(f) }, nil
}

// unlockAndClose does not leave it to the close, as a child that is being started has the file for a moment.
func unlockAndClose(f *os.File) {
	_ = unix.Flock(int(f.Fd()), unix.LOCK_UN)
	f.Close()
}

func (c Checkout) add(ctx context.Context, req Request) (*Tree, error) {
	g := git{ctx: ctx, dir: c.Root}
	if _, err := g.raw("check-ref-format", "refs/heads/"+req.Branch); err != nil || strings.HasPrefix(req.Branch, "-") || req.Branch == "HEAD" || req.Branch == "@" {
		return nil, fmt.Errorf("%.80q is not a name that git allows for a branch; use letters, digits, - and /", req.Branch)
	}
	Recover(ctx)
	earlier, err := c.clearMissing(ctx, req.Branch)
	if err != nil {
		return nil, err
	}
	unlock, err := lock(c.Common)
	if err != nil {
		return nil, err
	}
	defer unlock()

	exists := g.commit("refs/heads/"+req.Branch) != ""
	if exists && req.New {
		return nil, fmt.Errorf("the branch %s has just been made by someone else; try again", req.Branch)
	}
	if t := c.treeOf(req.Branch); t != nil {
		return t, nil
	}
	r := record{
		V: recordVersion, Origin: c.Root, Branch: req.Branch, MadeBranch: !exists || earlier.MadeBranch,
		CreatedAt: time.Now().UTC(),
	}
	if r.Base, r.BaseCommit, err = g.findBase(cmp.Or(req.Base, earlier.Base), req.Base != ""); err != nil {
		return nil, err
	}
	if req.Existing && !exists {
		return nil, fmt.Errorf("%s has no branch %.80q; create it, or let tiller do so", c.Root, req.Branch)
	}

	path := cmp.Or(req.Path, c.freePath(req.Branch))
	args := []string{"worktree", "add", "--quiet", "--no-track", "-b", req.Branch, "--", path, r.BaseCommit}
	if exists {
		args = []string{"worktree", "add", "--quiet", "--", path, req.Branch}
	}
	if err := os.MkdirAll(indexDir(), 0o700); err != nil {
		return nil, err
	}
	taken := present(filepath.Join(path, ".git"))
	g.runner = Runner{Environ: append(slices.Clip(req.Environ), setUpMarker(c.Common, req.Branch)), Run: req.Run}
	_, addErr := g.raw(args...)
	// git makes the whole checkout before it runs the post-checkout hook, and then exits as that did.
	if addErr != nil && (taken || !present(filepath.Join(path, ".git"))) {
		if !exists {
			_, _ = g.raw("update-ref", "-d", "refs/heads/"+req.Branch, r.BaseCommit) // it may not have been made
		}
		return nil, fmt.Errorf("%w; tiller uses no worktree that it did not make, so choose another branch or path", addErr)
	}
	made, err := Locate(ctx, path)
	if err != nil {
		return nil, errors.Join(addErr, err)
	}
	if addErr != nil {
		req.warn(fmt.Sprintf("the worktree is made, but its post-checkout hook failed: %q", addErr.Error()))
	}
	t := &Tree{r, made}
	return t, t.save()
}

// findBase takes no name for the current branch. Named says that the user gave this one.
func (g git) findBase(base string, named bool) (name, commit string, err error) {
	if base == "" || base == "HEAD" || base == "@" {
		base, _ = g.line("symbolic-ref", "--quiet", "--short", "HEAD") // none if it is detached
	}
	switch commit = g.commit(cmp.Or(base, "HEAD")); {
	case commit == "" && named:
		err = fmt.Errorf("the base %.80q is no branch or commit of %s; `git branch -a` lists them", base, g.dir)
	case commit == "":
		err = fmt.Errorf("%s has no commit to branch from; commit something first", g.dir)
	}
	return base, commit, err
}

// HasBranch reports whether the repository that a directory is in has a branch.
func HasBranch(ctx context.Context, dir, branch string) bool {
	return git{ctx: ctx, dir: dir}.commit("refs/heads/"+branch) != ""
}

// treeOf returns tiller's tree for a branch of the repository, or nil.
func (c Checkout) treeOf(branch string) *Tree {
	for _, t := range List() {
		if t.Common == c.Common && t.Branch == branch {
			return t
		}
	}
	return nil
}

// clearMissing makes way where the folder of a branch's tree has been deleted, and
// returns that tree's record. Its git directory may still hold work, so it is put aside.
func (c Checkout) clearMissing(ctx context.Context, branch string) (record, error) {
	t := c.treeOf(branch)
	if t == nil || !t.missing() {
		return record{}, nil
	}
	unlock, err := lockRemovals(t.Common)
	if err != nil {
		return record{}, err
	}
	defer unlock()
	if load(t.own) == nil || !t.missing() { // another process was first
		return t.record, nil
	}
	return t.record, t.putAside(ctx, NewStep(), wire.UndoRemoval, false)
}

// freePath is outside the repository, where no build, search or `git add` comes upon it.
func (c Checkout) freePath(branch string) string {
	repository := filepath.Base(repositoryFolder(c.Common))
	path := filepath.Join(config.WorktreesDir(), config.NameFrom(repository)+"-"+shortHash(c.Common), config.NameFrom(strings.TrimPrefix(branch, BranchPrefix)))
	if _, err := os.Lstat(path); err == nil {
		path += "-" + shortHash(branch)
	}
	return path
}

func (t *Tree) setUp(ctx context.Context, req Request, origin, prefix string) error {
	unlock, err := lock(t.own)
	if err != nil {
		return err
	}
	defer unlock()
	if fresh := load(t.own); fresh != nil {
		t.record = fresh.record
	}
	if t.Port == 0 {
		if err := t.takePort(); err != nil {
			return err
		}
	}
	if req.Teardown != "" && req.Teardown != t.Teardown {
		t.Teardown = req.Teardown
		if err := t.save(); err != nil {
			return err
		}
	}
	if t.Ready {
		return nil
	}
	t.WorkDir = prefix
	if err := errors.Join(t.copyFiles(ctx, origin, prefix, req.Copy, req.warn), t.save()); err != nil {
		return err
	}
	command := cmp.Or(req.Setup, t.Setup)
	if command != "" {
		_, _ = fmt.Fprintf(req.Output, "tiller: setting up %q with %.80q\n", t.Branch, command)
		if err := t.shell(ctx, command, Runner{req.Environ, req.Run}, req.Output); err != nil {
			return &setUpError{fmt.Sprintf("the set-up command %.80q", command), err}
		}
	}
	t.Ready, t.Setup = true, command
	return t.save()
}

type setUpError struct {
	command string // in words
	cause   error
}

func (e *setUpError) Error() string { return e.command + " failed: " + e.cause.Error() }
