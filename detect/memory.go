package detect

import (
	"maps"
	"slices"
	"time"
)

// minCarry is the least time for which a loop's alert waits to be found again.
const minCarry = 20 * time.Second

// Memory is what a Detector knows that the screen would not tell a new one. It
// survives a trip through JSON. Histories are left out, and learnt again.
type Memory struct {
	Foreground Foreground    `json:"foreground"`
	State      State         `json:"state"`
	Since      time.Duration `json:"since"`
	InputAt    time.Duration `json:"input_at"`
	ProgressAt time.Duration `json:"progress_at"`
	DrawnAt    time.Duration `json:"drawn_at"`
	Dialog     string        `json:"dialog,omitempty"`   // the identity of the one that was trusted
	Answered   bool          `json:"answered,omitempty"` // the one on the screen is left over
	Requests   []Step        `json:"requests,omitempty"` // for permission, and not yet answered

	TurnOpen  bool          `json:"turn_open"`
	TurnStart time.Duration `json:"turn_start"`
	WorkingAt time.Duration `json:"working_at"`
	EndedAt   time.Duration `json:"ended_at"`
	Worked    bool          `json:"worked"`
	Finished  bool          `json:"finished"`
	Unseen    bool          `json:"unseen"`
	Serves    bool          `json:"serves,omitempty"`

	KeepsCursor  bool          `json:"keeps_cursor,omitempty"`
	Vim          Vim           `json:"vim,omitempty"`
	BackgroundAt time.Duration `json:"background_at,omitempty"` // it last left a command running

	Reader reader `json:"reader"`

	ShowsWork  bool             `json:"shows_work"`
	ShowsInput bool             `json:"shows_input"`
	HintVaries bool             `json:"hint_varies"`
	Running    string           `json:"running"`
	Heard      []Source         `json:"heard"`
	Claims     map[Source]claim `json:"claims"`
	Statuses   []statusRecord   `json:"statuses"`
	BellAt     time.Duration    `json:"bell_at"`
	PromptAt   time.Duration    `json:"prompt_at"`

	Stuck        *Stuck        `json:"stuck"`
	Ended        *Stuck        `json:"ended"`
	Dismissed    bool          `json:"dismissed"`
	SnoozedUntil time.Duration `json:"snoozed_until"`
	FinalError   bool          `json:"final_error"`
	ScriptError  bool          `json:"script_error"`
	Retrying     bool          `json:"retrying"`
	RetrySince   time.Duration `json:"retry_since"`
}

// MemoryV1 is a Memory as version 1 of the checkpoint stored it, with sources by number.
type MemoryV1 struct {
	Memory
	Hooks        bool `json:"hooks"`
	SpeaksStatus bool `json:"speaks_status"`
	Claims       []struct {
		Source uint `json:"source"`
		claim
	} `json:"claims"`
}

// Migrate returns the same memory in today's form.
func (old MemoryV1) Migrate() Memory {
	numbered := []Source{FromReport, FromStatus, FromHook, FromNotice, FromTitle}
	m := old.Memory
	m.Claims = map[Source]claim{}
	for _, c := range old.Claims {
		if c.Source < uint(len(numbered)) {
			m.Claims[numbered[c.Source]] = c.claim
		}
	}
	if old.SpeaksStatus {
		m.Heard = append(m.Heard, FromStatus)
	}
	if old.Hooks {
		m.Heard = append(m.Heard, FromHook)
	}
	return m
}

func (s *signals) remember(m *Memory) {
	m.BellAt, m.PromptAt = s.bellAt, s.promptAt
	m.Statuses, m.Claims = slices.Collect(maps.Values(s.records)), map[Source]claim{}
	for from, c := range s.claims {
		if c.State != "" {
			m.Claims[Source(from)] = c
		}
		if s.heard[from] {
			m.Heard = append(m.Heard, Source(from))
		}
	}
}

func (s *signals) recall(m Memory) {
	s.bellAt, s.promptAt = m.BellAt, m.PromptAt
	for _, r := range m.Statuses {
		s.records[r.ID] = r
	}
	for _, from := range m.Heard {
		s.heard[from] = true
	}
	for from, c := range m.Claims {
		s.claims[from] = c
	}
	s.titleState = s.claims[FromTitle].State // so that the next title can withdraw it
}

func (s *screenReader) recall(c *clock, m Memory) {
	s.habits, s.drawnAt = habits{showsWork: m.ShowsWork, showsInput: m.ShowsInput, hintVaries: m.HintVaries}, m.DrawnAt
	s.keepsCursor, s.vim = m.KeepsCursor, m.Vim
	s.mode = s.readMode(&s.page)
	s.background.begunAt = m.BackgroundAt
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
		Dialog: d.dialogs.remember(), Answered: s.opened != nil && s.dialog == nil, Requests: slices.Clone(d.requests.open),
		TurnOpen: t.open, TurnStart: t.start, WorkingAt: t.workingAt, EndedAt: t.endedAt,
		Worked: t.worked, Finished: t.finished, Unseen: t.unseen, Serves: t.serves,
		ShowsWork: s.showsWork, ShowsInput: s.showsInput, HintVaries: s.hintVaries, Running: d.calls.running,
		KeepsCursor: s.keepsCursor, Vim: s.vim, BackgroundAt: s.background.begunAt,
		Reader: d.reader, Stuck: a.stuck, Ended: a.ended, Dismissed: a.dismissed, SnoozedUntil: a.snoozedUntil,
		FinalError: d.api.final, ScriptError: d.api.reported, Retrying: d.api.retrying, RetrySince: d.api.retrySince,
	}
	d.signals.remember(&m)
	return m
}

// Recall gives a new Detector an old one's memory, and the frame that it last saw.
func (d *Detector) Recall(now time.Duration, m Memory, f Frame) {
	d.Observe(0, m.Foreground)
	// Given as a repaint at the time of the last progress, the frame does not count as progress again.
	f.Resized = true
	d.See(min(m.ProgressAt, now), f)
	d.set(now)
	d.state, d.since, d.inputAt, d.pace.progressAt = m.State, m.Since, m.InputAt, m.ProgressAt
	d.turn = turn{
		open: m.TurnOpen, start: m.TurnStart, workingAt: m.WorkingAt, endedAt: m.EndedAt,
		worked: m.Worked, finished: m.Finished, unseen: m.Unseen, serves: m.Serves, wasIdle: m.State != Starting,
	}
	d.screen.recall(&d.clock, m)
	if m.State == Working {
		// It goes on working until the screen has had time to say otherwise.
		d.screen.unaskedAt, d.turn.busyAt = max(m.ProgressAt, m.TurnStart), now
	}
	d.calls.running = m.Running
	d.signals.recall(m)
	m.Reader.named = d.reader.named
	d.reader = m.Reader
	d.updateReader()
	d.requests.open = m.Requests
	if s := d.wholeDialog(); s != nil && identity(s) == m.Dialog {
		d.dialogs.update(&d.clock, &d.screen, s, d.inputAt, true)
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
