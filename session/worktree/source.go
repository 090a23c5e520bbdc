package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"tiller/config"
	"tiller/session/internal/clip"
	"tiller/session/internal/launch"
	"tiller/session/internal/repo"
	"tiller/session/wire"
)

// Place completes a request from a spec and the settings, makes the tree, and points the spec at it.
func Place(ctx context.Context, spec *wire.Spec, req Request, settings *config.Settings) error {
	req.describe(*spec, settings)
	dir, err := Make(ctx, req)
	if err != nil {
		return err
	}
	spec.Project = cmp.Or(spec.Project, projectOf(req.Dir))
	// A program that git does not track is only where it was.
	if program := string(spec.CLI); strings.Contains(program, "/") && !filepath.IsAbs(program) {
		if _, err := os.Stat(filepath.Join(dir, program)); err != nil {
			spec.CLI = wire.Bytes(filepath.Join(req.Dir, program))
		}
	}
	spec.Cwd = wire.Bytes(dir)
	return nil
}

func (req *Request) describe(spec wire.Spec, settings *config.Settings) {
	req.Complete(settings.Worktree)
	req.Dir, req.Branch = string(spec.Cwd), cmp.Or(req.Branch, BranchPrefix+spec.Name)
	req.Program, req.Environ = string(spec.CLI), launch.Given(spec, settings.Env)
}

func projectOf(dir string) string {
	name, _ := repo.Project(dir)
	return cmp.Or(name, strings.TrimSuffix(filepath.Base(dir), ".git")) // it may be a bare repository
}

// Source is where trees are to be made from, some time from now.
type Source struct {
	Dir     wire.Bytes `json:"dir"`
	Common  wire.Bytes `json:"common"`
	Base    string     `json:"base"` // empty if its checkout is on no branch
	Project string     `json:"project"`
}

// FindSource says why an agent could get no tree as things stand. A tree of tiller's, which
// may be gone by then, stands for the checkout and the base that it was made from.
func FindSource(ctx context.Context, spec wire.Spec, base string, settings *config.Settings) (Source, error) {
	req := Request{Worktree: config.Worktree{Base: base}}
	req.describe(spec, settings)
	from, err := req.origin(ctx)
	if err != nil {
		return Source{}, err
	}
	if req.Base == "HEAD" || req.Base == "@" {
		req.Base = ""
	}
	if t := from.Tree(); t != nil && present(t.Origin) {
		inside, _ := t.relative(req.Dir)
		req.Dir, req.Base = filepath.Join(t.Origin, inside), cmp.Or(req.Base, t.Base)
		if !present(req.Dir) {
			req.Dir = t.Origin
		}
	}
	source := Source{Dir: wire.Bytes(req.Dir), Common: wire.Bytes(from.Common), Project: projectOf(req.Dir)}
	source.Base, _, err = git{ctx: ctx, dir: req.Dir}.findBase(req.Base, req.Base != "")
	return source, err
}

// Branching says how a server makes a tree of a [Source], with nobody looking on.
type Branching struct {
	Branch   string // which must not exist
	Again    bool   // unless an earlier try was cut off
	Kept     bool   // or its tree is there, with work, and is to be used
	Settings *config.Settings
	Run      func(*exec.Cmd) error
	Warn     func(text string)
}

// Branch makes and sets up a new tree, and points the spec at it.
func (s Source) Branch(ctx context.Context, spec *wire.Spec, b Branching) (Trail, error) {
	if b.Again {
		if err := s.clearUnfinished(ctx, b.Branch); err != nil {
			return Trail{}, err
		}
	}
	output := clip.Buffer{Tail: keptOutput}
	req := Request{Worktree: config.Worktree{Base: s.Base}, Branch: b.Branch, New: !b.Again && !b.Kept, Output: &output, Warn: b.Warn, Run: b.Run}
	environ := spec.Environ
	spec.Cwd, spec.Environ = s.Dir, wire.Convert[wire.Bytes](launch.Scrub(WithoutGitVariables(wire.Convert[string](environ))))
	err := Place(ctx, spec, req, b.Settings)
	spec.Environ = environ
	if err != nil {
		if failed, ok := errors.AsType[*setUpError](err); ok {
			err = explainFailure(failed.command, cmp.Or(context.Cause(ctx), failed.cause), &output)
		}
		return Trail{}, errors.Join(err, endSetUp(string(s.Common), b.Branch))
	}
	t := Checkout{Common: string(s.Common)}.treeOf(b.Branch)
	if t == nil {
		return Trail{}, fmt.Errorf("%s is no longer the repository that it was; add the task again", s.Dir)
	}
	return t.trail(), nil
}

// clearUnfinished ends what a crash has left running, and removes a checkout that has no record yet. Nobody has worked in that.
func (s Source) clearUnfinished(ctx context.Context, branch string) error {
	common := string(s.Common)
	if err := endSetUp(common, branch); err != nil || (Checkout{Common: common}).treeOf(branch) != nil {
		return err
	}
	g := inGitDir(ctx, common)
	root, _ := g.checkoutOf("refs/heads/" + branch) // making the tree tells of a repository that is gone
	ours, _ := filepath.EvalSymlinks(config.WorktreesDir())
	if root != "" && (Checkout{Root: ours}).Holds(root) {
		if err := g.do("worktree", "remove", "--force", "--force", "--", root); err != nil {
			return err
		}
	}
	if tip := g.commit("refs/heads/" + branch); tip != "" && g.contains(cmp.Or(s.Base, "HEAD"), tip) {
		return g.do("branch", "-D", "--", branch)
	}
	return nil
}
