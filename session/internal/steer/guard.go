package steer

import (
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
	// A program whose state is unknown is taken to be reading once it is this quiet and this old.
	unknownQuiet = 2 * time.Second
	unknownAge   = 6 * time.Second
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

// guard returns nil if the program could take a prompt now.
func guard(s term.Snapshot) *obstacle {
	switch {
	case s.Exited:
		return never("the agent has exited")
	case s.Input.Shell && s.LastProgram != "":
		return leftShell(s.LastProgram)
	case s.Dialog != nil:
		return waitFor("a dialog to be answered: " + s.Dialog.Question)
	case s.Asking:
		return brieflyFor("a dialog that may be opening")
	case s.State == detect.Starting, loading(s):
		return waitFor("the agent to start")
	case s.Input.Mode != "" && s.State != detect.Working:
		return waitFor("the agent to leave " + s.Input.Mode)
	case s.Draft != "" || !s.Input.Composer && s.Typed > 0:
		return waitFor("the draft in the agent's input to be sent or cleared")
	case s.State == detect.Working:
		return waitFor("the agent's turn to end")
	case s.State == detect.Unknown && !mayBeReading(s):
		return waitFor("a sign that the program is reading")
	case s.Input.Agent && !s.Input.Composer && !s.Input.Prompt:
		return waitFor("the agent's composer to show")
	case s.KeyAt > 0 && s.Now-s.KeyAt < typingPause:
		return brieflyFor("the operator to stop typing")
	case ownTurnIsDue(s):
		return brieflyFor("the turn of the operator's own prompt to begin")
	case s.InTurn:
		return brieflyFor("the last prompt's turn to end")
	case s.Now-s.Since < steadyTime, s.MidFrame, s.Pending:
		return brieflyFor("the screen to settle")
	}
	return nil
}

// loading reports whether an agent has drawn its composer before it is ready. With no
// banner it may lack the conversation that it resumes, and with no bracketed paste it
// would take a prompt's characters for shortcuts.
func loading(s term.Snapshot) bool {
	fresh := s.Input.Fresh && s.Input.Composer && s.State == detect.Idle
	return fresh && (s.Input.Bare || !s.Pastes)
}

func mayBeReading(s term.Snapshot) bool {
	plain := !s.Input.Agent && !s.Screen.Alt
	return plain && !s.Sleeping && s.Now >= unknownAge && s.Now-s.OutputAt >= unknownQuiet
}

// ownTurnIsDue holds until the turn has shown, and a short one shows only its answer.
func ownTurnIsDue(s term.Snapshot) bool {
	answered := s.Input.ProgressAt > s.KeyAt && s.Now-s.Input.ProgressAt >= term.TurnGrace
	return s.Now < s.ExpectsTurn && !answered
}

// guardPrompt adds to guard what keeps words from running as a command.
// Barred says why the prompt's sender may not prompt a shell, if it may not.
func guardPrompt(s term.Snapshot, p *prompt, barred error) *obstacle {
	stop := guard(s)
	mayReachShell := s.State == detect.Unknown && !s.Exited && !s.Input.Shell && s.InCommand
	switch {
	case mayReachShell && (p.NoShell || barred != nil):
		return waitFor("a sign that the shell's command is reading, as the shell would run what it leaves unread")
	case stop != nil || !s.Input.Shell:
		return stop
	case barred != nil:
		return never(barred.Error())
	case p.meantFor != "": // a restart or a resume has brought back only the shell
		return leftShell(p.meantFor)
	case p.NoShell:
		return never("the pane is at its shell, which would run the prompt as a command")
	}
	return nil
}
