package worktree

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"tiller/session/wire"
)

// Trail is enough of a tree to tell what has become of it, also once it is gone.
type Trail struct {
	Common     wire.Bytes `json:"common"`
	Root       wire.Bytes `json:"root"`
	Branch     string     `json:"branch"`
	Base       string     `json:"base"`
	BaseCommit string     `json:"base_commit"`
	Made       time.Time  `json:"made"`             // tells it from a later one in the same place
	Work       string     `json:"work,omitempty"`   // its last commit, if that was all of its work
	Landed     string     `json:"landed,omitempty"` // a commit of the base that has its work
}

// Fate is what has become of a tree.
type Fate uint8

// The fates.
const (
	FateEmpty     Fate = iota // it is there, with no work
	FateWork                  // it is there, with work that its base lacks
	FateUpstream              // only its base's upstream has its work
	FateLanded                // by tiller or by hand
	FateLost                  // it has landed and is gone, and its base no longer has its work
	FateDiscarded             // it is gone, and has not landed
)

func (t *Tree) trail() Trail {
	return Trail{Common: wire.Bytes(t.Common), Root: wire.Bytes(t.Root), Branch: t.Branch, Base: t.Base, BaseCommit: t.BaseCommit, Made: t.CreatedAt}
}

// Holds reports whether a directory is where the tree is or was.
func (tr Trail) Holds(dir string) bool {
	return tr.Root != "" && Checkout{Root: string(tr.Root)}.Holds(dir)
}

// Follow returns the tree's fate, and the trail to follow next time. It fails while a land or a removal is halfway.
func (tr Trail) Follow(ctx context.Context) (Trail, Fate, error) {
	if !present(string(tr.Common)) {
		return tr, 0, fmt.Errorf("its repository is no longer at %s", repositoryFolder(string(tr.Common)))
	}
	t, gone, err := tr.find()
	if err != nil {
		return tr, 0, err
	}
	g := inGitDir(ctx, string(tr.Common))
	tips, err := (&Tree{record: record{Branch: tr.Branch, Base: tr.Base, BaseCommit: tr.BaseCommit}}).baseTips(g)
	if err != nil {
		return tr, 0, err
	}
	switch {
	case tr.Landed == "":
	case g.holds(tips[0], tr.Landed):
		return tr, FateLanded, ctx.Err()
	case t == nil:
		return tr, FateLost, ctx.Err()
	}
	tr.Landed = ""
	fate := FateDiscarded
	switch {
	case t != nil:
		fate, tr.Work, err = t.ownWork(ctx)
	case gone == nil:
		tr.Work = cmp.Or(g.lastOwnCommit("refs/heads/"+tr.Branch), tr.Work)
	case gone.Kind != wire.UndoDiscard && gone.Head.Commit != tr.BaseCommit: // which only a merged tree is allowed
		tr.Work = gone.Head.Commit
	}
	switch {
	case tr.Work == "":
	case g.holds(tips[0], tr.Work):
		tr.Landed, fate = tips[0], FateLanded
	case len(tips) > 1 && g.holds(tips[1], tr.Work):
		fate = FateUpstream
	}
	return tr, fate, cmp.Or(err, ctx.Err())
}

// find returns the tree, or else the record of its removal if there is one. It notes the tree's last land.
func (tr *Trail) find() (t *Tree, gone *removal, err error) {
	var until time.Time // after which all in its place is another's
	for _, other := range List() {
		switch {
		case other.Common != string(tr.Common) || other.Branch != tr.Branch:
		case other.CreatedAt.Equal(tr.Made):
			t, tr.Root = other, wire.Bytes(other.Root)
		default:
			until = other.CreatedAt
		}
	}
	ours := func(root wire.Bytes, at time.Time) bool {
		return root == tr.Root && !at.Before(tr.Made) && (until.IsZero() || !at.After(until))
	}
	if t == nil {
		removals, _ := loadRemovals() // Steps tells of a damaged one
		for _, r := range slices.Backward(removals) {
			if ours(r.Root, r.At) {
				gone, until = r, r.At
			}
		}
	}
	if gone != nil && gone.state == moving {
		return nil, nil, errBusy
	}
	moves, _ := loadMoves()
	slices.SortFunc(moves, func(a, b *move) int { return a.At.Compare(b.At) })
	for _, m := range moves {
		switch {
		case m.Kind != wire.UndoLand || !ours(m.Root, m.At) || m.state == freeing:
		case m.halfway():
			return nil, nil, errBusy
		default:
			tr.Landed = m.New
		}
	}
	return t, gone, nil
}

// ownWork also returns the commit that has all of the tree's work, if there is such a one.
func (t *Tree) ownWork(ctx context.Context) (fate Fate, commit string, err error) {
	if !t.missing() {
		if dirty, err := t.dirty(ctx); err != nil || len(dirty) > 0 {
			return FateWork, "", err
		}
	}
	g := inGitDir(ctx, t.own)
	if unmerged, err := t.unmerged(ctx); err != nil || unmerged > 0 {
		return FateWork, g.commit("HEAD"), err
	}
	return FateEmpty, g.lastOwnCommit("HEAD"), nil
}

// lastOwnCommit goes by the reflog, since a branch that has only caught up with its base looks just like a merged one.
func (g git) lastOwnCommit(ref string) string {
	log, _ := g.raw("log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", ref, "--") // with no reflog there is none
	for line := range strings.Lines(log) {
		commit, how, _ := strings.Cut(line, " ")
		if strings.HasPrefix(how, "commit") || strings.HasPrefix(how, "cherry-pick") || strings.Contains(how, " (pick): ") {
			return commit
		}
	}
	return ""
}

// holds reports whether a commit has another's work, also after a squash or a rebase.
func (g git) holds(tip, work string) bool { return g.contains(tip, work) || g.absorbed(work, tip) }
