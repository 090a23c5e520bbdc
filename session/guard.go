package session

import (
	"fmt"
	"time"
	"unicode/utf8"

	"tiller/detect"
	"tiller/ptyio"
	"tiller/session/wire"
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

	// drainLimit is how long a look waits for output that is still in the PTY.
	drainLimit = 200 * time.Millisecond
	drainPoll  = time.Millisecond
)

// typing follows the operator's keys, for a program that has no composer to read.
type typing struct {
	at      time.Duration
	draft   int           // characters since the last Enter
	expects time.Duration // until when the turn of a draft that they sent may yet begin
	holding bool          // keys are kept back while tiller types
	held    []wire.SendInput
}

// note reports whether the input submits a line.
func (t *typing) note(in wire.SendInput) (submitted bool) {
	add := func(text string) {
		for _, r := range text {
			switch r {
			case '\r', '\n':
				t.draft, submitted = 0, true
			case 'C' & 0x1f, 'U' & 0x1f:
				t.draft = 0
			case 0x7f:
				t.draft = max(0, t.draft-1)
			default:
				t.draft++
			}
		}
	}
	add(string(in.Data))
	for _, event := range in.Input {
		switch k := event.Key; {
		case k == nil:
			t.draft += utf8.RuneCountInString(string(event.Paste))
		case k.Name == "enter" && k.Mods == wire.Mods{}:
			add("\r")
		case k.Ctrl && (k.Name == "c" || k.Name == "u"):
			add("\x03")
		case k.Name == "backspace":
			add("\x7f")
		case !k.Ctrl && !k.Alt && (k.Text != "" || utf8.RuneCountInString(k.Name) == 1 || k.Name == "space" || k.Name == "up"):
			t.draft++ // Up recalls a line
		}
	}
	return submitted
}

// noteTyping follows the operator's input. It needs a.mu.
func (r *run) noteTyping(in wire.SendInput) {
	r.typing.at = r.now()
	f := r.watch.InputState()
	if f.Dialog {
		r.typing.draft = 0 // a key that answers is no draft
		return
	}
	drafted := r.typing.draft > 0
	if !r.typing.note(in) {
		return
	}
	if f.Shell && !r.tenant.agent {
		r.tenant = tenant{}
	}
	if f.Agent && r.verdict.State != detect.Working {
		r.expectTurn(drafted, f.Untried)
	}
	if r.verdict.State != detect.Working && r.turn.prompt == nil {
		r.turn = turn{row: r.watch.Row()}
	}
}

// expectTurn holds the queue after the operator has sent a draft: an agent that
// is still loading loses what is pasted meanwhile. It needs a.mu.
func (r *run) expectTurn(drafted, first bool) {
	draft, grace := r.watch.Draft(), turnGrace
	if first && startsTurn(draft) {
		grace = agentTurnGrace
	}
	if drafted || draft != "" {
		r.typing.expects = r.now() + grace
	}
}

// tenant remembers an interactive program that ran in the pane's shell. Once it
// has quit, a prompt meant for it would run as a command.
type tenant struct {
	name  string
	agent bool // it is never forgotten; any other is once the operator uses the shell
}

// noteTenant needs a.mu.
func (r *run) noteTenant(f detect.InputState) {
	argv, state := r.probe.foreground.Argv, r.verdict.State
	switch {
	case f.Shell || len(argv) == 0:
	case f.Agent:
		r.tenant = tenant{r.verdict.Profile, true}
	case !r.tenant.agent && (f.Composer || r.probe.foreground.Reading || state == detect.Idle && r.now()-r.probe.changed > probeInterval):
		r.tenant = tenant{argv[0], f.Composer}
	}
}

// sight is one fresh look at an agent.
type sight struct {
	detect.Verdict
	detect.InputState
	sleeping bool
	draft    string
}

// see takes the agent's lock, and keeps it, once all its output so far is on
// its screen. Whatever the caller then types rests on what it saw.
func (a *Agent) see(r *run) sight {
	for start := time.Now(); r.child.PTY.Pending() && time.Since(start) < drainLimit; {
		time.Sleep(drainPoll)
	}
	group, foreground := foregroundOf(r)
	s := sight{sleeping: ptyio.Sleeping(group)}
	a.mu.Lock()
	if r.exit == nil {
		a.noteForeground(r, foreground)
		r.watch.AdvanceNow(r.now())
		a.judge(r)
	}
	s.Verdict, s.InputState, s.draft = r.verdict, r.watch.InputState(), r.watch.Draft()
	s.InputState.Dialog = s.InputState.Dialog || s.State == detect.Waiting
	return s
}

// loading reports whether an agent has drawn its composer before it is ready. With no
// banner it may lack the conversation that it resumes, and with no bracketed paste it
// would take a prompt's characters for shortcuts. It needs a.mu.
func (r *run) loading(s sight) bool {
	pastes := len(r.watch.Screen().EncodePaste("")) > 0
	return s.Fresh && s.Composer && s.State == detect.Idle && (s.Bare || !pastes)
}

// obstacle says why a prompt cannot be typed now.
type obstacle struct {
	reason  string
	passing bool // it will be gone in a moment
	final   bool // it will not go
}

func leftShell(tenant string) *obstacle {
	return &obstacle{reason: fmt.Sprintf("%s has quit and left a shell, which would run the prompt as a command", tenant), final: true}
}

// obstacle returns nil if a prompt can be typed. It needs a.mu.
func (r *run) obstacle(s sight) *obstacle {
	now := r.now()
	switch {
	case r.exit != nil:
		return &obstacle{reason: "the agent has exited", final: true}
	case s.Shell && r.tenant.name != "":
		return leftShell(r.tenant.name)
	case s.Verdict.Dialog != nil:
		return &obstacle{reason: "a dialog to be answered: " + s.Verdict.Dialog.Question}
	case s.InputState.Dialog:
		return &obstacle{reason: "a dialog that may be opening", passing: true}
	case s.State == detect.Starting, r.loading(s):
		return &obstacle{reason: "the agent to start"}
	case s.draft != "" || !s.Composer && r.typing.draft > 0:
		return &obstacle{reason: "the draft in the agent's input to be sent or cleared"}
	case s.State == detect.Working:
		return &obstacle{reason: "the agent's turn to end"}
	case s.State == detect.Unknown && (s.Agent || s.sleeping || r.watch.Screen().View().Alt || now < unknownAge || now-r.outputAt < unknownQuiet):
		return &obstacle{reason: "a sign that the program is reading"}
	case s.Agent && !s.Composer && !s.Prompt:
		return &obstacle{reason: "the agent's composer to show"}
	case r.typing.at > 0 && now-r.typing.at < typingPause:
		return &obstacle{reason: "the operator to stop typing", passing: true}
	case now < r.typing.expects && (s.ProgressAt <= r.typing.at || now-s.ProgressAt < turnGrace): // a short turn shows only its answer
		return &obstacle{reason: "the turn of the operator's own prompt to begin", passing: true}
	case r.turn.prompt != nil:
		return &obstacle{reason: "the last prompt's turn to end", passing: true}
	case now-s.Since < steadyTime, r.watch.Screen().Hold() != 0, r.child.PTY.Pending():
		return &obstacle{reason: "the screen to settle", passing: true}
	}
	return nil
}
