package tui

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"tiller/session/client"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/rewind"
	"tiller/tui/internal/text"
)

// openRewind opens at the end if no time is given. Closing it goes back to a dialog, if there is one.
func (m *model) openRewind(first wire.Rewind, back dialog.Dialog) {
	m.hold()
	request(m, m.client.Timeline, first.Target, func(timeline wire.Timeline, err error) {
		if err != nil {
			m.dropHeld()
			m.complain(err)
			return
		}
		if first.At.IsZero() {
			first.At = timeline.End
		}
		var r *rewind.Model
		r = rewind.New(timeline, first, func(req wire.Rewind) {
			request(m, m.client.Rewind, req, func(moment wire.Moment, err error) { r.Show(moment, err) })
		})
		r.Painter, r.Closed = m.window.painter, func() {
			if m.dialog = back; m.opt.Replay != nil {
				m.cmds = append(m.cmds, tea.Quit)
			}
		}
		m.dialog, m.keyboard.holding = r, false
	})
}

// keepPlaying gives a rewind its beats.
func (m *model) keepPlaying() {
	if r, ok := m.dialog.(*rewind.Model); ok && r.Playing && !m.beating {
		m.beating = true
		m.after(rewind.Beat, func() {
			if m.beating = false; r.Playing {
				r.Play()
			}
		})
	}
}

func (m *model) openSearch() {
	var prompt *dialog.Prompt
	prompt = dialog.NewPrompt("Search all that any agent has shown", "text; a capital makes case count", func(query string) {
		pattern := regexp.QuoteMeta(query)
		if query == strings.ToLower(query) {
			pattern = "(?i)" + pattern
		}
		prompt.Note("searching…")
		request(m, m.client.Search, wire.Search{Pattern: pattern}, func(found wire.Matches, err error) {
			switch {
			case m.dialog != prompt: // the operator has moved on
			case err != nil:
				prompt.Reject(err)
			case len(found.Matches) == 0:
				prompt.Reject(errors.New("no agent has shown that"))
			default:
				m.openMatches(query, found)
			}
		})
	})
	m.dialog = prompt
}

func (m *model) openMatches(query string, found wire.Matches) {
	var (
		picker  dialog.WidePicker
		choices []dialog.Choice
	)
	for _, match := range slices.Backward(found.Matches) {
		choices = append(choices, dialog.Choice{
			Name: match.Name, Search: match.Line,
			Detail: m.theme.Muted.Render(text.Fit(text.Age(time.Since(match.At))+" ago", 9)) + text.Label(around(match.Line, query, m.window.width/3)),
			Pick: func() {
				m.openRewind(wire.Rewind{Target: wire.Target{ID: match.ID}, At: match.At, Line: match.Line}, picker)
			},
		})
	}
	title := fmt.Sprintf("%q: %d found, newest first", query, len(choices))
	if found.More {
		title = fmt.Sprintf("%q: the newest %d", query, len(choices))
	}
	picker.Picker = dialog.NewPicker(title, choices)
	m.dialog = picker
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

func (m *model) offerResume(names []string) {
	if len(names) == 0 {
		m.inform("no agent is waiting to be resumed")
		return
	}
	title := "Resume " + names[0] + "?"
	if len(names) > 1 {
		title = fmt.Sprintf("Resume %d agents?", len(names))
	}
	m.dialog = &dialog.Confirm{
		Title: title,
		Question: fmt.Sprintf("A reboot or a stop ended %s. Each starts again in its own directory and conversation. If you say no, `tiller resume` does it later.",
			strings.Join(names, ", ")),
		Yes: func() {
			request(m, m.client.Resume, wire.Resume{Environ: m.environ()}, func(revivals []wire.Revival, err error) {
				var lines []string
				for _, r := range revivals {
					if r.Error != nil || len(r.Missing) > 0 {
						lines = append(lines, Revived(r))
					}
				}
				if err != nil {
					m.complain(err)
				} else if len(lines) > 0 {
					m.complain(errors.New(strings.Join(lines, ". ")))
				}
			})
		},
	}
}

func (m *model) openResume() {
	request(m, fleet.Home(m.client, func(c *client.Client, ctx context.Context, _ struct{}) ([]wire.Resumable, error) {
		return c.Resumables(ctx)
	}), struct{}{}, func(agents []wire.Resumable, err error) {
		var names []string
		for _, a := range agents {
			names = append(names, a.Name)
		}
		if err != nil {
			m.complain(err)
		} else {
			m.offerResume(names)
		}
	})
}

// maxMissing is how many missing variables are named in a line.
const maxMissing = 12

// Revived words what came of resuming an agent.
func Revived(r wire.Revival) string {
	if r.Error != nil {
		return Clean(strings.TrimPrefix(r.Name+": not resumed: ", ": ") + *r.Error)
	}
	line := "resumed " + r.Name
	if r.Conversation != nil {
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
	return Clean(line)
}
