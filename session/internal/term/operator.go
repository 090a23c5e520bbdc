package term

import (
	"strings"
	"time"

	"tiller/detect"
	"tiller/session/kind"
	"tiller/session/wire"
)

// operator follows what a person does in the pane, beyond what its screen shows.
type operator struct {
	keyAt       time.Duration
	expectsTurn time.Duration // until when the turn of a draft that they sent may yet begin
	last        lastProgram
	holding     bool // their keys are kept back while tiller types
	held        []wire.SendInput
}

// lastProgram is an interactive program that ran in the pane's shell. Once it
// has quit, a prompt meant for it would run as a command.
type lastProgram struct {
	name  string
	agent bool // it is never forgotten; any other is once the operator uses the shell
}

// Control characters.
const (
	interrupt = 'C' & 0x1f
	killLine  = 'U' & 0x1f // makes the kernel drop the line that is being typed
	suspend   = 'Z' & 0x1f
)

// keysOf returns input as a plain terminal would get it, but for the keys and pastes that only add to a line.
func keysOf(in wire.SendInput) string {
	const other = "?"
	keys := string(in.Data)
	for _, event := range in.Input {
		switch k := event.Key; {
		case k == nil && event.Paste == "":
		case k != nil && k.Name == "enter" && k.Mods == wire.Mods{}:
			keys += "\r"
		case k != nil && k.Mods == wire.Mods{Ctrl: true} && len(k.Name) == 1:
			keys += string(rune(k.Name[0] & 0x1f))
		default:
			keys += other
		}
	}
	return keys
}

// inputOf tells the detector whether keys leave an empty line.
func (t *Term) inputOf(keys string) detect.Input {
	switch keys[len(keys)-1] {
	case '\r', '\n', interrupt:
		return detect.Input{Fresh: true}
	case killLine: // a line editor may keep a part of its line
		return detect.Input{Fresh: t.child.PTY.LineLimit() > 0}
	}
	return detect.Input{}
}

// noteProgram reports whether the last program has changed.
func (o *operator) noteProgram(input detect.InputState, v detect.Verdict, p *probe, now time.Duration) bool {
	was, settled := o.last, v.State == detect.Idle && now-p.changed > probeInterval
	switch {
	case input.Shell || len(p.foreground.Argv) == 0:
	case input.Agent:
		o.last = lastProgram{v.Profile, true}
	case !o.last.agent && (v.Role == detect.RoleAgent || p.foreground.Reading || settled):
		o.last = lastProgram{p.foreground.Argv[0], v.Role == detect.RoleAgent}
	}
	return o.last != was
}

// noteTyping follows input that the operator has sent.
func (t *Term) noteTyping(keys string) {
	o, input := &t.operator, t.watch.InputState()
	o.keyAt = t.clock.now()
	if strings.ContainsRune(keys, suspend) {
		t.probe.wakeUntil = o.keyAt + wakeTime
	}
	enter := strings.IndexAny(keys, "\r\n")
	if input.Dialog || enter < 0 {
		return
	}
	drafted := input.Touched || enter > 0
	if input.Shell && !o.last.agent {
		o.last = lastProgram{}
	}
	if t.verdict.State == detect.Working {
		return
	}
	// An agent that is still loading loses what is pasted after a draft was sent.
	if draft := t.watch.Draft(); input.Agent && (drafted || draft != "") {
		o.expectsTurn = o.keyAt + TurnGrace
		if input.Untried && !kind.IsCommand(draft) {
			o.expectsTurn = o.keyAt + agentTurnGrace
		}
	}
	if !t.turn.awaited {
		t.turn.begin(Turn{}, t.watch.Row())
	}
}
