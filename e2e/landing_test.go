package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/session/client"
	"tiller/session/wire"
)

func TestThreeAgentsAreLandedByKeysAlone(t *testing.T) {
	r := reviewed(t)
	r.Write("repo/cart.txt", "empty\n")
	git(r, "repo", "add cart.txt", "commit -m cart")
	r.Write("obey.sh", `p=$(cat); echo "$p" >>"$HOME/told"; case $p in
		*'conflicts with main in cart.txt'*) `+rig.StoryResolve+`;;
		*'notes.txt:1'*'Make this one good.'*'notes.txt:3'*'And this one.'*) `+rig.StoryFix+`;;
		*) sh -c "$p";; esac; sleep 0.3; echo ok`)
	for _, a := range [][2]string{{"one", rig.StoryFirst}, {"two", rig.StorySecond}, {"three", rig.StoryThird}} {
		obedient(r, a[0], "--check", rig.StoryCheck)
		work(r, a[0], a[1])
	}
	term := r.LandingStory(80, 24, "one", "two", "three")
	if got := r.File("repo/cart.txt") + r.File("repo/notes.txt"); got != "both\ngood one\nfine\ngood two\n" || strings.Contains(r.Must("ls"), "tiller/") {
		t.Fatalf("main has %q, or an agent is left", got)
	}

	term.Type("U")
	term.Expect("landed tiller/three on main")
	term.Type("\ry")
	term.Expect("took back the step that landed tiller/three")
	if exists(r.Path("repo/notes.txt")) {
		t.Error("the land was not undone")
	}
}

func TestMarkedAgentsTryOneTaskAndOneIsKept(t *testing.T) {
	r := reviewed(t)
	for _, name := range []string{"good", "poor"} {
		r.Write(name+".sh", "cat >task; echo $QUALITY >answer; sleep 0.3; echo ok")
		r.Must(append([]string{"new", name, "--cwd", "repo", "--role", "agent", "--env", "QUALITY=" + name, "--check", "grep good answer", "--"}, actorCommand(r, "--script", r.Path(name+".sh"))...)...)
	}
	term := r.Console(80, 24, "attach")
	term.Type(prefix + "1" + prefix + "m" + prefix + "2" + prefix + "m" + prefix + ":try\r" + "Do your best\r")
	term.Expect("started 2")
	expectReview(r, "try-1", "passes, merges cleanly")
	expectReview(r, "try-2", "check fails, merges cleanly")
	term.Type(prefix + "C")
	term.Expect("▸ try-1", "passes, merges cleanly", "check fails", "+good", "+poor", "+Do your best")
	term.Type("K")
	term.Expect("Keep try-1", "This ends try-2,")
	term.Type("y")
	term.Expect("discarded try-2", "1 of 1")
	term.Type("Ls")
	term.Expect("squashes it into one commit")
	term.Type("mThe best\ry")
	term.Expect("landed try-1")
	if log := git(r, "repo", "log --format=%s"); log != "The best\nstart\n" || r.File("repo/answer") != "good\n" {
		t.Errorf("the log is %q", log)
	}
}

func TestTheReviewRollsBackTheTurnOnShowAndLandsOnlyWhatWasRead(t *testing.T) {
	r := reviewed(t)
	dir := obedient(r, "a")
	work(r, "a", "echo kept >first")
	work(r, "a", "echo regretted >second")
	term := r.Console(120, 40, "attach")
	term.Type(prefix + "g" + "]")
	term.Expect("[turn 2]", "+ regretted")
	term.Type("R")
	term.Expect("Roll a back to before turn 2?")
	term.Type("y")
	term.Expect("rolled a back")
	if exists(r.Path(dir+"/second")) || !exists(r.Path(dir+"/first")) {
		t.Fatal("the wrong turn was rolled back")
	}
	term.Type("\t")
	term.Expect("[whole]", "+ kept")
	r.Write(dir+"/unread", "x\n")
	term.Type("Ly")
	term.Expect("a has not landed")
	term.Type("r")
	term.Expect("unread")
	term.Type("Ly")
	term.Expect("landed a on main")
}

func TestAStuckAgentIsRolledBackFromTheInbox(t *testing.T) {
	r := reviewed(t)
	dir := obedient(r, "a")
	work(r, "a", "echo kept >first")
	r.Must("send", "a", "loop x")
	r.Wait("a", "--for", "stuck")
	r.Write(dir+"/second", "regretted\n")
	term := r.Console(80, 24, "attach")
	term.Type(prefix + "i")
	term.Expect("R roll back")
	term.Type("R")
	term.Expect("Roll a back to before turn 2?", "It is interrupted")
	term.Type("y")
	term.Expect("rolled a back")
	if exists(r.Path(dir+"/second")) || !exists(r.Path(dir+"/first")) {
		t.Error("the wrong turn was rolled back")
	}
}

func TestTheConsoleOpensAPullRequestOnlyOnAYes(t *testing.T) {
	r := repository(t)
	r = r.With("PATH=" + r.Path("bin") + ":" + os.Getenv("PATH"))
	r.Write("bin/gh", standInGH)
	if err := os.Chmod(r.Path("bin/gh"), 0o700); err != nil {
		t.Fatal(err)
	}
	r.Write("view", `{"state":"OPEN","statusCheckRollup":[{"__typename":"StatusContext","context":"ci/lint","state":"FAILURE"}]}`)
	git(r, ".", "init --bare remote")
	git(r, "repo", "remote add origin "+r.Path("remote"))
	r.Write(inWorktree(r, "a")+"/x", "good")
	term := r.Console(80, 24, "attach")
	term.Type(prefix + "L" + "\r" + "p\r")
	term.Expect("[x] open a pull request", "pushes its branch")
	term.Type("y")
	term.Expect("pull/7", "PR #7 fails")
	if git(r, "repo", "log --format=%s main") != "start\n" {
		t.Error("main has moved")
	}
	term.Type(prefix + ":check\r")
	term.Expect("in the pull request: ci/lint", "H hand back")
}

func TestTheDemosTaskLandsAndTouchesNothingOfTheUsers(t *testing.T) {
	r := repository(t)
	// The home is itself a repository, and with these settings no commit can be made.
	git(r, ".", "init -b main", "commit --allow-empty -m home")
	r.Write(".gitconfig", "[commit]\ngpgsign = true\n[gpg]\nprogram = false\n")
	r.Configure("[review]\ncheck = 'touch ~/checked'\n[worktree]\nsetup = 'touch ~/checked'")
	before := git(r, ".", "for-each-ref") + git(r, ".", "count-objects")
	term := r.Console(120, 40, "demo")
	term.Expect("merges cleanly", "passes")
	term.Type(prefix + "5" + prefix + "g")
	term.Expect("REVIEW", "+ TAX_PERCENT=8")
	term.Type("/TAX_\r" + "cMake it a setting.\rS")
	term.Expect("[delivered] cart.sh:3", "it has worked since", "L land")
	term.Type("Ly")
	term.Expect("landed tax on main")
	term.Detach()
	changed := git(r, ".", "for-each-ref")+git(r, ".", "count-objects") != before
	if left := demoFiles(r); len(left) > 0 || changed || exists(r.Path(".local/share/tiller")) || exists(r.Path("checked")) {
		t.Errorf("the demo left %q, or touched the user's own (the repository: %v)", left, changed)
	}
}

func TestTheDemoRunsWithoutGit(t *testing.T) {
	r := start(t)
	term := r.With("PATH="+filepath.Dir(rig.Binary)).Console(170, 40, "demo")
	term.Expect("4 web", "rm -rf build")
	if strings.Contains(term.Text(), "tax") {
		t.Error("the agent that needs git is there")
	}
	term.Detach()
}

func TestOnlyTheOperatorStartsAnAgentWithAnothersVariables(t *testing.T) {
	r := start(t)
	r.Must("new", "a", "--env", "TOKEN=secret", "--", "cat")
	c := r.Client()
	if err := c.SetDefaults(t.Context(), wire.Defaults{Confined: true, Cwd: wire.Bytes(r.Home)}); err != nil {
		t.Fatal(err)
	}
	_, err := client.Do(t.Context(), c, wire.ReqAddTasks, wire.AddTasks{Texts: []string{"Look"}, Agent: wire.Spec{CLI: "claude"}, Like: r.Agent("a").ID})
	if err == nil || !strings.Contains(err.Error(), "only the operator") {
		t.Errorf("it gives %v", err)
	}
}
