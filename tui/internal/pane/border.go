package pane

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"charm.land/lipgloss/v2"

	"tiller/session/wire"
	"tiller/tui/internal/landing"
	"tiller/tui/internal/layout"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

// minNameWidth is how much of a title the name keeps before the state is cut.
const minNameWidth = 10

// Look is all that a pane needs, beside its screen, to draw itself.
type Look struct {
	Agent      *roster.Entry
	Box        layout.Rect
	Focused    bool
	Marked     bool
	Theme      *theme.Theme
	Painter    text.Painter
	ExitHint   string // the keys that deal with an agent that has exited
	RewindKeys string
	LayoutKeys string // for a gap among the panes
	ReadKeys   string
	ReviewKeys string
	FitKeys    string // in a console that crops, those that resize it
}

// border is a drawn border, and what it was drawn from.
type border struct {
	look              Look
	age, footer       string
	top, side, bottom string
}

// View draws the pane.
func (m *Model) View(look Look, now time.Time) []string {
	inner := look.Box.Inner()
	m.endScrollIfResized(inner)
	b, age, footer := &m.border, look.Agent.Age(now), m.footer(look, now)
	if b.look != look || b.age != age || b.footer != footer {
		*b = border{look: look, age: age, footer: footer}
		b.draw()
	}
	rows := append(make([]string, 0, look.Box.H), b.top)
	return append(m.appendBody(rows, rowLook{look.Painter, inner.W, b.side}, inner.H), b.bottom)
}

func (m *Model) footer(look Look, now time.Time) string {
	switch {
	case m.Scroll != nil && m.Alt:
		// A full-screen program has no history to scroll.
		return m.Scroll.Footer(look.Box.Inner().W-2, look.RewindKeys+" rewinds")
	case m.Scroll != nil:
		return m.Scroll.Footer(look.Box.Inner().W - 2)
	case look.Agent.StaleSince != nil:
		return "stale since " + look.Agent.StaleSince.Format(time.TimeOnly) + ": its host is out of reach"
	case look.Agent.HeldTill != nil:
		return look.Agent.Countdown(now)
	case look.Agent.Stuck != nil:
		return text.Label(look.Agent.Stuck.Evidence)
	case look.Agent.Problem != "":
		return text.Label(look.Agent.Problem)
	case look.Agent.State == wire.Exited && look.Focused:
		return look.ExitHint
	case look.Agent.HasMoreToRead() && look.ReadKeys != "":
		return look.ReadKeys + " reads the whole of it"
	case look.Agent.WaitsFor != "":
		return fmt.Sprintf("%d queued, waiting for %s", look.Agent.Queued, text.Label(look.Agent.WaitsFor))
	case look.FitKeys != "" && look.Focused && (m.Cols > look.Box.Inner().W || m.Rows > look.Box.Inner().H):
		return fmt.Sprintf("cropped from %dx%d · %s fits it", m.Cols, m.Rows, look.FitKeys)
	}
	verdict := landing.Verdict(look.Agent, look.Theme)
	if hint := " · " + look.ReviewKeys + " reviews"; verdict != "" && look.ReviewKeys != "" && text.Width(verdict+hint) <= look.Box.W-4 {
		verdict += look.Theme.Muted.Render(hint)
	}
	return verdict
}

func (b *border) draw() {
	a, t, room := b.look.Agent, b.look.Theme, b.look.Box.W-2
	// The focus shows by weight too, for a terminal without colour.
	lines, style, nameStyle := lipgloss.RoundedBorder(), t.Border, t.Bold
	if b.look.Focused {
		lines, style, nameStyle = lipgloss.ThickBorder(), t.Accent, t.Accent
	} else if a.Rank() <= roster.Stuck {
		style = t.Of(a.Rank())
	}
	rule := func(left, right string) string {
		return style.Render(strings.Repeat(lines.Top, max(0, room-text.Width(left)-text.Width(right))))
	}

	status, _ := a.Status()
	state := " " + t.Mark(a.Rank(), " "+text.Label(status)+" "+b.age) + " "
	if text.Width(state) > room-minNameWidth {
		state = " " + t.Mark(a.Rank(), "") + " "
	}
	if share := contextShare(a.Usage, t); share != "" && text.Width(share+state) < room-minNameWidth {
		state = share + style.Render(lines.Top) + state
	}
	name := nameStyle.Render(a.Title(b.look.Marked)) + t.Muted.Render(details(a))
	name = " " + text.Cut(name, room-text.Width(state)-2) + " "
	b.top = style.Render(lines.TopLeft) + name + rule(name, state) + state + style.Render(lines.TopRight)
	b.side = style.Render(lines.Left)

	footer := ""
	if b.footer != "" {
		footer = " " + text.Cut(b.footer, room-2) + " "
	}
	b.bottom = style.Render(lines.BottomLeft) + footer + rule(footer, "") + style.Render(lines.BottomRight)
}

func contextShare(u *wire.Usage, t *theme.Theme) string {
	share, known := u.ContextShare()
	switch {
	case !known:
		return ""
	case u.NearlyFull():
		return t.Of(roster.Waiting).Render(fmt.Sprintf(" ! ctx %.0f%% ", 100*share))
	}
	return t.Muted.Render(fmt.Sprintf(" ctx %.0f%% ", 100*share))
}

func details(a *roster.Entry) string {
	program := a.Profile
	if (program == "generic" || program == "shell") && len(a.Argv) > 0 {
		program = filepath.Base(a.Argv[0])
	}
	var s string
	if program != a.Name && (a.Job == nil || a.Job.Title == "") {
		s += " · " + program
	}
	if a.Job != nil {
		s += fmt.Sprint(" · run ", a.Job.Run)
	}
	if a.Branch != nil {
		s += " · " + *a.Branch
	}
	if a.Muted {
		s += " · muted"
	}
	return text.Label(s)
}
