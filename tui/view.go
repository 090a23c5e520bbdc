package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"tiller/config"
	"tiller/tui/internal/bars"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/layout"
	"tiller/tui/internal/pane"
	"tiller/tui/internal/text"
)

// paneArea is all but the sidebar and the status bar. Everything else is drawn
// over it, so that nothing but the layout resizes an agent.
func (m *model) paneArea() layout.Rect {
	w, x := &m.window, 0
	if m.showSidebar && !m.grid.Walled() {
		x = bars.SidebarWidth(w.width)
	}
	return layout.Rect{X: x, W: w.width - x, H: w.height - 1}
}

func (m *model) View() tea.View {
	v := tea.View{AltScreen: true, ReportFocus: true}
	v.KeyboardEnhancements.ReportAlternateKeys = true
	if m.opt.Settings.Mouse {
		v.MouseMode = tea.MouseModeCellMotion
	}
	w := &m.window
	if !m.loaded || w.resizes == 0 {
		return v
	}
	if !w.usable() {
		v.Content = ansi.Wrap(tooSmall(w.width, w.height), w.width, "")
		return v
	}

	now := time.Now()
	rows := m.body(now)
	covered := m.overlay(rows, now)
	v.Content = m.canvas.Content(append(rows, m.statusBar()))
	v.WindowTitle, v.ProgramStatus = m.overall()
	if p, ok := m.grid.Showing(m.grid.Focus()); ok && m.inbox == nil {
		if cursor := p.CursorIn(p.Box.Inner()); cursor != nil && cursor.Y < len(rows)-covered {
			v.Cursor = cursor
		}
		if p.Hover && m.opt.Settings.Mouse {
			v.MouseMode = tea.MouseModeAllMotion
		}
	}
	return v
}

// body draws the sidebar and the panes.
func (m *model) body(now time.Time) []string {
	area := m.paneArea()
	look := pane.Look{Theme: m.theme, Painter: m.window.painter, ExitHint: m.exitHint(), RewindKeys: m.keysFor(config.Rewind)}
	if m.crops() {
		look.FitKeys = m.keysFor(config.Fit)
	}
	if m.inbox != nil {
		var preview *pane.Model
		if e := m.inbox.Selected(); e != nil {
			preview = m.grid.Pane(e.ID)
		}
		look.Box = layout.Rect{W: m.window.width, H: area.H}
		return m.inbox.View(look, preview, now)
	}
	if len(m.roster.All) == 0 {
		if m.dialog != nil {
			return slices.Repeat([]string{text.Spaces(m.window.width)}, area.H)
		}
		return m.welcome(m.window.width, area.H)
	}
	m.canvas.Reset(area.H)
	if area.X > 0 {
		m.canvas.Add(0, m.sidebar.View(bars.SidebarLook{
			Roster: m.roster, Theme: m.theme, Focus: m.grid.Focus(), Width: area.X, Height: area.H, Now: now.Truncate(time.Second),
			Marks: m.marks, Runs: m.workflows.list,
		}, m.marked))
	}
	m.grid.Draw(&m.canvas, look, m.marked, now.Truncate(time.Second))
	return m.canvas.Rows()
}

func (m *model) welcome(width, height int) []string {
	t := m.theme
	line := func(action config.Action, what string) string {
		return t.Accent.Render(m.keysFor(action)) + "  " + what
	}
	page := lipgloss.JoinVertical(lipgloss.Left,
		t.Bold.Render("No agents yet."), "",
		line(config.New, "start one"), line(config.Help, "show all keys"), line(config.Detach, "leave"), "",
		t.Muted.Render("C- means Ctrl. Press "+m.opt.Settings.Prefix.String()+", let go, then the next key."),
		t.Muted.Render("From a shell: tiller new -- claude, or tiller demo"))
	rows := strings.Split(lipgloss.Place(width, height, lipgloss.Center, lipgloss.Center, page), "\n")[:height]
	for y, row := range rows {
		rows[y] = text.Fit(row, width)
	}
	return rows
}

// overlay draws the dialog, and the hints or a notice. It returns how many rows
// from the bottom the cursor must keep out of.
func (m *model) overlay(rows []string, now time.Time) (covered int) {
	width := m.window.width
	var strip []string
	if m.keyboard.prefixed {
		strip = bars.Hints(m.opt.Settings, m.theme, width)
	} else if now.Before(m.notice.until) {
		strip = bars.Notice(m.notice.text, m.notice.isError, m.theme, width)
	}
	if !m.keyboard.prefixed && m.inbox == nil {
		strip = append(m.digest.View(m.theme, m.keysFor(config.Inbox), width, len(rows)/2, now), strip...)
	}
	bottom := len(rows)
	if m.inbox != nil && !m.keyboard.prefixed {
		bottom-- // its keys stay in sight
	}
	covered = copy(rows[max(0, bottom-len(strip)):], strip)
	if m.dialog == nil {
		return covered
	}
	box := dialog.View(m.dialog, m.theme, width, len(rows))
	x, top := (width-text.Width(box[0]))/2, (len(rows)-len(box))/3
	for y, row := range box {
		if _, bare := m.dialog.(dialog.Bare); !bare {
			row = text.Splice(rows[top+y], row, x, width)
		}
		rows[top+y] = row
	}
	return len(rows)
}

func (m *model) statusBar() string {
	look := bars.StatusLook{
		Roster: m.roster, Theme: m.theme, Workspace: m.opt.Workspace, Focus: m.grid.Focus(),
		GoKeys: m.keysFor(config.Attention), HelpKeys: m.keysFor(config.Help), Width: m.window.width,
	}
	_, bare := m.dialog.(dialog.Bare)
	switch page, pages := m.grid.Page(); {
	case m.inbox != nil, bare: // no layout shows
	case m.grid.Zoom && pages > 0:
		look.Mode = "zoom"
	case pages > 1:
		look.Mode = fmt.Sprintf("page %d/%d", page, pages)
	}
	if m.attached.ReadOnly {
		look.Mode += "  read-only"
	}
	if m.reconnecting {
		look.Mode += "  reconnecting…"
	}
	look.Mode = strings.TrimSpace(look.Mode + "  " + m.runStatus())
	look.Trouble = m.outageStatus()
	return m.status.View(look)
}
