package term

import (
	"time"
	"unicode/utf8"

	"tiller/detect"
	"tiller/session/wire"
)

// operator follows what a person does in the pane, beyond what its screen shows.
type operator struct {
	keyAt       time.Duration
	typed       int           // characters since the last Enter, for a program that has no composer to read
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

// count follows input, and reports whether it submits a line.
func (o *operator) count(in wire.SendInput) (submitted bool) {
	add := func(text string) {
		for _, r := range text {
			switch r {
			case '\r', '\n':
				o.typed, submitted = 0, true
			case 'C' & 0x1f, killLine:
				o.typed = 0
			case 0x7f:
				o.typed = max(0, o.typed-1)
			default:
				o.typed++
			}
		}
	}
	add(string(in.Data))
	for _, event := range in.Input {
		switch k := event.Key; {
		case k == nil:
			o.typed += utf8.RuneCountInString(string(event.Paste))
		case k.Name == "enter" && k.Mods == wire.Mods{}:
			add("\r")
		case k.Ctrl && (k.Name == "c" || k.Name == "u"):
			add("\x03")
		case k.Name == "backspace":
			add("\x7f")
		case addsText(k):
			o.typed++
		}
	}
	return submitted
}

func addsText(k *wire.Key) bool {
	character := k.Text != "" || utf8.RuneCountInString(k.Name) == 1 || k.Name == "space"
	return !k.Ctrl && !k.Alt && (character || k.Name == "up") // Up recalls a line
}

// noteProgram reports whether the last program has changed.
func (o *operator) noteProgram(input detect.InputState, v detect.Verdict, p *probe, now time.Duration) bool {
	was, settled := o.last, v.State == detect.Idle && now-p.changed > probeInterval
	switch {
	case input.Shell || len(p.foreground.Argv) == 0:
	case input.Agent:
		o.last = lastProgram{v.Profile, true}
	case !o.last.agent && (input.Composer || p.foreground.Reading || settled):
		o.last = lastProgram{p.foreground.Argv[0], input.Composer}
	}
	return o.last != was
}

// noteTyping follows input that the operator has sent.
func (t *Term) noteTyping(in wire.SendInput) {
	o, input := &t.operator, t.watch.InputState()
	o.keyAt = t.clock.now()
	if input.Dialog {
		o.typed = 0 // a key that answers is no draft
		return
	}
	drafted := o.typed > 0
	if !o.count(in) {
		return
	}
	if input.Shell && !o.last.agent {
		o.last = lastProgram{}
	}
	if t.verdict.State == detect.Working {
		return
	}
	// An agent that is still loading loses what is pasted after a draft was sent.
	if draft := t.watch.Draft(); input.Agent && (drafted || draft != "") {
		o.expectsTurn = o.keyAt + TurnGrace
		if input.Untried && startsTurn(draft) {
			o.expectsTurn = o.keyAt + agentTurnGrace
		}
	}
	if !t.turn.awaited {
		t.turn.begin(Turn{}, t.watch.Row())
	}
}
