package tui

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"tiller/session/wire"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
)

// maxNotification is in columns; a desktop shows no more.
const maxNotification = 200

// notify rings the operator's own terminal.
func (m *model) notify(e wire.Event) {
	settings := m.opt.Settings.Notify
	if settings.Bell {
		m.cmds = append(m.cmds, tea.Raw("\a"))
	}
	if settings.Terminal {
		m.cmds = append(m.cmds, tea.Notify(text.Clean(e.Title), text.Cut(text.Clean(string(e.Text)), maxNotification)))
	}
}

// overall sums the workspace up for the outer terminal's title and its status protocol.
func (m *model) overall() (title string, status *tea.ProgramStatus) {
	var counts [roster.Ranks]int
	for _, e := range m.roster.All {
		if !e.Snoozed {
			counts[e.Rank()]++
		}
	}
	status = &tea.ProgramStatus{App: "tiller", State: ansi.ProgramStateIdle}
	var parts []string
	for _, c := range [...]struct {
		rank  roster.Rank
		word  string
		state ansi.ProgramState
	}{
		{roster.Waiting, "waiting", ansi.ProgramStateBlocked}, {roster.Stuck, "stuck", ansi.ProgramStateError},
		{roster.Failed, "failed", ansi.ProgramStateError}, {roster.Done, "done", ansi.ProgramStateDone},
		{roster.Working, "working", ansi.ProgramStateWorking},
	} {
		if counts[c.rank] == 0 {
			continue
		}
		if parts = append(parts, fmt.Sprintf("%d %s", counts[c.rank], c.word)); len(parts) == 1 {
			status.State = c.state
		}
	}
	title = "tiller " + text.Clean(m.opt.Workspace)
	if status.Message = strings.Join(parts, ", "); parts != nil {
		title += ": " + status.Message
	}
	return title, status
}
