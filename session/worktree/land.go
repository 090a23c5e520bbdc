package worktree

// A land merges in the agent's own tree, where its dependencies, its build and its hooks are. For
// the time of the check, the agent's branch is at the merged commit. Only then does the base move,
// by one update of its ref, which decides whether it has landed. If it has not, the branch goes back.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"tiller/session/wire"
)

// landPoll is how often a land looks whether the one before it has ended.
const landPoll = 50 * time.Millisecond

// Landing says how to land a tree.
type Landing struct {
	Scope
	Squash  bool
	Message string // the operator's, for any commit
	Title   string // for a commit that needs a message, if there is none
	Tree    string // that its files must be, if set
	Leaver  Leaver // zero if the tree stays
	Runner  Runner // for the commands that run hooks

	Progress func(step string)
	Check    func(context.Context, Candidate) error
}

// Candidate is what a tree's files are while they are checked.
type Candidate struct {
	Tree string // with the base merged in
	Own  string // the tree without that
	Base string // the base's commit
}

// Landed is a land that has moved its base.
type Landed struct {
	Step, Branch, Base, Commit string
}

// Land merges the tree's work into its base. After an error, the base has not moved.
func (t *Tree) Land(ctx context.Context, l Landing) (Landed, error) {
	unlock, err := t.awaitOtherLands(ctx, l.Progress)
	if err != nil {
		return Landed{}, err
	}
	defer unlock()
	recoverMoves(ctx)
	g := git{ctx: context.WithoutCancel(ctx), dir: t.Root, runner: l.Runner} // a caller that leaves stops only the check
	m, err := t.planLand(g, &l)
	if err != nil {
		return Landed{}, err
	}
	release, err := m.begin()
	if err != nil {
		return Landed{}, err
	}
	defer release()
	landErr := t.mergeAndMove(ctx, g, m, l)
	settleErr := m.settle(g.ctx)
	if landErr != nil {
		return Landed{}, errors.Join(landErr, settleErr)
	}
	if m.Checkout != "" {
		g.dir = string(m.Checkout)
		_ = g.hook("post-merge", "0") // as after git merge, its failure changes nothing
	}
	// If the record could not be finished, the next look does that.
	return Landed{Step: m.step, Branch: shortBranch(m.Branch), Base: m.baseName(), Commit: m.New}, nil
}

func (m *move) baseName() string { return shortBranch(ref{Name: m.Base}) }

// awaitOtherLands takes turns with those of every workspace.
func (t *Tree) awaitOtherLands(ctx context.Context, progress func(string)) (unlock func(), err error) {
	dir := filepath.Join(t.Common, "tiller")
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	for {
		unlock, err = tryLock(dir)
		if !errors.Is(err, errBusy) {
			return unlock, err
		}
		progress("waiting for another land")
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(landPoll):
		}
	}
}

// planLand commits the tree's work, unless it can tell by then that the land would be refused.
func (t *Tree) planLand(g git, l *Landing) (*move, error) {
	base := "refs/heads/" + strings.TrimPrefix(t.Base, "refs/heads/")
	old := g.commit(base)
	if old == "" {
		return nil, wire.Errorf(wire.CodeRefused, "its base, %s, is no branch of this repository, so there is nothing to move; merge %s with git, or use --pr", t.BaseName(), t.Branch)
	}
	branch, trial, err := t.checkReady(g, *l, old)
	if err != nil {
		return nil, err
	}
	m := t.newMove(wire.UndoLand, fmt.Sprintf("landed %s on %s", shortBranch(branch), t.BaseName()))
	m.Base, m.Old, m.Branch, m.Leaver = wire.Bytes(base), old, branch, l.Leaver
	if m.Base == branch.Name {
		return nil, wire.Errorf(wire.CodeRefused, "its worktree is on %s itself, so there is nothing to merge", t.BaseName())
	}
	if _, err := m.baseCheckout(g.ctx, old, trial.Merged); err != nil {
		return nil, err
	}
	if m.Branch.Commit, err = t.commitWork(g, *l); err != nil {
		return nil, err
	}
	var conflicts []string
	if m.Merged, conflicts, err = g.merge(old, m.Branch.Commit); err != nil { // a hook may have changed the files
		return nil, err
	}
	if len(conflicts) > 0 {
		return nil, t.conflictError(conflicts)
	}
	messageUsed := l.Message == "" || m.Branch.Commit != branch.Commit
	if !l.Squash && messageUsed && g.contains(m.Branch.Commit, old) {
		m.New = m.Branch.Commit
	}
	return m, t.checkClear(g.ctx, m.Branch.Commit, m.Merged)
}

// checkReady says why the tree's files are not fit to merge with a commit. It returns the branch that they are on.
func (t *Tree) checkReady(g git, l Landing, base string) (branch ref, trial Trial, err error) {
	name, err := g.headRef()
	if err != nil {
		return branch, trial, err
	}
	if paused := t.paused(); paused != "" && paused != "merge" { // a commit concludes a merge
		return branch, trial, wire.Errorf(wire.CodeRefused, "a %s is under way in its worktree; finish or abort that", paused)
	}
	if name == "" {
		return branch, trial, wire.Errorf(wire.CodeRefused, "its worktree is on no branch; run `git switch -c NAME` there")
	}
	if err := t.checkNothingInside(g.ctx); err != nil {
		return branch, trial, err
	}
	files, err := t.Capture(g.ctx, l.Scope)
	if err != nil {
		return branch, trial, err
	}
	if l.Tree != "" && l.Tree != files.Tree {
		return branch, trial, wire.Errorf(wire.CodeRefused, "its files have changed since that diff; read the new one")
	}
	trial, err = t.Try(g.ctx, files, base)
	switch {
	case err != nil:
	case len(trial.Conflicts) > 0:
		err = t.conflictError(trial.Conflicts)
	case trial.Merged == t.TreeOf(g.ctx, base):
		err = wire.Errorf(wire.CodeRefused, "it has no changes that %s lacks; `tiller discard` puts it away", t.BaseName())
	}
	return ref{wire.Bytes(name), files.Head}, trial, err
}

func (t *Tree) conflictError(files []string) error {
	return wire.Errorf(wire.CodeRefused, "it conflicts with %s in %.300s; `tiller review --hand-back` asks the agent to resolve that", t.BaseName(), strings.Join(files, ", "))
}

// commitWork commits whatever is not, and returns HEAD.
func (t *Tree) commitWork(g git, l Landing) (string, error) {
	p, err := t.pending(g, l.Scope)
	if err != nil {
		return "", err
	}
	if !p.none() || t.paused() != "" {
		l.Progress("committing")
		err = perform(change{"commit its work", func() error {
			if err := g.stage(p); err != nil {
				return err
			}
			_, differs := g.raw("diff-index", "--quiet", "--cached", "HEAD", "--")
			if differs == nil && t.paused() == "" { // what was staged has been taken back in the files
				return nil
			}
			return g.commitIndex(cmp.Or(l.Message, l.Title))
		}})
	}
	return g.commit("HEAD"), err
}

func (g git) commitIndex(message string) error {
	g.input = message
	_, err := g.raw("commit", "--quiet", "--cleanup=whitespace", "--file=-")
	return refusal(err)
}

func (g git) hook(name string, args ...string) error {
	_, err := g.raw(append([]string{"hook", "run", "--ignore-missing", name, "--"}, args...)...)
	return refusal(err)
}

// refusal marks the error of a command that a hook or a signature can stop.
func refusal(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errSaidNo):
		return wire.Errorf(wire.CodeRefused, "one of git's hooks refused, and printed nothing")
	}
	return wire.Errorf(wire.CodeRefused, "%v", err)
}

// contains reports whether a commit is another, or descends from it.
func (g git) contains(commit, ancestor string) bool {
	_, err := g.raw("merge-base", "--is-ancestor", ancestor, commit)
	return err == nil
}

func (t *Tree) mergeAndMove(ctx context.Context, g git, m *move, l Landing) error {
	if err := perform(change{"pin the branch", func() error { return m.pin(g.ctx, m.Branch.Commit) }}); err != nil {
		return err
	}
	if m.New == "" {
		l.Progress("merging")
		if err := t.mergeInPlace(g, m, l); err != nil {
			return err
		}
	}
	if err := l.Check(ctx, Candidate{m.Merged, t.TreeOf(g.ctx, m.Branch.Commit), m.Old}); err != nil {
		return err
	}
	if g.commit("HEAD") != m.New {
		return wire.Errorf(wire.CodeRefused, "its branch has moved meanwhile; land it again")
	}
	l.Progress("moving " + m.baseName())
	return m.moveBase(g, m.Old, m.New, "tiller: "+m.Did)
}

// mergeInPlace has git commit make the base's next commit, so that hooks and signing apply, and puts the branch there.
func (t *Tree) mergeInPlace(g git, m *move, l Landing) error {
	tip, branch := m.Branch.Commit, string(m.Branch.Name)
	message := fmt.Sprintf("Merge branch '%s'", shortBranch(m.Branch))
	if l.Squash {
		message = g.describeWork(m.Old, tip, l.Title)
	}
	return perform(
		change{"merge the files", func() error { return g.switchTree(tip, m.Merged) }},
		change{"leave the branch", func() error { return g.do("update-ref", "--no-deref", "HEAD", m.Old) }},
		change{"commit the merge", func() error {
			if !l.Squash {
				if err := t.markMerge(g, tip); err != nil {
					return err
				}
			}
			return g.commitIndex(cmp.Or(l.Message, message))
		}},
		change{"record the merge", func() error {
			m.New = g.commit("HEAD")
			m.Merged = t.TreeOf(g.ctx, m.New)
			return errors.Join(m.pin(g.ctx, m.New), m.save())
		}},
		change{"move the branch", func() error { return g.do("update-ref", "-m", "tiller land", branch, m.New, tip) }},
		change{"return to the branch", func() error { return g.do("symbolic-ref", "HEAD", branch) }},
	)
}

// markMerge leaves what `git merge --no-ff --no-commit` would.
func (t *Tree) markMerge(g git, theirs string) error {
	if err := g.hook("pre-merge-commit"); err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(t.own, "MERGE_HEAD"), []byte(theirs+"\n"), 0o666),
		os.WriteFile(filepath.Join(t.own, "MERGE_MODE"), []byte("no-ff"), 0o666),
	)
}

// describeWork words the commits from one to another as one message.
func (g git) describeWork(from, to, title string) string {
	log, _ := g.raw("log", "-z", "--reverse", "--no-merges", "--no-show-signature", "--format=%B", from+".."+to, "--") // the title will do
	messages := splitNUL(log)
	if len(messages) == 1 {
		return strings.TrimSpace(messages[0])
	}
	text := title + "\n"
	for _, message := range messages {
		subject, _, _ := strings.Cut(message, "\n")
		text += "\n* " + subject
	}
	return strings.TrimSpace(text)
}

// baseCheckout returns the checkout that is on the base, or "". It says why that cannot follow the base from one commit to another.
func (m *move) baseCheckout(ctx context.Context, from, to string) (root string, err error) {
	linked, _ := os.ReadDir(filepath.Join(string(m.Common), "worktrees")) // the pattern of a glob could be in the path
	gitDirs := []string{string(m.Common)}
	for _, entry := range linked {
		gitDirs = append(gitDirs, filepath.Join(string(m.Common), "worktrees", entry.Name()))
	}
	for _, dir := range gitDirs {
		for _, mark := range []string{"rebase-merge", "rebase-apply"} {
			name, _ := os.ReadFile(filepath.Join(dir, mark, "head-name"))
			if strings.TrimSpace(string(name)) == string(m.Base) {
				return "", wire.Errorf(wire.CodeRefused, "%s is being rebased; finish or abort that", m.baseName())
			}
		}
	}
	root, err = m.git(ctx).checkoutOf(string(m.Base))
	if err != nil || root == "" || !present(root) {
		return "", err
	}
	c, err := Locate(ctx, root)
	if err != nil {
		return "", err
	}
	if paused := c.paused(); paused != "" {
		return "", wire.Errorf(wire.CodeRefused, "a %s is under way in %s; finish or abort that", paused, root)
	}
	return root, c.checkClear(ctx, from, to)
}

// moveBase changes the files of the base's checkout first, as that is the step that can be refused.
func (m *move) moveBase(g git, from, to, why string) error {
	moved := wire.Errorf(wire.CodeRefused, "%s has moved meanwhile, so the result was not checked against it; try again", m.baseName())
	if g.commit(string(m.Base)) != from {
		return moved
	}
	root, err := m.baseCheckout(g.ctx, from, to)
	if err != nil {
		return err
	}
	m.Checkout = wire.Bytes(root)
	if root != "" {
		g.dir, g.env = root, nil // so that its HEAD's reflog tells of it too
	}
	return perform(
		change{"record the base's checkout", m.save},
		change{"update the base's checkout", func() error {
			if root == "" {
				return nil
			}
			return refusal(g.switchTree(from, to))
		}},
		change{"move the base", func() error { return refusal(g.do("update-ref", "-m", why, string(m.Base), to, from)) }},
	)
}
