package tui

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"tiller/config"
	"tiller/session/client"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/runs"
	"tiller/tui/internal/service"
	"tiller/tui/internal/theme"
)

// workflows is the console's copy of the current runs. An event only says that it is out of date.
type workflows struct {
	svc             *service.Services
	list            *runs.List
	fetching, stale bool
}

func (w *workflows) fetch() {
	w.stale = w.fetching
	if w.fetching {
		return
	}
	w.fetching = true
	service.Request(w.svc, fleet.Home(w.svc.Client, (*client.Client).Runs), wire.ListRuns{Current: true}, func(current []wire.Run, err error) {
		w.fetching = false
		if err == nil { // a lost server is noticed elsewhere
			w.list = &runs.List{Runs: current}
		}
		if w.stale {
			w.fetch()
		}
	})
}

func (w *workflows) changed(e wire.Event) {
	w.fetch()
	if e.Run == nil || e.Run.State == wire.ProgressRunning {
		return
	}
	news := runs.Title(*e.Run, time.Now()) + "; " + w.svc.KeysFor(config.Workflow) + " shows them"
	if e.Run.State == wire.ProgressFailed {
		w.svc.Notices.Complain(errors.New(news))
	} else {
		w.svc.Notices.Inform(news)
	}
}

func (w *workflows) running() bool {
	return w.list != nil && slices.ContainsFunc(w.list.Runs, func(r wire.Run) bool { return r.EndedAt == nil })
}

// status is for the status bar.
func (w *workflows) status() string {
	if r, ok := w.list.Latest(); ok && r.State == wire.ProgressRunning {
		return fmt.Sprintf("run %d: %s", r.ID, runs.Tally(r))
	}
	return ""
}

// open shows the run that the focused pane belongs to, or else the latest.
func (w *workflows) open(focus string) {
	run, ok := w.list.Latest()
	if !ok {
		w.svc.Notices.Inform("no workflow has run here; `tiller workflow run FILE` starts one")
		return
	}
	for _, r := range w.list.Runs {
		if slices.ContainsFunc(r.Steps, func(s wire.Step) bool { return s.AgentID != nil && *s.AgentID == focus }) {
			run = r
		}
	}
	id := wire.RunID{ID: run.ID}
	cancel := func() {
		w.svc.Overlays.Open(&dialog.Confirm{
			Title: fmt.Sprintf("Cancel run %d?", id.ID), Question: "Its running steps will be ended. It can be resumed.",
			Yes: func() { service.Tell(w.svc, fleet.Home(w.svc.Client, (*client.Client).CancelRun), id) },
		})
	}
	resume := func() {
		service.Tell(w.svc, fleet.Home(w.svc.Client, (*client.Client).ResumeRun), wire.ResumeRun{RunID: id, Environ: environ(w.svc)})
	}
	var sheet *dialog.Sheet
	sheet = dialog.NewSheet("Workflow", func(t *theme.Theme, width int) []string {
		if at := slices.IndexFunc(w.list.Runs, func(r wire.Run) bool { return r.ID == id.ID }); at >= 0 {
			run = w.list.Runs[at]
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
	w.svc.Overlays.Open(sheet)
}

func runRows(run wire.Run, t *theme.Theme, width int) []string {
	now := time.Now()
	rows := []string{runs.Heading(run, t, now)}
	if run.Detail != nil && run.Count(wire.ProgressFailed) == 0 {
		rows = append(rows, dialog.Wrap(*run.Detail, t.Muted, width)...)
	}
	rows = append(rows, "")
	for _, s := range run.Steps {
		rows = append(rows, runs.Row(run, s, t, now))
		if runs.Detail(s) != "" {
			for _, row := range dialog.Wrap(runs.Detail(s), t.Muted, width-4) {
				rows = append(rows, "    "+row)
			}
		}
	}
	return rows
}
