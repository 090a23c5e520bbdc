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
func (f *Follower) Hook(h kind.Hook, own bool) detect.Step {
	step, now := h.Step, time.Now()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.Wake()
	if !own {
		return step
	}
	if h.Session != "" && (h.Session != f.pairing.ID || step.Event == detect.StepSession) {
		f.told.session, f.told.sessionAt = h.Session, now
		f.Stir()
	}
	f.spare.hook(h.Event, now)
	return step
}

// Status takes what the agent has given its status line.
func (f *Follower) Status(s kind.Status) {
	f.mu.Lock()
	defer f.mu.Unlock()
	t := &f.told
	t.statuses = append(t.statuses[max(0, len(t.statuses)+1-maxStatuses):], status{s, time.Now()})
	if len(s.Facts.Limits) > 0 {
		t.limits = s.Facts.Limits
	}
	f.pairing.Window = cmp.Or(s.Facts.Window, f.pairing.Window)
	f.pane.SaveSoon()
	f.Wake()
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
func (f *Follower) endSpareTurn() {
	f.mu.Lock()
	log, state := f.spare.log, f.state
	f.mu.Unlock()
	turn := f.lastOf(log)
	if turn.Outcome != conversation.Running || state.busy() || !state.workedSince(turn.StartedAt) {
		return
	}
	answer := f.pane.ScreenAnswer()
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.spare.log == log && log.Last().N == turn.N {
		f.spare.answer(state.busyUntil, answer.Text)
	}
}

func (f *Follower) lastOf(log *conversation.Log) conversation.Turn {
	f.mu.Lock()
	defer f.mu.Unlock()
	return log.Last()
}
