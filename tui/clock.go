package tui

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"tiller/session/wire"
	"tiller/tui/internal/roster"
)

// slowTick keeps times in minutes current. Any message keeps Bubble Tea's
// renderer awake for half a second, so a console at rest does not tick each second.
const slowTick = 20 * time.Second

type tick struct{ slow bool }

func nextSlowTick() tea.Cmd {
	return tea.Tick(slowTick, func(time.Time) tea.Msg { return tick{slow: true} })
}

func (m *model) ticked(t tick) {
	if t.slow {
		m.cmds = append(m.cmds, nextSlowTick())
		return
	}
	m.ticking = false
	m.pollWall()
}

// keepTime asks for a tick on the next second, if anything counts them.
func (m *model) keepTime() {
	if !m.ticking && m.countsSeconds(time.Now()) {
		m.ticking = true
		m.cmds = append(m.cmds, tea.Every(time.Second, func(time.Time) tea.Msg { return tick{} }))
	}
}

func (m *model) countsSeconds(now time.Time) bool {
	runs := m.workflows.list
	return m.dialog != nil || m.inbox != nil || m.grid.Walled() || now.Before(m.notice.until) ||
		m.keyboard.holding || m.shown.Looking || m.digest.Shows(now) ||
		runs != nil && slices.ContainsFunc(runs.Runs, func(r wire.Run) bool { return r.EndedAt == nil }) ||
		slices.ContainsFunc(m.roster.All, func(e *roster.Entry) bool { return e.CountsSeconds(now) })
}
