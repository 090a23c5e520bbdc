package steer

import (
	"cmp"
	"fmt"
	"time"

	"tiller/detect"
	"tiller/session/internal/term"
)

const (
	// steadyTime is how long an agent must have been idle: between two steps
	// of a turn, it may look so for a moment.
	steadyTime = 250 * time.Millisecond
	// typingPause is how long after the operator's last key their draft may still be on its way to the screen.
	typingPause = 700 * time.Millisecond
)

// obstacle says why a prompt cannot be typed now.
type obstacle struct {
	reason  string
	passing bool // it will be gone in a moment
	final   bool // it will not go
}

func waitFor(what string) *obstacle    { return &obstacle{reason: what} }
func brieflyFor(what string) *obstacle { return &obstacle{reason: what, passing: true} }
func never(why string) *obstacle       { return &obstacle{reason: why, final: true} }

func leftShell(program string) *obstacle {
	return never(fmt.Sprintf("%s has quit and left a shell, which would run the prompt as a command", program))
}

// guard returns nil only on positive evidence that what reads the terminal is ready for a prompt.
func guard(s term.Snapshot) *obstacle {
	switch {
	case s.Exited:
		return never("the agent has exited")
	case s.Input.Shell && s.LastProgram != "", s.Role == detect.RoleShell && s.LastAgent:
		return leftShell(s.LastProgram)
	case s.Dialog != nil:
		return waitFor("a dialog to be answered: " + s.Dialog.Question)
	case s.Asking:
		return brieflyFor("a dialog that may be opening")
	case s.State == detect.Starting, loading(s):
		return waitFor("the agent to start")
	case s.Input.Mode != "" && s.State != detect.Working:
		return waitFor("the agent to leave " + s.Input.Mode)
	case s.KeyAt > 0 && s.Now-s.KeyAt < typingPause:
		return brieflyFor("the operator to stop typing")
	}
	if stop := guardInput(s); stop != nil {
		return stop
	}
	switch {
	case ownTurnIsDue(s):
		return brieflyFor("the turn of the operator's own prompt to begin")
	case s.InTurn:
		return brieflyFor("the last prompt's turn to end")
	case s.Now-s.Since < steadyTime, s.MidFrame, s.Pending:
		return brieflyFor("the screen to settle")
	}
	return nil
}

// composing reports whether a prompt would go to an agent's composer, and not to a line.
func composing(s term.Snapshot) bool { return s.Role == detect.RoleAgent && s.Input.Composer }

// guardInput returns nil if the place where the text would go is seen, empty and waited on.
func guardInput(s term.Snapshot) *obstacle {
	line := s.Input.Line
	switch {
	case composing(s) && s.Draft != "":
		return waitFor("the draft in the agent's input to be sent or cleared")
	case !composing(s) && (line == detect.LineDraft || line == detect.LineContinued):
		return waitFor("the draft on its line to be sent or cleared")
	case s.State == detect.Working && s.Role == detect.RoleAgent:
		return waitFor("the agent's turn to end")
	case s.State == detect.Working:
		return waitFor("the command to end, or to read")
	case composing(s) && s.State != detect.Unknown, !composing(s) && line == detect.LineEmpty:
		return nil
	case s.Role == detect.RoleAgent:
		return waitFor("the agent's composer to show")
	case s.Role == detect.RoleShell:
		return waitFor("the shell's prompt")
	}
	return waitFor("a sign that the program is reading")
}

// loading reports whether an agent has drawn its composer before it is ready. With no
// banner it may lack the conversation that it resumes, and with no bracketed paste it
// would take a prompt's characters for shortcuts. Before its report it may still ask whether to trust its folder.
func loading(s term.Snapshot) bool {
	fresh := s.Input.Fresh && s.Input.Composer && s.State == detect.Idle
	return fresh && (s.Input.Bare || !s.Pastes || s.Input.Unannounced)
}

// ownTurnIsDue holds until the turn has shown, and a short one shows only its answer.
func ownTurnIsDue(s term.Snapshot) bool {
	answered := s.Input.ProgressAt > s.KeyAt && s.Now-s.Input.ProgressAt >= term.TurnGrace
	return s.Now < s.ExpectsTurn && !answered
}

// guardPrompt adds to guard what keeps words from running as a command.
// Barred says why the prompt's sender may not prompt a shell, if it may not.
func guardPrompt(s term.Snapshot, o order, barred error) *obstacle {
	stop := guard(s)
	switch {
	case stop != nil && stop.final, s.Role == detect.RoleAgent:
		return stop
	case s.Role == detect.RoleProgram && o.AgentOnly:
		return cmp.Or(stop, waitFor("an agent to be in the foreground"))
	case stop != nil || s.Role == detect.RoleProgram:
		return stop
	case barred != nil:
		return never(barred.Error())
	case o.meantFor != "" && s.Input.Shell: // a restart or a resume has brought back only the shell
		return leftShell(o.meantFor)
	case o.NoShell || o.AgentOnly:
		return never("the pane is at a shell, which would run the prompt as a command")
	}
	return nil
}
