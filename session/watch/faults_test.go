package watch_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"tiller/detect"
)

func TestFreshContentIsWorkWhateverTheTitleAndSpinner(t *testing.T) {
	for _, command := range []string{"claude", "new-agent"} {
		t.Run(command, func(t *testing.T) {
			var said []string
			p := newPane(t, command).print("\x1b]0;✳ Ready\a").draw(nil, ready()...).wait(5 * second).wantState(detect.Idle)
			p.every(second, 10*second, func(i int) {
				said = append(said, "Looking into "+name(i))
				p.draw(said, ready()...)
			}).wantState(detect.Working)
			p.wait(10 * second).wantState(detect.Done)
		})
	}
}

func TestAStatusLinePushedUpByQueuedInputStillCounts(t *testing.T) {
	p := newPane(t, "new-agent")
	p.every(tick, 20*second, func(int) {
		live := busy(p)
		p.draw([]string{"● On it."}, slices.Insert(live, 1, "  ☐ read", "  ☐ fix", "  ☐ test", "  queued: also the docs", "  queued: and the log")...)
	}).wantState(detect.Working)
}

func TestAFixedTitleProvesNothing(t *testing.T) {
	newPane(t, "gemini").print("\x1b]0;✦  Working… (shop)\a").draw(nil, ready()...).wait(10 * second).wantIdle().wait(time.Hour).wantNoAlerts()
}

func TestProseThatQuotesAPromptOrAStatusLineIsIdle(t *testing.T) {
	for _, last := range [][]string{
		{"● The installer will ask Continue? [y/N]"},
		{"Do you want to proceed?", "❯ 1. Yes", "  2. No", "Enter to select · Esc to cancel"},
		{"● It shows", "• Working (3s • esc to interrupt)", "while it thinks."},
		{"● Left to do:", "* tests, docs and so on..."},
		{"● A 429 gives API Error: rate limit exceeded, retrying in 8s (attempt 3/10)."},
	} {
		var said []string
		p := newPane(t, "new-agent").work(&said, 3*second, "● Here is how it goes.", "")
		p.draw(append(said, last...), ready()...).wait(10 * minute).wantIdle().wantNever(detect.Waiting).wantNoAlerts()
	}
}

func TestAnUnfamiliarMenuNeedsTheOperatorAtAnyWidth(t *testing.T) {
	for label, text := range map[string]string{
		"resume": "Pick up an earlier conversation\n\n❯ 1. Yesterday, about the cart and the way that it rounds\n  2. Last week\n  3. Start afresh\n\n↑/↓ to move · enter to choose · esc to go back\n",
		"trust":  "Is this a place of yours?\n\n  Not mine\n▶ Mine, carry on\n\nUse the arrow keys to move, Enter to confirm\n",
		"theme":  "Colours\n  ○ Dawn\n  ● Dusk\n  ○ Night\n",
		"select": "1) staging\n2) production\n#? ",
	} {
		for _, cols := range []int{40, 200} {
			t.Run(fmt.Sprint(label, cols), func(t *testing.T) {
				p := newPaneWith(t, cols, detect.Options{}, "new-agent").print("%s", text).wait(2 * second).wantState(detect.Waiting)
				if d := p.verdict.Dialog; len(d.Options) < 2 || d.Kind == detect.KindPermission {
					t.Errorf("dialog %+v, want options and no permission", d)
				}
				p.wait(time.Hour).wantState(detect.Waiting).wantNoAlerts()
			})
		}
	}
}

func TestTheScreenOverrulesASignalThatWasNeverClosed(t *testing.T) {
	for label, c := range map[string]struct {
		signal func(p *pane)
		state  detect.State
	}{
		"a permission hook": {func(p *pane) { p.hook(`{"hook_event_name":"PermissionRequest","tool_name":"Bash"}`) }, detect.Waiting},
		"a tool hook":       {func(p *pane) { p.hook(`{"hook_event_name":"PreToolUse","tool_name":"Bash"}`) }, detect.Working},
		"a report":          {func(p *pane) { p.observe(detect.Report{State: detect.Waiting}) }, detect.Waiting},
		"OSC 7501":          {func(p *pane) { p.print("\x1b]7501;state=blocked:kind=question\a") }, detect.Waiting},
		"a notification":    {func(p *pane) { p.print("\x1b]9;Agent needs your permission\a") }, detect.Waiting},
	} {
		t.Run(label, func(t *testing.T) {
			p := newPane(t, "new-agent").print("thinking\n").wait(second)
			c.signal(p)
			p.wait(30 * second).wantState(c.state)
			p.draw(nil, ready()...).wait(5 * second).wantIdle().wait(time.Hour).wantNoAlerts()
		})
	}
}

func TestARunningToolGetsTenMinutesAndOneNotice(t *testing.T) {
	var said []string
	p := newPane(t, "new-agent").work(&said, 599*second, "● Building it.", "", "  Running make world").wantNoAlerts()
	p.work(&said, 3*minute).wantAlert(detect.Stalled, "while a tool runs: `Running make world`")
}

func TestTheEndOfASilentToolRestartsTheClock(t *testing.T) {
	p := newPane(t, "new-agent").work(&[]string{"$ make", "", "┃ ⠋ make"}, 5*minute)
	p.work(&[]string{"$ make", "", "┃ $ make"}, 110*second).wantNoAlerts()
}

func TestATimerUnderACommandShowsThatItRuns(t *testing.T) {
	p := newPane(t, "new-agent")
	p.every(second, 5*minute, func(i int) { p.draw([]string{"$ make", fmt.Sprintf("Elapsed %ds", i)}, busy(p)...) }).wantNoAlerts()
}

func TestAQuietBuildThatComputesIsNotStalled(t *testing.T) {
	p := newPane(t, "make").print("linking\n")
	p.every(5*second, 12*minute, func(int) { p.observe(detect.Activity{Children: 2, CPU: p.now}) }).wantNoAlerts()
}

func TestAnAgentsPermanentChildrenDoNotExcuseAHang(t *testing.T) {
	var said []string
	p := newPane(t, "new-agent").work(&said, second, "● Let me see.")
	for range 26 {
		p.observe(detect.Activity{Children: 3, CPU: p.now / 4}).work(&said, 5*second)
	}
	p.wantAlert(detect.Stalled, "behind `Pondering…`")
}

func TestAPollEveryFewMinutesIsHealthy(t *testing.T) {
	t.Run("that says when", func(t *testing.T) {
		p := newPane(t, "poll")
		p.every(3*minute, time.Hour, func(int) { p.print("%s not yet; next check in 3 minutes\n", p.clock()) }).wantNoAlerts()
	})
	t.Run("whose pace must be learnt", func(t *testing.T) {
		p := newPane(t, "poll")
		p.every(3*minute, time.Hour, func(int) { p.print("%s nothing yet\n", p.clock()) }).wantCleared()
		if len(p.alerts) != 1 {
			t.Errorf("alerts %+v, want one, for the first pause", p.alerts)
		}
	})
	t.Run("by an agent", func(t *testing.T) {
		var said []string
		p := newPane(t, "new-agent")
		for range 8 {
			p.work(&said, 20*second, "● Bash(sleep 20; gh pr checks)", "  ⎿ build pending", "")
		}
		p.wantNoAlerts()
	})
}

func TestRepetitiveButProductiveWorkIsNoLoop(t *testing.T) {
	for label, step := range map[string]func(i int) []string{
		"the same edit on 30 files": func(i int) []string {
			return []string{"● Update(" + name(i) + ".go)", "  ⎿ Added 1 line", "     1 + // Licensed under MIT", ""}
		},
		"failures falling": func(i int) []string {
			return []string{"● Bash(go test ./cart)", fmt.Sprintf("  ⎿ FAIL: %d failed", 30-i), ""}
		},
		"edits that are folded away": func(int) []string {
			return []string{"● Edited cart.go", "", "● Bash(go test ./cart)", "  ⎿ FAIL", ""}
		},
		"searches that are folded away": func(int) []string {
			return []string{"● Next one.", "", "  Searched for 1 pattern", ""}
		},
		"one commit after another": func(i int) []string {
			return []string{fmt.Sprintf("  ▸ Ran git show --stat %07xa -- src", i*7919), ""}
		},
		"scripts that start alike": func(i int) []string {
			return []string{"● Trying " + name(i) + ".", "  ▸ Ran python3 - <<'EOF'", ""}
		},
	} {
		t.Run(label, func(t *testing.T) {
			var said []string
			p := newPane(t, "new-agent")
			for i := range 30 {
				p.work(&said, 3*second, step(i)...)
			}
			p.wantState(detect.Working).wantNoAlerts()
		})
	}
}

func TestReplayingOldTextIsNeitherALoopNorProgress(t *testing.T) {
	var old string
	for i := range 60 {
		old += fmt.Sprintf("error in %s: the test of that part of the shop has failed once more today\n", name(i))
	}
	t.Run("after an erase", func(t *testing.T) {
		p := newPane(t, "new-agent")
		p.every(2*second, 130*second, func(int) { p.print("\x1b[2J\x1b[3J\x1b[H%s", old) }).wantAlert(detect.Stalled, "")
	})
	t.Run("after a resize", func(t *testing.T) {
		p := newPane(t, "new-agent").print("%s", old).wait(second)
		p.every(2*second, 130*second, func(i int) {
			p.watch.Resize(p.now, 40+i, 24)
			p.print("%s", old)
		}).wantAlert(detect.Stalled, "")
	})
}

func TestSpinnersAndClocksAreNotProgress(t *testing.T) {
	for label, step := range map[string]func(p *pane, i int){
		"a frozen spinner": func(p *pane, i int) {
			if i == 0 {
				p.draw([]string{"● Let me see."}, busy(p)...)
			}
		},
		"a frozen plain spinner": func(p *pane, _ int) { p.print("\r⠋ Thinking...") },
		"a spinner alone":        func(p *pane, i int) { p.print("\r%c", `|/-\`[i%4]) },
		"a ticking timer":        func(p *pane, _ int) { p.print("\r\x1b[KWorking for %v", p.now.Truncate(second)) },
		"a timer over a composer": func(p *pane, _ int) {
			p.draw([]string{"● Let me see."}, ready("elapsed "+p.clock()[:8])...)
		},
		"whimsy and tips": func(p *pane, i int) {
			p.draw([]string{"● Let me see."}, ready(fmt.Sprintf("%c Being %s… (esc to cancel, %ds)", spinner(i), name(i/20), i/2), "  Tip: try /"+name(i/30))...)
		},
	} {
		t.Run(label, func(t *testing.T) {
			p := newPane(t, "new-agent")
			p.every(second/2, 130*second, func(i int) { step(p, i) }).wantState(detect.Working).wantAlert(detect.Stalled, "no progress for 2m")
		})
	}
}

func TestARisingTokenCountIsNotAStall(t *testing.T) {
	p := newPane(t, "new-agent")
	p.every(second, 5*minute, func(i int) {
		p.draw([]string{"● Let me think."}, ready(fmt.Sprintf("✻ Musing… (%ds · ↓ %.1fk tokens)", i, float64(i)/20))...)
	}).wantState(detect.Working).wantNoAlerts()
}

func TestARetryInATranscriptCountsOnlyAsTheAgentsOwnNotice(t *testing.T) {
	const notice = "Request failed with status 503. Retrying..."
	said := []string{"● Let me see.", ""}
	p := newPane(t, "new-agent").work(&said, minute, "● Bash(./sync)", "  ⎿ "+notice, "").wantNoAlerts()
	p.work(&said, 10*second, "● "+notice, "").wantAlert(detect.APIRetry, notice)
	p.work(&said, 5*second, "● Back again.").wantCleared()
}

func TestTheSameAPIErrorRepeatingIsFlagged(t *testing.T) {
	said := []string{"● Let me see."}
	p := newPane(t, "new-agent")
	retry := func(i int) {
		p.draw(said, ready(fmt.Sprintf("✻ Rate limited · retrying in %ds · attempt %d/10", 9-i%10, i/10+1))...)
	}
	p.every(second, 3*second, retry).work(&said, 5*second, "● That went through.").wantNoAlerts()
	p.every(second, minute, retry).wantAlert(detect.RateLimit, "Rate limited")
	p.work(&said, 5*second, "● Back again.").wantCleared()
}

func TestATipOnHowToInterruptIsNoSignOfWork(t *testing.T) {
	for _, program := range []string{"opencode", "new-agent"} {
		newPane(t, program).draw(nil, ready()...).wait(second).
			draw(nil, append(ready(), "", "      ● Tip Press escape to stop it early")...).wait(minute).wantIdle().wantNever(detect.Working)
	}
}

func TestAScrambledSpinnerSaysNothing(t *testing.T) {
	p := newPane(t, "new-agent").draw(nil, ready()...).wait(5 * second).observe(detect.Input{})
	p.every(tick, 3*minute, func(i int) {
		p.draw([]string{"  Let me see.", "", fmt.Sprintf("  7A%08x(^&!c", uint32(i)*2654435761)}, append(ready(), "  esc cancel")...)
	}).wantAlert(detect.Stalled, "Let me see.")
}
