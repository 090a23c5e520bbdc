package worktree

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tiller/session/wire"
)

// Pushed is a branch that is ready for a pull request.
type Pushed struct {
	Branch, Commit string
	Base           string // as the remote knows it
	Message        string // sums up its commits
}

// Push commits the tree's work, checks it, and pushes its branch and nothing else. It never forces.
func (t *Tree) Push(ctx context.Context, l Landing) (p Pushed, err error) {
	g := git{ctx: ctx, dir: t.Root, runner: l.Runner}
	base, err := t.BaseTip(ctx)
	if err != nil {
		return p, err
	}
	branch, _, err := t.checkReady(g, l, base)
	if err != nil {
		return p, err
	}
	p.Branch = shortBranch(branch)
	remote, err := t.pushRemote(g, p.Branch)
	if err != nil {
		return p, err
	}
	p.Base = t.remoteBase(g)
	if p.Base == "" || p.Base == p.Branch {
		return p, wire.Errorf(wire.CodeRefused, "its base, %s, is no other branch, which a pull request needs; push %s with git", t.BaseName(), p.Branch)
	}
	if p.Commit, err = t.commitWork(g, l); err != nil {
		return p, err
	}
	tree := t.TreeOf(ctx, p.Commit)
	if err := l.Check(ctx, Candidate{tree, tree, base}); err != nil {
		return p, err
	}
	p.Message = cmp.Or(l.Message, g.describeWork(base, p.Commit, l.Title))
	l.Progress("pushing to " + remote)
	g.env = []string{"GIT_TERMINAL_PROMPT=0"}
	return p, g.do("push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", "--", remote, p.Commit+":"+string(branch.Name))
}

func (g git) remotes() []string {
	list, _ := g.line("remote") // with none, the caller says so
	return strings.Fields(list)
}

// pushRemote chooses as git push would, and then the base's remote, origin, or the only one.
func (t *Tree) pushRemote(g git, branch string) (string, error) {
	remotes := g.remotes()
	for _, key := range []string{"branch." + branch + ".pushRemote", "remote.pushDefault", "branch." + branch + ".remote", "branch." + t.Base + ".remote"} {
		if name, _ := g.query("config", "--get", key); slices.Contains(remotes, name) {
			return name, nil
		}
	}
	switch {
	case slices.Contains(remotes, "origin"):
		return "origin", nil
	case len(remotes) == 1:
		return remotes[0], nil
	}
	return "", wire.Errorf(wire.CodeRefused, "the repository has no remote named origin to push to; add one, or set remote.pushDefault")
}

// remoteBase returns "" if the base is no branch.
func (t *Tree) remoteBase(g git) string {
	if g.commit("refs/heads/"+t.Base) != "" {
		return t.Base
	}
	for _, remote := range g.remotes() {
		if name, ok := strings.CutPrefix(t.Base, remote+"/"); ok {
			return name
		}
	}
	return ""
}
