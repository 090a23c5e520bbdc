package session

import (
	"strings"
	"time"

	"tiller/detect"
	"tiller/session/kind"
	"tiller/session/wire"
)

const (
	// turnGrace is how long after a prompt an agent that still looks idle may be about to work.
	turnGrace = 1500 * time.Millisecond
	// agentTurnGrace is the same for a known agent, which shows every turn but may first have to load.
	agentTurnGrace = 15 * time.Second
	// plainTurnGrace is the same for a program that is seen to be reading again.
	plainTurnGrace = 300 * time.Millisecond

	turnDone = "done"

	// The wall's sparkline has this many steps, each of this length.
	pulseSteps = 36
	pulseStep  = 5 * time.Second
)

// turn is the stretch from a submitted prompt to the agent's rest.
type turn struct {
	prompt  *prompt // while its sender may be waiting for the end
	id      int     // of the prompt, if tiller typed it
	text    string  // likewise
	row     int     // on which it was submitted
	began   time.Duration
	toAgent bool // tiller typed it at a known agent
	worked  bool
	hooked  bool   // a hook has told of the prompt
	said    string // the answer, as a hook gave it
	timer   *time.Timer
}

// followTurn ends the turn when the verdict says so. It needs a.mu.
func (a *Agent) followTurn(r *run) {
	t, v := &r.turn, r.verdict
	resting := v.State == detect.Idle || v.State == detect.Done || v.State == detect.Exited
	grace := turnGrace
	if r.probe.foreground.Reading {
		grace = plainTurnGrace
	}
	if t.toAgent && startsTurn(t.text) {
		grace = agentTurnGrace
	}
	switch {
	case v.State == detect.Working:
		t.worked, r.typing.expects = true, 0
	case !resting && v.State != detect.Unknown, t.prompt == nil && !t.worked:
	case t.prompt != nil && r.exit == nil && (t.prompt.status == wire.Delivering || (!t.worked || !resting) && r.now()-max(t.began, r.plainOutputAt()) < grace):
		if t.timer == nil {
			t.timer = time.AfterFunc(passingPoll*4, func() {
				a.mu.Lock()
				defer a.mu.Unlock()
				r.turn.timer = nil
				a.judge(r)
			})
		}
	case resting || !r.watch.InputState().Agent:
		r.keepAnswer()
		if t.worked = false; v.State != detect.Exited && v.Stuck == nil {
			t.end(turnDone, r.answer)
		}
		a.file.SaveSoon()
	}
	switch {
	case v.State == detect.Waiting:
		t.end(string(wire.Waiting), "")
	case v.State == detect.Exited:
		t.end(string(wire.Exited), "")
	case v.Stuck != nil && (v.Stuck.DetectedAt >= t.began || resting && r.now()-t.began >= turnGrace):
		t.end(forStuck, "")
	}
}

// startsTurn is false for a slash command or a shell escape.
func startsTurn(prompt string) bool { return strings.IndexAny(prompt, "/!") != 0 }

// plainOutputAt is when a program with no composer last printed; an agent's animation does not count.
func (r *run) plainOutputAt() time.Duration {
	if r.watch.InputState().Composer {
		return 0
	}
	return r.outputAt
}

func (t *turn) end(how, answer string) {
	if p := t.prompt; p != nil {
		p.turn, p.answer, t.prompt = how, answer, nil
		close(p.turnOver)
	}
}

// keepAnswer leaves a long answer that no prompt waits for unread, as mostly nobody asks.
func (r *run) keepAnswer() {
	if r.answer, r.longAnswer = "", nil; r.turn.prompt == nil && r.turn.said == "" {
		r.longAnswer = r.watch.LongAnswer(r.turn.row)
	}
	if r.longAnswer == nil {
		r.answer = r.readAnswer()
	}
}

func (r *run) readAnswer() string {
	if r.turn.said != "" {
		return r.turn.said
	}
	return r.watch.Answer(r.turn.text, r.turn.row)
}

// noteHook takes from a hook what the screen shows less well. It needs a.mu.
func (r *run) noteHook(h kind.Hook) {
	switch h.Step.Event {
	case detect.StepPrompt:
		r.turn.hooked, r.turn.said = true, ""
	case detect.StepStop:
		if h.Answer != "" {
			r.turn.said, _ = cleanPrompt(h.Answer) // one too long is read from the screen
			r.answer = r.readAnswer()
		}
	}
}

// LastAnswer returns what the agent said in its last finished turn.
func (a *Agent) LastAnswer() string {
	r := a.current()
	s := a.see(r)
	defer a.mu.Unlock()
	if r.answer == "" && r.longAnswer != nil {
		return r.longAnswer()
	}
	if r.answer == "" && s.State != detect.Working && s.State != detect.Waiting {
		return r.readAnswer()
	}
	return r.answer
}

// pulse counts, for each recent step, the seconds in which there was progress.
type pulse struct {
	counts [pulseSteps]int
	step   int // the newest in counts
	second time.Duration
}

func (p *pulse) advance(now time.Duration) {
	step := int(now / pulseStep)
	if by := min(step-p.step, pulseSteps); by > 0 {
		clear(p.counts[copy(p.counts[:], p.counts[by:]):])
		p.step = step
	}
}

func (p *pulse) note(progressAt time.Duration) {
	if second := (progressAt + time.Second - 1).Truncate(time.Second); second > p.second {
		p.advance(progressAt)
		p.second = second
		p.counts[pulseSteps-1] = min(p.counts[pulseSteps-1]+1, int(pulseStep/time.Second))
	}
}

// Pulse returns a glance at the agent.
func (a *Agent) Pulse() wire.Pulse {
	a.mu.Lock()
	defer a.mu.Unlock()
	r := a.run
	r.pulse.advance(r.now())
	return wire.Pulse{ID: a.id, Line: r.watch.LastLine(), Progress: append([]int{}, r.pulse.counts[:]...)}
}
