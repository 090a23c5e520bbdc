package review

import (
	"cmp"
	"context"
	"fmt"

	"tiller/session"
	"tiller/session/wire"
	"tiller/session/worktree"
)

// Diff returns the changes of an agent's whole branch, of one turn, or since the operator last looked.
func (s *Service) Diff(ctx context.Context, a *session.Agent, read wire.ReadDiff) (wire.Diff, error) {
	if read.Turn < 0 || read.Turn > 0 && read.Unseen {
		return wire.Diff{}, wire.Errorf(wire.CodeBadRequest, "ask for one turn, counted from 1, or for what is unseen")
	}
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	if _, err := worktree.Locate(ctx, a.Info().Dir()); err != nil {
		return wire.Diff{}, fmt.Errorf("%s has no diff: %w", a.Info().Name, err)
	}
	t, err := s.trackerOf(a)
	if err != nil {
		return wire.Diff{}, err
	}
	diff, tree, err := t.diff(ctx, read)
	if err != nil {
		return wire.Diff{}, err
	}
	out := wire.Diff{
		Root: t.at.Root, Base: diff.Base, Files: []wire.ChangedFile{}, Overlaps: []wire.Overlap{}, Patch: wire.Bytes(diff.Patch), Truncated: diff.Truncated, Tree: tree,
	}
	for _, f := range diff.Files {
		out.Files = append(out.Files, wire.ChangedFile(f))
	}
	return out, nil
}

// diff also returns the tree on its new side. That is captured first, so it is never newer than what is shown.
func (t *tracker) diff(ctx context.Context, read wire.ReadDiff) (diff worktree.Diff, to string, err error) {
	detail := worktree.Readable
	if read.Whole {
		detail = worktree.Whole
	}
	var from, base string
	switch seen := t.record.get().Seen; {
	case read.Turn > 0:
		t.lookNow(ctx) // which finds a turn that has just been typed
		shot, next, err := t.snapshotOf(ctx, read.Turn)
		if err != nil {
			return diff, "", err
		}
		if shot.End == "" && next.Late {
			return diff, "", t.missed(next.turn)
		}
		from, to, base = shot.Tree, cmp.Or(shot.End, next.Tree), fmt.Sprint("the start of turn ", read.Turn)
	case read.Unseen && seen != "":
		from, base = seen, "what you last read"
	}
	var now worktree.Files
	if to == "" {
		now, err = t.at.Capture(ctx, t.scope())
		to = now.Tree
	}
	if from == "" { // the whole branch needs no capture
		diff, err = t.at.Diff(ctx, detail, t.scope().Except...)
		return diff, to, err
	}
	if err != nil {
		return diff, "", err
	}
	diff, err = t.at.Compare(ctx, from, to, detail)
	diff.Base = base
	if err == nil && read.Whole {
		err = t.checkWhole(diff, now)
	}
	return diff, to, err
}

// checkWhole refuses a patch that would put a note in the place of a large file.
func (t *tracker) checkWhole(diff worktree.Diff, now worktree.Files) error {
	omitted := map[string]bool{}
	for _, name := range now.Omitted {
		omitted[name] = true
	}
	for _, shot := range t.record.get().Snapshots {
		for _, name := range shot.Omitted {
			omitted[string(name)] = true
		}
	}
	for _, f := range diff.Files {
		if omitted[f.Path] {
			return wire.Errorf(wire.CodeTooLarge, "%s was too large for a snapshot, so the patch would not apply; use --stat, or raise snapshot_size under [review]", f.Path)
		}
	}
	return nil
}

// MarkSeen records that the operator has read an agent's files as a tree has them.
func (s *Service) MarkSeen(ctx context.Context, a *session.Agent, id string) error {
	t, err := s.trackerOf(a)
	if err != nil {
		return err
	}
	tree := t.at.TreeOf(ctx, id)
	if tree != id || id == "" {
		return wire.Errorf(wire.CodeBadRequest, "%.80q is not the tree of a diff of %s", id, t.name())
	}
	return t.record.update(func(s *stored) error {
		s.Seen = tree
		_, err := t.at.Pin(ctx, pinsOf(a.ID())+"seen", worktree.Files{Tree: tree})
		return err
	})
}
