package tui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"tiller/session/client"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/overlay"
	"tiller/tui/internal/rewind"
	"tiller/tui/internal/service"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

// openRewind opens at the end if no time is given. closed may be nil.
func openRewind(svc *service.Services, painter text.Painter, first wire.Rewind, failed func(error), closed func()) {
	service.Await(svc, fleet.Bind(svc.Client, wire.ReqTimeline), first.Target, failed, func(timeline wire.Timeline) {
		if first.At.IsZero() {
			first.At = timeline.End
		}
		var r *rewind.Model
		r = rewind.New(timeline, first, func(req wire.Rewind) {
			service.Request(svc, fleet.Bind(svc.Client, wire.ReqRewind), req, func(moment wire.Moment, err error) { r.Show(moment, err) })
		})
		r.Painter, r.Closed = painter, closed
		svc.Overlays.Open(r)
	})
}

func openSearch(svc *service.Services, t *theme.Theme, painter text.Painter, width int) {
	var prompt *dialog.Prompt
	prompt = dialog.NewPrompt("Search all that any agent has shown", "text; a capital makes case count", func(query string) {
		prompt.Note("searching…")
		service.Request(svc, svc.Client.Search, wire.Search{Pattern: dialog.Pattern(query).String()}, func(found wire.Matches, err error) {
			switch {
			case svc.Overlays.Top() != prompt: // the operator has moved on
			case err != nil:
				prompt.Reject(err)
			case len(found.Matches) == 0:
				prompt.Reject(errors.New("no agent has shown that"))
			default:
				svc.Overlays.Close(prompt)
				openMatches(svc, t, painter, width, query, found)
			}
		})
	})
	svc.Overlays.Open(prompt)
}

func openMatches(svc *service.Services, t *theme.Theme, painter text.Painter, width int, query string, found wire.Matches) {
	var picker *dialog.Picker
	var choices []dialog.Choice
	failed := func(err error) {
		svc.Overlays.Close(picker) // it would hide the notice
		svc.Notices.Complain(err)
	}
	for _, match := range slices.Backward(found.Matches) {
		choices = append(choices, dialog.Choice{
			Name: match.Name, Search: match.Line,
			Detail: t.Muted.Render(text.Fit(text.Age(time.Since(match.At))+" ago", 9)) + text.Label(around(match.Line, query, width/3)),
			Pick: func() {
				openRewind(svc, painter, wire.Rewind{Target: wire.Target{ID: match.ID}, At: match.At, Line: match.Line}, failed, nil)
			},
		})
	}
	title := fmt.Sprintf("%q: %d found, newest first", query, len(choices))
	if found.More {
		title = fmt.Sprintf("%q: the newest %d", query, len(choices))
	}
	picker = dialog.NewPicker(title, choices)
	picker.Shape, picker.Stays = overlay.Wide, true
	svc.Overlays.Open(picker)
}

// around drops the start of a long line, so that what was searched for shows.
// The lead is how many characters may stand before it.
func around(line, query string, lead int) string {
	before, _, _ := strings.Cut(strings.ToLower(line), strings.ToLower(query))
	if runes, n := []rune(line), len([]rune(before)); n > lead && n < len(runes) {
		return "…" + string(runes[n-lead:])
	}
	return line
}

func offerResume(svc *service.Services, names []string) {
	if len(names) == 0 {
		svc.Notices.Inform("no agent is waiting to be resumed")
		return
	}
	title := "Resume " + names[0] + "?"
	if len(names) > 1 {
		title = fmt.Sprintf("Resume %d agents?", len(names))
	}
	svc.Overlays.Open(&dialog.Confirm{
		Title: title,
		Question: fmt.Sprintf("A reboot or a stop ended %s. Each starts again in its own directory and conversation. If you say no, `tiller resume` does it later.",
			strings.Join(names, ", ")),
		Yes: func() {
			service.Request(svc, svc.Client.Resume, wire.Resume{Environ: environ(svc)}, func(revivals []wire.Revival, err error) {
				var lines []string
				for _, r := range revivals {
					if r.Error != nil || len(r.Missing) > 0 || r.Note != "" {
						lines = append(lines, Revived(r))
					}
				}
				if err != nil {
					svc.Notices.Complain(err)
				} else if len(lines) > 0 {
					svc.Notices.Complain(errors.New(strings.Join(lines, ". ")))
				}
			})
		},
	})
}

func openResume(svc *service.Services) {
	service.Request(svc, fleet.Home(svc.Client, func(c *client.Client, ctx context.Context, _ struct{}) ([]wire.Resumable, error) {
		return c.Resumables(ctx)
	}), struct{}{}, func(agents []wire.Resumable, err error) {
		var names []string
		for _, a := range agents {
			names = append(names, a.Name)
		}
		if err != nil {
			svc.Notices.Complain(err)
		} else {
			offerResume(svc, names)
		}
	})
}

// maxMissing is how many missing variables are named in a line.
const maxMissing = 12

// Revived words what came of resuming an agent.
func Revived(r wire.Revival) string {
	if r.Error != nil {
		return text.Clean(strings.TrimPrefix(r.Name+": not resumed: ", ": ") + *r.Error)
	}
	line := "resumed " + r.Name
	if r.Conversation != nil && (r.Note == "" || *r.Conversation != "new") {
		line += map[string]string{
			"same": " in its conversation", "latest": " in the latest conversation of its directory", "new": " in a new conversation",
		}[*r.Conversation]
	}
	if len(r.Missing) > 0 {
		line += "; missing from your environment: " + strings.Join(r.Missing[:min(len(r.Missing), maxMissing)], ", ")
	}
	if more := len(r.Missing) - maxMissing; more > 0 {
		line += fmt.Sprintf(" and %d more", more)
	}
	if r.Note != "" {
		line += "; " + r.Note
	}
	return text.Clean(line)
}
