package tui

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"tiller/config"
	"tiller/tui/internal/bars"
	"tiller/tui/internal/overlay"
	"tiller/tui/internal/service"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

// View is Rows as one text.
func (m *model) View() tea.View {
	rows, v := m.Rows()
	v.Content = strings.Join(rows, "\n")
	return v
}

// Rows returns the view with its text apart, so that the rows that have not changed cost next to nothing.
func (m *model) Rows() ([]string, tea.View) {
	v := tea.View{AltScreen: true, ReportFocus: true}
	v.KeyboardEnhancements.ReportAlternateKeys = true
	if m.svc.Settings.Mouse {
		v.MouseMode = tea.MouseModeCellMotion
	}
	w := &m.window
	if !m.ready() {
		return nil, v
	}
	if !w.usable() {
		return strings.Split(ansi.Wrap(tooSmall(w.width, w.height), w.width, ""), "\n"), v
	}

	now, page := time.Now(), m.overlays.Page()
	rows, keyRows := m.body(page, now)
	if page == nil {
		m.popups.Draw(rows, w.theme, w.painter)
	} else if page != m.overlays.Top() { // the dialog over it has the keyboard
		copy(rows[len(rows)-keyRows:], blankRows(w.width, keyRows))
	}
	covered := m.drawStrip(rows, keyRows, now) // rows at the bottom that the cursor must keep out of
	if m.overlays.DrawDialog(rows, w.theme, w.width) {
		covered = len(rows)
	}
	v.WindowTitle, v.ProgramStatus = overall(m.opt.Workspace, m.roster)
	if page == nil {
		cursor, hover := m.panes.pointer.cursor()
		if m.popups.Shows() {
			cursor, hover = m.popups.Cursor()
		}
		if cursor != nil && cursor.Y < len(rows)-covered {
			v.Cursor = cursor
		}
		if hover && m.svc.Settings.Mouse {
			v.MouseMode = tea.MouseModeAllMotion
		}
	}
	return append(rows, m.statusBar(page != nil)), v
}

// body draws a page, or else the sidebar and the panes. Only a page has rows that tell its keys.
func (m *model) body(page overlay.Overlay, now time.Time) (rows []string, keyRows int) {
	w, height := &m.window, m.window.height-1
	switch {
	case page != nil:
		c := page.Content(w.theme, w.width, height)
		return c.Rows, min(max(1, c.KeyRows), height)
	case len(m.roster.All) > 0:
		return m.panes.draw(w, m.summary.notes(now), m.workflows.list, now.Truncate(time.Second)), 0
	case m.overlays.Top() != nil:
		return blankRows(w.width, height), 0
	}
	return welcome(m.svc, w.theme, w.width, height), 0
}

func blankRows(width, n int) []string { return slices.Repeat([]string{text.Spaces(width)}, n) }

func welcome(svc *service.Services, t *theme.Theme, width, height int) []string {
	line := func(action config.Action, what string) string {
		return t.Accent.Render(svc.KeysFor(action)) + "  " + what
	}
	page := lipgloss.JoinVertical(lipgloss.Left,
		t.Bold.Render("No agents yet. To start one:"), "",
		"1. Press "+t.Accent.Render(svc.KeysFor(config.New)), "2. Type its task", "3. Press "+t.Accent.Render("Enter"), "",
		line(config.Backlog, "keep a backlog of tasks"), line(config.Help, "show all keys"), line(config.Detach, "leave"), "",
		t.Muted.Render("C- means Ctrl. Press "+svc.Settings.Prefix.String()+", let go,"), t.Muted.Render("then the next key."),
		t.Muted.Render("To look around first: tiller demo"))
	rows := strings.Split(lipgloss.Place(width, height, lipgloss.Center, lipgloss.Center, page), "\n")[:height]
	return text.FitAll(rows, width)
}

// drawStrip draws the hints, or the digest and a notice, over the last rows. It returns how many it covers.
func (m *model) drawStrip(rows []string, keyRows int, now time.Time) int {
	t, width, bottom := m.window.theme, m.window.width, len(rows)
	var strip []string
	if notice, isError, shows := m.svc.Notices.Current(now); shows {
		strip = bars.Notice(notice, isError, t, width)
	}
	switch {
	case m.input.Prefixed:
		isOwn, _ := m.panes.grid.IsOwn()
		strip = bars.Hints(m.svc.Settings, bars.Situation{
			Roster: m.roster, Focused: m.roster.Get(m.panes.grid.Focus()), OwnLayout: isOwn, Gaps: m.panes.showsGaps(), Popup: m.popups.Shows(),
		}, t, width)
	case keyRows > 0:
		bottom -= keyRows // a page's keys stay in sight
	default:
		strip = append(m.presence.digest.View(t, m.svc.KeysFor(config.Inbox), width, len(rows)/2, now), strip...)
	}
	return copy(rows[max(0, bottom-len(strip)):], strip)
}

func (m *model) statusBar(onPage bool) string {
	look := bars.StatusLook{
		Roster: m.roster, Theme: m.window.theme, Workspace: m.opt.Workspace, Focus: m.panes.grid.Focus(),
		GoKeys: m.svc.KeysFor(config.Attention), HelpKeys: m.svc.KeysFor(config.Help), Width: m.window.width,
	}
	top := m.overlays.Top()
	covered := onPage || top != nil && top.Traits().Shape == overlay.Full || len(m.roster.All) == 0
	if !covered {
		look.Mode = m.panes.mode()
	}
	if frame := &m.panes.frame; covered || !frame.showTabs || !frame.tabs.HasNotes() {
		look.Notes = m.summary.notes(time.Now())
	}
	if m.svc.ReadOnly {
		look.Mode += "  read-only"
	}
	if m.hosts.reconnecting {
		look.Mode += "  reconnecting…"
	}
	look.Mode = strings.TrimSpace(look.Mode + "  " + m.workflows.status())
	look.Trouble = m.hosts.status()
	return m.summary.bar.View(look)
}
