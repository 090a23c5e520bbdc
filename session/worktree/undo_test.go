package worktree

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// livedIn returns a tree that holds no work, but much that is nowhere else.
func (h *home) livedIn(req Request) *Tree {
	req.Dir, req.Branch = h.repo, "tiller/a"
	tree := h.make(req)
	h.sh(tree.Root, `git submodule -q update --init
		mkdir -p local/empty; echo notes >local/notes.db; chmod +x local/notes.db; ln -s nowhere local/link
		commit dropped; git reset -q --hard HEAD~
		git checkout -q --detach; commit detached; git checkout -q tiller/a
		git -C $HOME/repo update-ref refs/heads/tiller/a $(git commit-tree -m elsewhere HEAD^{tree})
		git -C $HOME/repo update-ref refs/heads/tiller/a main
		git config branch.tiller/a.description 'two
lines'`)
	return tree
}

func (h *home) expect(tree *Tree, portrait string) {
	h.Helper()
	if now := h.portrait(tree); now != portrait {
		h.Fatalf("it was\n%s\nand is\n%s", portrait, now)
	}
}

// onOwnFileSystem lets a checkout be renamed only within its parent folder.
func onOwnFileSystem(t *testing.T) {
	rename = func(from, to string) error {
		if !strings.HasPrefix(to, filepath.Dir(from)) {
			return &os.LinkError{Op: "rename", Old: from, New: to, Err: syscall.EXDEV}
		}
		return os.Rename(from, to)
	}
	t.Cleanup(func() { rename = os.Rename })
}

func TestUndoBringsEverythingBackAfterGarbageCollection(t *testing.T) {
	for _, otherDisk := range []bool{false, true} {
		h := newHome(t)
		h.withSubmodule()
		if otherDisk {
			onOwnFileSystem(t)
		}
		tree := h.livedIn(Request{Path: h.dir + "/disk/a"})
		h.sh(tree.Root, "git update-ref refs/worktree/mark $(git commit-tree -m marked HEAD^{tree})")
		before := h.portrait(tree)
		h.must(h.remove(tree))
		h.sh(h.repo, "git reflog expire --expire=now HEAD main")
		h.collectGarbage()
		step := h.steps()[0]
		if files := string(step.Worktrees[0].Files); step.Bytes == 0 || !present(files+"/local/notes.db") || strings.Contains(files, "/disk/") != otherDisk {
			t.Errorf("the step is %+v", step)
		}
		h.must(h.undo())
		h.expect(tree, before)
		if left := h.leftovers(); left != "" {
			t.Errorf("it left %s", left)
		}
		h.fails(h.undo(), "nothing to undo")
	}
}

func TestUndoOverwritesNothingThatHasTakenATreesPlace(t *testing.T) {
	h := newHome(t)
	tree := h.livedIn(Request{})
	before := h.portrait(tree)
	for _, c := range []struct{ take, why, release string }{
		{"mkdir " + tree.Root + "; echo new >" + tree.Root + "/new", "is taken", "rm " + tree.Root + "/new"},
		{"git branch tiller/a HEAD~", "at another commit", "git branch -m tiller/a renamed"},
		{"git branch tiller/a/below", "cannot restore the branch", "git branch -D tiller/a/below"},
		{"git checkout -qb tiller/a", "is checked out in", "git checkout -q main; git branch -D tiller/a"},
	} {
		h.must(h.remove(tree))
		h.sh(h.repo, c.take)
		err := h.undo()
		h.fails(err, c.why)
		h.fails(err, "its files are kept in")
		h.sh(h.repo, c.release)
		h.must(h.undo())
		h.expect(tree, before)
	}
}

func TestUndoFollowsARepositoryThatHasMoved(t *testing.T) {
	h := newHome(t)
	h.withSubmodule()
	tree := h.livedIn(Request{})
	before := h.portrait(tree)
	h.must(h.remove(tree))
	h.sh(h.dir, "mv repo moved")
	steps, err := Steps(t.Context(), "")
	h.must(err)
	_, err = Undo(t.Context(), "", steps[0].ID)
	h.fails(err, "its repository is no longer at")
	h.repo = h.dir + "/moved"
	h.must(h.undo())
	h.expect(tree, before)
	h.must(h.remove(List()[0]))

	h.sh(h.dir, "rm -rf moved; repository moved")
	h.fails(h.undo(), "its repository is no longer at")
	Tidy(t.Context(), time.Now().Add(keepFor+time.Hour))
	if left := h.leftovers(); left != "" {
		t.Errorf("a deleted repository left %s", left)
	}
}

func TestUndoMakesDoWhenAnotherWorktreeHasTakenGitsNameForIt(t *testing.T) {
	h := newHome(t)
	h.withSubmodule()
	tree := h.livedIn(Request{})
	before := h.portrait(tree)
	h.must(h.remove(tree))
	h.sh(h.repo, "git worktree add -qb mine ../a")
	h.must(h.undo())
	h.collectGarbage()
	h.expect(tree, before)
	if branch := h.sh(h.dir+"/a", "git branch --show-current"); branch != "mine\n" || List()[0].Root != tree.Root {
		t.Errorf("the other is on %q, and tiller's is %+v", branch, List()[0])
	}
}

func TestMakingATreeAgainKeepsWhatOnlyItsGitDirectoryKnew(t *testing.T) {
	h := newHome(t)
	tree := h.tree("a")
	objects := h.sh(tree.Root, "git checkout -q --detach; commit w; echo staged >s; git add s; echo $(git rev-parse HEAD :s); rm -r $PWD")
	if again := h.tree("a"); again.Root != tree.Root || !again.MadeBranch {
		t.Errorf("it came back as %+v", again)
	}
	h.collectGarbage()
	h.sh(h.repo, "git show "+objects)
}

func TestARemovalIsKeptForItsTimeOrUntilItIsPurged(t *testing.T) {
	h := newHome(t)
	for _, name := range []string{"a", "b"} {
		tree := h.tree(name)
		h.sh(tree.Root, "mkdir -p local/cache; echo x >local/cache/x; chmod -R a-w local; ln -s $HOME/repo local.link; echo local.link >>$HOME/repo/.git/info/exclude")
		h.must(h.remove(tree))
	}
	Tidy(t.Context(), time.Now().Add(keepFor-time.Hour))
	h.fails(Purge(t.Context(), []string{h.steps()[0].ID, "../x"}), "no step")
	h.must(Purge(t.Context(), []string{h.steps()[0].ID}))
	if steps := h.steps(); len(steps) != 1 || steps[0].Worktrees[0].Branch != "tiller/a" {
		t.Fatalf("the steps are %+v", steps)
	}
	Tidy(t.Context(), time.Now().Add(keepFor+time.Hour))
	if left := h.leftovers(); left != "" || !present(h.repo+"/a") {
		t.Errorf("a link was followed, or this is left: %s", left)
	}
}

func TestARecordThatCannotBeReadIsNamedAndLeftAlone(t *testing.T) {
	h := newHome(t)
	h.must(h.remove(h.tree("older")))
	h.must(h.remove(h.tree("newer")))
	files := string(h.steps()[0].Worktrees[0].Files)
	for record, why := range map[string]string{`{"v":1,"ki`: "is damaged", `{}`: "is damaged", `{"v":2}`: "a later tiller"} {
		h.must(os.WriteFile(files+"/../removed.json", []byte(record), 0o600))
		h.fails(h.undo(), why)
	}
	Tidy(t.Context(), time.Now().Add(keepFor+time.Hour))
	if !present(files + "/a") {
		t.Error("its files were deleted")
	}
}

func TestTheSampleRecordBringsItsTreeBack(t *testing.T) {
	sample, err := os.ReadFile("../../testdata/formats/2/removal.json")
	h := newHome(t)
	h.must(err)
	tree := h.tree("tree")
	h.must(tree.Remove(t.Context(), "06e97e43", Terms{}))
	step := h.steps()[0]
	record := strings.NewReplacer(
		"/tmp/example/r/", h.repo+"/", "/tmp/example/.local/share/tiller/worktrees/r-a77c7499/tree", tree.Root,
		"8d4808ea0a7343884a93844ca2069ac7cf75db82", step.Worktrees[0].Commit, "2026-12-31", step.At.Format(time.DateOnly),
	).Replace(string(sample))
	h.must(os.WriteFile(string(step.Worktrees[0].Files)+"/../removed.json", []byte(record), 0o600))
	h.must(h.undo())
	if status := h.sh(tree.Root, "git status --porcelain --branch"); status != "## tiller/tree...main\n" {
		t.Errorf("its status is %q", status)
	}
}

type injectedCrash struct{}

// withFault runs do with a fault at its nth change, and returns that change's name, or "" if it made fewer.
func withFault(mode string, n int, do func() error) (at string, err error) {
	usual, count := beforeChange, 0
	beforeChange = func(name string) error {
		count++
		if count == n {
			at = name
		}
		if count == n && mode == "crash" {
			panic(injectedCrash{}) // all that is deferred is unlocking, which the kernel does for a dead process
		}
		if count == n || count > n && mode == "full" {
			return syscall.ENOSPC
		}
		return nil
	}
	defer func() {
		beforeChange = usual
		switch cause := recover(); cause {
		case nil:
		case injectedCrash{}:
			err = syscall.ECONNRESET
		default:
			panic(cause)
		}
	}()
	err = do()
	return at, err
}

func TestAFaultAtAnyStepOfARemovalOrItsUndoLosesNothing(t *testing.T) {
	modes := []string{"crash", "fail", "full"}
	random := rand.New(rand.NewPCG(14, 1))
	for _, mode := range modes {
		t.Run(mode, func(t *testing.T) {
			h := newHome(t)
			if mode == "full" {
				onOwnFileSystem(t)
			}
			tree := h.livedIn(Request{Path: h.dir + "/disk/a"})
			before := h.portrait(tree)
			// check finds the tree whole, in its place or by an undo. The first look after the fault meets one too.
			check := func(at string, wantRemoved, wantBack bool) {
				t.Logf("at %q", at)
				h.collectGarbage()
				_, _ = withFault(modes[random.IntN(len(modes))], 1+random.IntN(12), func() error { Tidy(t.Context(), time.Now()); return nil })
				h.sh(h.repo, "git worktree prune")
				aside := len(h.steps()) > 0
				if aside == present(tree.Root) || wantRemoved && !aside || wantBack && aside {
					t.Fatalf("it is in place: %v; the steps are %+v", present(tree.Root), h.steps())
				}
				if aside {
					h.must(h.undo())
				}
				h.expect(tree, before)
				if left := h.leftovers(); left != "" || len(List()) != 1 {
					t.Fatalf("%d trees are listed, and this is left: %s", len(List()), left)
				}
			}
			faults := 0
			for n, at := 1, "start"; at != ""; n++ {
				var err error
				at, err = withFault(mode, n, func() error { return h.remove(tree) })
				if (at == "") != (err == nil) {
					t.Fatalf("with a fault at %q the removal says %v", at, err)
				}
				check(at, err == nil, err != nil)
				faults++
			}
			for n, at := 1, "start"; at != ""; n++ {
				var err error
				h.must(h.remove(tree))
				at, err = withFault(mode, n, h.undo)
				check(at, false, err == nil)
				faults++
			}
			if faults < 20 {
				t.Errorf("only %d steps were tried", faults)
			}
		})
	}
}
