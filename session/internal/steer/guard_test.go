package steer

import (
	"strings"
	"testing"
	"time"

	"tiller/detect"
	"tiller/session/internal/term"
)

func describe(o *obstacle) string {
	switch {
	case o == nil:
		return "go"
	case o.final:
		return "never: " + o.reason
	case o.passing:
		return "briefly: " + o.reason
	}
	return "wait: " + o.reason
}

func TestWhatTheGuardWaitsFor(t *testing.T) {
	type snapshot = term.Snapshot
	unknown := func(s *snapshot) { s.State = detect.Unknown }
	for _, c := range []struct {
		base   func() snapshot
		change func(*snapshot)
		want   string
	}{
		{idleAgent, func(*snapshot) {}, "go"},
		{idleAgent, func(s *snapshot) { s.Exited = true }, "never: the agent has exited"},
		{idleAgent, func(s *snapshot) { openDialog(s, detect.Dialog{Question: "Run it?"}) }, "wait: a dialog to be answered: Run it?"},
		{idleAgent, func(s *snapshot) { s.Asking = true }, "briefly: a dialog that may be opening"},
		{idleAgent, func(s *snapshot) { s.State = detect.Starting }, "wait: the agent to start"},
		{idleAgent, func(s *snapshot) { s.Input.Fresh = true }, "go"},
		{idleAgent, func(s *snapshot) { s.Input.Fresh, s.Input.Bare = true, true }, "wait: the agent to start"},
		{idleAgent, func(s *snapshot) { s.Input.Fresh, s.Pastes = true, false }, "wait: the agent to start"},
		{idleAgent, func(s *snapshot) { s.Draft = "half" }, "wait: the draft"},
		{idleAgent, func(s *snapshot) { s.Typed = 3 }, "go"},
		{idleAgent, func(s *snapshot) { s.State = detect.Working }, "wait: the agent's turn"},
		{idleAgent, unknown, "wait: a sign that the program is reading"},
		{idleAgent, func(s *snapshot) { s.Input.Composer = false }, "wait: the agent's composer"},
		{idleAgent, func(s *snapshot) { s.KeyAt = s.Now - typingPause/2 }, "briefly: the operator to stop"},
		{idleAgent, func(s *snapshot) { s.KeyAt = s.Now - typingPause }, "go"},
		{idleAgent, func(s *snapshot) { s.KeyAt, s.ExpectsTurn = time.Second, s.Now+1 }, "briefly: the turn of the operator's"},
		{idleAgent, func(s *snapshot) { s.KeyAt, s.ExpectsTurn, s.Input.ProgressAt = time.Second, s.Now+1, s.Now }, "briefly: the turn of the operator's"},
		{idleAgent, func(s *snapshot) { s.KeyAt, s.ExpectsTurn, s.Input.ProgressAt = time.Second, s.Now+1, 2*time.Second }, "go"},
		{idleAgent, func(s *snapshot) { s.InTurn = true }, "briefly: the last prompt's turn"},
		{idleAgent, func(s *snapshot) { s.Since = s.Now }, "briefly: the screen"},
		{idleAgent, func(s *snapshot) { s.MidFrame = true }, "briefly: the screen"},
		{idleAgent, func(s *snapshot) { s.Pending = true }, "briefly: the screen"},
		{lineReader, func(*snapshot) {}, "go"},
		{lineReader, func(s *snapshot) { s.Typed = 1 }, "wait: the draft"},
		{lineReader, unknown, "go"},
		{lineReader, func(s *snapshot) { s.State, s.Sleeping = detect.Unknown, true }, "wait: a sign"},
		{lineReader, func(s *snapshot) { s.State, s.Screen.Alt = detect.Unknown, true }, "wait: a sign"},
		{lineReader, func(s *snapshot) { s.State, s.OutputAt = detect.Unknown, s.Now }, "wait: a sign"},
		{lineReader, func(s *snapshot) { s.State, s.Now = detect.Unknown, unknownAge-1 }, "wait: a sign"},
		{shell, func(*snapshot) {}, "go"},
		{shell, func(s *snapshot) { s.LastProgram = "claude" }, "never: claude has quit and left a shell"},
	} {
		s := c.base()
		c.change(&s)
		if got := describe(guardPrompt(s, &prompt{}, nil)); !strings.HasPrefix(got, c.want) {
			t.Errorf("%+v:\ngot %q, want %q", s, got, c.want)
		}
	}
}

func TestWordsNeverReachAShell(t *testing.T) {
	quietCommand := lineReader()
	quietCommand.State, quietCommand.InCommand = detect.Unknown, true
	words := prompt{Terms: Terms{NoShell: true}}
	for _, c := range []struct {
		s      term.Snapshot
		p      prompt
		barred error
		want   string
	}{
		{shell(), words, nil, "never: the pane is at its shell"},
		{shell(), prompt{}, errForbidden, "never: an agent may not"},
		{shell(), prompt{meantFor: "codex"}, nil, "never: codex has quit"},
		{quietCommand, words, nil, "wait: a sign that the shell's command is reading"},
		{quietCommand, prompt{}, errForbidden, "wait: a sign that the shell's command is reading"},
		{idleAgent(), words, errForbidden, "go"},
	} {
		if got := describe(guardPrompt(c.s, &c.p, c.barred)); !strings.HasPrefix(got, c.want) {
			t.Errorf("%+v:\ngot %q, want %q", c, got, c.want)
		}
	}
}
