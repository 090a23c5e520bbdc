package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"
)

// settleLand goes by where the base is.
func (m *move) settleLand(ctx context.Context) error {
	g := m.git(ctx)
	base, err := g.resolve(string(m.Base))
	if err != nil {
		return err
	}
	landed := m.New != "" && g.contains(base, m.New)
	if err := perform(change{"put the base's checkout back", func() error { return m.alignCheckout(ctx, base) }}); err != nil {
		return err
	}
	if !landed {
		if err := perform(change{"put the branch back", func() error { return m.unmerge(ctx) }}); err != nil {
			return err
		}
		return m.free(ctx)
	}
	next := made
	if m.state == moving && m.Leaver.Agent != "" {
		next = leaving
	}
	return perform(change{"finish the land", func() error { return m.become(next) }})
}

// alignCheckout takes back the change of files that went before a move of the base which did not happen.
func (m *move) alignCheckout(ctx context.Context, base string) error {
	from, to := m.Old, m.New
	if m.state == undoing {
		from, to = to, from
	}
	if m.Checkout == "" || base != from {
		return nil
	}
	g := git{ctx: ctx, dir: string(m.Checkout)}
	if on, _ := g.headRef(); on != string(m.Base) {
		return nil
	}
	return g.switchBack(to, from)
}

// switchBack is switchTree after one in the other direction that may not have happened.
func (g git) switchBack(from, to string) error {
	staged, err := g.raw("diff-index", "--cached", "--name-only", "-z", to, "--")
	if err != nil {
		return err
	}
	apart, err := g.raw("diff-tree", "-r", "--name-only", "-z", from, to, "--")
	if err != nil || len(shared(splitNUL(staged), splitNUL(apart))) == 0 {
		return err
	}
	return g.switchTree(from, to)
}

// unmerge puts the agent's branch back where it was before the merge, unless it has gone on from there.
func (m *move) unmerge(ctx context.Context) error {
	c, err := Locate(ctx, string(m.Root))
	tip, branch := m.Branch.Commit, string(m.Branch.Name)
	if err != nil || c.Common != string(m.Common) || m.New == tip {
		return nil //nolint:nilerr // with no tree there is nothing to put back
	}
	g := git{ctx: ctx, dir: c.Root}
	on, err := g.headRef()
	if err != nil {
		return err
	}
	merged, head := m.Merged, g.commit("HEAD")
	if on == "" && (head == m.Old || g.commit("HEAD^") == m.Old) {
		if head != m.Old {
			merged = head
		}
		for _, mark := range []string{"MERGE_HEAD", "MERGE_MODE"} {
			os.Remove(filepath.Join(c.own, mark)) // if it is there
		}
		if err := g.do("symbolic-ref", "HEAD", branch); err != nil {
			return err
		}
		on, head = branch, g.commit("HEAD")
	}
	switch {
	case on != branch:
	case head == tip:
		return g.switchBack(merged, tip)
	case head == m.New:
		// With edits in the way it keeps the merge, which harms nothing.
		halfBack := g.do("diff-index", "--quiet", "--cached", tip, "--") == nil
		if halfBack || c.checkClear(ctx, m.New, tip) == nil && g.switchTree(m.New, tip) == nil {
			return g.do("update-ref", "-m", "tiller: not landed", branch, tip, m.New)
		}
	}
	return nil
}

// Unfinished is a land whose agent and tree are yet to be put away.
type Unfinished struct {
	Step  string
	Agent string
	Tree  *Tree // nil if it has gone
}

// UnfinishedLands returns those that a workspace had begun before a time, and that a crash has cut off.
func UnfinishedLands(ctx context.Context, workspace string, before time.Time) (lands []Unfinished) {
	all, _ := loadMoves() // Steps tells of a damaged one
	for _, m := range all {
		if m.Leaver.Workspace != workspace || m.state == made || m.At.After(before) {
			continue
		}
		for errors.Is(m.withLock(ctx, (*move).settle), errBusy) && ctx.Err() == nil {
			time.Sleep(landPoll) // somebody else is settling it
		}
		if !present(m.file(leaving)) {
			continue
		}
		land := Unfinished{Step: m.step, Agent: m.Leaver.Agent}
		if c, err := Locate(ctx, string(m.Root)); err == nil {
			land.Tree = c.Tree()
		}
		lands = append(lands, land)
	}
	return lands
}

// FinishLand says that a land's agent and tree have been put away, or are to stay.
func FinishLand(step string) {
	_ = (&move{step: step, state: leaving}).become(made) // it may be so already
}
