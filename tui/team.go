package tui

import (
	"fmt"
	"slices"
	"time"

	"tiller/config"
	"tiller/session/client"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/diff"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/runs"
	"tiller/tui/internal/theme"
)

// workflows is the console's copy of the current runs. An event only says that it is out of date.
type workflows struct {
	list            *runs.List
	fetching, stale bool
}

func (m *model) fetchRuns() {
	w := &m.workflows
	if w.stale = w.fetching; w.fetching {
		return
	}
	w.fetching = true
	request(m, fleet.Home(m.client, (*client.Client).Runs), wire.ListRuns{Current: true}, func(current []wire.Run, err error) {
		if w.fetching = false; err == nil { // a lost server is noticed elsewhere
			w.list = &runs.List{Runs: current}
		}
		if w.stale {
			m.fetchRuns()
		}
	})
}

func (m *model) runChanged(e wire.Event) {
	if m.fetchRuns(); e.Run != nil && e.Run.State != wire.ProgressRunning {
		m.inform(runs.Title(*e.Run, time.Now()) + "; " + m.keysFor(config.Workflow) + " shows them")
		m.notice.isError = e.Run.State == wire.ProgressFailed
	}
}

// runStatus is for the status bar.
func (m *model) runStatus() string {
	if r, ok := m.workflows.list.Latest(); ok && r.State == wire.ProgressRunning {
		return fmt.Sprintf("run %d: %s", r.ID, runs.Tally(r))
	}
	return ""
}

// openRun shows the run that the focused pane belongs to, or else the latest.
func (m *model) openRun() {
	run, ok := m.workflows.list.Latest()
	if !ok {
		m.inform("no workflow has run here; `tiller workflow run FILE` starts one")
		return
	}
	for _, r := range m.workflows.list.Runs {
		if slices.ContainsFunc(r.Steps, func(s wire.Step) bool { return s.AgentID != nil && *s.AgentID == m.grid.Focus() }) {
			run = r
		}
	}
	id := wire.RunID{ID: run.ID}
	report := func(_ wire.Run, err error) { m.report(wire.Agent{}, err) }
	cancel := func() {
		m.after(0, func() { // once the sheet has closed
			m.dialog = &dialog.Confirm{
				Title: fmt.Sprintf("Cancel run %d?", id.ID), Question: "Its running steps will be ended. It can be resumed.",
				Yes: func() { request(m, fleet.Home(m.client, (*client.Client).CancelRun), id, report) },
			}
		})
	}
	resume := func() {
		request(m, fleet.Home(m.client, (*client.Client).ResumeRun), wire.ResumeRun{RunID: id, Environ: m.environ()}, report)
	}
	var sheet *dialog.Sheet
	sheet = dialog.NewSheet("Workflow", func(t *theme.Theme, width int) []string {
		if at := slices.IndexFunc(m.workflows.list.Runs, func(r wire.Run) bool { return r.ID == id.ID }); at >= 0 {
			run = m.workflows.list.Runs[at]
		}
		switch run.State {
		case wire.ProgressRunning:
			sheet.Offer("x", "cancel it", cancel)
		case wire.ProgressCompleted:
			sheet.Offer("", "", nil)
		default:
			sheet.Offer("r", "resume it", resume)
		}
		return runRows(run, t, width)
	})
	m.dialog = sheet
}

func runRows(run wire.Run, t *theme.Theme, width int) []string {
	now := time.Now()
	rows := []string{runs.Heading(run, t, now)}
	if run.Detail != nil && run.Count(wire.ProgressFailed) == 0 {
		rows = append(rows, dialog.Wrap(*run.Detail, t.Muted, width)...)
	}
	rows = append(rows, "")
	for _, s := range run.Steps {
		if rows = append(rows, runs.Row(run, s, t, now)); runs.Detail(s) != "" {
			for _, row := range dialog.Wrap(runs.Detail(s), t.Muted, width-4) {
				rows = append(rows, "    "+row)
			}
		}
	}
	return rows
}

func (m *model) openDiff(e *roster.Entry) {
	m.hold()
	request(m, m.client.Diff, wire.Target{ID: e.ID}, func(d wire.Diff, err error) {
		switch {
		case err != nil:
			m.dropHeld()
			m.complain(err)
		case len(d.Files) == 0:
			m.dropHeld()
			m.inform(e.Name + " has changed nothing against " + d.Base)
		default:
			m.dialog, m.keyboard.holding = diff.New(e.Name, d), false
		}
	})
}
