package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/ptyio"
	"tiller/session/wire"
)

// asking holds up its queue, and leaves with status 0 when it is told to, as real agents do.
const asking = `trap 'exit 0' TERM; printf 'Go on? [y/N] '; while :; do sleep 0.05; done`

func queued(r *rig.Rig, name string) (texts []string) {
	for _, p := range rig.JSON[[]wire.Prompt](r, "queue") {
		if p.Name == name {
			texts = append(texts, p.Text)
		}
	}
	return texts
}

func agentNames(r *rig.Rig) (list []string) {
	for _, a := range rig.JSON[[]wire.Agent](r, "ls") {
		list = append(list, a.Name)
	}
	return list
}

// checkFault makes one command meet a fault, and reports whether it came as far as that step.
func checkFault(r *rig.Rig, random *rand.Rand, verb string, fault rig.Fault, n int) (met bool) {
	// Short texts and long ones are stored in different ways.
	text := func() string { return strings.Repeat(fmt.Sprint("w", random.Uint32()), 1+200*random.IntN(2)) }
	first, late := text(), text()
	r.Faulty()
	r.Must("new", "old", "--prompt", first, "--", "sh", "-c", asking)
	r.Wait("old", "--for", "waiting")
	args := map[string][]string{
		"new": {"new", "late", "--prompt", late, "--", "sh", "-c", asking}, "send": {"send", "old", late},
		"stop": {"stop", "--yes"}, "restart": {"restart", "old"},
	}[verb]
	var result rig.Result
	step := r.Inject(fault, n, func() { result = r.Run(args...) })
	if result.Code != 0 && result.Stderr == "" {
		r.T.Errorf("%s at step %d (%s): it failed in silence", fault, n, step)
	}

	// What is on the disk is all that is left.
	if random.IntN(2) == 0 && verb != "stop" && verb != "restart" {
		r.PowerCut()
	} else {
		r.Must("stop", "--yes")
	}
	r.Until("all to be resumed", func() (string, bool) {
		resumed := r.Run("resume")
		return resumed.Stderr, resumed.Code == 0
	})
	want, alsoRight := map[string][]string{"old": {first}}, map[string][]string{"old": {first}}
	switch verb {
	case "new":
		want["late"] = []string{late}
	case "send":
		want["old"] = []string{first, late}
	}
	got := map[string][]string{}
	for _, name := range agentNames(r) {
		got[name] = queued(r, name)
	}
	refused := result.Code != 0 && fmt.Sprint(got) == fmt.Sprint(alsoRight)
	if fmt.Sprint(got) != fmt.Sprint(want) && !refused {
		r.T.Errorf("%s at step %d (%s): it said %+v, and there is %.20v, want %.20v\n%s", fault, n, step, result, got, want, r.Must("log"))
	}
	r.Must("rm", "all")
	r.Must("stop")
	return step != ""
}

func TestWhateverStepFailsWhatWasAcceptedIsKept(t *testing.T) {
	t.Parallel()
	for i, verb := range []string{"new", "send", "stop", "restart"} {
		for _, fault := range []rig.Fault{rig.Crash, rig.OneWrite, rig.FullDisk} {
			t.Run(verb+"/"+string(fault), func(t *testing.T) {
				r, random := start(t), rand.New(rand.NewPCG(uint64(i), uint64(len(fault))))
				n := 1
				for checkFault(r, random, verb, fault, n) && !t.Failed() {
					n++
				}
				if n == 1 {
					t.Error("it met no fault")
				}
			})
		}
	}
}

func TestOnAFullDiskNothingIsAcceptedOrTypedAndItGoesOnAfterwards(t *testing.T) {
	r := start(t)
	r.Faulty()
	startActor(r, "a", "-first", "ask rm -rf build")
	r.Wait("a", "--for", "waiting")
	expectQueued(r, "a", "accepted", "dialog")
	r.Inject(rig.FullDisk, 1, func() {
		r.Fails(1, "no space left on device), so the prompt was not queued", "send", "a", "refused")
		r.Fails(1, "so the agent was not started", "new", "b", "--", "cat")
		r.Fails(1, "so a was not restarted", "restart", "a")
		r.Must("deny", "a")
		r.Until("the prompt to wait for the disk", func() (string, bool) {
			queue := r.Must("queue")
			return queue, strings.Contains(queue, "state to be saved")
		})
		r.Crash()
	})
	expectLog(r, "a", logged("chose", "No"), logged("prompt", "accepted"))
	if got := agentNames(r); !slices.Equal(got, []string{"a"}) {
		t.Errorf("the agents are %q", got)
	}
}

func TestTheNextServerFinishesAStopOrARestart(t *testing.T) {
	const slow = `trap 'touch asked; until [ -e go ]; do sleep 0.05; done; exit 0' TERM; printf 'Go on? [y/N] '; while :; do sleep 0.05; done`
	for _, args := range [][]string{{"stop", "--yes"}, {"restart", "a"}} {
		t.Run(args[0], func(t *testing.T) {
			r := start(t)
			r.Must("new", "a", "--prompt", "waiting", "--", "sh", "-c", slow)
			r.Wait("a", "--for", "waiting")
			server, old := r.Status().ServerPID, r.Agent("a").PID
			command := r.Start(args...)
			r.Until("it to be asked to end", func() (string, bool) {
				_, err := os.Stat(r.Path("asked"))
				return "", err == nil
			})
			_ = syscall.Kill(server, syscall.SIGKILL)
			r.Write("go", "")
			command.Wait()
			r.Until("it to run again", func() (string, bool) {
				r.Must("resume")
				list := rig.JSON[[]wire.Agent](r, "ls")
				return fmt.Sprint(list), len(list) == 1 && list[0].PID != old
			})
			if got := queued(r, "a"); !slices.Equal(got, []string{"waiting"}) {
				t.Errorf("its queue is %q", got)
			}
		})
	}
}

func TestAShutdownThatEndsAnAgentFirstKeepsItsQueue(t *testing.T) {
	r := start(t)
	r.Shell("a", asking)
	r.Wait("a", "--for", "waiting")
	expectQueued(r, "a", "nobody waits for this", "dialog")
	sender := r.Start("send", "a", "--wait", "its sender is told")
	r.Until("both to be queued", func() (string, bool) { return "", r.Agent("a").Queued == 2 })
	status := r.Status()
	_ = syscall.Kill(r.Agent("a").PID, syscall.SIGTERM)
	if code := sender.Wait(); code != 5 {
		t.Errorf("send exits %d and says %q", code, sender.Output())
	}
	_ = syscall.Kill(status.ServerPID, syscall.SIGTERM)
	r.AwaitGone(status.ServerPID)
	r.Must("resume")
	if got := queued(r, "a"); !slices.Equal(got, []string{"nobody waits for this"}) {
		t.Errorf("its queue is %q", got)
	}
}

func TestADamagedPromptFailsAloudAndTheRestGoOn(t *testing.T) {
	r := start(t)
	r.Must("new", "a", "--prompt", strings.Repeat("long ", 500), "--", "sh", "-c", asking)
	r.Must("send", "a", "short")
	r.Must("stop", "--yes")
	texts, _ := filepath.Glob(r.Path(savedAgents + "/*.texts/*"))
	if len(texts) != 1 || os.Truncate(texts[0], 100) != nil {
		t.Fatalf("the texts are %q", texts)
	}
	r.Must("resume")
	r.Until("the log to tell", func() (string, bool) {
		log := r.Must("log")
		return log, strings.Contains(log, "is damaged or missing")
	})
	if got := queued(r, "a"); !slices.Equal(got, []string{"short"}) {
		t.Errorf("its queue is %q", got)
	}
}

func TestANewAgentDoesNotReplaceOneThatHasPromptsWaiting(t *testing.T) {
	r := start(t)
	r.Must("new", "a", "--prompt", "the work", "--", "sh", "-c", asking)
	r.Must("stop", "--yes")
	r.Fails(1, "`tiller resume a --forget`", "new", "a", "--", "cat")
	r.Must("resume", "a", "--forget")
	r.Must("new", "a", "--", "cat")
	if log := r.Must("log", "--json"); !strings.Contains(log, `"detail":"the work","outcome":"cancelled`) {
		t.Errorf("the log is %s", log)
	}
}

func TestResumeGivesNoExplicitVariableAnotherValueUnasked(t *testing.T) {
	r := start(t)
	r.With("DB=prod").Must("new", "a", "--env", "DB=scratch", "--", "sh", "-c", `echo "$DB" >>seen; cat`)
	r.ExpectFile("seen", "scratch\n")
	r.Must("stop", "--yes")
	r.With("DB=prod").Fails(1, "DB has another value in your environment. No value is stored, so run `tiller resume a --env DB=VALUE`", "resume")
	r.Fails(1, "DB is missing from your environment", "resume")
	r.Fails(2, "name the agents", "resume", "--env", "DB=x")
	r.With("DB=scratch").Must("resume")
	r.ExpectFile("seen", "scratch\nscratch\n")
	r.Must("stop", "--yes")
	r.With("DB=prod").Must("resume", "a", "--env", "DB=other")
	r.ExpectFile("seen", "scratch\nscratch\nother\n")
	r.Must("stop", "--yes")
	r.With("DB=scratch").Fails(1, "DB has another value", "resume")
}

func TestResumeStartsNoTwinOfAProcessThatLivesOn(t *testing.T) {
	// Without its variables, it can be known only by its pid and its start.
	for _, prefix := range []string{"", "env -i"} {
		r := rig.New(t)
		r.Shell("a", "trap '' HUP; echo ready; exec "+prefix+" sleep 600")
		r.Wait("a", "--match", "ready")
		status, agent := r.Status(), r.Agent("a")
		t.Cleanup(func() { _ = syscall.Kill(agent.PID, syscall.SIGKILL) })
		r.Until("its pid to be saved", func() (string, bool) {
			saved := r.File(savedAgents + "/" + agent.ID + ".json")
			return saved, strings.Contains(saved, `"pid":`+strconv.Itoa(agent.PID))
		})
		for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGKILL} {
			_, _ = syscall.Kill(status.ServerPID, signal), syscall.Kill(status.KeeperPID, signal)
		}
		r.AwaitGone(status.ServerPID, status.KeeperPID)
		r.Fails(1, fmt.Sprintf("would run twice; let it finish, or end it with `kill %d`", agent.PID), "resume")
		if !ptyio.Alive(agent.PID) {
			t.Fatal("it was ended")
		}
		_ = syscall.Kill(agent.PID, syscall.SIGKILL)
		r.AwaitGone(agent.PID)
		r.Must("resume")
	}
}

func TestEveryAgentThatFitsTheDescriptorsCanBeResumed(t *testing.T) {
	r := start(t)
	if out, err := r.Command(t.Context(), "sh", "-c", "ulimit -n 84; tiller info").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for range 5 {
		r.Must("new", "--", "cat")
	}
	r.Fails(5, "only 84 files, which is enough for 5 agents", "new", "--", "cat")
	keeper := r.Status().KeeperPID
	_ = syscall.Kill(keeper, syscall.SIGKILL)
	r.Until("a new keeper", func() (string, bool) { return "", r.Status().KeeperPID != keeper })
	r.Must("stop", "--yes")
	if list := rig.JSON[[]wire.Resumable](r, "resume", "--list"); len(list) != 5 {
		t.Errorf("it can resume %+v", list)
	}
}

func TestAPolicysStepsAreNotTakenAgainAfterACrash(t *testing.T) {
	r := start(t)
	r.Configure("[[policy]]\non = 'state:failed'\n[[policy.step]]\ndo = 'restart'\ncooldown = '1s'\n[[policy.step]]\ndo = 'notify'\nmax = 2\ncooldown = '1h'\n")
	steps := func(name string) func() (string, bool) {
		return func() (string, bool) {
			var actions []string
			for _, e := range rig.JSON[[]wire.Intervention](r, "log", name) {
				actions = append(actions, e.Action)
			}
			return fmt.Sprint(actions), slices.Equal(actions, []string{"restart", "notify"})
		}
	}
	r.Shell("a", "exit 1")
	r.Until("its first two steps", steps("a"))
	r.Crash()
	r.Shell("b", "exit 1") // by the time of its steps, the new server has looked at both
	r.Until("another agent's steps", steps("b"))
	if saw, ok := steps("a")(); !ok {
		t.Errorf("its steps are now %s", saw)
	}
}

func TestAnUnknownExitStatusIsNoFailureToRestart(t *testing.T) {
	r := start(t)
	r.Write("tiller.toml", "name = 'p'\n[[agent]]\nname = 'a'\ncommand = 'echo run >>runs; until [ -e go ]; do sleep 0.05; done'\nrestart = 'on-failure'\n")
	r.Must("up", "-d")
	keeper := r.Status().KeeperPID
	_ = syscall.Kill(keeper, syscall.SIGKILL)
	r.Until("a new keeper", func() (string, bool) { return "", r.Status().KeeperPID != keeper })
	r.Write("go", "")
	r.Until("it to be in the inbox", func() (string, bool) { return "", strings.Contains(r.Agent("p.a").Problem, "may have succeeded") })
	if runs := r.File("runs"); runs != "run\n" {
		t.Errorf("its runs are %q", runs)
	}
}
