// Package theme holds the console's colours and the mark of each state.
package theme

import (
	"charm.land/lipgloss/v2"

	"tiller/config"
	"tiller/tui/internal/roster"
)

// Theme is a set of styles. It is never modified, so its pointer tells a change.
type Theme struct {
	Accent, Muted, Border, Bold, Chip, Error lipgloss.Style
	ranks                                    [roster.Ranks]lipgloss.Style
}

// palette holds 256-colour indexes. The first 16 are avoided because their
// yellow is unreadable on many light terminals.
type palette struct{ accent, muted, border, waiting, stuck, working, done string }

var palettes = map[string]palette{
	config.ThemeDark:  {"75", "246", "240", "214", "203", "78", "80"},
	config.ThemeLight: {"26", "242", "248", "130", "160", "28", "30"},
	config.ThemeAuto:  {"32", "244", "243", "166", "197", "35", "37"}, // until the background is known
}

// basicPalettes are for a terminal with only the first 16. The nearest of those would
// make waiting the same red as stuck, and a light grey that vanishes on white.
var basicPalettes = map[string]palette{
	config.ThemeDark:  {"12", "7", "7", "11", "9", "10", "14"},
	config.ThemeLight: {"4", "8", "8", "5", "1", "2", "4"},
	config.ThemeAuto:  {"12", "8", "8", "5", "9", "2", "12"},
}

// marks differ by shape, and are in every common monospaced font.
var marks = [roster.Ranks]string{
	roster.Waiting: "◆", roster.Stuck: "▲", roster.Failed: "✗", roster.Done: "✓", roster.Working: "●",
	roster.Starting: "◌", roster.Unknown: "?", roster.Idle: "○", roster.Stale: "≠", roster.Ended: "■",
}

// New returns the theme for a value of the theme setting.
func New(name string) *Theme { return palettes[name].theme() }

// Basic is New for a terminal of 16 colours.
func Basic(name string) *Theme { return basicPalettes[name].theme() }

func (p palette) theme() *Theme {
	color := func(index string) lipgloss.Style {
		return lipgloss.NewStyle().Foreground(lipgloss.Color(index))
	}
	t := &Theme{
		Accent: color(p.accent).Bold(true), Muted: color(p.muted), Border: color(p.border),
		Bold: lipgloss.NewStyle().Bold(true), Chip: color(p.accent).Reverse(true).Bold(true), Error: color(p.stuck).Bold(true),
	}
	for rank := range t.ranks {
		t.ranks[rank] = t.Muted
	}
	t.ranks[roster.Waiting], t.ranks[roster.Stuck], t.ranks[roster.Failed] = color(p.waiting).Bold(true), t.Error, color(p.stuck)
	t.ranks[roster.Working], t.ranks[roster.Done] = color(p.working), color(p.done)
	return t
}

// Of returns the style of a rank.
func (t *Theme) Of(rank roster.Rank) lipgloss.Style { return t.ranks[rank] }

// Mark returns a rank's mark followed by some text, in the rank's style.
func (t *Theme) Mark(rank roster.Rank, text string) string {
	return t.ranks[rank].Render(marks[rank] + text)
}
