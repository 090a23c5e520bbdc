package worktree

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tiller/session/wire"
)

// NewStep returns an id for removals in one repository that are to be taken back together.
func NewStep() string { return shortHash(rand.Text()) }

// Recover puts back the trees whose removal or return was cut off, and settles the lands
// and rollbacks that were. Steps tells of those that it cannot.
func Recover(ctx context.Context) {
	settle(ctx, func(r *removal) bool { return r.state == moving }, (*removal).restore)
	recoverMoves(ctx)
}

// Tidy is Recover, and then frees the steps whose time is up.
func Tidy(ctx context.Context, now time.Time) {
	Recover(ctx)
	due := func(r *removal) bool { return r.state == freeing || r.state == removed && now.Sub(r.At) > keepFor }
	settle(ctx, due, (*removal).free)
	expireMoves(ctx, now)
}

// settle takes no lock unless there is something to do. A failure is left for the next look.
func settle(ctx context.Context, due func(*removal) bool, finish func(*removal, context.Context) error) {
	all, _ := loadRemovals()
	for _, r := range all {
		if due(r) && ctx.Err() == nil {
			_ = r.withLock(ctx, func(r *removal, ctx context.Context) error {
				if !due(r) {
					return nil
				}
				return finish(r, ctx)
			})
		}
	}
}

// withLock calls do with the removal as it is once nobody else can change it, unless it has gone by then.
func (r *removal) withLock(ctx context.Context, do func(*removal, context.Context) error) error {
	var repositories []string
	if present(string(r.Common)) {
		repositories = []string{string(r.Common)}
	}
	unlock, err := lockRemovals(repositories...)
	if err != nil {
		return err
	}
	defer unlock()
	current, err := loadRemoval(r.id)
	if current == nil {
		return err
	}
	return do(current, context.WithoutCancel(ctx)) // a caller that leaves must not stop it halfway
}

// adopt follows a repository that has moved, by the shelves that moved with it.
// It also frees the shelves whose records expired while the repository was out of reach.
func adopt(ctx context.Context, common string) error {
	entries, _ := os.ReadDir(shelves(common)) // there is none before the first removal
	for _, entry := range entries {
		here := &removal{id: entry.Name(), Common: wire.Bytes(common)}
		if !present(here.dir()) {
			info, err := entry.Info()
			if err == nil && time.Since(info.ModTime()) > keepFor && here.unpin(ctx) == nil {
				_ = deleteAll(here.shelf()) // the next look tries again
			}
			continue
		}
		r, _ := loadRemoval(here.id) // Steps tells of a damaged one
		if r == nil || present(r.shelf()) {
			continue
		}
		err := here.withLock(ctx, func(r *removal, _ context.Context) error {
			r.Common = here.Common
			return r.save()
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// scope is the steps of one repository, or of all.
type scope struct {
	common     string     // empty for all
	removals   []*removal // newest first
	moves      []*move
	unreadable error // about records, which may be any repository's
}

// scopeOf looks at the repository that a directory is in, and outside any, or given none, at all.
func scopeOf(ctx context.Context, dir string) (s scope, err error) {
	if dir != "" && !filepath.IsAbs(dir) {
		return s, wire.Errorf(wire.CodeBadRequest, "the directory %.200q is not an absolute path", dir)
	}
	if dir != "" {
		s.common, err = Repository(ctx, dir)
		if err == nil {
			adoptMoves(ctx, s.common)
			err = adopt(ctx, s.common)
		}
		if err != nil && !errors.Is(err, ErrNoRepository) {
			return s, err
		}
	}
	Tidy(ctx, time.Now())
	s.removals, s.unreadable = loadRemovals()
	moves, unreadableMoves := loadMoves()
	s.moves = slices.DeleteFunc(moves, func(m *move) bool { return m.state == freeing || s.common != "" && string(m.Common) != s.common })
	if s.common == "" {
		s.unreadable = errors.Join(s.unreadable, unreadableMoves)
		return s, nil
	}
	s.removals = slices.DeleteFunc(s.removals, func(r *removal) bool { return string(r.Common) != s.common })
	s.unreadable = unreadableMoves
	entries, _ := os.ReadDir(shelves(s.common))
	for _, entry := range entries {
		_, err := loadRemoval(entry.Name())
		s.unreadable = errors.Join(s.unreadable, err)
	}
	return s, nil
}

// step is what is taken back as one: a move, removals, or a land with the removal of its tree.
type step struct {
	id       string
	at       time.Time
	move     *move
	removals []*removal // oldest first
}

// steps returns them newest first.
func (s scope) steps() (steps []*step) {
	byID := map[string]*step{}
	find := func(id string, at time.Time) *step {
		if byID[id] == nil {
			byID[id] = &step{id: id, at: at}
			steps = append(steps, byID[id])
		}
		return byID[id]
	}
	for _, m := range s.moves {
		find(m.step, m.At).move = m
	}
	for _, r := range slices.Backward(s.removals) {
		found := find(r.Step, r.At)
		found.removals = append(found.removals, r)
	}
	slices.SortFunc(steps, func(a, b *step) int { return b.at.Compare(a.at) })
	return steps
}

func (s scope) step(id string) (*step, error) {
	for _, found := range s.steps() {
		if found.id == id {
			return found, nil
		}
	}
	return nil, errors.Join(wire.Errorf(wire.CodeRefused, "there is no step %.80q; `tiller undo --list` shows them", id), s.unreadable)
}

// Steps returns what can be taken back, newest first: in the repository that a
// directory is in, or else in all. With an error, it still returns those that it could read.
func Steps(ctx context.Context, dir string) ([]wire.UndoStep, error) {
	s, err := scopeOf(ctx, dir)
	steps := []wire.UndoStep{}
	for _, found := range s.steps() {
		steps = append(steps, found.describe(ctx))
	}
	return steps, errors.Join(err, s.unreadable)
}

// Step describes one.
func Step(ctx context.Context, id string) (wire.UndoStep, error) {
	s, err := scopeOf(ctx, "")
	if err != nil {
		return wire.UndoStep{}, err
	}
	found, err := s.step(id)
	if err != nil {
		return wire.UndoStep{}, err
	}
	return found.describe(ctx), nil
}

func newUndoStep(id string, kind wire.UndoKind, common wire.Bytes, at time.Time) wire.UndoStep {
	at = at.Truncate(time.Millisecond)
	return wire.UndoStep{
		ID: id, Kind: kind, Repository: wire.Bytes(repositoryFolder(string(common))), At: at, ExpiresAt: at.Add(keepFor), Worktrees: []wire.RemovedWorktree{},
	}
}

func (m *move) describe() wire.UndoStep {
	out := newUndoStep(m.step, m.Kind, m.Common, m.At)
	out.Did = m.Did
	return out
}

func (s *step) describe(ctx context.Context) (out wire.UndoStep) {
	if s.move != nil {
		out = s.move.describe()
		if err := s.move.checkUndo(ctx); err != nil {
			out.Problem = new(err.Error())
		}
	} else {
		out = newUndoStep(s.id, s.removals[0].Kind, s.removals[0].Common, s.at)
	}
	var branches []string
	for _, r := range s.removals {
		tree := wire.RemovedWorktree{Path: r.Root, Branch: r.Branch, Commit: r.Head.Commit, Files: wire.Bytes(r.filesAside())}
		if err := r.checkUndo(ctx); err != nil {
			tree.Problem = new(err.Error())
		}
		out.Bytes += r.Bytes
		out.Worktrees, branches = append(out.Worktrees, tree), append(branches, r.Branch)
	}
	switch {
	case s.move != nil:
	case out.Kind == wire.UndoDiscard:
		out.Did = "discarded " + strings.Join(branches, ", ")
	default:
		out.Did = "removed " + strings.Join(branches, ", ")
	}
	return out
}

func (r *removal) checkUndo(ctx context.Context) error {
	if r.state == freeing {
		return wire.Errorf(wire.CodeRefused, "it has been given up, but not all of it could be deleted; `tiller worktree purge %s` says why", r.Step)
	}
	return r.obstacle(ctx)
}

// Undo takes back a step, which with no id is the last in the repository that a
// directory is in. A tree that cannot come back stays in the step.
func Undo(ctx context.Context, dir, id string) (wire.UndoStep, error) {
	s, err := scopeOf(ctx, dir)
	if err == nil && id == "" {
		id, err = s.last()
	}
	if err != nil {
		return wire.UndoStep{}, err
	}
	found, err := s.step(id)
	if err != nil {
		return wire.UndoStep{}, err
	}
	out := found.describe(ctx)
	if found.move == nil {
		return restoreAll(ctx, found.removals, out)
	}
	if out.Problem != nil {
		return out, wire.Errorf(wire.CodeRefused, "the step that %s stays: %s", out.Did, *out.Problem)
	}
	// The tree comes first, since it can be back while its work stays landed.
	if out, err = restoreAll(ctx, found.removals, out); err != nil {
		return out, err
	}
	return out, found.move.withLock(ctx, (*move).undo)
}

func restoreAll(ctx context.Context, removals []*removal, step wire.UndoStep) (wire.UndoStep, error) {
	var back []string
	var failures error
	for i, r := range removals {
		err := r.undo(ctx)
		if err == nil {
			back = append(back, r.Branch)
			step.Worktrees[i].Files, step.Worktrees[i].Problem = "", nil
			continue
		}
		failures = errors.Join(failures, fmt.Errorf("%s is not back: %w", r.Branch, err))
		if files := r.filesAside(); files != "" {
			failures = errors.Join(failures, fmt.Errorf("its files are kept in %s", files))
		}
	}
	if failures != nil && len(back) > 0 {
		failures = errors.Join(failures, fmt.Errorf("restored %s", strings.Join(back, ", ")))
	}
	return step, failures
}

func (s scope) last() (id string, err error) {
	switch {
	case s.common == "":
		return "", wire.Errorf(wire.CodeRefused, "this is not in a git repository; go to one, or name a step of `tiller undo --list`")
	case s.unreadable != nil: // it may be the last
		return "", s.unreadable
	case len(s.steps()) == 0:
		return "", wire.Errorf(wire.CodeRefused, "there is nothing to undo in %s", repositoryFolder(s.common))
	}
	return s.steps()[0].id, nil
}

func (r *removal) undo(ctx context.Context) error {
	found := false
	err := r.withLock(ctx, func(r *removal, ctx context.Context) error {
		found = true
		if r.state == freeing {
			return r.checkUndo(ctx)
		}
		return r.restore(ctx)
	})
	if err == nil && !found {
		return wire.Errorf(wire.CodeRefused, "another command has just restored or purged it")
	}
	return err
}

// Purge deletes for good all that steps hold.
func Purge(ctx context.Context, ids []string) error {
	s, err := scopeOf(ctx, "")
	if err != nil {
		return err
	}
	var doomed []*step
	for _, id := range ids {
		found, err := s.step(id)
		if err != nil {
			return err
		}
		doomed = append(doomed, found)
	}
	for _, found := range doomed {
		for _, r := range found.removals {
			err = errors.Join(err, r.withLock(ctx, (*removal).free))
		}
		if found.move != nil && !found.move.halfway() {
			err = errors.Join(err, found.move.withLock(ctx, (*move).free))
		}
	}
	return err
}
