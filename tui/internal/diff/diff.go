// Package diff shows an agent's changes.
package diff

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"tiller/session/wire"
	"tiller/tui/internal/host"
	"tiller/tui/internal/overlay"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

const (
	fileStart = "diff --git "
	sideStep  = 8
	maxLine   = 4096 // bytes that the console shows of a line
)

type kind uint8

const (
	context kind = iota
	header
	hunk
	added
	removed
	warning
)

// Line is a line of a diff, as it came.
type Line struct {
	text string
	kind kind
}

// Lines parts a patch. A removed "-- comment" looks like a header but for where it stands.
func Lines(patch wire.Bytes) (lines []Line) {
	inHunk := false
	for raw := range strings.Lines(string(patch)) {
		l := Line{text: strings.TrimSuffix(raw, "\n")}
		switch inHunk = inHunk && !strings.HasPrefix(raw, fileStart); {
		case strings.HasPrefix(raw, "@@"):
			l.kind, inHunk = hunk, true
		case !inHunk:
			l.kind = header
		case raw[0] == '+':
			l.kind = added
		case raw[0] == '-':
			l.kind = removed
		}
		lines = append(lines, l)
	}
	return lines
}

func (l Line) style(t *theme.Theme) lipgloss.Style {
	return [...]lipgloss.Style{header: t.Bold, hunk: t.Accent, added: t.Of(roster.Working), removed: t.Of(roster.Failed), warning: t.Of(roster.Waiting)}[l.kind]
}

func (l Line) inert() string { return text.Clean(strings.ReplaceAll(l.text, "\t", "    ")) }

// Render returns the line in its colour, with no control character of its own.
func (l Line) Render(t *theme.Theme) string { return l.style(t).Render(l.inert()) }

// Warnings words what should be known before reading a diff.
func Warnings(d wire.Diff) (warnings []string) {
	for _, o := range d.Overlaps {
		warnings = append(warnings, roster.Overlap(o))
	}
	if d.Truncated {
		warnings = append(warnings, "the diff is too long, and is cut short; use git in "+d.Root)
	}
	return warnings
}

// Model is a diff to scroll through. It styles only the rows in sight.
type Model struct {
	title     string
	lines     []Line
	top, left int
	height    int
}

// New returns a view of an agent's diff.
func New(name string, d wire.Diff) *Model {
	m, plus, minus := &Model{}, 0, 0
	for _, w := range Warnings(d) {
		m.lines = append(m.lines, Line{"! " + w, warning})
	}
	for _, f := range d.Files {
		plus, minus = plus+f.Added, minus+f.Removed
		m.lines = append(m.lines, Line{fmt.Sprintf("%6s %-6s %s", fmt.Sprint("+", f.Added), fmt.Sprint("-", f.Removed), f.Path), context})
	}
	m.title = fmt.Sprintf("%s against %s: +%d -%d", name, d.Base, plus, minus)
	m.lines = append(append(m.lines, Line{}), Lines(d.Patch)...)
	return m
}

// Traits implements overlay.Overlay.
func (*Model) Traits() overlay.Traits { return overlay.Traits{Shape: overlay.Wide} }

// Update implements overlay.Overlay.
func (m *Model) Update(msg tea.Msg) bool {
	key, _ := msg.(tea.KeyPressMsg)
	starts := func(l Line) bool { return l.kind == header && strings.HasPrefix(l.text, fileStart) }
	switch host.Latin(key).String() {
	case "q", "esc", "ctrl+c":
		return true
	case "down", "j", "enter":
		m.top++
	case "up", "k":
		m.top--
	case "pgdown", "space", "f":
		m.top += m.height
	case "pgup", "b":
		m.top -= m.height
	case "home", "g":
		m.top = 0
	case "end", "G":
		m.top = len(m.lines)
	case "right", "l":
		m.left = min(m.left+sideStep, maxLine)
	case "left", "h":
		m.left = max(m.left-sideStep, 0)
	case "n":
		m.top += 1 + slices.IndexFunc(m.lines[m.top+1:], starts)
	case "p":
		for m.top--; m.top > 0 && !starts(m.lines[m.top]); {
			m.top--
		}
	}
	m.top = max(0, min(m.top, len(m.lines)-max(1, m.height)))
	return false
}

// Content implements overlay.Overlay.
func (m *Model) Content(t *theme.Theme, width, height int) overlay.Content {
	m.height = height
	end := min(m.top+height, len(m.lines))
	c := overlay.Content{Title: m.title, Keys: fmt.Sprintf("%d%% · ↑↓←→ Space move · n p file · Esc close", 100*end/len(m.lines))}
	for _, l := range m.lines[m.top:end] {
		l.text = l.text[:min(len(l.text), maxLine)]
		c.Rows = append(c.Rows, l.style(t).Render(text.Cut(ansi.TruncateLeft(text.Even(l.inert()), m.left, ""), width)))
	}
	c.Rows = append(c.Rows, make([]string, height-len(c.Rows))...)
	return c
}
