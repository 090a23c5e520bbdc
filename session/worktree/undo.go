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

// Recover puts back the trees whose removal or return was cut off. Steps tells of those that it cannot.
func Recover(ctx context.Context) {
	settle(ctx, func(r *removal) bool { return r.state == moving }, (*removal).restore)
}

// Tidy is Recover, and then frees the removals whose time is up.
func Tidy(ctx context.Context, now time.Time) {
	Recover(ctx)
	due := func(r *removal) bool { return r.state == freeing || r.state == removed && now.Sub(r.At) > keepFor }
	settle(ctx, due, (*removal).free)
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

// scope is the removals of one repository, or of all.
type scope struct {
	common     string     // empty for all
	removals   []*removal // newest first
	unreadable error      // about records, which may be any repository's
}

// scopeOf looks at the repository that a directory is in, and outside any, or given none, at all.
func scopeOf(ctx context.Context, dir string) (s scope, err error) {
	if dir != "" && !filepath.IsAbs(dir) {
		return s, wire.Errorf(wire.CodeBadRequest, "the directory %.200q is not an absolute path", dir)
	}
	if dir != "" {
		s.common, err = Repository(ctx, dir)
		if err == nil {
			err = adopt(ctx, s.common)
		}
		if err != nil && !errors.Is(err, ErrNoRepository) {
			return s, err
		}
	}
	Tidy(ctx, time.Now())
	s.removals, s.unreadable = loadRemovals()
	if s.common == "" {
		return s, nil
	}
	s.removals = slices.DeleteFunc(s.removals, func(r *removal) bool { return string(r.Common) != s.common })
	s.unreadable = nil
	entries, _ := os.ReadDir(shelves(s.common))
	for _, entry := range entries {
		_, err := loadRemoval(entry.Name())
		s.unreadable = errors.Join(s.unreadable, err)
	}
	return s, nil
}

// step returns the removals of a step, oldest first.
func (s scope) step(id string) ([]*removal, error) {
	removals := slices.DeleteFunc(slices.Clone(s.removals), func(r *removal) bool { return r.Step != id })
	if len(removals) == 0 {
		return nil, errors.Join(wire.Errorf(wire.CodeRefused, "there is no step %.80q; `tiller undo --list` shows them", id), s.unreadable)
	}
	slices.Reverse(removals)
	return removals, nil
}

// Steps returns what can be taken back, newest first: in the repository that a
// directory is in, or else in all. With an error, it still returns those that it could read.
func Steps(ctx context.Context, dir string) ([]wire.UndoStep, error) {
	s, err := scopeOf(ctx, dir)
	steps := []wire.UndoStep{}
	for _, r := range s.removals {
		if !slices.ContainsFunc(steps, func(step wire.UndoStep) bool { return step.ID == r.Step }) {
			removals, _ := s.step(r.Step)
			steps = append(steps, describe(ctx, removals))
		}
	}
	return steps, errors.Join(err, s.unreadable)
}

func describe(ctx context.Context, removals []*removal) wire.UndoStep {
	first := removals[0]
	at := first.At.Truncate(time.Millisecond)
	step := wire.UndoStep{
		ID: first.Step, Kind: first.Kind, Repository: wire.Bytes(repositoryFolder(string(first.Common))), At: at, ExpiresAt: at.Add(keepFor),
	}
	for _, r := range removals {
		tree := wire.RemovedWorktree{Path: r.Root, Branch: r.Branch, Commit: r.Head.Commit, Files: wire.Bytes(r.filesAside())}
		if err := r.checkUndo(ctx); err != nil {
			tree.Problem = new(err.Error())
		}
		step.Bytes += r.Bytes
		step.Worktrees = append(step.Worktrees, tree)
	}
	return step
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
	removals, err := s.step(id)
	if err != nil {
		return wire.UndoStep{}, err
	}
	step := describe(ctx, removals)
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
	case len(s.removals) == 0:
		return "", wire.Errorf(wire.CodeRefused, "there is nothing to undo in %s", repositoryFolder(s.common))
	}
	return s.removals[0].Step, nil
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
	var doomed []*removal
	for _, id := range ids {
		removals, err := s.step(id)
		if err != nil {
			return err
		}
		doomed = append(doomed, removals...)
	}
	for _, r := range doomed {
		err = errors.Join(err, r.withLock(ctx, (*removal).free))
	}
	return err
}
