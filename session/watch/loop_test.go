package watch_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"tiller/detect"
)

// failAgain is one round of a loop by a model that never uses the same words twice.
func failAgain(p *pane, said *[]string, rounds int) *pane {
	for range rounds {
		n := len(*said)
		p.work(said, second, "● Perhaps `"+name(n)+".go` is to blame, so I will run the tests", "  once more and look at "+name(n+1)+".", "")
		p.work(said, 2*second, "● Bash(go test ./cart)", fmt.Sprintf("  ⎿ --- FAIL: TestTotal (0.%02ds)", n), "    cart_test.go:12: got 3, want 4", "")
	}
	return p
}

func TestALoopIsFoundThoughTheModelRewords(t *testing.T) {
	var said []string
	p := newPane(t, "new-agent")
	failAgain(p, &said, 3).wantNoAlerts()
	failAgain(p, &said, 4).wantAlert(detect.ErrorLoop, "`go test ./cart` failed 6 times in 18s, no edits between")
	if got := p.verdict.Stuck.Class; got != detect.ClassTest {
		t.Errorf("class %q", got)
	}
}

func TestCyclesOfOneToFiveStepsAreFound(t *testing.T) {
	for length := 1; length <= 5; length++ {
		var said []string
		p := newPane(t, "new-agent")
		for i := range 6 * length {
			p.work(&said, 2*second, "● Now for "+name(i)+".", "", "● Bash(grep rate "+name(i%length)+".go)", "  ⎿ rate = 8", "")
		}
		p.wantAlert(detect.ToolLoop, "grep rate")
	}
}

func TestCallsDrawnInAnUnknownWayStillShowALoop(t *testing.T) {
	for call, reason := range map[string]detect.Reason{
		"⚙ exec: grep -n tax cart.py": detect.ToolLoop,
		"⚙ Checks: could not connect": detect.ErrorLoop,
		"⚙ searched 3 files":          "",
		"⚙ change cart.py +1 -1":      "",
	} {
		var said []string
		p := newPane(t, "new-agent")
		for i := range 8 {
			p.work(&said, 3*second, "Now for "+name(i)+".", "", call, "")
		}
		if reason == "" {
			p.wantNoAlerts()
		} else {
			p.wantAlert(reason, strings.TrimPrefix(call, "⚙ "))
		}
	}
}

func TestAnEditThatIsUndoneAndRedoneIsALoop(t *testing.T) {
	var said []string
	p := newPane(t, "new-agent")
	for i := range 8 {
		p.work(&said, 2*second, "● Update(cart.go)", fmt.Sprintf("   5 - rate = %d", i%2), fmt.Sprintf("   5 + rate = %d", 1-i%2), "")
		p.work(&said, 2*second, "● Bash(go test ./cart)", "  ⎿ FAIL", "")
	}
	p.wantAlert(detect.ErrorLoop, "go test ./cart")
	if e := p.verdict.Stuck.Evidence; strings.Contains(e, "no edits") {
		t.Errorf("the evidence %q denies the edits", e)
	}
}

func TestALoopEndsOnRealProgressOnly(t *testing.T) {
	var said []string
	p := failAgain(newPane(t, "new-agent"), &said, 6)
	failAgain(p.work(&said, minute), &said, 2)
	p.work(&said, 2*second, "● Bash(date)", "  ⎿ Friday", "")
	failAgain(p, &said, 6).wantAlert(detect.ErrorLoop, "go test")
	p.work(&said, 3*second, "● Update(cart.go)", "   5 + return 4", "").wantCleared()
}

func TestALoopOutlastsADialog(t *testing.T) {
	var said []string
	p := failAgain(newPane(t, "new-agent"), &said, 6).work(&said, second, "● May I go on.", "")
	p.draw(said, "Allow it?", "❯ 1. Yes", "  2. No", "enter to confirm").wait(minute).wantState(detect.Waiting)
	failAgain(p.observe(detect.Input{}), &said, 2).wantAlert(detect.ErrorLoop, "go test")
}

func TestTheEndOfATurnClearsALoopAndKeepsItsEvidence(t *testing.T) {
	var said []string
	p := failAgain(newPane(t, "new-agent"), &said, 6)
	p.draw(said, ready()...).wait(5 * second).wantState(detect.Done).wantCleared()
	if e := p.verdict.Ended; e == nil || e.Reason != detect.ErrorLoop {
		t.Fatalf("ended %+v", e)
	}
	failAgain(p.observe(detect.Input{}), &said, 2).wantCleared()
	if p.verdict.Ended != nil {
		t.Error("the evidence outlived the next turn")
	}
}

func TestAckDismissesAnEpisodeAndSnoozeOnlyHidesIt(t *testing.T) {
	var said []string
	p := failAgain(newPane(t, "new-agent"), &said, 6)
	failAgain(p.observe(detect.Ack{For: 20 * second}).wantCleared(), &said, 5).wantCleared()
	if failAgain(p, &said, 3).verdict.Stuck == nil {
		t.Fatal("the alert did not come back after the snooze")
	}
	failAgain(p.observe(detect.Ack{}), &said, 60).wantCleared()
	p.work(&said, 3*second, "● Update(cart.go)", "   5 + return 4", "")
	if failAgain(p, &said, 6).verdict.Stuck == nil {
		t.Fatal("a new episode raised nothing")
	}
}

func TestThresholdsAndRulesChangeWhileRunning(t *testing.T) {
	p := newPane(t, "job").print("* brewing tea\n").wait(30 * second).wantNoAlerts()
	p.observe(detect.Configure{Thresholds: detect.Thresholds{Stalled: 20 * second}}).wantAlert(detect.Stalled, "")
	rules, err := detect.LoadRules(detect.RuleFile{Name: "tea.toml", Data: []byte("[[rule]]\nkind = 'composer'\nmatch = 'brewing'")})
	if err != nil {
		t.Fatal(err)
	}
	p.observe(detect.Configure{Rules: rules}).wait(5 * second).wantIdle().wantCleared()
}

const (
	promptHook = `{"hook_event_name":"UserPromptSubmit"}`
	failedHook = `{"hook_event_name":"PostToolUseFailure","tool_name":"Bash","tool_input":{"command":"go test ./cart","description":"Try %s"},"error":"Exit code 1\n--- FAIL: TestTotal (0.%02ds)\n%s"}`
	toolHook   = `{"hook_event_name":"PostToolUse","tool_name":%q,"tool_input":{%s},"tool_response":{"stdout":%q,"durationMs":%d}}`
)

// hooked runs steps in an agent whose screen folds every call away.
func hooked(t *testing.T, steps int, step func(p *pane, i int)) *pane {
	var said []string
	p := newPane(t, "claude").hook(promptHook)
	for i := range steps {
		step(p.work(&said, second, "  Ran 1 shell command", ""), i)
	}
	return p
}

func TestHooksShowAnErrorLoopThatTheScreenFoldsAway(t *testing.T) {
	p := hooked(t, 4, func(p *pane, i int) { p.hook(failedHook, name(i), i, "got 3") })
	p.wantAlert(detect.ErrorLoop, "`go test ./cart` failed 4 times")
	p.hook(toolHook, "Edit", `"file_path":"cart.go","new_string":"4"`, "", 1).wantCleared()
}

func TestHooksShowTwoCallsTakingTurns(t *testing.T) {
	hooked(t, 10, func(p *pane, i int) {
		if i%2 == 0 {
			p.hook(toolHook, "Grep", `"pattern":"error"`, "cart.go: return error", i)
		} else {
			p.hook(toolHook, "Read", `"file_path":"cart.go"`, "panic(err) // cannot fail", i)
		}
	}).wantAlert(detect.ToolLoop, "`Grep error` ran 5 times in 8s with nothing new, in turn with `Read cart.go`")
}

func TestHooksStayQuietOnRealWork(t *testing.T) {
	for label, step := range map[string]func(p *pane, i int){
		"fixes that each change the failure": func(p *pane, i int) {
			p.hook(toolHook, "Edit", fmt.Sprintf(`"file_path":"cart.go","new_string":"%dms"`, i), "ok", i).hook(failedHook, "it", i, fmt.Sprint("got ", i))
		},
		"subagents that start alike": func(p *pane, i int) {
			p.hook(`{"hook_event_name":"PostToolUse","agent_id":"a%d","tool_name":"Bash","tool_input":{"command":"ls"}}`, i)
		},
		"failures falling": func(p *pane, i int) { p.hook(failedHook, "it", i, fmt.Sprint(20-i, " failed")) },
		"pages of a file": func(p *pane, i int) {
			p.hook(toolHook, "Read", fmt.Sprintf(`"file_path":"a.go","offset":%d`, i), "", i)
		},
	} {
		t.Run(label, func(t *testing.T) { hooked(t, 20, step).wantState(detect.Working).wantNoAlerts() })
	}
}

func TestHooksOverruleAScreenThatHidesChangingResults(t *testing.T) {
	var said []string
	p := newPane(t, "codex").hook(promptHook)
	for i := range 10 {
		p.work(&said, 3*second, "  ▸ Ran go test ./cart (exit 1)", "").hook(toolHook, "Bash", `"command":"go test ./cart"`, fmt.Sprint(20-i, " failed"), i)
	}
	p.wantNoAlerts()
}

func TestAFailedTurnIsStuckUntilTheNextOne(t *testing.T) {
	var said []string
	p := newPane(t, "claude").hook(promptHook).work(&said, 2*second, "● Let me see.")
	p.hook(`{"hook_event_name":"StopFailure","error":"rate_limit","last_assistant_message":"You've hit your limit · resets 3pm (Europe/Oslo)"}`)
	p.draw(said, ready()...).wait(time.Hour).wantIdle().wantAlert(detect.RateLimit, "hit your limit")
	if got := p.verdict.Stuck.Resets; got != "3pm (Europe/Oslo)" {
		t.Errorf("resets %q", got)
	}
	p.hook(promptHook).work(&said, 2*second).wantCleared()
}

func TestHooksAreAskedForOnlyAfterATurnWithoutThem(t *testing.T) {
	for command, want := range map[string]bool{"codex": true, "new-agent": false} {
		var said []string
		p := newPane(t, command).work(&said, 6*second, "● Hello.")
		before := p.verdict.WantsHooks
		if p.draw(said, ready()...).wait(5 * second); before || p.verdict.WantsHooks != want {
			t.Errorf("%s wants hooks: %v during the turn, %v after", command, before, p.verdict.WantsHooks)
		}
		if p.hook(promptHook); p.verdict.WantsHooks || fmt.Sprint(p.verdict.Signals) != "[screen hooks]" {
			t.Errorf("%s with hooks: %+v", command, p.verdict)
		}
	}
}
