package term

import (
	"time"

	"tiller/detect"
	"tiller/ptyio/screen"
	"tiller/session/wire"
)

const (
	// drainLimit is how long a look waits for output that is still in the PTY.
	drainLimit = 200 * time.Millisecond
	drainPoll  = time.Millisecond
)

// Snapshot is one fresh look at a terminal. Its times are on the run's clock.
type Snapshot struct {
	detect.Verdict
	Now    time.Duration
	Exited bool
	Input  detect.InputState
	Asking bool         // a dialog is open, or may be opening
	Shown  *wire.Dialog // the verdict's, as clients know it
	Draft  string       // in the composer

	Screen    screen.View
	Row       int // the cursor's, counted from the first that the screen ever had
	OutputAt  time.Duration
	MidFrame  bool // a synchronized frame is open
	Pending   bool // more output is in the PTY
	Pastes    bool // the program takes bracketed pastes
	LineLimit int  // see ptyio.PTY
	Unread    bool // some input has yet to reach the program

	Reading     bool // the foreground is known to be
	LastProgram string
	LastAgent   bool // that one was an agent

	KeyAt       time.Duration // the operator's last
	ExpectsTurn time.Duration // until when the turn of a draft that they sent may yet begin

	InTurn bool // the turn of tiller's last prompt has not ended
	Hooked bool // a hook has told of the last prompt
}

// Keys are what to type, in the order of the fields. The zero value types nothing.
type Keys struct {
	Text  string
	Paste string
	Press []wire.Key
	// Turn says that these keys enter a prompt, or one of its lines. Submitted must follow the last.
	Turn *Turn
	// AsOperator counts them as the operator's own.
	AsOperator bool
}

// Do looks at the terminal, once all output so far is on its screen, and types
// what decide returns. Nothing else is typed or drawn between the two, so decide
// must not wait. Do reports false if the program's input has no room for the keys.
func (t *Term) Do(decide func(Snapshot) Keys) bool {
	pty := t.child.PTY
	for start := time.Now(); pty.Pending() && time.Since(start) < drainLimit; {
		time.Sleep(drainPoll)
	}
	_, foreground := t.foreground()

	t.mu.Lock()
	defer t.mu.Unlock()
	if t.exit == nil {
		t.noteForeground(foreground)
		t.watch.AdvanceNow(t.clock.now())
		t.judge()
	}
	s, input, o := t.watch.Screen(), t.watch.InputState(), &t.operator
	return t.press(decide(Snapshot{
		Verdict: t.verdict, Now: t.clock.now(), Exited: t.exit != nil,
		Input: input, Asking: input.Dialog || t.verdict.State == detect.Waiting, Shown: t.dialog(), Draft: t.watch.Draft(),
		Screen: s.View(), Row: t.watch.Row(), OutputAt: t.outputAt, MidFrame: s.Hold() != 0, Pending: pty.Pending(),
		Pastes: s.Pastes(), LineLimit: pty.LineLimit(), Unread: !t.writer.empty(),
		Reading: t.probe.foreground.Reading, LastProgram: o.last.name, LastAgent: o.last.agent,
		KeyAt: o.keyAt, ExpectsTurn: o.expectsTurn, InTurn: t.turn.awaited, Hooked: t.turn.hooked,
	}))
}

func (t *Term) press(keys Keys) bool {
	in := wire.SendInput{Data: wire.Bytes(keys.Text), Input: []wire.Input{{Paste: wire.Bytes(keys.Paste)}}}
	for _, k := range keys.Press {
		in.Input = append(in.Input, wire.Input{Key: &k})
	}
	if keys.AsOperator {
		return t.send(in) == nil
	}
	chunks := encode(t.watch.Screen(), in)
	if len(chunks) == 0 {
		return true
	}
	if !t.writer.add(chunks...) {
		return false
	}
	if keys.Turn != nil {
		if !t.turn.pending {
			t.turn.begin(*keys.Turn, t.watch.Row())
			t.line = nil
			t.listener.Entered(Line{Prompt: keys.Turn.Prompt, Texts: []string{keys.Turn.Text}, ToAgent: t.verdict.Role == detect.RoleAgent})
		}
		t.turn.pending, t.turn.began = true, t.clock.now()
	}
	t.observe(t.inputOf(keysOf(in)))
	t.probeSoon()
	return true
}

// Glance returns what the last look found of the program that reads, at next to no cost.
func (t *Term) Glance() (input detect.InputState, lastProgram string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.watch.InputState(), t.operator.last.name
}

// HoldKeys keeps the operator's input back until release, which returns why any of it could not be typed.
func (t *Term) HoldKeys() (release func() error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.operator.holding = true
	return func() (failed error) {
		t.mu.Lock()
		defer t.mu.Unlock()
		held := t.operator.held
		t.operator.holding, t.operator.held = false, nil
		for _, in := range held {
			if err := t.send(in); err != nil {
				failed = err
			}
		}
		return failed
	}
}
