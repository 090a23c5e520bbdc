package worktree

import (
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"tiller/config"
	"tiller/session/wire"
)

func TestOnlyIncludedFilesThatGitIgnoresAreCopied(t *testing.T) {
	h := newHome(t)
	h.sh(h.repo, `printf '.env*\n*.key\n' >>.gitignore; git commit -qam more; mkdir -p api local/deep
		printf '\357\273\277# secrets\r\n.env*  \r\n!.env.prod\r\n/local/\r\nnotes\r\na\r\n:*\r\n' >.worktreeinclude
		for f in .env .env.prod api/.env.test local/deep/x notes other.key a :odd.key; do echo new >$f; done`)
	tree := h.tree("a")
	if got, want := h.sh(tree.Root, "grep -rl new --exclude=.git . | LC_ALL=C sort"), "./.env\n./:odd.key\n./api/.env.test\n./local/deep/x\n"; got != want {
		t.Errorf("it has\n%swant\n%s", got, want)
	}
	h.must(h.remove(tree))

	h.sh(h.repo, fmt.Sprintf("cd local; seq %d | xargs touch", maxCopiedFiles))
	var remarks strings.Builder
	if h.make(Request{Dir: h.repo, Branch: "b", Output: &remarks}); !strings.Contains(remarks.String(), "over the limit") {
		t.Errorf("of too many files it says %q", remarks.String())
	}
}

func TestAPortIsFreeAndNoOtherTreesOwn(t *testing.T) {
	h := newHome(t)
	first, second := h.tree("a"), h.tree("b")
	h.must(h.remove(first))
	if taken := takenPorts(); !taken[first.Port] || !taken[second.Port] || first.Port == second.Port {
		t.Errorf("with %d and %d, these are taken: %v", first.Port, second.Port, taken)
	}
	h.must(h.undo())
	if got := Variables(first.Root + "/sub"); len(got) != 1 || got[0] != fmt.Sprint("TILLER_PORT=", first.Port) || Variables(h.repo) != nil {
		t.Errorf("after an undo it has %q", got)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	h.must(err)
	defer listener.Close() //nolint:errcheck // the test is over
	if portIsFree(listener.Addr().(*net.TCPAddr).Port) {
		t.Error("a port in use counts as free")
	}
}

func TestATeardownRunsOnlyForATreeThatGoes(t *testing.T) {
	h := newHome(t)
	defer func(was time.Duration) { teardownTimeout = was }(teardownTimeout)
	teardownTimeout = time.Second
	tree := h.make(Request{Dir: h.repo, Branch: "a", Worktree: config.Worktree{
		Setup: "sleep 600 >/dev/null 2>&1 &", Teardown: "echo down >>$HOME/log; exec sleep 600",
	}})
	var failure error
	terms := Terms{Teardown: Teardown{Failed: func(err error) { failure = err }}}
	h.sh(tree.Root, "touch work")
	h.fails(tree.Remove(h.Context(), NewStep(), terms), "uncommitted")
	h.sh(tree.Root, "rm work")
	h.must(tree.Remove(h.Context(), NewStep(), terms))
	h.fails(failure, "stopped after 1s")
	if left, _ := setUpProcesses(tree.Common, "a").Members(); h.sh(h.dir, "cat log") != "down\n" || len(left) > 0 {
		t.Errorf("it ran %q, and left %v", h.sh(h.dir, "cat log"), left)
	}
}

func TestATrailTellsWhatBecameOfATree(t *testing.T) {
	h := newHome(t)
	const merge, squash = "cd $HOME/repo; git merge -q --no-edit $B", "cd $HOME/repo; git merge -q --squash $B; git commit -qm squashed"
	const catchUp = "(cd $HOME/repo; commit other$N); git merge -q main"
	h.sh(h.repo, "git branch upstream; git branch -qu upstream main")
	for n, c := range []struct {
		script string
		there  Fate
		then   Terms
		gone   Fate
	}{
		{"true", FateEmpty, Terms{}, FateDiscarded},
		{"commit $N; git branch -f upstream HEAD", FateUpstream, Terms{}, FateUpstream},
		{"commit $N", FateWork, Terms{Discard: true}, FateDiscarded},
		{catchUp, FateEmpty, Terms{Discard: true}, FateDiscarded},
		{"commit $N; touch more; " + merge, FateWork, Terms{Discard: true}, FateDiscarded},
		{"commit $N; git reset -q --hard HEAD^", FateEmpty, Terms{Discard: true}, FateDiscarded},
		{"commit $N; " + merge, FateLanded, Terms{}, FateLanded},
		{"commit $N; commit x$N; " + squash, FateLanded, Terms{Discard: true}, FateLanded},
	} {
		tree := h.tree(fmt.Sprint("t", n))
		h.sh(tree.Root, fmt.Sprintf("N=%d B=%s; %s", n, tree.Branch, c.script))
		trail, there, err := tree.trail().Follow(h.Context())
		h.must(err)
		h.must(tree.Remove(h.Context(), NewStep(), c.then))
		trail, gone, err := trail.Follow(h.Context())
		if h.must(err); there != c.there || gone != c.gone {
			t.Errorf("after %q its fate is %d and then %d, want %d and %d", c.script, there, gone, c.there, c.gone)
		}
		if n == 7 {
			h.sh(h.repo, "git reset -q --hard HEAD^")
			if _, fate, _ := trail.Follow(h.Context()); fate != FateLost {
				t.Errorf("after a reset its fate is %d", fate)
			}
		}
	}
}

func TestACheckoutThatACrashLeftWithoutItsRecordIsMadeAgain(t *testing.T) {
	h := newHome(t)
	settings, spec := config.Defaults(), wire.Spec{CLI: "sh", Cwd: wire.Bytes(h.repo), Environ: wire.Convert[wire.Bytes](os.Environ())}
	half := h.make(Request{Dir: h.repo, Branch: "a", Output: io.Discard})
	inside := spec
	inside.Cwd = wire.Bytes(half.Root)
	source, err := FindSource(h.Context(), inside, "", settings)
	if h.must(err); string(source.Dir) != h.repo || source.Base != "main" {
		t.Errorf("from inside a tree the source is %+v", source)
	}
	h.sh(half.Root, "rm a "+half.own+"/"+recordName+"; git worktree lock .")
	_, err = source.Branch(h.Context(), new(spec), Branching{Branch: "a", Settings: settings})
	h.fails(err, "someone else")
	_, err = source.Branch(h.Context(), &spec, Branching{Branch: "a", Settings: settings, Again: true})
	if h.must(err); h.sh(string(spec.Cwd), "cat a; git worktree list | wc -l | tr -d ' '") != "a\n2\n" || !List()[0].MadeBranch {
		t.Error("it is not whole")
	}
}

func TestTheSampleTreeHasItsPortAndItsCommands(t *testing.T) {
	sample, err := os.ReadFile("../../testdata/formats/2/worktree.json")
	h := newHome(t)
	h.must(err)
	tree := h.tree("api")
	h.must(os.WriteFile(tree.own+"/"+recordName, sample, 0o600))
	h.same("its variables", fmt.Sprint(Variables(tree.Root)), "[TILLER_PORT=28771]")
	tree = tree.Tree()
	h.same("its commands", tree.Setup+"; "+tree.teardownCommand(Teardown{Usual: "other"}), "echo set up; echo torn down")
}
