package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"tiller/session/wire"
)

// land checks the merged files with a script, and puts the tree away unless it is kept.
func (h *home) land(t *Tree, l Landing, check string) error {
	l.Title, l.Progress = "the task", func(string) {}
	l.Check = func(context.Context, Candidate) error {
		if check != "" && h.sh(t.Root, "if "+check+"; then echo ok; fi") == "" {
			return errors.New("the check fails")
		}
		return nil
	}
	landed, err := t.Land(h.Context(), l)
	if err != nil || l.Leaver == (Leaver{}) {
		return err
	}
	defer FinishLand(landed.Step)
	return t.Remove(h.Context(), landed.Step, Terms{})
}

var leaves = Leaver{"workspace", "agent"}

// dirtyMain gives the operator a stash, and staged, unstaged, new and ignored files.
func (h *home) dirtyMain() {
	h.sh(h.repo, `commit mine; commit staged; echo stashed >mine; git stash -q
		echo edited >mine; echo one >staged; git add staged; echo two >staged; echo new >new; mkdir -p local; echo ignored >local/x`)
}

func (h *home) operatorsOwn() string {
	return h.sh(h.repo, "git status --porcelain --ignored; git rev-parse :staged stash; cat mine staged new local/x")
}

func (h *home) same(what, got, want string) {
	h.Helper()
	if got != want {
		h.Fatalf("%s:\n%s\nwant:\n%s", what, got, want)
	}
}

func (h *home) capture(t *Tree, scope Scope) Files {
	h.Helper()
	f, err := t.Capture(h.Context(), scope)
	h.must(err)
	return f
}

func TestALandLeavesTheOperatorsOwnAndUndoTakesItBack(t *testing.T) {
	for name, c := range map[string]struct {
		Landing
		base, log string
	}{
		"fast-forward": {Landing{}, "true", "the task\nb\n"},
		"merge":        {Landing{}, "git commit -qm moved --only --allow-empty", "Merge branch 'tiller/a'\nmoved\n"},
		"squash":       {Landing{Squash: true, Message: "#1 all"}, "echo >c; git add c; git commit -qm moved c", "#1 all\nmoved\n"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			h.dirtyMain()
			tree := h.tree("a")
			h.sh(tree.Root, "commit b; rm a; mkdir a local; echo deep >a/deep; echo dependency >local/dep")
			h.sh(h.repo, c.base)
			own, base := h.operatorsOwn(), h.sh(h.repo, "git rev-parse main")
			c.Leaver = leaves
			h.must(h.land(tree, c.Landing, "test -f local/dep -a -z \"$(git status --porcelain)\" && git merge-base --is-ancestor main HEAD"))
			h.same("the log", h.sh(h.repo, "git log -2 --first-parent --format=%s; cat a/deep; git branch"), c.log+"deep\n* main\n")
			h.same("after the land", h.operatorsOwn(), own)

			h.collectGarbage()
			h.must(h.undo())
			h.same("after the undo", h.operatorsOwn()+h.sh(h.repo, "git rev-parse main; cat a"), own+base+"a\n")
			h.same("the tree", h.sh(tree.Root, "git status --porcelain; git log -2 --format=%s; cat a/deep local/dep")+h.leftovers(), cmp.Or(c.Message, "the task")+"\nb\ndeep\ndependency\n")
		})
	}
}

func TestALandIsRefusedWithEverythingAsItWas(t *testing.T) {
	for _, c := range []struct{ agent, operator, check, why string }{
		{"commit mine2; echo x >mine; git commit -qam x", "", "", "in the way (mine)"},
		{"commit new", "", "", "in the way (new)"},
		{"mkdir local; echo x >local/x; git add -f local; git commit -qm x", "", "", "in the way (local/x)"},
		{"mkdir new; commit new/inside", "", "", "in the way (new)"},
		{"echo x >a", "echo y >a; git commit -qm y a", "", "conflicts with main in a"},
		{"true", "", "", "no changes"},
		{"commit b", "echo >c; git add c; git commit -qm c c", "! test -f b -a -f c", "the check fails"},
		{"commit b; git checkout -q --detach", "", "", "on no branch"},
		{"commit b", "git rev-parse HEAD >.git/MERGE_HEAD", "", "a merge is under way"},
		{"commit b", "git commit -qm c --only --allow-empty; printf '#!/bin/sh\necho no merges; exit 1' >.git/hooks/commit-msg; chmod +x .git/hooks/commit-msg", "", "no merges"},
		{"commit b", "git commit -qm c --only --allow-empty; git config commit.gpgSign true; git config gpg.program false", "", "failed to sign"},
	} {
		t.Run(c.why, func(t *testing.T) {
			h := newHome(t)
			h.dirtyMain()
			tree := h.tree("a")
			h.sh(tree.Root, c.agent)
			h.sh(h.repo, c.operator)
			all := func() string {
				return h.operatorsOwn() + h.sh(tree.Root, "git rev-parse main HEAD; git status --porcelain --branch; ls -R . \"$(git rev-parse --git-dir)\" | grep -v _EDITMSG") + h.leftovers()
			}
			before := all()
			h.fails(h.land(tree, Landing{}, c.check), c.why)
			h.same("afterwards", all(), before)
		})
	}
}

func TestALandIsRefusedIfItsBaseMovesDuringTheCheck(t *testing.T) {
	h := newHome(t)
	tree := h.tree("a")
	h.sh(tree.Root, "commit b")
	h.fails(h.land(tree, Landing{}, `(cd "$HOME/repo"; commit late)`), "main has moved meanwhile")
	h.same("main", h.sh(h.repo, "ls; git status --porcelain"), "a\nlate\n")
}

func TestALandMovesABaseThatIsCheckedOutNowhere(t *testing.T) {
	h := newHome(t)
	tree := h.tree("a")
	h.sh(h.repo, "commit c; git checkout -qb elsewhere")
	h.sh(tree.Root, "echo b >b")
	h.must(h.land(tree, Landing{}, ""))
	h.same("the branches", h.sh(h.repo, "git show main:b; ls; git status --porcelain"), "b\na\nc\n")
	h.must(h.undo())
	h.same("main", h.sh(h.repo, "git diff main elsewhere"), "")
}

func TestWorkGoesOnAfterASquashAndLandsAgain(t *testing.T) {
	h := newHome(t)
	tree := h.tree("a")
	for range 2 {
		h.sh(tree.Root, "echo more >>a")
		h.must(h.land(tree, Landing{Squash: true}, ""))
	}
	h.same("the file", h.sh(h.repo, "cat a"), "a\nmore\nmore\n")
	h.must(errors.Join(h.undo(), h.undo()))
	h.same("the file", h.sh(h.repo, "cat a"), "a\n")
}

func TestUndoRefusesALandThatIsBuiltOnOrPushed(t *testing.T) {
	for script, why := range map[string]string{
		"commit later":                        "main has moved since",
		"git checkout -qb next; commit later": "branch next is built on it",
		"git tag v1":                          "tagged as v1",
		"echo edited >b":                      "in the way (b)",
		"git init -q --bare ../remote; git remote add origin ../remote; git push -q origin main": "pushed to origin/main",
	} {
		t.Run(why, func(t *testing.T) {
			h := newHome(t)
			tree := h.tree("a")
			h.sh(tree.Root, "commit b")
			h.must(h.land(tree, Landing{Leaver: leaves}, ""))
			h.sh(h.repo, script)
			h.fails(h.undo(), why)
			h.same("main's file", h.sh(h.repo, "git show main:b"), "b\n")
			if present(tree.Root) {
				t.Error("the tree is back")
			}
		})
	}
}

func TestARollbackCanBeTakenBackWhateverItOverwrote(t *testing.T) {
	h := newHome(t)
	tree, scope := h.tree("a"), Scope{Limit: 8 << 10}
	h.sh(tree.Root, "echo draft >notes; echo small >grows; echo file >kind; ln -s a link; head -c 2000 /dev/zero >large")
	then := h.capture(tree, scope)
	h.sh(tree.Root, `rm a kind link; echo notes >>.gitignore; echo ignored now >notes; head -c 3000 /dev/zero >grows; echo x >>large
		mkdir -p kind/local; echo deep >kind/local/ignored; commit b; chmod +x b; echo staged >s; git add s`)
	before := h.portrait(tree)
	step, err := tree.Rollback(t.Context(), then, scope, "rolled back")
	h.must(err)
	h.same("the step", step.Did, "rolled back, except for large, which no snapshot holds")
	h.same("the files", h.sh(tree.Root, "ls; cat notes grows kind link; tail -c 2 large; git log -1 --format=%s; git show :s"),
		"a\ngrows\nkind\nlarge\nlink\nnotes\ndraft\nsmall\nfile\na\nx\nb\nstaged\n")
	h.collectGarbage()

	h.sh(tree.Root, "echo later >later")
	h.fails(h.undo(), "changed since")
	h.sh(tree.Root, "rm later")
	h.must(h.undo())
	h.expect(tree, before)
}

func TestADiscardComesBackWithAllItsWork(t *testing.T) {
	h := newHome(t)
	tree := h.tree("a")
	h.sh(h.repo, "echo theirs >a; git commit -qam theirs")
	h.sh(tree.Root, "echo ours >a; git commit -qam ours; git merge -q main || true; echo staged >s; git add s; echo other >s; echo new >new")
	before := h.portrait(tree)
	h.must(tree.Remove(t.Context(), NewStep(), Terms{Discard: true}))
	h.collectGarbage()
	if step := h.steps()[0]; step.Kind != wire.UndoDiscard || present(tree.Root) {
		t.Fatalf("%+v", step)
	}
	h.must(h.undo())
	h.expect(tree, before)
}

func TestAFaultAtAnyStepLeavesItLandedOrNot(t *testing.T) {
	for _, mode := range []string{"crash", "fail"} {
		h := newHome(t)
		h.dirtyMain()
		tree := h.tree("a")
		h.sh(tree.Root, "echo work >b")
		h.sh(h.repo, "echo >c; git add c; git commit -qm c c")
		own, base := h.operatorsOwn(), h.sh(h.repo, "git rev-parse main")
		landed := func(at string) bool {
			Tidy(t.Context(), time.Now())
			h.same(mode+" at "+at, h.operatorsOwn(), own)
			moved := h.sh(h.repo, "git rev-parse main") != base
			want := map[bool]string{true: "tiller/a\nwork\nb\nc\nb\n1", false: "tiller/a\nwork\nb\n0"}[moved]
			files := h.sh(tree.Root, `git branch --show-current; cat b; git status --porcelain | grep -v ' b$' || true; ls | grep -x '[bc]'; ls "$HOME/repo" | grep -x b || true`)
			h.same(mode+" at "+at, fmt.Sprint(files, len(h.steps())), want)
			return moved
		}
		for n, at := 1, "first"; at != ""; n++ {
			at, _ = withFault(mode, n, func() error { return h.land(tree, Landing{}, "") })
			if landed(at) && at != "" {
				h.must(h.undo())
			}
		}
		for n, at := 1, "first"; at != ""; n++ {
			at, _ = withFault(mode, n, h.undo)
			if !landed(at) && at != "" {
				h.must(h.land(tree, Landing{}, ""))
			}
		}
		if landed("the end") {
			t.Error("the undo with no fault left it landed")
		}
	}
}

func TestAnOldGitIsNamed(t *testing.T) {
	h := newHome(t)
	tree := h.tree("a")
	h.sh(tree.Root, "commit b")
	h.sh(h.dir, `mkdir bin; printf '#!/bin/sh\ncase "$*" in *merge-tree*) exit 129;; *" version") echo git version 2.34.1; exit;; esac\nexec %s "$@"' "$(command -v git)" >bin/git; chmod +x bin/git`)
	t.Setenv("PATH", h.dir+"/bin:"+os.Getenv("PATH"))
	h.fails(h.land(tree, Landing{}, ""), "need git 2.38 or later, and this is 2.34.1")
}

func TestTheSampleMovesAreRead(t *testing.T) {
	h := newHome(t)
	for _, kind := range []string{"land", "rollback"} {
		sample, err := os.ReadFile("../../testdata/formats/2/" + kind + ".json")
		h.must(err)
		m := &move{step: kind}
		h.must(errors.Join(os.MkdirAll(m.dir(), 0o700), os.WriteFile(m.file(made), sample, 0o600)))
		m, err = loadMove(kind)
		h.must(errors.Join(err, m.save()))
		again, err := os.ReadFile(m.file(made))
		h.must(err)
		h.same(kind, strings.TrimSpace(string(again)), strings.TrimSpace(string(sample)))
	}
}
