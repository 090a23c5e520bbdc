package worktree

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tiller/session/wire"
)

// Rollback puts the tree's files back as a capture has them, and leaves its index and its branch.
// Did words the step for the undo list. What no capture holds stays as it is, and the step names that.
func (t *Tree) Rollback(ctx context.Context, to Files, scope Scope, did string) (wire.UndoStep, error) {
	ctx = context.WithoutCancel(ctx) // a caller that leaves must not stop it halfway
	if paused := t.paused(); paused != "" {
		return wire.UndoStep{}, wire.Errorf(wire.CodeRefused, "a %s is under way in its worktree; finish or abort that", paused)
	}
	now, err := t.Capture(ctx, scope)
	if err != nil {
		return wire.UndoStep{}, err
	}
	changes, err := t.Changes(ctx, now.Tree, to.Tree)
	if err != nil {
		return wire.UndoStep{}, err
	}
	in, err := t.inner(ctx)
	if err != nil {
		return wire.UndoStep{}, err
	}
	left := slices.Concat(in.submodules, in.repositories)
	changes = slices.DeleteFunc(changes, func(c Change) bool {
		stays := slices.Contains(to.Omitted, c.Path) || c.mode == modeSubmodule || c.oldMode == modeSubmodule
		if stays && !slices.Contains(left, c.Path) {
			left = append(left, c.Path)
		}
		return stays
	})
	var except string
	if len(left) > 0 {
		except = fmt.Sprintf(", except for %.300s, which no snapshot holds", strings.Join(left, ", "))
	}
	if len(changes) == 0 {
		return wire.UndoStep{}, wire.Errorf(wire.CodeRefused, "its files are already as they were then%s", except)
	}
	m := t.newMove(wire.UndoRollback, did+except)
	m.Limit, m.Except = scope.Limit, wire.Convert[wire.Bytes](scope.Except)
	if m.New, err = t.treeOfChanges(ctx, changes); err != nil {
		return wire.UndoStep{}, err
	}
	g, old, remove, err := t.stageOccupants(ctx, changes)
	if err != nil {
		return wire.UndoStep{}, err
	}
	defer remove()
	m.Old = old
	release, err := m.begin()
	if err != nil {
		return wire.UndoStep{}, err
	}
	defer release()
	err = perform(
		change{"pin the files", func() error { return m.pin(ctx, m.Old, m.New) }},
		change{"put the files back", func() error { return g.switchTree(m.Old, m.New) }},
	)
	return m.describe(), errors.Join(err, m.settle(ctx))
}

// treeOfChanges returns a tree of only the changed files, as they are to be.
func (c Checkout) treeOfChanges(ctx context.Context, changes []Change) (string, error) {
	g, remove, err := c.scratch(ctx, false)
	if err != nil {
		return "", err
	}
	defer remove()
	var entries []string
	for _, change := range changes {
		if !change.Deleted {
			entries = append(entries, change.mode+" "+change.id+"\t"+change.Path)
		}
	}
	if err := g.feedPaths(entries, "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return g.line("write-tree")
}

// stageOccupants returns git with an index of all that the changes would overwrite, however large or ignored, and that index's tree.
func (c Checkout) stageOccupants(ctx context.Context, changes []Change) (g git, tree string, remove func(), err error) {
	var p pending
	for _, change := range changes {
		found, err := c.occupants(change.Path)
		if err != nil {
			return g, "", nil, err
		}
		if change.Deleted { // it needs no room, so only the file itself goes
			found = slices.DeleteFunc(found, func(name string) bool { return name != change.Path })
		}
		p.written = append(p.written, found...)
	}
	if g, remove, err = c.scratch(ctx, false); err != nil {
		return g, "", nil, err
	}
	g.settings = append(g.settings, "core.sparseCheckout=false")
	if err = g.stage(p); err == nil {
		tree, err = g.line("write-tree")
	}
	if err != nil {
		remove()
	}
	return g, tree, remove, err
}

func (m *move) scope() Scope { return Scope{m.Limit, wire.Convert[string](m.Except)} }

// stageRolled is stageOccupants for the files that a rollback changes.
func (m *move) stageRolled(ctx context.Context) (g git, tree string, remove func(), err error) {
	c, err := m.tree(ctx)
	if err != nil {
		return g, "", nil, err
	}
	changes, err := c.Changes(ctx, m.New, m.Old)
	if err != nil {
		return g, "", nil, err
	}
	// Those that the rollback had no need to change are in both trees.
	empty, err := m.git(ctx).line("hash-object", "-t", "tree", "--stdin")
	if err != nil {
		return g, "", nil, err
	}
	kept, err := c.Changes(ctx, m.New, empty)
	if err != nil {
		return g, "", nil, err
	}
	return c.stageOccupants(ctx, append(changes, kept...))
}

func (m *move) tree(ctx context.Context) (Checkout, error) {
	c, err := Locate(ctx, string(m.Root))
	if err != nil || c.Common != string(m.Common) {
		return c, wire.Errorf(wire.CodeRefused, "its worktree is no longer at %s; take back its removal first", m.Root)
	}
	return c, nil
}

// settleRollback forgets one whose files are as before it. Any other can be taken back.
func (m *move) settleRollback(ctx context.Context) error {
	_, now, remove, err := m.stageRolled(ctx)
	if err != nil {
		return err
	}
	remove()
	if now == m.Old {
		return m.free(ctx)
	}
	c, err := m.tree(ctx)
	if err != nil {
		return err
	}
	if now == m.New && m.state == moving {
		left, _ := c.Capture(ctx, m.scope()) // without it, only the files that it changed are compared
		m.Left = left.Tree
	}
	return perform(
		change{"record the files", m.save},
		change{"finish the rollback", func() error { return m.become(made) }},
	)
}

func (m *move) checkUnroll(ctx context.Context) error {
	c, err := m.tree(ctx)
	if err != nil || m.Left == "" {
		return err
	}
	now, err := c.Capture(ctx, m.scope())
	if err == nil && now.Tree != m.Left {
		return m.builtOn()
	}
	return err
}

func (m *move) builtOn() error {
	return wire.Errorf(wire.CodeRefused, "its files have changed since, and that work would be lost or built on nothing; `git restore --overlay --source=%.12s :/` in %s brings back those that it replaced", m.Old, m.Root)
}

func (m *move) unroll(ctx context.Context) error {
	g, now, remove, err := m.stageRolled(ctx)
	if err != nil {
		return err
	}
	defer remove()
	if now != m.New {
		return m.builtOn()
	}
	err = perform(
		change{"begin the undo", func() error { return m.become(undoing) }},
		change{"bring the files back", func() error { return g.switchTree(m.New, m.Old) }},
	)
	return errors.Join(err, m.settle(ctx))
}
