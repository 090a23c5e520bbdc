package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

func TestARunSurvivesACrashAndAnUpgradeWithStepsInFlight(t *testing.T) {
	r := start(t)
	flow{top: "agents: [" + scripted(r, "dev", "touch thinking; "+awaitFile("go")+"; echo 'The answer.'") + "]",
		steps: shellStep("first", "echo first >>log; echo kept") + shellStep("slow", "echo slow >>log; "+awaitFile("go")+"; echo late", "dependsOn: first") + `
	- {name: thinks, agent: dev, dependsOn: first, task: Think.}
	- {name: asks, agent: dev, dependsOn: first, task: ask make deploy}` +
			shellStep("last", "echo $SECRET {{steps.first.output}} {{steps.slow.output}} {{steps.thinks.output}} >>log", "dependsOn: [slow, thinks, asks]"),
	}.write(r)
	followed := make(chan rig.Result, 1)
	go func() { followed <- r.With("SECRET=s").Run("workflow", "run", "flow.yaml") }()
	expectFile(r, "log", "first\nslow\n")
	r.Until("the agent to work", func() (string, bool) { return "", exists(r.Path("thinking")) })
	r.Wait("asks", "--for", "waiting")
	r.Wait("thinks", "--for", "working")

	r.Crash()
	r.Must("upgrade")
	expectSteps(r, "running: first=completed slow=running thinks=running asks=running last=pending")
	r.Write("go", "")
	r.Crash()
	r.Must("approve", "asks")
	if result := <-followed; result.Code != 0 || !strings.Contains(result.Stdout, "completed, 5/5 steps") {
		t.Fatalf("%+v", result)
	}
	expectFile(r, "log", "first\nslow\ns kept late The answer.\n")
	expectFile(r, "thinks.log", "prompt \"Think.\"\n")
	expectFile(r, "asks.log", "prompt \"ask make deploy\"\nchose \"Yes\"\n")
}

func TestCrashesAtAnyMomentRepeatNoStepAndNoPrompt(t *testing.T) {
	r := start(t)
	f := flow{top: "agents: [" + scripted(r, "dev", "cat >>log; echo >>log; echo OK") + "]", preflight: `{command: "echo check >>log"}`}
	want, after := "check\n", "[]"
	for i := range 3 {
		command, agent := fmt.Sprint("c", i), fmt.Sprint("a", i)
		f.steps += shellStep(command, "echo "+command+" >>log", "dependsOn: "+after) +
			fmt.Sprintf("\n  - {name: %s, agent: dev, dependsOn: %s, task: %[1]s, verification: {type: custom, value: grep -q OK && echo verified >>log}}", agent, command)
		want, after = want+command+"\n"+agent+"\nverified\n", agent
	}
	f.write(r)
	r.Must("workflow", "run", "-d", "flow.yaml")
	// The pauses are the input: they spread the crashes over every phase of a step.
	for i := 0; i < 12 && runStatus(r).State == wire.ProgressRunning; i++ {
		time.Sleep(time.Duration(i*173%700) * time.Millisecond)
		r.Crash()
	}
	if result := r.Run("workflow", "status", "--follow"); result.Code != 0 || r.File("log") != want {
		t.Errorf("the log is %q after %+v", r.File("log"), result)
	}
	if left := rig.JSON[[]wire.Agent](r, "ls"); len(left) != 3 {
		t.Errorf("only the agents' panes should be left:\n%s", r.Must("ls"))
	}
}

func TestATaskThatACrashLeftInTheComposerIsNotTakenForDone(t *testing.T) {
	r := start(t)
	// The first pane shows what is pasted, and is deaf to Enter.
	r.Write("agent", "#!/bin/sh\nmkdir once && deaf=-no-enter\nexec "+strings.Join(actorCommand(r), " ")+" $deaf")
	flow{top: "agents: [{name: dev, cli: ./agent}]", steps: "\n  - {name: a, agent: dev, task: Think hard.}"}.write(r)
	r.Must("workflow", "run", "-d", "flow.yaml")
	r.Until("the paste", func() (string, bool) { return "", strings.Contains(r.Run("read", "a").Stdout, "❯ Think hard.") })
	r.Crash()
	r.Must("workflow", "status", "--follow")
	if step := runStatus(r).Steps[0]; step.Attempt != 1 || !strings.Contains(stepOutput(r, "a"), "You said 11 bytes.") {
		t.Errorf("%+v gave %q", step, stepOutput(r, "a"))
	}
	expectFile(r, "a.log", "prompt \"Think hard.\"\n")
}

func TestARunWaitsToBeResumedAfterARebootOrAStop(t *testing.T) {
	r := start(t)
	flow{steps: shellStep("first", "echo first >>log") + shellStep("slow", "echo slow >>log; "+awaitFile("go"), "dependsOn: first")}.write(r)
	r.Must("workflow", "run", "-d", "flow.yaml")
	expectFile(r, "log", "first\nslow\n")
	r.PowerCut()
	expectSteps(r, "cancelled: first=completed slow=cancelled")
	expectText(t, r.Must("workflow", "status"), "as by a reboot")
	if left := dormantAgents(r); len(left) > 0 {
		t.Errorf("a step's pane could be resumed without its run: %+v", left)
	}

	follower := r.Open(rig.Host{Cols: 100, Rows: 20}, "workflow", "resume")
	follower.Expect("✓ first", "● slow")
	expectFile(r, "log", "first\nslow\nslow\n")
	r.Must("stop", "--yes")
	follower.Expect("run 1, w: cancelled", "the workspace was stopped")
	r.Write("go", "")
	r.Must("workflow", "resume")
	expectFile(r, "log", "first\nslow\nslow\nslow\n")
}
