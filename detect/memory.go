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
	Dialog     string        `json:"dialog,omitempty"` // the identity of the one that was trusted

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
	Hooks        bool           `json:"hooks"`
	Running      string         `json:"running"`
	SpeaksStatus bool           `json:"speaks_status"`
	Reported     Report         `json:"reported"`
	ReportedAt   time.Duration  `json:"reported_at"`
	Statuses     []StatusMemory `json:"statuses"`
	StatusHolds  bool           `json:"status_holds"` // the screen has not overruled them

	Stuck        *Stuck        `json:"stuck"`
	Ended        *Stuck        `json:"ended"`
	Dismissed    bool          `json:"dismissed"`
	SnoozedUntil time.Duration `json:"snoozed_until"`
	FinalError   bool          `json:"final_error"`
	ScriptError  bool          `json:"script_error"`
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

func (s *signals) remember() (list []StatusMemory) {
	for _, r := range s.records {
		list = append(list, StatusMemory{r.ID, string(r.State), r.App, string(r.Kind), r.Title, r.Message, r.at})
	}
	return list
}

func (s *signals) recall(m Memory) {
	var latest time.Duration
	for _, r := range m.Statuses {
		s.records[r.ID], latest = statusRecord{ansi.ProgramStatus{
			ID: r.ID, State: ansi.ProgramState(r.State), App: r.App, Kind: ansi.ProgramStatusKind(r.Kind), Title: r.Title, Message: r.Message,
		}, r.At}, max(latest, r.At)
	}
	if m.StatusHolds {
		s.claimStatus(latest)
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
	t, a, report := &d.turn, &d.alert, d.signals.claims[fromReport]
	return Memory{
		Foreground: d.foreground, State: d.state, Since: d.since, InputAt: d.inputAt, ProgressAt: d.pace.progressAt, Dialog: d.dialogs.remember(),
		TurnOpen: t.open, TurnStart: t.start, WorkingAt: t.workingAt, EndedAt: t.endedAt,
		Worked: t.worked, Finished: t.finished, Unseen: t.unseen, Serves: t.serves,
		ShowsWork: d.screen.showsWork, ShowsInput: d.screen.showsInput, Hooks: d.hooks.live, Running: d.hooks.running,
		SpeaksStatus: d.signals.speaksStatus, Reported: Report{State: report.state, Message: report.message}, ReportedAt: report.at,
		Statuses: d.signals.remember(), StatusHolds: d.signals.claims[fromStatus].state != "",
		Stuck: a.stuck, Ended: a.ended, Dismissed: a.dismissed, SnoozedUntil: a.snoozedUntil,
		FinalError: d.api.final, ScriptError: d.api.reported,
	}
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
	if d.screen.drawnAt = max(m.ProgressAt, m.Since+1); m.State == Working {
		// It goes on working until the screen has had time to say otherwise.
		d.screen.unaskedAt, d.turn.busyAt = max(m.ProgressAt, m.TurnStart), now
	}
	d.screen.showsWork, d.screen.showsInput = m.ShowsWork, m.ShowsInput
	d.hooks.live, d.hooks.running, d.signals.speaksStatus = m.Hooks, m.Running, m.SpeaksStatus
	d.signals.claims[fromReport] = claim{state: m.Reported.State, message: m.Reported.Message, at: m.ReportedAt}
	d.signals.recall(m)
	if s := d.screen.dialog; s != nil && identity(s) == m.Dialog {
		d.dialogs.update(&d.clock, &d.screen, d.inputAt, true)
	}
	d.api = apiTracker{final: m.FinalError, reported: m.ScriptError, judged: now, retryAt: now}
	d.alert = alert{stuck: m.Stuck, ended: m.Ended, dismissed: m.Dismissed, snoozedUntil: m.SnoozedUntil, recalledAt: now}
	if m.Stuck != nil {
		switch m.Stuck.Reason {
		case Stalled:
			d.alert.cause = byStall
		case APIRetry, RateLimit, Auth:
			d.alert.cause = byAPI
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
