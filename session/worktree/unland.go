package worktree

import (
	"context"
	"errors"
	"strings"

	"tiller/session/wire"
)

// undoneMark starts the entry in the base's reflog for a land that was taken back.
const undoneMark = "tiller: took back "

func (m *move) checkUnland(ctx context.Context) error {
	g := m.git(ctx)
	if g.commit(string(m.Base)) != m.New {
		return wire.Errorf(wire.CodeRefused, "%s has moved since, and later work may be built on it; use `git revert` on %.12s..%.12s", m.baseName(), m.Old, m.New)
	}
	holders, holdersErr := g.line("for-each-ref", "--contains", m.New, "--format=%(refname) %(objectname)", "refs/heads", "refs/remotes", "refs/tags")
	reflog, reflogErr := g.raw("log", "--walk-reflogs", "--no-show-signature", "--format=%gs", string(m.Base), "--")
	if err := errors.Join(holdersErr, reflogErr); err != nil {
		return err
	}
	for line := range strings.Lines(holders) {
		name, commit, _ := strings.Cut(strings.TrimSpace(line), " ")
		remote, pushed := strings.CutPrefix(name, "refs/remotes/")
		branch, local := strings.CutPrefix(name, "refs/heads/")
		switch {
		case pushed && strings.HasSuffix(remote, "/"+shortBranch(m.Branch)): // only the agent's own branch was
		case pushed:
			return wire.Errorf(wire.CodeRefused, "it has been pushed to %s; use `git revert` on %.12s..%.12s", remote, m.Old, m.New)
		case !local:
			return wire.Errorf(wire.CodeRefused, "it has been tagged as %s; delete the tag, or use `git revert`", strings.TrimPrefix(name, "refs/tags/"))
		case commit == m.New, strings.Contains(reflog, undoneMark+branch+"\n"): // the last lets undo go further back
		default:
			return wire.Errorf(wire.CodeRefused, "later work on the branch %s is built on it; use `git revert` on %.12s..%.12s", branch, m.Old, m.New)
		}
	}
	_, err := m.baseCheckout(ctx, m.New, m.Old)
	return err
}

func (m *move) unland(ctx context.Context) error {
	m.Checkout = ""
	err := perform(
		change{"record the undo", m.save},
		change{"begin the undo", func() error { return m.become(undoing) }},
	)
	if err != nil {
		return err
	}
	err = m.moveBase(m.git(ctx), m.New, m.Old, undoneMark+shortBranch(m.Branch))
	return errors.Join(err, m.settle(ctx))
}
