package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

// inRepo runs tiller in the repository, and returns its exit status and all that it printed.
func inRepo(r *rig.Rig, args ...string) string {
	cmd := r.Command(r.T.Context(), rig.Binary, args...)
	cmd.Dir = r.Path("repo")
	out, _ := cmd.CombinedOutput() // the status tells of a failure
	return fmt.Sprintf("status %d: %s", cmd.ProcessState.ExitCode(), out)
}

// leftWithNotes returns a worktree with no agent, in which git ignores the file named built.
func leftWithNotes(r *rig.Rig, name string) (notes string) {
	notes = inWorktree(r, name) + "/built"
	r.Write(notes, "notes of "+name)
	r.Must("rm", name)
	return notes
}

func TestUndoGoesBackOneCommandAtATime(t *testing.T) {
	r := repository(t)
	a, b, c := leftWithNotes(r, "a"), leftWithNotes(r, "b"), leftWithNotes(r, "c")
	r.Must("worktree", "rm", "a")
	r.Must("worktree", "clean")
	if listing := r.Run("worktree", "--json"); listing.Stdout+listing.Stderr != "[]\n" {
		t.Errorf("%+v", listing)
	}
	expectText(t, r.Run("worktree").Stderr, "3 removed worktrees (0.")
	expectText(t, inRepo(r, "undo", "--list"), "removed tiller/b, tiller/c\n", "removed tiller/a\n")
	expectText(t, inRepo(r, "undo"), "status 5", "add --yes")
	r.Fails(5, "not in a git repository", "undo", "--yes")
	git(r, ".", "init other")
	r.Shell("meddler", "cd other; tiller undo --yes; cd ../repo; tiller undo --yes; tiller worktree purge --yes; echo over; cat")
	r.Wait("meddler", "--match", "(?s)nothing to undo.*may not act.*may not act.*over")

	expectText(t, inRepo(r, "undo", "--yes"), "status 0", "restored tiller/b", "restored tiller/c")
	if r.File(b)+r.File(c) != "notes of bnotes of c" || exists(r.Path(a)) {
		t.Error("it was not just the last step that was taken back")
	}
	asked := r.Open(rig.Host{Cols: 120, Rows: 10}, "undo", rig.JSON[[]wire.UndoStep](r, "undo", "--list")[0].ID)
	asked.Expect("Bring back tiller/a")
	asked.Type("y\r")
	if asked.Wait() != 0 || r.File(a) != "notes of a" {
		t.Errorf("it shows %s", asked.Text())
	}
	expectText(t, inRepo(r, "undo", "--yes"), "status 5", "nothing to undo")

	r.Must("worktree", "clean")
	inWorktree(r, "b")
	expectText(t, inRepo(r, "undo", "--yes"), "status 5", "tiller/b is not back", "is taken", "restored tiller/a, tiller/c")
	r.Must("stop", "--yes")
	r.Fails(5, "add --yes", "worktree", "purge")
	expectText(t, r.Must("worktree", "purge", "--yes"), "purged 1 removed worktree")
	if left := r.Must("undo", "--list") + git(r, "repo", "for-each-ref refs/tiller"); left != "" {
		t.Errorf("this is left: %s", left)
	}
}

func TestAWorktreeIsKeptForWhoeverWillRunInItAgain(t *testing.T) {
	r := repository(t)
	t.Cleanup(func() { r.Run("stop", "--yes", "-w", "other") })
	r.Must("new", "a", "-w", "other", "--worktree", "--cwd", "repo", "--", "sh")
	r.Must("stop", "--yes", "-w", "other")
	r.Fails(5, "a of workspace other runs or can be resumed in it", "worktree", "rm", "a")
	r.Must("resume", "-w", "other", "--forget", "a")
	const damaged = ".local/state/tiller/other/agents/0badf11e.json"
	r.Write(damaged, `{"v":1,"na`)
	r.Fails(1, "cannot tell whether an agent of workspace other needs it", "worktree", "clean")
	if err := os.Remove(r.Path(damaged)); err != nil {
		t.Fatal(err)
	}
	r.Must("worktree", "clean")

	// It is either running or between two runs whenever we ask, until the policy gives up after some seconds.
	r.Write("repo/tiller.toml", "[[agent]]\nname = 'flaky'\ncommand = 'false'\nworktree = true\nrestart = 'always'")
	r.Must("up", "-d", "repo/tiller.toml")
	r.Until("a refusal between two runs", func() (string, bool) {
		said := r.Run("worktree", "clean").Stderr
		return said, strings.Contains(said, "about to be restarted")
	})
	r.Must("down", "repo/tiller.toml")

	flow{steps: "\n  - {name: tree, type: worktree, branch: flow}" + shellStep("a", "test -e ~/mended", "dependsOn: tree", "workdir: tree")}.write(r)
	r.Fails(1, "step a failed", "workflow", "run", "flow.yaml", "--cwd", "repo")
	r.Fails(5, "run 1 of a workflow in workspace default can be resumed in it", "worktree", "clean")
	r.Must("worktree", "rm", "flow")
	expectText(t, inRepo(r, "undo", "--yes"), "restored flow")
	r.Write("mended", "")
	r.Must("workflow", "resume")
	expectText(t, r.Must("worktree", "clean"), "removed flow")
}

func TestAServerThatDiesInARemovalPutsTheWorktreeBack(t *testing.T) {
	r := repository(t)
	r.Faulty()
	notes := leftWithNotes(r, "a")
	var tried []string
	for n := 1; ; n++ {
		var result rig.Result
		step := r.Inject(rig.Crash, n, func() { result = r.Run("worktree", "clean") })
		if step == "" {
			break
		}
		tried = append(tried, step)
		if listing := r.Must("worktree"); result.Code == 0 || !strings.Contains(listing, "tiller/a") || r.File(notes) != "notes of a" {
			t.Fatalf("after a crash at %q: %+v, and the worktrees are %s", step, result, listing)
		}
	}
	expectText(t, strings.Join(tried, ", "), "move the files aside", "finish the removal")
	expectText(t, inRepo(r, "undo", "--yes"), "restored tiller/a")
}

func TestAPipedDiffHasBinaryFilesAndATerminalOnlyTheirNames(t *testing.T) {
	r := repository(t)
	r.Write(inWorktree(r, "a")+"/logo.png", "a\x00\xff")
	r.Write("patch", r.Must("diff", "a"))
	git(r, "repo", "apply ../patch")
	shown := r.Open(rig.Host{Cols: 80, Rows: 30}, "diff", "a")
	shown.Wait()
	if r.File("repo/logo.png") != "a\x00\xff" || !strings.Contains(shown.Text(), "Binary files") {
		t.Errorf("the file is %q, and a terminal shows %s", r.File("repo/logo.png"), shown.Text())
	}
}
