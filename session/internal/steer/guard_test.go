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
		{idleAgent, func(s *snapshot) { s.Input.Fresh, s.Input.Unannounced = true, true }, "wait: the agent to start"},
		{idleAgent, func(s *snapshot) { s.Input.Fresh, s.Input.Bare = true, true }, "wait: the agent to start"},
		{idleAgent, func(s *snapshot) { s.Input.Fresh, s.Pastes = true, false }, "wait: the agent to start"},
		{idleAgent, func(s *snapshot) { s.Draft = "half" }, "wait: the draft"},
		{idleAgent, func(s *snapshot) { s.Input.Line = detect.LineDraft }, "go"},
		{idleAgent, func(s *snapshot) { s.State = detect.Working }, "wait: the agent's turn"},
		{idleAgent, unknown, "wait: the agent's composer"},
		{idleAgent, func(s *snapshot) { s.Input.Composer, s.Input.Line = false, detect.LineEmpty }, "go"},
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
		{lineReader, func(s *snapshot) { s.Input.Line = detect.LineDraft }, "wait: the draft"},
		{lineReader, unknown, "go"},
		{lineReader, func(s *snapshot) { s.Input.Line = detect.LineUnseen }, "wait: a sign that the program is reading"},
		{lineReader, func(s *snapshot) { s.Input.Line, s.Input.Composer = detect.LineUnseen, true }, "wait: a sign"},
		{lineReader, func(s *snapshot) { s.State = detect.Working }, "wait: the command to end"},
		{shell, func(s *snapshot) { s.Input.Line = detect.LineUnseen }, "wait: the shell's prompt"},
		{shell, func(s *snapshot) { s.Input.Line = detect.LineContinued }, "wait: the draft"},
		{shell, func(s *snapshot) { s.Input.Shell, s.LastProgram = false, "python" }, "go"},
		{shell, func(s *snapshot) { s.Input.Shell, s.LastProgram, s.LastAgent = false, "ssh", true }, "never: ssh has quit"},
		{shell, func(*snapshot) {}, "go"},
		{shell, func(s *snapshot) { s.LastProgram = "claude" }, "never: claude has quit and left a shell"},
	} {
		s := c.base()
		c.change(&s)
		if got := describe(guardPrompt(s, order{}, nil)); !strings.HasPrefix(got, c.want) {
			t.Errorf("%+v:\ngot %q, want %q", s, got, c.want)
		}
	}
}

func TestWordsNeverReachAShell(t *testing.T) {
	words, unnamed := order{Terms: Terms{NoShell: true}}, order{Terms: Terms{AgentOnly: true}}
	for _, c := range []struct {
		s      term.Snapshot
		o      order
		barred error
		want   string
	}{
		{shell(), words, nil, "never: the pane is at a shell"},
		{shell(), unnamed, nil, "never: the pane is at a shell"},
		{shell(), order{}, errForbidden, "never: an agent may not"},
		{shell(), order{meantFor: "codex"}, nil, "never: codex has quit"},
		{lineReader(), unnamed, nil, "wait: an agent to be in the foreground"},
		{lineReader(), words, errForbidden, "go"},
		{idleAgent(), unnamed, errForbidden, "go"},
	} {
		if got := describe(guardPrompt(c.s, c.o, c.barred)); !strings.HasPrefix(got, c.want) {
			t.Errorf("%+v:\ngot %q, want %q", c, got, c.want)
		}
	}
}
