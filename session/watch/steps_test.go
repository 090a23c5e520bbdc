package watch_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"tiller/detect"
	"tiller/session/conversation"
	"tiller/session/kind"
)

// talker is an agent whose screen folds every call away, and whose transcript has them.
type talker struct {
	*pane
	said     []string
	log      *conversation.Log
	observer kind.Observer
	subagent string
	calls    int
}

func newTalker(t *testing.T) *talker {
	a := &talker{pane: newPane(t, "claude"), log: conversation.NewLog(conversation.Bounds{})}
	a.tell(conversation.Event{Kind: conversation.Prompted})
	return a
}

func (a *talker) tell(e conversation.Event) {
	e.Subagent = a.subagent
	if o := a.observer.Observe(e, a.log.Add(e)); o != nil {
		a.observe(o)
	}
}

// reply is the model's, and takes five seconds, a thousand tokens and a cent.
func (a *talker) reply() *talker {
	a.work(&a.said, 5*second, "  Ran 1 shell command", "")
	r := conversation.Reply{ID: fmt.Sprint(a.now), Tokens: conversation.Tokens{Input: 1000}, Cost: 0.01}
	for range 2 { // it is told with each of its blocks
		a.tell(conversation.Event{Kind: conversation.Replied, Reply: r})
	}
	return a
}

// call is one of the last reply's. An output that starts with "!" comes with a failing status.
func (a *talker) call(tool, subject, input, output string) *talker {
	a.calls++
	class := map[string]conversation.Class{"Bash": conversation.Command, "Edit": conversation.Edit}[tool]
	result := conversation.Result{CallID: fmt.Sprint(a.calls), Outcome: conversation.Done, Output: strings.TrimPrefix(output, "!")}
	if result.Output != output {
		result.Outcome = conversation.Failed
	}
	a.tell(conversation.Event{Kind: conversation.Called, Call: conversation.Call{ID: result.CallID, Tool: tool, Class: class, Subject: subject, Key: subject + input}})
	a.tell(conversation.Event{Kind: conversation.Returned, Result: result})
	return a
}

func (a *talker) run(command, output string, args ...any) *talker {
	return a.reply().call("Bash", command, "", fmt.Sprintf(output, args...))
}

func (a *talker) edit(version int) *talker {
	return a.reply().call("Edit", "/shop/cart.go", fmt.Sprint(version), "updated")
}

func (a *talker) refusedEdit(i int) *talker {
	return a.reply().call("Edit", "/shop/cart.go", name(i), "!String to replace not found: "+name(i))
}

func (a *talker) rounds(n int, round func(a *talker, i int)) *talker {
	for i := range n {
		round(a, i)
	}
	return a
}

const totalFails = "--- FAIL: TestTotal (0.01s)\n    cart_test.go:%d: got %d, want 4\nFAIL\nFAIL shop/cart 0.2s"

func thrash(a *talker, i int) { a.edit(i).run("go test ./cart", "!"+totalFails, 12+i, 3) }

func TestEachWayOfGoingNowhereIsFoundAtItsCount(t *testing.T) {
	for label, c := range map[string]struct {
		rounds   int
		round    func(a *talker, i int)
		evidence string
	}{
		"thrash": {5, thrash, "the same failure after 4 different edits to cart.go in 40s: `go test ./cart`: `cart_test.go:16: got 3, want 4`"},
		"thrash behind a pipe": {5, func(a *talker, i int) {
			a.edit(i).run("go test ./cart | tail", totalFails, 12, 3)
		}, "the same failure after 4 different edits"},
		"thrash with reading and prints between": {5, func(a *talker, i int) {
			a.run("cat "+name(i), "package %s", name(i)).run("sed -i s/a/"+name(i)+"/ cart.py", "")
			a.run("python cart.py", "!debug %s\nTraceback (most recent call last):\n  File \"cart.py\", line %d, in total\n    return rates[x]\nKeyError: no rate for eu", name(i), i)
		}, "after 4 different edits in 60s: `python cart.py`: `KeyError: no rate for eu`"},
		"edit and revert": {6, func(a *talker, i int) {
			a.edit(i%2).run("go test ./cart", "!"+totalFails, 12, i%2)
		}, "with the same edits to cart.go made again"},
		"edits that swap one failure for another": {6, func(a *talker, i int) {
			a.edit(i).run("go test ./cart", "!"+totalFails, 12, i%2)
		}, "only earlier failures after 4 edits to cart.go"},
		"refused edits": {5, func(a *talker, i int) {
			a.refusedEdit(i).run("cat "+name(i), "package %s", name(i))
		}, "5 edits to cart.go failed in 40s: `String to replace not found: aae`"},
		"edits that break the file": {5, func(a *talker, i int) {
			a.edit(i).run("go build", "!./cart.go:3:1: syntax error: unexpected %s", name(i))
		}, "5 edits to cart.go failed in 40s: `./cart.go:3:1: syntax error: unexpected aae`"},
		"reworded calls": {8, func(a *talker, i int) {
			a.run("cat /srv/"+name(i), "!cat: /srv/%s: Permission denied", name(i))
		}, "8 calls failed the same way in 35s, the last `cat /srv/aah`"},
		"a subagent's thrash": {5, func(a *talker, i int) {
			a.subagent = "one"
			thrash(a, i)
			a.subagent = "two"
			a.run("cat "+name(i), "package %s", name(i))
		}, "in a subagent, the same failure"},
	} {
		t.Run(label, func(t *testing.T) {
			a := newTalker(t).rounds(c.rounds-1, c.round)
			a.wantNoAlerts()
			c.round(a, c.rounds-1)
			a.wantAlert(detect.ErrorLoop, c.evidence)
			for i := range 10 {
				c.round(a, c.rounds+i)
			}
			a.wantAlert(detect.ErrorLoop, "")
		})
	}
}

func TestHealthyWorkInATranscriptRaisesNothing(t *testing.T) {
	for label, round := range map[string]func(a *talker, i int){
		"a failure that changes":     func(a *talker, i int) { a.edit(i).run("go test", "!"+totalFails, 12, i) },
		"two tries for each failure": func(a *talker, i int) { a.edit(i).run("go test", "!"+totalFails, 12, i/2) },
		"failures that grow fewer":   func(a *talker, i int) { a.run("./fix "+name(i), "!the suite has ended: %d failed", 30-i) },
		"passing tests after each edit": func(a *talker, i int) {
			a.edit(i).run("go test", "Error: logged on purpose\nPASS\ncoverage: 80%%\nok shop")
		},
		"red, then green":                  func(a *talker, i int) { thrash(a, 2*i); a.edit(2*i+1).run("go test ./cart", "ok") },
		"a search that finds no leftovers": func(a *talker, i int) { a.edit(i).run("grep -r oldName .", "!Exit code 1") },
		"searches that find nothing":       func(a *talker, i int) { a.run("grep -r "+name(i), "!Exit code 1") },
		"slips that are put right":         func(a *talker, i int) { a.refusedEdit(i).edit(i) },
		"a habit between calls that work": func(a *talker, i int) {
			a.run("python "+name(i), "!sh: python: command not found").run("python3 "+name(i), "%s", name(i)).edit(i)
		},
		"inherited syntax errors, fixed one by one": func(a *talker, i int) {
			a.run("go build", "!./cart.go:3:1: syntax error: unexpected %s", name(i)).edit(i)
		},
		"polling a running command": func(a *talker, _ int) { a.reply().call("BashOutput", "", "7", "running") },
		"subagents that each do the same": func(a *talker, i int) {
			a.subagent = name(i)
			a.run("go test ./cart", "!"+totalFails, 12, 3)
		},
		"a batch that is refused whole": func(a *talker, i int) {
			a.reply()
			for n := range 9 {
				a.call("Edit", name(n), name(i), "!File has not been read yet").wait(2 * second)
			}
			a.edit(i)
		},
		"a batch of one call": func(a *talker, i int) {
			a.edit(i).reply()
			for range 6 {
				a.call("Bash", "true", "", "").wait(second)
			}
		},
	} {
		t.Run(label, func(t *testing.T) { newTalker(t).rounds(20, round).wantState(detect.Working).wantNoAlerts() })
	}
}

func TestAThrashEndsWithANewResultAndNotWithAnEdit(t *testing.T) {
	a := newTalker(t).rounds(5, thrash).edit(7).edit(8)
	a.rounds(4, func(a *talker, i int) { a.run("cat "+name(i), "package %s", name(i)) }).wantAlert(detect.ErrorLoop, "the same failure")
	a.run("go test ./cart", "!"+totalFails, 12, 5).wantCleared()
	a = newTalker(t).rounds(5, func(a *talker, i int) { a.refusedEdit(i) })
	a.wantAlert(detect.ErrorLoop, "5 edits")
	a.edit(0).wantCleared()
}

func TestEvidenceCountsTheCallThatItNames(t *testing.T) {
	a := newTalker(t).run("ls src", "a.go")
	a.rounds(2, func(a *talker, _ int) { a.run("make test", "!make: *** [test] Error 1") })
	a.rounds(3, func(a *talker, _ int) { a.run("ls src", "a.go") }).wantNoAlerts()
	a.run("ls src", "a.go").wantAlert(detect.ToolLoop, "`ls src` ran 5 times")

	var said []string
	p := newPane(t, "new-agent")
	for _, call := range "lmmlllll" {
		p.work(&said, 3*second, map[rune][]string{'l': {"● Bash(ls src)", "  ⎿ a.go", ""}, 'm': {"● Bash(make test)", "  ⎿ Error 1", ""}}[call]...)
	}
	p.wantAlert(detect.ToolLoop, "`ls src` ran")
}

func TestHooksThatComeInABurstAreABatch(t *testing.T) {
	hooked(t, 1, func(p *pane, _ int) {
		for i := range 9 {
			p.hook(toolHook, "Bash", `"command":"true"`, "", i).wait(tick)
		}
		for i := range 9 {
			p.hook(`{"hook_event_name":"PostToolUseFailure","tool_name":"Edit","tool_input":{"file_path":"%d"},"error":"not read yet"}`, i).wait(tick)
		}
	}).wantNoAlerts()
}

func TestACallThatHooksAndATranscriptBothTellOfCountsOnce(t *testing.T) {
	a := newTalker(t)
	both := func(a *talker, i int) {
		a.run("go test ./cart", "!"+totalFails, 12, 3).hook(failedHook, "it", i, "got 3")
	}
	a.rounds(3, both).wantNoAlerts()
	a.rounds(1, both).wantAlert(detect.ErrorLoop, "failed 4 times")
}

func TestAThrashOnTheScreenCountsOnlyIfItsFailureIsShownWhole(t *testing.T) {
	for last, stuck := range map[string]bool{"    FAIL": true, "    … +12 lines": false} {
		var said []string
		p := newPane(t, "claude")
		for i := range 7 {
			said = append(said, "● Now for "+name(i)+".", "", "● Update(cart.go)", fmt.Sprint("   5 + rate = ", i), "") // in one frame with the check
			p.work(&said, 3*second, "● Bash(go test ./cart)", "  ⎿ --- FAIL: TestTotal", "    cart_test.go:12: got 3, want 4", last, "")
		}
		if stuck {
			p.wantAlert(detect.ErrorLoop, "different edits to cart.go")
		} else {
			p.wantNoAlerts()
		}
	}
}

func TestAnAlertSaysWhatWasSpentSinceTheLastProgress(t *testing.T) {
	a := newTalker(t).rounds(5, thrash).edit(9).edit(10)
	w := a.verdict.Stuck.Wasted
	if w.Tokens != 10_000 || fmt.Sprintf("%.2f", w.Cost) != "0.10" || !w.Counted || !w.Priced || w.Time.Round(time.Second) != 50*second {
		t.Errorf("ten replies have wasted %+v", w)
	}
	p := hooked(t, 4, func(p *pane, i int) { p.hook(failedHook, "it", i, "got 3") })
	if w := p.verdict.Stuck.Wasted; w.Counted || w.Priced || w.Time != 3*second {
		t.Errorf("with no usage known: %+v", w)
	}
}

func TestAThinkThatIsUnderWayGetsAsLongAsATool(t *testing.T) {
	for _, c := range []struct {
		profile, status string
		thinks          bool
	}{
		{"claude", "%c Marinating… (%ds · ↓ 11 tokens · thinking some more)", true},
		{"claude", "%c Thinking… (%ds · ↓ 11 tokens)", false},
		{"codex", "• Weighing the rules (%[2]ds • esc to interrupt)", true},
		{"codex", "• Working (%[2]ds • esc to interrupt)", false},
		{"gemini", "%c Weighing the rules (esc to cancel, %ds)", true},
		{"gemini", "%c Thinking... (esc to cancel, %ds)", false},
		{"opencode", "%c Thinking: Weighing the rules\x1b[K\n\x1b[K\n%[1]c Working (%ds · esc to interrupt)", true},
	} {
		t.Run(c.profile+" "+c.status, func(t *testing.T) {
			p := newPane(t, c.profile)
			pause := func(i int) {
				rows := strings.Split(fmt.Sprintf(c.status, spinner(i), p.now/second), "\x1b[K\n")
				p.draw([]string{"● Let me see."}, ready(rows...)...)
			}
			p.every(second, 4*minute, pause)
			if c.thinks {
				p.wantNoAlerts().every(second, 7*minute, pause)
			}
			p.wantAlert(detect.Stalled, "no progress")
		})
	}
}

func TestARequestInATranscriptIsASignOfLife(t *testing.T) {
	a := newTalker(t)
	a.subagent = "one"
	for i := range 5 {
		a.work(&a.said, 90*second)
		a.tell(conversation.Event{Kind: conversation.Replied, Reply: conversation.Reply{ID: name(i)}})
	}
	a.wantNoAlerts().work(&a.said, 3*minute).wantAlert(detect.Stalled, "no progress")
}
