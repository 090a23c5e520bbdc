package follow

import (
	"cmp"
	"time"

	"tiller/detect"
	"tiller/session/conversation"
	"tiller/session/kind"
	"tiller/session/wire"
)

// maxStatuses is how many runs of a status line may wait for the next look.
const maxStatuses = 16

// told is what hooks, the status line and entered commands have said, for the next look.
type told struct {
	session   string // the conversation that a hook has named
	sessionAt time.Time
	leftAt    time.Time // when a command was entered that opens another
	statuses  []status
	limits    []conversation.Limit
}

type status struct {
	kind.Status
	at time.Time
}

// Hook takes one, and returns its step for the detector. Own says that it is of the pane's agent, and not of one which that has started.
func (k *Known) Hook(h kind.Hook, own bool) detect.Step {
	step, now := h.Step, time.Now()
	k.mu.Lock()
	defer k.mu.Unlock()
	k.alarm.wake()
	if !own {
		return step
	}
	if h.Session != "" && (h.Session != k.pairing.ID || step.Event == detect.StepSession) {
		k.told.session, k.told.sessionAt = h.Session, now
		k.alarm.stir()
	}
	k.spare.hook(h.Event, now)
	return step
}

// Status takes what the agent has given its status line.
func (k *Known) Status(s kind.Status) {
	k.mu.Lock()
	defer k.mu.Unlock()
	t := &k.told
	t.statuses = append(t.statuses[max(0, len(t.statuses)+1-maxStatuses):], status{s, time.Now()})
	if len(s.Facts.Limits) > 0 {
		t.limits = s.Facts.Limits
	}
	k.pairing.Window = cmp.Or(s.Facts.Window, k.pairing.Window)
	k.saveSoon()
	k.alarm.wake()
}

// spare is the conversation as far as it is known without a transcript.
type spare struct {
	log    *conversation.Log
	source string
	typed  bool // the last prompt came through the queue, and its hook has yet to tell of it
}

func (s *spare) reset() {
	if s.log == nil || s.log.Count() > 0 {
		*s = spare{log: conversation.NewLog(conversation.Bounds{Bytes: keptBytes}), source: wire.SourceScreen}
	}
}

func (s *spare) prompt(at time.Time, text string) {
	s.log.Add(conversation.Event{Kind: conversation.Prompted, At: at, Text: text})
	s.typed = true
}

func (s *spare) hook(e conversation.Event, at time.Time) {
	if e.Kind == 0 {
		return
	}
	repeated := e.Kind == conversation.Prompted && s.typed && s.log.Last().Outcome == conversation.Running
	s.source, s.typed, e.At = wire.SourceHooks, false, at
	switch {
	case repeated:
	case e.Kind == conversation.Ended && e.Outcome == conversation.Done:
		if e.Text != "" { // or else the screen has the answer
			s.answer(at, e.Text)
		}
	default:
		s.log.Add(e)
	}
}

func (s *spare) answer(at time.Time, text string) {
	if s.log.Last().Outcome == conversation.Running {
		s.log.Add(conversation.Event{Kind: conversation.Said, At: at, Text: text})
		s.log.Add(conversation.Event{Kind: conversation.Ended, At: at, Outcome: conversation.Done})
	}
}

// endSpareTurn takes the answer from the screen, for a turn whose end nothing else has told.
func (k *Known) endSpareTurn(screen func() wire.LastAnswer) {
	k.mu.Lock()
	log, state := k.spare.log, k.state
	turn := log.Last()
	k.mu.Unlock()
	if turn.Outcome != conversation.Running || state.busy() || !state.workedSince(turn.StartedAt) {
		return
	}
	answer := screen()
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.spare.log == log && log.Last().N == turn.N {
		k.spare.answer(state.busyUntil, answer.Text)
	}
}

// takeStatuses returns the runs of the status line since the last look, and the agent's profile.
func (k *Known) takeStatuses() (statuses []status, profile string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	statuses, k.told.statuses = k.told.statuses, nil
	return statuses, k.pairing.Kind
}
