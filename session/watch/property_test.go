package watch_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"
	"unicode"

	"tiller/detect"
)

var fragments = []string{
	"\n", "\n", "\n", "\r", " ", "   ", "\x1b[H", "\x1b[2J", "\x1b[K", "\x1b[3A", "\x1b[?1049h", "\x1b[?1049l", "\x1b[?25l", "\x1b[?25h", "\x1b[?2026h", "\x1bc", "\a",
	"❯ ", "> ", "$ ", "● ", "│ ", "┃", "╭──────╮", "     ╭──────╮", "╰──────╯", rule, dashes, "1. Yes\n", "2. No\n", "?", ":", "Allow   Deny", "[y/N] ", "(Y)es/(N)o: ",
	"enter to select", "Enter to submit, Esc to cancel", "⠋ Working… (3s · esc to interrupt)", "retrying in 3s", "API Error: 429", "Bash(ls)", "Ran 1 shell command", "日本語", "\xff",
	"\x1b]7501;state=working\a", "\x1b]7501;state=blocked:kind=auth\a", "\x1b]7501;state=error:msg=GxsK\a", "\x1b]133;A\a", "\x1b]0;⠙ x\a", "\x1b]9;needs input\a",
}

func TestVerdictsHoldTogetherOnAnyInput(t *testing.T) {
	observations := []detect.Observation{
		detect.Input{}, detect.Seen{}, detect.Ack{}, detect.Ack{For: second}, detect.Activity{Children: 1, CPU: minute},
		detect.Foreground{Argv: []string{"bash"}}, detect.Foreground{Argv: []string{"claude"}}, detect.Foreground{Reading: true},
		detect.Report{State: detect.Waiting}, detect.Report{Class: detect.ClassAuth}, detect.Report{},
		detect.Step{Source: detect.FromHook, Event: detect.StepToolEnd, Failed: true}, detect.Step{Source: detect.FromHook, Event: detect.StepPermission}, detect.Step{Source: detect.FromHook, Event: detect.StepFailure}, detect.Step{Source: detect.FromHook, Event: detect.StepStop},
	}
	for seed := range uint64(150 / thinning) {
		rng := rand.New(rand.NewPCG(seed, 0))
		p := newPane(t, "job")
		for range 100 {
			switch rng.IntN(12) {
			case 0, 1:
				p.observe(observations[rng.IntN(len(observations))])
			case 2:
				p.watch.Resize(p.now, 1+rng.IntN(100), 1+rng.IntN(30))
			default:
				for range rng.IntN(8) {
					p.print("%s", fragments[rng.IntN(len(fragments))])
				}
			}
			v := p.wait(time.Duration(rng.ExpFloat64()*rng.ExpFloat64()*rng.ExpFloat64()*float64(2*second)) + time.Millisecond).verdict
			text := v.Why
			if v.Stuck != nil {
				text += v.Stuck.Evidence
			}
			switch {
			case (v.State == detect.Waiting) != (v.Dialog != nil), v.Why == "", v.Since > p.now, strings.ContainsFunc(text, unicode.IsControl),
				v.Stuck != nil && (v.Stuck.Evidence == "" || v.Stuck.Since < 0 || v.Stuck.Since > v.Stuck.DetectedAt || v.Stuck.Reason == detect.Stalled && v.State != detect.Working):
				t.Fatalf("seed %d at %v: %+v, %+v", seed, p.now, v, v.Stuck)
			}
		}
		if at, ok := p.wait(time.Hour).watch.Due(); ok && p.verdict.State != detect.Working {
			t.Fatalf("seed %d: %s, yet due at %v", seed, p.verdict.State, at)
		}
	}
}
