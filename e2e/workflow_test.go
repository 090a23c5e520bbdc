package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

// flow is a workflow's file. Its steps are list items, and may be indented by tabs.
type flow struct{ swarm, top, preflight, steps string }

func (f flow) write(r *rig.Rig) {
	r.Write("flow.yaml", strings.ReplaceAll(fmt.Sprintf("version: '1.0'\nname: n\nswarm: {pattern: dag%s}\n%s\nworkflows:\n- name: w\n  preflight: [%s]\n  steps:%s\n",
		strings.TrimSuffix(", "+f.swarm, ", "), f.top, f.preflight, f.steps), "\t", "  "))
}

// shellStep is a step that runs a command, with more of its keys in flow style.
func shellStep(name, command string, more ...string) string {
	return fmt.Sprintf("\n  - {%s}", strings.Join(append([]string{fmt.Sprintf("name: %s, type: deterministic, command: %q", name, command)}, more...), ", "))
}

// scripted declares an interactive agent that answers each prompt by a shell script.
func scripted(r *rig.Rig, name, script string) string {
	r.Write(name+".sh", script)
	return fmt.Sprintf("{name: %s, cli: %s}", name, strings.Join(actorCommand(r, "-script", r.Path(name+".sh")), " "))
}

// awaitFile is a shell command.
func awaitFile(name string) string { return "until [ -e " + name + " ]; do sleep 0.02; done" }

func expectFile(r *rig.Rig, name, want string) {
	r.T.Helper()
	r.Until(fmt.Sprintf("%s to hold %.200q", name, want), func() (string, bool) { return r.File(name), r.File(name) == want })
}

func runStatus(r *rig.Rig) wire.Run { return rig.JSON[wire.Run](r, "workflow", "status") }

func stepStates(run wire.Run) string {
	text := string(run.State) + ":"
	for _, s := range run.Steps {
		text += " " + s.Name + "=" + string(s.State)
	}
	return text
}

func expectSteps(r *rig.Rig, want string) {
	r.T.Helper()
	r.Until(want, func() (string, bool) { return "", stepStates(runStatus(r)) == want }, "workflow status")
}

// awaitPane waits for a step's pane, which opens some time after its run has begun.
func awaitPane(r *rig.Rig, name string) {
	r.T.Helper()
	r.Until("the pane "+name, func() (string, bool) {
		result := r.Run("read", name)
		return result.Stderr, result.Code == 0
	})
}

func stepOutput(r *rig.Rig, step string) string {
	return r.Must("workflow", "status", "--output", step)
}

func expectText(t testing.TB, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%.3000s", want, got)
		}
	}
}

func sample(t *testing.T, name string) string {
	path, _ := filepath.Abs(filepath.Join("../../shared/workflows", name))
	if _, err := os.Stat(path); err != nil {
		t.Skip("Agent Relay's sample workflows are not in ../shared/workflows")
	}
	return path
}

func TestTheSamplesGiveTheirWavesAndThePipelineRuns(t *testing.T) {
	r := start(t)
	var waves map[string][][]string
	if data, err := os.ReadFile(sample(t, "waves.json")); err != nil || json.Unmarshal(data, &waves) != nil || len(waves) != 4 {
		t.Fatal(err, waves)
	}
	// Three of these commit and push. Were a dry run to start one, it would find no program.
	bare := r.With("PATH=" + r.Path("nothing"))
	for name, want := range waves {
		if got := rig.JSON[struct{ Waves [][]string }](bare, "workflow", "run", "--dry-run", sample(t, name)).Waves; !reflect.DeepEqual(got, want) {
			t.Errorf("%s has the waves %q, want %q", name, got, want)
		}
	}
	if started, _ := filepath.Glob(r.Path(".local/state/tiller/*")); len(started) > 0 {
		t.Errorf("a dry run left %q", started)
	}

	r.Write("packages/sdk/src/client.ts", "")
	draft := sample(t, "streaming-draft.yaml")
	report := r.Must("workflow", "validate", draft)
	if expectText(t, report, "streaming-draft.yaml:60: warning", "there is no relay-pty/", "there is no packages/wrapper/", "barriers is not supported"); strings.Contains(report, "client.ts") {
		t.Error("a path that exists was named")
	}
	if strict := r.Run("workflow", "validate", "--strict", draft); strict.Code != 1 || !strings.Contains(strict.Stdout, ":60: error") {
		t.Errorf("%+v", strict)
	}

	r.Must("workflow", "run", "--strict", sample(t, "pipeline.yaml"))
	if got := stepOutput(r, "transform") + stepOutput(r, "verify"); got != "HELLO FROM STEP ONE\nVALUE=42\nPIPELINE_OK\n" {
		t.Errorf("it gave %q", got)
	}
}

func TestAStepsOutputIsNeverRun(t *testing.T) {
	r := start(t)
	const hostile = "it's \"x\" $(touch ran) `touch ran` {{v}} \\\nEOF\ntouch ran; '; touch ran; ' * \x1b]0;t\a\xff"
	r.Write("hostile", hostile+"\n")
	const value = "{{steps.a.output}}"
	flow{steps: shellStep("a", "cat hostile") +
		shellStep("b", strings.ReplaceAll("printf '%s|' @ \"@\" '@' {{v}} >got; cat >>got <<EOF\n@\nEOF\ncat >>got <<'EOF'\n$x @\nEOF", "@", value), "dependsOn: a") +
		shellStep("big", "head -c 3000000 /dev/zero | tr '\\0' '\\r'; echo end") +
		shellStep("count", "printf %s {{steps.big.output}} | tail -c 3", "dependsOn: big"),
	}.write(r)
	r.Fails(2, "add --var v=", "workflow", "run", "flow.yaml")
	r.Must("workflow", "run", "flow.yaml", "--var", "v="+hostile)
	expectFile(r, "got", strings.Repeat(hostile+"|", 4)+hostile+"\n$x "+hostile+"\n")
	if _, err := os.Stat(r.Path("ran")); err == nil || stepOutput(r, "count") != "end" {
		t.Error("the output was run, or a long one lost its end")
	}
	expectText(t, stepOutput(r, "big"), "1951428 bytes are left out")

	flow{steps: shellStep("a", "echo ../..") + shellStep("b", "touch ran", "dependsOn: a", `cwd: "`+value+`"`)}.write(r)
	r.Fails(1, "outside the run's directory", "workflow", "run", "flow.yaml")
	flow{steps: shellStep("a", "touch ran") + shellStep("b", "sh -c 'echo "+value+"'", "dependsOn: a")}.write(r)
	if result := r.Run("workflow", "run", "flow.yaml"); result.Code != 1 || !strings.Contains(result.Stdout, "flow.yaml:10: error: "+value+" would not stay text") || exists(r.Path("ran")) {
		t.Errorf("%+v", result)
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestAStepStartsWhenItsOwnDependenciesEndAndThereIsRoom(t *testing.T) {
	r := start(t)
	flow{swarm: "maxConcurrency: 2", steps: shellStep("slow", awaitFile("go")) + shellStep("quick", "true") +
		shellStep("next", awaitFile("go"), "dependsOn: quick") + shellStep("third", "true", "dependsOn: quick") + shellStep("last", "true", "dependsOn: [slow, third]"),
	}.write(r)
	if id := r.Must("workflow", "run", "-d", "flow.yaml"); id != "1\n" {
		t.Errorf("it printed %q", id)
	}
	expectSteps(r, "running: slow=running quick=completed next=running third=pending last=pending")
	r.Fails(5, "run 1 of this workflow is still going", "workflow", "run", "flow.yaml")
	r.Write("go", "")
	expectText(t, r.Must("workflow", "status", "flow.yaml", "--follow"), "run 1, w: completed, 5/5 steps")
	if left := r.Must("ls"); left != "" {
		t.Errorf("commands that passed left panes:\n%s", left)
	}
}

func TestVerificationReallyVerifies(t *testing.T) {
	r := start(t)
	verify := func(kind, value string) string {
		return fmt.Sprintf("verification: {type: %s, value: %q}", kind, value)
	}
	flow{top: "errorHandling: {strategy: continue, retryDelayMs: 0}\nagents: [{name: parrot, cli: echo, preset: worker}]",
		steps: shellStep("text", "echo TRÈS; echo BIEN", verify("output_contains", "TRE\u0300S BIEN")) + shellStep("stderr", "echo OK >&2", verify("output_contains", "OK")) +
			shellStep("file", "touch made", verify("file_exists", "made")) + shellStep("nofile", "true", verify("file_exists", "absent")) +
			shellStep("code", "exit 3", verify("exit_code", "3")) + shellStep("nocode", "true", verify("exit_code", "3")) +
			shellStep("custom", "echo 42", verify("custom", "grep -q 42")) + shellStep("nocustom", "echo 41", verify("custom", "grep -q 42")) +
			shellStep("allowed", "exit 1", "failOnError: false") + shellStep("signal", "kill -KILL $$", "failOnError: false") +
			shellStep("slow", "sleep 100", "timeoutMs: 200") + shellStep("after", "true", "dependsOn: slow") +
			shellStep("third", "echo >>tries; [ $(wc -l <tries) = 3 ]", "retries: 5") +
			"\n  - {name: echo, agent: parrot, task: Say DONE., " + verify("output_contains", "DONE") + "}",
	}.write(r)
	result := r.Run("workflow", "run", "flow.yaml")
	expectSteps(r, "failed: text=completed stderr=failed file=completed nofile=failed code=completed nocode=failed custom=completed nocustom=failed "+
		"allowed=completed signal=failed slow=failed after=skipped third=completed echo=failed")
	expectText(t, result.Stdout, "timed out after 200ms", "ended by SIGKILL", "attempt 3 of 6", "it depends on slow", "absent does not exist")
	if result.Code != 1 || r.File("tries") != "\n\n\n" || r.Agent("slow").State != wire.Exited {
		t.Errorf("%+v", result)
	}
}

func TestARunIsResumedWithoutRepeatingFinishedSteps(t *testing.T) {
	r := start(t)
	f := flow{preflight: `{command: "echo check >>log; cat dirt", failIf: non-empty, description: no dirt}`}
	steps := func(gate string) string {
		return shellStep("first", "echo first >>log; echo kept") + shellStep("side", "touch began; "+awaitFile("go"), "dependsOn: first") +
			shellStep("gate", awaitFile("began")+"; "+gate, "dependsOn: first") + shellStep("last", "echo {{steps.first.output}} >>log", "dependsOn: [gate, side]")
	}
	f.steps = steps("echo broken >&2; exit 7")
	f.write(r)
	r.Write("dirt", "mud")
	r.Fails(1, `the preflight check "no dirt" failed: its output "mud"`, "workflow", "run", "flow.yaml")
	r.Write("dirt", "")
	r.Fails(1, "step gate failed: exit status 7: broken", "workflow", "resume")
	expectSteps(r, "failed: first=completed side=cancelled gate=failed last=skipped")
	expectText(t, r.Must("inbox"), "gate: exited (7)", "its step of run 1 failed: exit status 7: broken")
	expectText(t, r.Must("ls"), "  $ until [ -e began ]")

	f.steps = steps("true")
	f.write(r)
	r.Must("workflow", "resume", "-d", "flow.yaml")
	expectSteps(r, "running: first=completed side=running gate=completed last=pending")
	r.Must("workflow", "cancel")
	expectSteps(r, "cancelled: first=completed side=cancelled gate=completed last=skipped")
	r.Fails(5, "is not running", "workflow", "cancel", "1")
	r.Must("workflow", "resume", "-d", "1")
	r.Must("stop", "--yes")
	expectText(t, r.Must("workflow", "status"), "cancelled", "the workspace was stopped")
	r.Write("go", "")
	r.Must("workflow", "resume")
	expectFile(r, "log", "check\ncheck\nfirst\nkept\n")
	r.Fails(5, "nothing to resume", "workflow", "resume")
	r.Fails(1, "has no run 9", "workflow", "status", "9")
}

func TestAnAgentStepWaitsInTheInboxAndGivesOnlyItsAnswer(t *testing.T) {
	r := start(t)
	flow{top: "agents: [" + scripted(r, "dev", "echo 'Two lines,'; grep -c 'You chose: Yes'") + "]", steps: `
	- {name: asks, agent: dev, task: ask make deploy}
	- {name: reads, agent: dev, dependsOn: asks, task: "Note {{steps.asks.output}}"}`,
	}.write(r)
	r.Must("workflow", "run", "-d", "flow.yaml")
	console := r.Console(120, 30)
	console.Expect("RUN 1 w", "0/2", "◆ asks", "○ reads")
	console.Type(prefix + "f")
	console.Expect("needs you", "it asks: Would you like to run this command? make deploy", "x cancel it")
	expectText(t, r.Must("inbox"), "make deploy")
	r.Must("approve", "asks")
	console.Expect("run 1, w: completed, 2/2 steps")
	if got := stepOutput(r, "reads"); got != "Two lines,\n1" {
		t.Errorf("its output is %q", got)
	}
	if a := r.Agent("reads"); a.State != wire.Exited || *a.Project != "w" {
		t.Errorf("%+v", a)
	}
}

func TestAnAgentThatStopsShortIsNudgedAndThenGivenUpOn(t *testing.T) {
	r := start(t)
	flow{swarm: "idleNudge: {nudgeAfterMs: 50, escalateAfterMs: 50, maxNudges: 1}",
		top: "errorHandling: {strategy: continue}\nagents: [" + scripted(r, "slow", "grep -q 'You have stopped' && echo FINISHED || echo half") + ", " + scripted(r, "parrot", "cat") + "]",
		steps: `
	- {name: nudged, agent: slow, task: Say FINISHED., verification: {type: output_contains, value: FINISHED}}
	- {name: echoes, agent: parrot, task: Say FINISHED., verification: {type: output_contains, value: FINISHED}}
	- {name: dies, agent: slow, task: crash}
	- {name: hangs, agent: slow, task: hang, timeoutMs: 1500}`,
	}.write(r)
	result := r.Run("workflow", "run", "flow.yaml")
	expectText(t, result.Stderr, `step echoes failed: verification failed: the output does not contain "FINISHED"`, "step dies failed: exit status 3", "step hangs failed: timed out")
	if got := stepOutput(r, "nudged"); got != "half\n\nFINISHED" || strings.Count(r.File("echoes.log"), "prompt ") != 2 {
		t.Errorf("it gave %q, and the other got %s", got, r.File("echoes.log"))
	}
	expectText(t, r.Must("inbox"), "echoes: stopped short", `does not contain "FINISHED"`, "dies", "failed: timed out after 1.5s")
}

func TestTheOperatorIsToldOfAStepThatStopsShortOrCannotStart(t *testing.T) {
	r := start(t)
	r.Configure("[notify]\non = ['failed']\ncommand = ['sh', '-c', 'cat >>" + r.Path("told") + "']")
	flow{swarm: "idleNudge: {maxNudges: 0}", top: "errorHandling: {strategy: continue}\nagents: [" + scripted(r, "slow", "grep -q more && echo FINISHED || echo half") + "]",
		steps: "\n  - {name: short, agent: slow, task: Work., verification: {type: custom, value: grep -q FINISHED}}" +
			shellStep("lost", "true", "cwd: nowhere") + shellStep("wrong", "echo 41", "verification: {type: output_contains, value: 42}"),
	}.write(r)
	r.Must("workflow", "run", "-d", "flow.yaml")
	problems := []string{"send it a prompt within 2m,", "nowhere", "step of run 1 failed: verification failed"}
	for _, problem := range problems {
		r.Until("a notification of "+problem, func() (string, bool) { return r.File("told"), strings.Contains(r.File("told"), problem) })
	}
	expectText(t, r.Must("inbox"), "short: stopped short", "lost: exited (1)", "wrong: exited (0)")
	r.Must("send", "short", "more")
	expectSteps(r, "failed: short=completed lost=failed wrong=failed")
	if r.Must("ack", "lost,wrong"); r.Must("inbox") != "" {
		t.Errorf("the inbox still has:\n%s", r.Must("inbox"))
	}
}

func TestOneShotAgentsGetTheirOwnFlagsAndLongTasksOnStandardInput(t *testing.T) {
	r := start(t)
	for _, name := range []string{"claude", "codex"} {
		r.Write("bin/"+name, "#!/bin/sh\nprintf '\\033[1m[%s]\\033[m' \"$@\"; wc -c | tr -d ' '")
	}
	flow{top: "agents: [{name: a, cli: claude --bare, preset: worker, role: R, constraints: {model: m}}, {name: b, cli: codex, interactive: false}]",
		steps: shellStep("log", "head -c 200000 /dev/zero | tr '\\0' x") + `
	- {name: short, agent: a, task: "-f $(x)"}
	- {name: long, agent: b, dependsOn: log, task: "{{steps.log.output}}"}`,
	}.write(r)
	r.With("PATH="+r.Path("bin")+":"+os.Getenv("PATH")).Must("workflow", "run", "flow.yaml")
	if got := stepOutput(r, "short") + stepOutput(r, "long"); got != "[-p][ -f $(x)\n\nYour role: R][--bare][--model][m]0\n[exec][-]200000\n" {
		t.Errorf("they were run with %q", got)
	}
}

func TestTheExampleRunsWithScriptedAgents(t *testing.T) {
	r := repository(t)
	if err := os.CopyFS(r.Path("repo"), os.DirFS("../examples/slug")); err != nil {
		t.Fatal(err)
	}
	git(r, "repo", "add .", "commit -m example")
	r.Write("agent.sh", `case $(cat) in
		*'Carry out'*'lower case'*) echo 'echo "$1" | tr A-Z a-z' >slug.sh; echo 'I have lowered the case.' ;;
		*"FAIL: 'two  words'"*) echo 'echo "$1" | tr A-Z a-z | tr -cs "a-z\n" - | sed "s/-$//"' >slug.sh; echo 'Mended.' ;;
		*'Review'*'+echo'*) echo 'It reads well. REVIEW_DONE' ;;
	esac`)
	actor := "cd " + r.Home + "; exec " + strings.Join(actorCommand(r, "-script", r.Path("in-repo.sh")), " ")
	r.Write("in-repo.sh", "cd repo && . ../agent.sh")
	r.Write("bin/claude", "#!/bin/sh\n[ \"$1\" = -p ] && exec echo 'Use lower case. PLAN_READY'\n"+actor)
	r.Write("bin/codex", "#!/bin/sh\n"+actor)
	r.With("PATH="+r.Path("bin")+":"+os.Getenv("PATH")).Must("workflow", "run", "--strict", "--cwd", "repo", "repo/feature.yaml", "--var", "task=Write slug.sh")
	expectText(t, stepOutput(r, "build"), "FAIL: 'two  words'")
	if got := stepOutput(r, "review"); got != "It reads well. REVIEW_DONE" || !strings.Contains(r.File("repo/slug.sh"), "tr -cs") {
		t.Errorf("the review is %q", got)
	}
}

// spellings are the ways in which editors save one text.
func spellings(text string) map[string]string {
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	return map[string]string{
		"a BOM and CRLF": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), "UTF-16": string(wide), "CR": strings.ReplaceAll(text, "\n", "\r"),
		"comments and no last line end": "# é\n\n" + strings.TrimSpace(text),
	}
}

func TestAWorkflowWorksHoweverItWasSavedAndABombIsRefused(t *testing.T) {
	r := start(t)
	flow{steps: "\n  - name: a\n    type: deterministic\n    command: |\n      cat <<EOF\n      é\n      EOF\n"}.write(r)
	for how, text := range spellings(r.File("flow.yaml")) {
		r.Write("flow.yaml", text)
		if r.Must("workflow", "run", "flow.yaml"); stepOutput(r, "a") != "é\n" {
			t.Errorf("with %s it gave %q", how, stepOutput(r, "a"))
		}
	}
	bomb := "a0: &a0 [lol]\n"
	for i := range 30 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Join(slices.Repeat([]string{fmt.Sprint("*a", i)}, 9), ", "))
	}
	r.Write("flow.yaml", bomb)
	if result := r.Run("workflow", "run", "flow.yaml"); result.Code != 1 || !strings.Contains(result.Stdout, "aliases") {
		t.Errorf("%+v", result)
	}
}

func TestValidateLooksAtEveryWorkflowOfAFile(t *testing.T) {
	r := start(t)
	flow{steps: shellStep("a", "true") + "\n- name: other\n  steps:" + shellStep("b", "cat docs/gone.md")}.write(r)
	expectText(t, r.Must("workflow", "validate", "flow.yaml"), "flow.yaml:12: warning: the path docs/gone.md does not exist")
	r.Must("workflow", "run", "--strict", "--dry-run", "flow.yaml")
	r.Fails(2, "the form is `tiller workflow validate FILE`", "workflow", "validate")
}

func TestACommandThatHangsInSilenceGoesToTheInbox(t *testing.T) {
	r := start(t)
	r.Configure("[thresholds]\nstalled = '1s'\ntool_stalled = '2s'")
	flow{steps: shellStep("before", "true")}.write(r)
	r.Must("workflow", "run", "flow.yaml")
	flow{steps: shellStep("hangs", "sleep 100")}.write(r)
	r.Must("workflow", "run", "-d", "flow.yaml")
	awaitPane(r, "hangs")
	r.Wait("hangs", "--for", "stuck")
	expectText(t, r.Must("inbox"), "hangs: stuck", "no progress for 2s")
	console := r.Console(120, 30)
	if console.Expect("RUN 2", "◆ hangs"); strings.Contains(console.Text(), "RUN 1") {
		t.Error("the sidebar still has the run before")
	}
	console.Type(prefix + "f")
	console.Expect("it is stuck: no progress")
	console.Type("x")
	console.Expect("Cancel run 2?")
	console.Type("y")
	expectSteps(r, "cancelled: hangs=cancelled")
}

func TestRestartingAStepsPaneStartsTheStepOverAndEndingItFailsIt(t *testing.T) {
	r := start(t)
	const secondTime = "echo >>$TILLER_AGENT.tries; [ $(wc -l <$TILLER_AGENT.tries) = 2 ] || sleep 100; echo passed"
	flow{top: "errorHandling: {strategy: continue}\nagents: [" + scripted(r, "dev", secondTime) + "]",
		steps: shellStep("command", secondTime) + "\n  - {name: agent, agent: dev, task: Work.}" + shellStep("ended", secondTime, "retries: 3"),
	}.write(r)
	r.Must("workflow", "run", "-d", "flow.yaml")
	for _, step := range []string{"command", "agent", "ended"} {
		expectFile(r, step+".tries", "\n")
	}
	r.Must("restart", "command,agent")
	r.Must("kill", "ended")
	expectSteps(r, "failed: command=completed agent=completed ended=failed")
	if got := stepOutput(r, "command") + stepOutput(r, "agent"); got != "passed\npassed" {
		t.Errorf("they gave %q", got)
	}
}
