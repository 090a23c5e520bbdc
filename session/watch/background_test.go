package watch_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"tiller/detect"
)

func TestWorkWithoutAStatusLineIsWork(t *testing.T) {
	for _, c := range []struct {
		name, profile string
		from, to      time.Duration
	}{{"gemini-quiet-tool", "gemini", 6 * second, 46 * second}, {"claude-subagent", "claude", 2 * second, 27 * second}} {
		states, _, dialogs := verdicts(t, "testdata/modes/"+c.name+".cast.gz", c.profile)
		worked := slices.ContainsFunc(states, func(s span) bool { return s.what == "working" && s.from <= c.from && s.to >= c.to })
		if !worked || len(dialogs) > 0 || states[len(states)-1].what != "idle" {
			t.Errorf("%s: the states are %v and the dialogs %q", c.name, states, dialogs)
		}
	}
}

// turnEndingIn runs a turn of Claude Code, which ends with a summary.
func (p *pane) turnEndingIn(summary, footer string) *pane {
	p.observe(detect.Input{}).show("✻ Pondering… (1s)", claudeInput("❯ ‹", "  esc to interrupt")).wantState(detect.Working)
	return p.show(summary, "", claudeInput("❯ ‹", footer)).hook(`{"hook_event_name":"Stop"}`)
}

func TestASubagentKeepsItsParentWorking(t *testing.T) {
	waiting := func() *pane {
		p := newPane(t, "claude").print("\x1b]7501;state=working\x1b\\")
		return p.turnEndingIn("✻ Waiting for 2 background agents to\n  finish", "").wait(9 * minute).wantState(detect.Working).wantNoAlerts()
	}
	waiting().print("\x1b]7501;state=done\x1b\\").wait(5 * second).wantState(detect.Done)
	waiting().wait(2*minute).wantAlert(detect.Stalled, "subagent")
}

func TestACommandInTheBackgroundIsWorkForAWhile(t *testing.T) {
	const summary, footer = "✻ Cooked for 3s · 1 shell still running", "  accept edits on · 1 shell"
	started := func() *pane {
		return newPane(t, "claude").show(claudeInput("❯ ‹", "")).turnEndingIn(summary, footer).wait(20 * second).wantState(detect.Working)
	}
	t.Run("until it ends", func(*testing.T) {
		started().turnEndingIn("✻ Cooked for 1s", "").wait(5 * second).wantState(detect.Done)
	})
	t.Run("a server holds up one turn, and not the next", func(*testing.T) {
		p := started().wait(minute).wantState(detect.Done)
		p.turnEndingIn(summary, footer).wait(5 * second).wantState(detect.Done).wait(time.Hour).wantNoAlerts()
	})
	t.Run("for longer if it computes", func(*testing.T) {
		p := started().observe(detect.Activity{Children: 1})
		compute := func(int) { p.observe(detect.Activity{Children: 3, CPU: p.now}) }
		p.every(5*second, 8*minute, compute).wantState(detect.Working).every(5*second, 3*minute, compute).wantState(detect.Done)
	})
	t.Run("until the operator types", func(t *testing.T) {
		p := started()
		if !p.watch.InputState().Behind {
			t.Error("its turn is not known to be over")
		}
		p.observe(detect.Input{}).wait(5 * second).wantState(detect.Done)
	})
}

func TestAQuietServersAlertEnds(t *testing.T) {
	for label, c := range map[string]struct {
		banner, request string
		rest            time.Duration
	}{
		"after a rest":   {"Serving HTTP on 0.0.0.0 port 8000", "code 404, message File not found", 10 * second},
		"from the start": {"listening on :3000", "error: no route for /favicon.ico", 0},
		"with no banner": {"ok", "code 404, message File not found\n::1 - - [31/Dec/2026 01:00:00] \"GET /x HTTP/1.1\" 404 -", 0},
	} {
		t.Run(label, func(t *testing.T) {
			p := newPane(t, "serve").print("%s\n", c.banner).wait(c.rest)
			for round := range 2 {
				p.every(second, 30*second, func(int) { p.print("%s\n", fmt.Sprint(p.clock(), " ", c.request)) })
				if p.verdict.Stuck == nil {
					t.Fatalf("round %d raised nothing", round)
				}
				p.wait(20 * second).wantCleared().wait(time.Hour).wantCleared().wantState(detect.Unknown)
			}
		})
	}
}
