package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

// withBacklog is repository with bin/agent, an actor that runs each prompt as commands. The home's
// files "started" and "prompted" get a line for each of its starts and prompts.
func withBacklog(t *testing.T) *rig.Rig {
	r := repository(t)
	r.Write("repo/.git/info/exclude", "*.log\n")
	r.Write("obey.sh", `p=$(cat); echo "$p" >>"$HOME/prompted"; sh -c "$p"; sleep 0.3; echo ok`)
	r.Write("bin/agent", "#!/bin/sh\necho $TILLER_AGENT >>$HOME/started\nexec "+strings.Join(actorCommand(r, "--script", r.Path("obey.sh")), " "))
	return r
}

func addTask(r *rig.Rig, text string, flags ...string) string {
	r.T.Helper()
	return strings.TrimSpace(r.Must(slices.Concat([]string{"task", "add", "--cwd", "repo", "--role", "agent"}, flags, []string{text, "--", r.Path("bin/agent")})...))
}

func taskStates(tasks []wire.Task) string {
	var states []string
	for _, t := range tasks {
		states = append(states, string(t.State))
	}
	return strings.Join(states, " ")
}

func expectTasks(r *rig.Rig, states string) (tasks []wire.Task) {
	r.T.Helper()
	r.Until("the tasks to be "+states, func() (string, bool) {
		tasks = rig.JSON[[]wire.Task](r, "task", "ls")
		return "", taskStates(tasks) == states
	}, "task")
	return tasks
}

func TestTasksStartInTurnAndAfterThoseThatTheyName(t *testing.T) {
	r := withBacklog(t)
	r.Fails(2, "after --", "task", "add", "--cwd", "repo", "no agent yet")
	r.Must("task", "limit", "1")
	addTask(r, "ask touch first", "--name", "first", "--now")
	r.Wait("first", "--for", "waiting")
	if got := r.Pipe("\ufeff- [ ] touch b\r\n- [x] done\r\n- [ ] touch c\r\n", "task", "add", "--cwd", "repo", "--role", "agent", "-"); got.Stdout != "2\n3\n" {
		t.Fatalf("%+v", got)
	}
	addTask(r, "cat b c >both", "--after", "2,3", "--check", "test -f both")
	r.Must("task", "move", "3")
	r.Fails(2, "neither would ever start", "task", "edit", "2", "--after", "4")
	r.Fails(4, "no task 9", "task", "add", "x", "--cwd", "repo", "--after", "9")
	r.Fails(1, "not in a git repository", "task", "add", "x")
	r.Fails(1, "not found on PATH", "task", "edit", "2", "--", "no-such-agent")
	r.Fails(5, "has started", "task", "edit", "1", "other")
	expectTasks(r, "running queued queued queued") // a dialog frees no slot
	r.Must("discard", "first", "--yes")
	expectTasks(r, "discarded review review queued")
	if got := r.File("prompted"); got != "touch c\ntouch b\n" {
		t.Errorf("the prompts were %q", got)
	}

	r.Must("land", "touch-b", "--yes")
	r.Must("undo", "--yes", rig.JSON[[]wire.UndoStep](r, "undo", "--list")[0].ID)
	if tasks := rig.JSON[[]wire.Task](r, "task"); taskStates(tasks) != "discarded review review queued" {
		t.Fatalf("after the undo they are %s", taskStates(tasks))
	}
	git(r, "repo", "merge -q tiller/touch-b")
	r.Must("discard", "touch-c", "--yes")
	expectTasks(r, "discarded discarded landed queued")
	expectText(t, r.Must("task"), "task 3, which it comes after, was discarded")
	r.Must("task", "retry", "3")
	expectTasks(r, "discarded review landed queued")
	r.Must("land", "touch-c-2", "--keep", "--yes")
	last := expectTasks(r, "discarded landed landed review")[3]
	expectReview(r, *last.Agent, "passes, merges cleanly")
	if dir := r.Agent(*last.Agent).Cwd; !exists(dir+"/b") || !exists(dir+"/c") {
		t.Error("the last task has started without the work of the others")
	}
	expectText(t, r.Must("log"), "task add", "task start", "task retry", "task limit")
}

func TestNoTaskStartsIntoARateLimit(t *testing.T) {
	r := withBacklog(t)
	addTask(r, "limit 4s", "--now")
	r.Wait("limit-4s", "--for", "stuck")
	addTask(r, "touch a")
	expectText(t, r.Must("task"), "waits for the rate limit that limit-4s has met, until")
	r.Must("rm", "limit-4s")
	expectTasks(r, "failed review")
}

func TestARateLimitHoldsAStartInItsSetUpAndOnlyPausesATaskThatMetIt(t *testing.T) {
	r := withBacklog(t)
	r.Configure("[worktree]\ncopy = ['absent']\nsetup = 'case $PWD in */slow) until test -f $HOME/ready; do sleep 0.05; done;; esac'")
	addTask(r, "touch a", "--name", "slow")
	addTask(r, "limit 4s", "--now")
	r.Wait("limit-4s", "--for", "stuck")
	r.Write("ready", "")
	r.Until("the start to be held", func() (string, bool) {
		tasks := r.Must("task")
		return tasks, strings.Contains(tasks, "waits for the rate limit that limit-4s has met")
	})
	expectTasks(r, "review review")
	r.ExpectFile("prompted", "continue\n")
	expectText(t, r.Must("log"), "the rate limit that stopped task 2 has lifted")
	r.ExpectFile(".local/state/tiller/default/server.log", "task 1: nothing to copy matches")
}

func TestNoTaskStartsWhileAnAllowanceIsUsedUp(t *testing.T) {
	r := withScribes(repository(t))
	r.Must("new", "spent", "--env", fmt.Sprint(`ALLOWANCE="used_percent":100,"resets_at":`, time.Now().Add(time.Hour).Unix()), "--", "codex")
	tell(r, "spent", "hello")
	r.Until("the allowance to be read", func() (string, bool) {
		usage := r.Must("usage")
		return usage, strings.Contains(usage, "100%")
	})
	r.Must("task", "add", "--cwd", "repo", "held", "--", "codex")
	r.Must("task", "add", "--cwd", "repo", "free", "--", "claude")
	expectTasks(r, "queued review")
	expectText(t, r.Must("task"), "waits for the rate limit that spent has met, until")
}

func TestTasksKeepTheirEnvironmentWithoutStoringIt(t *testing.T) {
	r := withBacklog(t)
	r.Must("task", "limit", "1")
	secret := r.With("TOKEN=hunter2")
	addTask(secret, "ask", "--name", "first", "--now")
	addTask(secret, "echo $TOKEN >>$HOME/tokens")
	addTask(secret, "echo $OWN >>$HOME/tokens", "--env", "OWN=swordfish")
	r.Wait("first", "--for", "waiting")
	r.Crash()
	r.Must("task", "limit", "2")
	expectTasks(r, "running review queued") // from the first one's agent, which the keeper holds
	r.Must("task", "limit", "0")
	addTask(secret, "echo $TOKEN. >>$HOME/tokens")
	if stored := r.File(".local/state/tiller/default/backlog.json"); strings.Contains(stored, "hunter2") || strings.Contains(stored, "swordfish") {
		t.Errorf("a value is stored: %s", stored)
	}

	r.PowerCut()
	r.Must("task", "limit", "4")
	expectTasks(r, "running review queued queued")
	expectText(t, r.Must("task"), "`tiller resume first`", "`tiller task retry 3 --env OWN=VALUE`", "`tiller resume`")
	expectText(t, r.With("TOKEN=new").Must("resume"), "resumed the backlog, with 1 task")
	r.ExpectFile("tokens", "hunter2\nnew.\n")
	r.Fails(5, "was given OWN", "task", "retry", "3")
	r.Must("task", "retry", "3", "--env", "OWN=again")
	r.ExpectFile("tokens", "hunter2\nnew.\nagain\n")
}

func TestACrashAtEachStepOfAStartStartsTheTaskOnce(t *testing.T) {
	r := withBacklog(t)
	r.Faulty()
	steps := map[string]bool{}
	for n, step := 1, "first"; step != ""; n++ {
		name, text := fmt.Sprint("t", n), fmt.Sprint("touch ", n)
		r.Must("task", "limit", "0")
		id := addTask(r, text, "--name", name)
		step = r.Inject(rig.Crash, n, func() {
			r.Until("the limit to be raised", func() (string, bool) { return "", r.Run("task", "limit", "1").Code == 0 })
			// Its process may run before the server has taken the last step, but is listed only after.
			r.Until("an agent", func() (string, bool) {
				started := strings.Contains(r.File("started"), name+"\n")
				return r.File(".local/state/tiller/default/backlog.json"), started && r.Run("read", name).Code == 0
			})
		})
		if steps[step] = true; steps["take up a process"] {
			step = "" // the later steps are those of any prompt
		}
		r.Wait(name, "--for", "done")
		expectTasks(r, "review")
		if started, prompted := strings.Count(r.File("started"), name+"\n"), strings.Count(r.File("prompted"), text+"\n"); started != 1 || prompted != 1 {
			t.Fatalf("after a crash at step %d it has started %d times, and been prompted %d times", n, started, prompted)
		}
		if trees := git(r, "repo", "worktree list"); strings.Count(trees, "\n") != n+1 || len(rig.JSON[[]wire.Resumable](r, "resume", "--list")) > 0 {
			t.Fatalf("a crash at step %d has left something behind:\n%s", n, trees)
		}
		r.Must("task", "rm", id)
	}
	if !steps["save the backlog"] || !steps["start a process"] || !steps["take up a process"] {
		t.Errorf("the crashes were only at %v", steps)
	}
}

func TestASetUpThatACrashCutsOffIsEndedAndRunAgain(t *testing.T) {
	r := withBacklog(t)
	r.Configure(`[worktree]
setup = 'if test -f $HOME/pid; then ! test -f $HOME/broken || { echo no disk; exit 7; }; else echo $$ >$HOME/pid; exec sleep 600; fi'`)
	addTask(r, "touch a")
	r.ExpectFile("pid", "\n")
	r.Crash()
	expectTasks(r, "review")
	r.AwaitGone(rig.Decode[int](r, r.File("pid")))

	r.Write("broken", "")
	r.Fails(1, "exit status 7; it said: no disk", "task", "add", "--now", "--cwd", "repo", "touch b")
	expectTasks(r, "review failed")
}

func TestAnAgentAddsNoMoreThanItMaySpawn(t *testing.T) {
	r := withBacklog(t)
	r.Configure("[rights]\nmax_spawned = 1")
	git(r, ".", "clone -q repo other")
	r.Must("task", "limit", "0")
	addTask(r, "the operator's")
	script := `for words in "add --cwd ../other a" "add a" "add b" "edit 1 mine" "rm 1" "limit 9" "edit 2 mine"; do tiller task $words; echo "$words=$?" >>../codes; done; sleep 600`
	r.Must("new", "boss", "--cwd", "repo", "--role", "agent", "--", "sh", "-c", script)
	r.ExpectFile("codes", "add --cwd ../other a=5\nadd a=0\nadd b=5\nedit 1 mine=5\nrm 1=5\nlimit 9=5\nedit 2 mine=0\n")
	r.Must("task", "retry", "2", "--now")
	if parent := r.Agent("mine").Parent; parent != r.Agent("boss").ID {
		t.Errorf("its task's agent has the parent %q", parent)
	}
}

func TestAWorktreeHasItsPortAndIsTornDown(t *testing.T) {
	r := repository(t)
	r.Configure("[worktree]\nsetup = 'echo up $TILLER_PORT >>$HOME/life'\nteardown = 'echo down $TILLER_PORT >>$HOME/life; echo no docker; false'")
	say := []string{"--", "sh", "-c", "echo pane $TILLER_PORT >>$HOME/life; cat"}
	r.Must(append([]string{"new", "a", "--worktree", "--cwd", "repo", "--check", "echo check $TILLER_PORT >>$HOME/life"}, say...)...)
	port := strings.Fields(r.File("life"))[1]
	life := func(steps ...string) {
		t.Helper()
		r.ExpectFile("life", strings.Join(steps, " "+port+"\n")+" "+port+"\n")
	}
	life("up", "pane")
	r.Must("restart", "a")
	life("up", "pane", "pane")
	r.Must("check", "a")
	if got := r.Run("discard", "a", "--yes"); got.Code != 0 || !strings.Contains(got.Stderr, "it said: no docker") {
		t.Errorf("%+v", got)
	}
	r.Must("undo", "--yes", rig.JSON[[]wire.UndoStep](r, "undo", "--list")[0].ID)
	r.Must(append([]string{"new", "a", "--worktree", "--cwd", "repo", "--teardown", "echo own $TILLER_PORT >>$HOME/life"}, say...)...)
	life("up", "pane", "pane", "check", "down", "up", "pane")
	r.Must("rm", "a")
	r.Must("worktree", "rm", "a")
	life("up", "pane", "pane", "check", "down", "up", "pane", "own")
}

func TestAnotherHostHasABacklogOfItsOwn(t *testing.T) {
	r, far, _ := twoMachines(t)
	git(far, ".", "init repo")
	git(far, "repo", "-c user.name=t -c user.email=t@example.com commit --allow-empty -m start")
	id := r.With("SECRET=mine").Must("task", "add", "--name", "box/", "--cwd", "~/repo", "--now", "Say it", "--", "sh", "-c", `echo "[$SECRET]" >$HOME/said; cat`)
	far.ExpectFile("said", "[]\n")
	expectText(t, id+r.Must("--host", "box", "task", "add", "--cwd", "~/repo", "--after", "box/1", "Later"), "box/1\nbox/2\n")
	expectText(t, r.Must("task", "edit", "box/2", "Much later")+r.Must("task"), "task box/2: queued; waits for task 1", "box/say", "Much later")
	r.Fails(4, "no task 2", "task", "rm", "2")
}
