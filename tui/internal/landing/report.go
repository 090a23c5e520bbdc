package landing

import (
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"

	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/service"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

func (d *Desk) showReport(w Work) {
	svc := d.Services
	service.Await(svc, fleet.Bind(svc.Client, wire.ReqReview), w.target(), svc.Notices.Complain, func(report wire.ReviewReport) {
		// An output is long, and is wrapped once.
		var rows []string
		var drawnAt int
		refusal := d.refusals[w.ID]
		sheet := dialog.NewSheet("The check of "+w.Name, func(t *theme.Theme, width int) []string {
			if width != drawnAt {
				rows, drawnAt = reportRows(report, refusal, t, width), width
			}
			return rows
		})
		if needsHandBack(&report.Review) {
			sheet.Offer("H", "hand back", func() { d.Do(HandBack, w) })
		} else if report.Command != "" {
			sheet.Offer("r", "run it again", func() { service.Tell(svc, fleet.Bind(svc.Client, wire.ReqCheck), w.target()) })
		}
		svc.Overlays.Open(sheet)
	})
}

func reportRows(r wire.ReviewReport, refusal string, t *theme.Theme, width int) []string {
	rows := Rows(&r.Review, t, width, len(r.Flags))
	add := func(style lipgloss.Style, words string) {
		for line := range strings.Lines(words) {
			rows = append(rows, dialog.Wrap(strings.ReplaceAll(strings.TrimRight(line, "\n"), "\t", "    "), style, width)...)
		}
	}
	if len(r.Conflicts) > 1 {
		add(t.Error, "In conflict: "+strings.Join(r.Conflicts, ", "))
	}
	if r.PullRequest != nil {
		add(t.Muted, r.PullRequest.URL)
	}
	add(t.Muted, strings.Join(r.Notes, "\n"))
	if refusal != "" {
		add(t.Error, "\nThe last land: "+refusal)
	}
	switch {
	case r.Command == "":
		add(t.Muted, "\nIt has no check. `tiller new --check` or [review] in the settings gives one.")
	case r.Result == nil:
		add(t.Muted, "\n`"+r.Command+"` has no result yet.")
	default:
		add(t.Bold, "\n"+outcome(r.Result))
		add(lipgloss.NewStyle(), r.Result.Output)
	}
	return rows
}

func outcome(r *wire.CheckResult) string {
	how := string(r.State)
	if r.TimedOut {
		how = "timed out"
	} else if r.ExitCode != nil && *r.ExitCode != 0 {
		how += fmt.Sprint(" with status ", *r.ExitCode)
	}
	line := fmt.Sprintf("It %s after %s", how, text.Age(r.EndedAt.Sub(r.StartedAt)))
	if r.Stale {
		line += ", on files that have changed since"
	}
	return line + ":\n$ " + r.Command
}
