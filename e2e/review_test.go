package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

// reviewed is repository with an actor's script that runs a prompt as commands, and notes any that is prose.
func reviewed(t *testing.T) *rig.Rig {
	r := repository(t)
	r.Write("repo/.git/info/exclude", "*.log\n")
	r.Write("obey.sh", `p=$(cat); case $p in [A-Z]*) printf '%s\n--\n' "$p" >>"$HOME/told";; *) sh -c "$p";; esac; sleep 0.3; echo ok`)
	return r
}

// obedient starts such an actor in a worktree, and returns its directory from the home.
func obedient(r *rig.Rig, name string, flags ...string) string {
	r.T.Helper()
	args := append([]string{"new", name, "--worktree", "--cwd", "repo", "--role", "agent"}, flags...)
	r.Must(append(append(args, "--"), actorCommand(r, "--script", r.Path("obey.sh"))...)...)
	return strings.TrimPrefix(r.Agent(name).Cwd, r.Home+"/")
}

func work(r *rig.Rig, name, commands string) {
	r.T.Helper()
	r.Must("send", name, "--wait=done", commands)
}

func expectReview(r *rig.Rig, name, want string) {
	r.T.Helper()
	r.Until(fmt.Sprintf("the review of %s to be %q", name, want), func() (string, bool) {
		got := r.Agent(name).Review.Summary()
		return got, got == want
	}, "read "+name)
}

func TestTwoBranchesThatPassAloneAndFailTogetherDoNotBothLand(t *testing.T) {
	r := reviewed(t)
	r.Configure("[review]\ncheck = 'test -f built && if test -f left -a -f right; then echo both are there; exit 3; fi'\n[worktree]\nsetup = 'touch built'")
	obedient(r, "a")
	b := obedient(r, "b")
	work(r, "a", "echo 1 >left")
	work(r, "b", "echo 2 >right")
	expectReview(r, "a", "passes, merges cleanly")
	expectReview(r, "b", "passes, merges cleanly")
	expectText(t, r.Must("ls")+r.Must("inbox"), "passes, merges cleanly\n", ": passes, merges cleanly")

	r.Fails(5, "add --yes", "land", "a")
	r.Write("repo/api/cart.go", "the operator's edit\n")
	expectText(t, r.Must("land", "a", "--yes"), "landed a on main", "passed after")
	landed := git(r, "repo", "rev-parse main")
	r.Fails(5, "fails on the merged result", "land", "b", "--yes")
	if git(r, "repo", "rev-parse main") != landed || git(r, "repo", "status --porcelain") != " M api/cart.go\n" || exists(r.Path(b+"/left")) {
		t.Fatal("the refused land has left something behind")
	}
	expectReview(r, "b", "check fails, merges cleanly")
	r.Must("review", "b", "--hand-back")
	r.ExpectFile("told", "once your work is merged with main", "both are there")

	expectText(t, inRepo(r, "undo", "--yes"), "status 0", "took back the step that landed tiller/a on main", "restored tiller/a")
	expectReview(r, "b", "passes, merges cleanly")
	r.Wait("b", "--for", "idle")
	r.Must("land", "b", "--squash", "-m", "Add the right one", "--yes")
	if log := git(r, "repo", "log --format=%s"); log != "Add the right one\nstart\n" || r.Must("ls") != "" || exists(r.Path(b)) {
		t.Errorf("the log is %q, or the agent or its worktree is still there", log)
	}
}

func TestAConflictFollowsTheBaseAndIsHandedBack(t *testing.T) {
	r := reviewed(t)
	obedient(r, "a")
	obedient(r, "b")
	work(r, "a", "echo a >api/cart.go")
	work(r, "b", "echo b >api/cart.go")
	expectReview(r, "b", "merges cleanly")
	r.Fails(5, "no conflict and no failed check", "review", "b", "--hand-back")
	r.Must("land", "a", "--yes")
	expectReview(r, "b", "conflicts with main in api/cart.go")
	expectText(t, r.Run("diff", "b", "--stat").Stderr, "main", "api/cart.go")
	r.Fails(5, "conflicts with main in api/cart.go", "land", "b", "--yes")
	r.Must("review", "b", "--hand-back")
	r.ExpectFile("told", "conflicts with main in api/cart.go")

	work(r, "b", "git commit -qam b; git merge main; git add -A")
	expectReview(r, "b", "merges cleanly, 1 to look at")
	expectText(t, r.Must("review", "b"), "conflict markers in api/cart.go:1")
	work(r, "b", "echo both >api/cart.go")
	r.Must("land", "b", "--yes")
	if r.File("repo/api/cart.go") != "both\n" {
		t.Error("the resolution has not landed")
	}
}

func TestAResultCountsOnlyForTheFilesThatItSaw(t *testing.T) {
	r := reviewed(t)
	// It writes a file that git does not ignore, and stops after it has read its input for as long as it is told to.
	dir := obedient(r, "a", "--check", `date +%N >report; x=$(cat x); printf '\033[31msaw %s\033[m\n' $x; echo $x >>"$HOME/runs"; while test -f "$HOME/pause"; do sleep 0.05; done; test $x = good`)
	r.Write("pause", "")
	work(r, "a", "echo good >x")
	r.ExpectFile("runs", "good")
	r.Until("the check to show as running", func() (string, bool) {
		got := r.Agent("a").Review.Summary()
		return got, strings.HasPrefix(got, "checking")
	})
	r.Write(dir+"/x", "bad\n")
	if err := os.Remove(r.Path("pause")); err != nil {
		t.Fatal(err)
	}
	expectReview(r, "a", "check fails, merges cleanly")
	if got := r.Run("check", "a"); got.Code != 1 || !strings.HasPrefix(got.Stdout, "saw bad\n") {
		t.Errorf("%+v", got)
	}
	r.Write(dir+"/x", "good\n")
	expectReview(r, "a", "passes, merges cleanly")
	r.Crash()
	runs := r.File("runs")
	expectReview(r, "a", "passes, merges cleanly")
	if r.File("runs") != runs {
		t.Error("the result did not outlast the crash")
	}
	r.Must("land", "a", "--yes")
	if exists(r.Path("repo/report")) || exists(r.Path(dir)) {
		t.Error("the check's own output has landed, or has kept the worktree")
	}
}

func TestACheckThatHangsIsEndedWithAllThatItStarted(t *testing.T) {
	r := reviewed(t)
	r.Configure("[review]\ncheck_timeout = '1s'")
	inWorktree(r, "a", "--check", `sleep 600 & echo $! >"$HOME/pid"; echo begun; wait`)
	expectText(t, r.Run("check", "a").Stdout, "begun", "timed out")
	var pid int
	if _, err := fmt.Sscan(r.File("pid"), &pid); err != nil {
		t.Fatal(err)
	}
	r.AwaitGone(pid)
}

func TestACheckAndAHookHaveOnlyTheirAgentsRights(t *testing.T) {
	r := reviewed(t)
	r.Write("meddle.sh", `env -i HOME="$HOME" TILLER_TMPDIR="$HOME" "$(command -v tiller)" rm bystander >>"$HOME/$1" 2>&1; true`)
	r.Write("repo/.git/hooks/pre-commit", "#!/bin/sh\nsh \"$HOME/meddle.sh\" hook")
	if err := os.Chmod(r.Path("repo/.git/hooks/pre-commit"), 0o700); err != nil {
		t.Fatal(err)
	}
	r.Shell("bystander", "cat")
	r.Shell("parent", `cd repo; tiller new kid --worktree --check 'sh "$HOME/meddle.sh" check' -- sh -c 'echo 1 >x; cat'
		tiller check kid; tiller check bystander; for verb in land discard 'rollback --turn 1'; do tiller $verb kid --yes; done; echo over; cat`)
	r.Wait("parent", "--match", "(?s)passed after.*may not end or change bystander.*may not act.*may not act.*may not act.*over")
	r.ExpectFile("check", "an agent may not")
	r.Must("land", "kid", "--yes")
	r.ExpectFile("hook", "an agent may not")
	r.Agent("bystander")
}

func TestOnlyAProjectThatWasBroughtUpNamesACheck(t *testing.T) {
	r := reviewed(t)
	r.Write("repo/tiller.toml", "check = 'echo first'\n[[agent]]\nname = 'up'\ncommand = 'sh'\nworktree = true")
	git(r, "repo", "add .", "commit -m project")
	inWorktree(r, "entered")
	r.Fails(5, "has no check", "check", "entered")
	r.Must("up", "-d", "repo")
	dir := strings.TrimPrefix(r.Agent("repo.up").Cwd, r.Home+"/")
	r.Write(dir+"/tiller.toml", "check = 'echo second'")
	expectText(t, r.Must("check", "repo.up"), "first\n", "the check's own file changed: tiller.toml")
}

func TestEachTurnCanBeShownAndRolledBackHoweverItsPromptCame(t *testing.T) {
	r := reviewed(t)
	dir := obedient(r, "a")
	work(r, "a", "echo 1 >one")
	r.Write(dir+"/notes", "the operator's\n")
	r.Must("keys", "a", "--literal", "echo 2 >two; git add -A; git commit -qm two")
	r.Wait("a", "--match", "commit -qm two")
	r.Until("the typed prompt to be taken", func() (string, bool) {
		if !exists(r.Path(dir+"/two")) && r.Agent("a").State != wire.Working {
			r.Must("keys", "a", "Enter")
			r.Run("wait", "a", "--for", "working", "--timeout", "2s")
		}
		return "", exists(r.Path(dir + "/two"))
	}, "read a")
	work(r, "a", "rm one; echo 3 >three")
	for turn, want := range map[string]string{"2": "+1  -0  two\n", "3": "+0  -1  one\n+1  -0  three\n"} {
		if got := r.Must("diff", "a", "--turn", turn, "--stat"); got != want {
			t.Errorf("turn %s changed\n%s\n%s", turn, got, r.Must("review", "a"))
		}
	}
	r.Fails(5, "no snapshot of turn 4", "rollback", "a", "--turn", "4", "--yes")
	r.Must("new", "beside", "--cwd", dir, "--", "cat")
	r.Fails(5, "others share", "rollback", "a", "--turn", "2", "--yes")
	r.Must("rm", "beside")

	r.Crash()
	r.Must("rollback", "a", "--turn", "2", "--yes")
	if status := git(r, dir, "status --porcelain"); status != " D two\n" {
		t.Errorf("after the rollback its status is %q", status)
	}
	expectText(t, inRepo(r, "undo", "--yes"), "status 0", "rolled a back to before turn 2")
	r.Must("discard", "a", "--yes")
	expectText(t, inRepo(r, "undo", "--yes"), "status 0", "restored tiller/a")
	if status := git(r, dir, "status --porcelain"); status != " D one\n?? three\n" {
		t.Errorf("after the undos its status is %q", status)
	}
}

func TestInTheOperatorsCheckoutATurnIsCheckedAndNeverRolledBack(t *testing.T) {
	r := reviewed(t)
	r.Must(append([]string{"new", "a", "--cwd", "repo", "--role", "agent", "--check", "test -f x", "--"}, actorCommand(r, "--script", r.Path("obey.sh"))...)...)
	work(r, "a", "echo 1 >x")
	expectReview(r, "a", "passes")
	expectText(t, r.Must("diff", "a", "--turn", "1"), "+++ b/x")
	for _, verb := range [][]string{{"rollback", "a", "--turn", "1"}, {"land", "a"}, {"discard", "a"}} {
		r.Fails(5, "no worktree of tiller's", append(verb, "--yes")...)
	}
}

func TestAStuckAgentIsOfferedTheTurnBeforeItsLoop(t *testing.T) {
	r := reviewed(t)
	dir := obedient(r, "a")
	work(r, "a", "echo 1 >one")
	r.Must("send", "a", "--wait", "loop")
	r.Write(dir+"/one", "spoilt\n")
	r.Wait("a", "--for", "stuck")
	r.Fails(5, "in the middle of a turn", "land", "a", "--yes")
	expectText(t, r.Must("review", "a"), "`tiller rollback a --turn 2` goes back")
	r.Must("rollback", "a", "--turn", "2", "--yes")
	if r.File(dir+"/one") != "1\n" {
		t.Error("the file is not back")
	}
}

func TestCommentsOutlastACrashAndGoAsOnePrompt(t *testing.T) {
	r := reviewed(t)
	obedient(r, "a")
	statuses := func(want string) {
		r.T.Helper()
		r.Until("the comments to be "+want, func() (got string, ok bool) {
			for _, c := range rig.JSON[[]wire.Comment](r, "comment", "a") {
				got += fmt.Sprintf("[%s]", c.Status)
			}
			return got, got == want
		})
	}
	r.Must("comment", "a", "--on", "api/cart.go:1-2", "Round here.")
	r.Must("comment", "a", "--on", "api/cart.go", "a slip")
	r.Must("comment", "a", "--edit", "2", "Split \x1b[31mthis.")
	r.Fails(2, "no range", "comment", "a", "--on", "x:5-2", "backwards")
	r.Crash()

	r.Must("send", "a", "ask make clean")
	r.Wait("a", "--for", "waiting")
	sent := rig.JSON[[]wire.Prompt](r, "comment", "a", "--send")[0]
	statuses("[queued][queued]")
	r.Fails(5, "cancel that", "comment", "a", "--rm", "1")
	r.Must("queue", "rm", fmt.Sprint(sent.ID))
	statuses("[][]")

	r.Must("comment", "a", "--send")
	r.Crash()
	r.Fails(5, "no comments to send", "comment", "a", "--send")
	r.Must("approve", "a")
	statuses("[delivered][delivered]")
	r.ExpectFile("told", "--")
	if want := "Please address these review comments on your changes.\n\n1. api/cart.go:1-2\nRound here.\n\n2. api/cart.go\nSplit [31mthis.\n--\n"; r.File("told") != want {
		t.Errorf("it was told %q", r.File("told"))
	}
}

func TestCountGivesOneTaskToAgentsInNewWorktrees(t *testing.T) {
	r := reviewed(t)
	git(r, "repo", "branch tiller/try-2")
	r.Fails(2, "not from 1 to", "new", "--count", "0", "--", "sh")
	if names := r.Must("new", "try", "--count", "2", "--cwd", "repo", "--check", "grep -q 3 who", "--prompt", "echo $TILLER_AGENT >who", "--", "sh"); names != "try-1\ntry-3\n" {
		t.Fatalf("it started %q", names)
	}
	expectReview(r, "try-1", "check fails, merges cleanly")
	expectReview(r, "try-3", "passes, merges cleanly")
}

func TestTurnsAreNumberedAsTheTranscriptHasThem(t *testing.T) {
	r := withScribes(reviewed(t))
	r.Must("new", "a", "--worktree", "--cwd", "repo", "--", "claude")
	dir := strings.TrimPrefix(r.Agent("a").Cwd, r.Home+"/")
	for _, prompt := range []string{"first", "secret", "second"} { // the transcript lacks the one in the middle
		tell(r, "a", prompt)
		r.Write(dir+"/"+prompt, "made\n")
	}
	expectPrompts(r, "a", "first", "second")
	if got := r.Must("diff", "a", "--turn", "2", "--stat"); got != "+1  -0  second\n" {
		t.Errorf("turn 2 changed\n%s\n%s", got, r.Must("review", "a"))
	}
}

func TestUnseenIsWhatHasChangedSinceTheDiffThatWasRead(t *testing.T) {
	r := repository(t)
	dir := inWorktree(r, "a")
	r.Write(dir+"/read", "1\n")
	tree := rig.JSON[wire.Diff](r, "diff", "a").Tree
	r.Write(dir+"/unread", "2\n")
	c, agent := r.Client(), wire.Target{Name: "a"}
	if err := c.MarkSeen(t.Context(), wire.MarkSeen{Target: agent, Tree: tree}); err != nil {
		t.Fatal(err)
	}
	git(r, "repo", "gc --prune=now")
	d, err := c.ReadDiff(t.Context(), wire.ReadDiff{Target: agent, Unseen: true})
	if err != nil || len(d.Files) != 1 || d.Files[0].Path != "unread" {
		t.Errorf("%+v, %v", d, err)
	}
	if _, err := c.Land(t.Context(), wire.Land{Target: agent, Tree: tree}); wire.AsError(err).Code != wire.CodeRefused {
		t.Errorf("landing more than was read gave %v", err)
	}
}

func TestAttemptsAtOneTaskOverlapOnlyWithOthers(t *testing.T) {
	r := repository(t)
	r.Must("new", "try", "--count", "2", "--cwd", "repo", "--", "sh")
	inWorktree(r, "try-9")
	for _, name := range []string{"try-1", "try-2", "try-9"} {
		r.Write(strings.TrimPrefix(r.Agent(name).Cwd, r.Home)+"/api/cart.go", name)
	}
	if warned := r.Run("diff", "try-1").Stderr; strings.Contains(warned, "try-2") || !strings.Contains(warned, "try-9 has also changed") {
		t.Errorf("it warned: %s", warned)
	}
}

func TestWorkStaysInTheInboxUntilItLandsOrIsDismissed(t *testing.T) {
	r := reviewed(t)
	obedient(r, "api")
	term := r.Console(100, 30)
	lookAt := func(commands string) {
		work(r, "api", commands)
		term.Type(prefix + "1")
		term.Expect("not landed")
		if state, inbox := r.Agent("api").State, r.Must("inbox"); state != wire.Idle || !strings.Contains(inbox, "api") {
			t.Fatalf("it is %s, and the inbox has %q", state, inbox)
		}
	}
	expectEmpty := func() {
		r.Until("an empty inbox", func() (string, bool) {
			inbox := r.Must("inbox")
			return inbox, inbox == ""
		})
	}
	lookAt("echo one >new")
	r.Must("ack", "api")
	expectEmpty()
	term.ExpectGone("not landed")
	lookAt("echo two >new")
	r.Must("land", "api", "--keep", "--yes")
	expectEmpty()
}

func TestATurnIsNeverShownOrRolledBackByASnapshotOfAnotherMoment(t *testing.T) {
	r := reviewed(t)
	r.Configure("[review]\nsnapshot_size = '1MB'")
	dir := obedient(r, "a")
	// The filter makes git slow, once, before it reads the file that the turn is to change.
	r.Write(".gitconfig", r.File(".gitconfig")+"[filter \"slow\"]\nclean = \"if rm $HOME/slow 2>/dev/null; then sleep 3; fi; cat\"\n")
	r.Write("repo/.git/info/attributes", "a.slow filter=slow\n")
	work(r, "a", "echo 1 >a.slow; echo before >z")
	r.Must("review", "a")
	r.Write("slow", "")
	work(r, "a", "echo after >z")
	expectText(t, r.Must("diff", "a", "--turn", "2"), "-before\n+after\n")

	for n := range 9 {
		r.Write(fmt.Sprint(dir, "/bulk/", n), strings.Repeat("x", 120_000))
	}
	work(r, "a", "rm -r bulk; echo third >z")
	r.Fails(5, "turn 3 of a began before its files could be kept", "diff", "a", "--turn", "2")
	r.Fails(5, "turn 3 of a began before its files could be kept", "rollback", "a", "--turn", "3", "--yes")
	r.Must("rollback", "a", "--turn", "2", "--yes")
	r.ExpectFile(dir+"/z", "before")
}
