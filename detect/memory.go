package detect

import (
	"time"

	"github.com/charmbracelet/x/ansi"
)

// minCarry is the least time for which a loop's alert waits to be found again.
const minCarry = 20 * time.Second

// Memory is what a Detector knows that the screen would not tell a new one. It
// survives a trip through JSON. Transcripts are left out, and learnt again.
type Memory struct {
	Foreground Foreground    `json:"foreground"`
	State      State         `json:"state"`
	Since      time.Duration `json:"since"`
	InputAt    time.Duration `json:"input_at"`
	ProgressAt time.Duration `json:"progress_at"`
	DrawnAt    time.Duration `json:"drawn_at"`
	Dialog     string        `json:"dialog,omitempty"`   // the identity of the one that was trusted
	Answered   bool          `json:"answered,omitempty"` // the one on the screen is left over

	TurnOpen  bool          `json:"turn_open"`
	TurnStart time.Duration `json:"turn_start"`
	WorkingAt time.Duration `json:"working_at"`
	EndedAt   time.Duration `json:"ended_at"`
	Worked    bool          `json:"worked"`
	Finished  bool          `json:"finished"`
	Unseen    bool          `json:"unseen"`
	Serves    bool          `json:"serves,omitempty"`

	ShowsWork    bool           `json:"shows_work"`
	ShowsInput   bool           `json:"shows_input"`
	HintVaries   bool           `json:"hint_varies"`
	Hooks        bool           `json:"hooks"`
	Running      string         `json:"running"`
	SpeaksStatus bool           `json:"speaks_status"`
	Claims       []ClaimMemory  `json:"claims"`
	Statuses     []StatusMemory `json:"statuses"`
	BellAt       time.Duration  `json:"bell_at"`
	PromptAt     time.Duration  `json:"prompt_at"`

	Stuck        *Stuck        `json:"stuck"`
	Ended        *Stuck        `json:"ended"`
	Dismissed    bool          `json:"dismissed"`
	SnoozedUntil time.Duration `json:"snoozed_until"`
	FinalError   bool          `json:"final_error"`
	ScriptError  bool          `json:"script_error"`
	Retrying     bool          `json:"retrying"`
	RetrySince   time.Duration `json:"retry_since"`
}

// StatusMemory is an OSC 7501 record.
type StatusMemory struct {
	ID      string        `json:"id"`
	State   string        `json:"state"`
	App     string        `json:"app"`
	Kind    string        `json:"kind"`
	Title   string        `json:"title"`
	Message string        `json:"message"`
	At      time.Duration `json:"at"`
}

// ClaimMemory is a stated state that the screen has not overruled.
type ClaimMemory struct {
	Source  int           `json:"source"`
	State   State         `json:"state"`
	Message string        `json:"message"`
	Kind    string        `json:"kind"`
	Subject string        `json:"subject"`
	At      time.Duration `json:"at"`
}

func (s *signals) remember(m *Memory) {
	m.SpeaksStatus, m.BellAt, m.PromptAt = s.heard[FromStatus], s.bellAt, s.promptAt
	for _, r := range s.records {
		m.Statuses = append(m.Statuses, StatusMemory{r.ID, string(r.State), r.App, string(r.Kind), r.Title, r.Message, r.at})
	}
	for from, c := range s.claims {
		if c.state != "" {
			m.Claims = append(m.Claims, ClaimMemory{from, c.state, c.message, c.kind, c.subject, c.at})
		}
	}
}

func (s *signals) recall(m Memory) {
	s.heard[FromStatus], s.bellAt, s.promptAt = m.SpeaksStatus, m.BellAt, m.PromptAt
	for _, r := range m.Statuses {
		s.records[r.ID] = statusRecord{ansi.ProgramStatus{
			ID: r.ID, State: ansi.ProgramState(r.State), App: r.App, Kind: ansi.ProgramStatusKind(r.Kind), Title: r.Title, Message: r.Message,
		}, r.At}
	}
	for _, c := range m.Claims {
		if c.Source >= 0 && c.Source < len(s.claims) {
			s.claims[c.Source] = claim{state: c.State, at: c.At, message: c.Message, kind: c.Kind, subject: c.Subject}
		}
	}
	s.titleState = s.claims[FromTitle].state // so that the next title can withdraw it
}

func (s *screenReader) recall(c *clock, m Memory) {
	s.habits, s.drawnAt = habits{showsWork: m.ShowsWork, showsInput: m.ShowsInput, hintVaries: m.HintVaries}, m.DrawnAt
	if m.Answered && s.dialog != nil {
		opened := *s.dialog
		opened.trailer--
		s.opened, s.openedAt, s.dialog = &opened, m.InputAt, nil
		s.reread(c, m.InputAt)
	}
}

func (t *dialogTracker) remember() string {
	if !t.visible() {
		return ""
	}
	return identity(t.last)
}

// Remember returns the detector's memory.
func (d *Detector) Remember() Memory {
	t, a, s := &d.turn, &d.alert, &d.screen
	m := Memory{
		Foreground: d.foreground, State: d.state, Since: d.since, InputAt: d.inputAt, ProgressAt: d.pace.progressAt, DrawnAt: s.drawnAt,
		Dialog: d.dialogs.remember(), Answered: s.opened != nil && s.dialog == nil,
		TurnOpen: t.open, TurnStart: t.start, WorkingAt: t.workingAt, EndedAt: t.endedAt,
		Worked: t.worked, Finished: t.finished, Unseen: t.unseen, Serves: t.serves,
		ShowsWork: s.showsWork, ShowsInput: s.showsInput, HintVaries: s.hintVaries, Hooks: d.signals.heard[FromHook], Running: d.calls.running,
		Stuck: a.stuck, Ended: a.ended, Dismissed: a.dismissed, SnoozedUntil: a.snoozedUntil,
		FinalError: d.api.final, ScriptError: d.api.reported, Retrying: d.api.retrying, RetrySince: d.api.retrySince,
	}
	d.signals.remember(&m)
	return m
}

// Recall gives a new Detector an old one's memory, and the frame that it last saw.
func (d *Detector) Recall(now time.Duration, m Memory, f Frame) {
	d.Observe(0, m.Foreground)
	// Seen as of the last progress, the frame is none.
	f.Resized = true
	d.See(min(m.ProgressAt, now), f)
	d.set(now)
	d.state, d.since, d.inputAt, d.pace.progressAt = m.State, m.Since, m.InputAt, m.ProgressAt
	d.turn = turn{
		open: m.TurnOpen, start: m.TurnStart, workingAt: m.WorkingAt, endedAt: m.EndedAt,
		worked: m.Worked, finished: m.Finished, unseen: m.Unseen, serves: m.Serves, wasIdle: m.State != Starting,
	}
	if d.screen.recall(&d.clock, m); m.State == Working {
		// It goes on working until the screen has had time to say otherwise.
		d.screen.unaskedAt, d.turn.busyAt = max(m.ProgressAt, m.TurnStart), now
	}
	d.signals.heard[FromHook], d.calls.running = m.Hooks, m.Running
	d.signals.recall(m)
	if s := d.screen.dialog; s != nil && identity(s) == m.Dialog {
		d.dialogs.update(&d.clock, &d.screen, d.inputAt, true)
	}
	d.api = apiTracker{final: m.FinalError, reported: m.ScriptError, retrying: m.Retrying, retrySince: m.RetrySince, judged: now}
	d.alert = alert{stuck: m.Stuck, ended: m.Ended, dismissed: m.Dismissed, snoozedUntil: m.SnoozedUntil, recalledAt: now}
	if m.Stuck != nil {
		switch m.Stuck.Reason {
		case Stalled:
			d.alert.cause = byStall
		case APIRetry, RateLimit, Auth:
			d.alert.cause, d.api.retryAt = byAPI, now
		default:
			d.alert.cause = byMemory
		}
	}
	d.wake = now
}

// checkMemory ends a recalled loop if the agent still shows something new after
// twice the time that the loop took to find. One that has gone quiet proves nothing.
func (d *Detector) checkMemory() {
	a := &d.alert
	if a.cause == byMemory && d.screen.novelAt > a.recalledAt+max(minCarry, 2*(a.stuck.DetectedAt-a.stuck.Since)) {
		a.clear(d.now, byMemory)
	}
}
