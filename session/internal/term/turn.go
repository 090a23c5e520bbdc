package term

import (
	"time"

	"tiller/detect"
	"tiller/session/kind"
	"tiller/session/wire"
)

const (
	// TurnGrace is how long after a prompt an agent that still looks idle may be about to work.
	TurnGrace = 1500 * time.Millisecond
	// agentTurnGrace is the same for a known agent, which shows every turn but may first have to load.
	agentTurnGrace = 15 * time.Second
	// plainTurnGrace is the same for a program that is seen to be reading again.
	plainTurnGrace = 300 * time.Millisecond
	// gracePoll is how often a turn is looked at in that time.
	gracePoll = 100 * time.Millisecond
)

// How a turn ends, beside in the states waiting and exited.
const (
	TurnDone  = "done"
	TurnStuck = "stuck"
)

// Turn is the prompt with which tiller begins one.
type Turn struct {
	Prompt  int // its id
	Text    string
	ToAgent bool // it is typed at a known agent
}

// turn is the stretch from a submitted prompt to the program's rest.
type turn struct {
	Turn
	row     int // on which it was submitted
	began   time.Duration
	pending bool // tiller has yet to say whether the prompt was taken
	awaited bool // its end is yet to be told
	worked  bool
	hooked  bool   // a hook has told of the prompt
	said    string // the answer, as a hook gave it

	// Of the last finished turn.
	answer     string
	longAnswer func() string // in its place
	partial    bool          // its start may have left the screen
}

func (n *turn) begin(prompt Turn, row int) {
	*n = turn{Turn: prompt, row: row, answer: n.answer, longAnswer: n.longAnswer, partial: n.partial}
}

// Submitted follows the last Keys of a Turn. If the program took the prompt, the listener hears of the turn's end.
func (t *Term) Submitted(taken bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.turn.pending, t.turn.awaited = false, taken
	t.followTurn(t.watch.InputState())
}

// followTurn ends the turn when the verdict says so.
func (t *Term) followTurn(input detect.InputState) {
	n, v, now := &t.turn, t.verdict, t.clock.now()
	resting := v.State == detect.Idle || v.State == detect.Done || v.State == detect.Exited
	switch {
	case v.State == detect.Working:
		n.worked, t.operator.expectsTurn = true, 0
	case n.pending, !resting && v.State != detect.Unknown, !n.awaited && !n.worked:
	case n.awaited && t.exit == nil && (!n.worked || !resting) && t.mayYetBegin(input):
		t.judgeAt(now + gracePoll)
	case resting || !input.Agent:
		n.worked = false
		t.keepAnswer()
		if v.State != detect.Exited && v.Stuck == nil {
			t.endTurn(TurnDone, n.answer)
		}
		t.listener.SavedChanged()
	}
	switch {
	case v.State == detect.Waiting:
		t.endTurn(string(wire.Waiting), "")
	case v.State == detect.Exited:
		t.endTurn(string(wire.Exited), "")
	case v.Stuck != nil && (v.Stuck.DetectedAt >= n.began || resting && now-n.began >= TurnGrace):
		t.endTurn(TurnStuck, "")
	}
}

// mayYetBegin reports whether it is too soon to say that a prompt has led to no work.
func (t *Term) mayYetBegin(input detect.InputState) bool {
	grace, since := TurnGrace, t.turn.began
	switch {
	case t.turn.ToAgent && !kind.IsCommand(t.turn.Text):
		grace = agentTurnGrace
	case t.probe.foreground.Reading:
		grace = plainTurnGrace
	}
	if !input.Composer { // an agent's output may be only its animation
		since = max(since, t.outputAt)
	}
	return t.clock.now()-since < grace
}

func (t *Term) endTurn(how, answer string) {
	if t.turn.awaited {
		t.turn.awaited = false
		t.listener.TurnEnded(how, answer)
	}
}

// keepAnswer leaves a long answer that no prompt waits for unread, as mostly nobody asks.
func (t *Term) keepAnswer() {
	n := &t.turn
	n.answer, n.longAnswer = "", nil
	if !n.awaited && n.said == "" {
		n.longAnswer, n.partial = t.watch.LongAnswer(n.row)
	}
	if n.longAnswer == nil {
		n.answer, n.partial = t.readAnswer()
	}
}

func (t *Term) readAnswer() (answer string, partial bool) {
	if t.turn.said != "" {
		return t.turn.said, false
	}
	return t.watch.Answer(t.turn.Text, t.turn.row)
}

// NoteHook takes from a hook what the screen shows less well. It reports
// whether the hook came in the middle of a turn that an earlier one had told of.
func (t *Term) NoteHook(step detect.Step, answer string) (midTurn bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	n := &t.turn
	switch {
	case step.Event == detect.StepPrompt:
		n.hooked, n.said = true, ""
	case step.Event == detect.StepStop && answer != "":
		n.said, n.answer, n.partial = answer, answer, false
	}
	return n.hooked && t.verdict.State == detect.Working
}

// LastAnswer returns what the program said in its last finished turn.
func (t *Term) LastAnswer() (answer wire.LastAnswer) {
	t.Do(func(s Snapshot) Keys {
		n := &t.turn
		switch {
		case n.answer != "":
			answer.Text, answer.Partial = n.answer, n.partial
		case n.longAnswer != nil:
			answer.Text, answer.Partial = n.longAnswer(), n.partial
		case s.State != detect.Working && s.State != detect.Waiting:
			answer.Text, answer.Partial = t.readAnswer()
		}
		answer.Source = wire.SourceScreen
		if n.said != "" && n.said == answer.Text {
			answer.Source = wire.SourceHooks
		}
		return Keys{}
	})
	return answer
}
