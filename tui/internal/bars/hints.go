package bars

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"tiller/config"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

// maxNoticeRows is how much of the panes a notice may cover.
const maxNoticeRows = 3

// Hints draws the keys that may follow the prefix, on as many rows as they need. The focused agent may be nil.
func Hints(s *config.Settings, focused *roster.Entry, t *theme.Theme, width int) []string {
	rows := []string{t.Chip.Render(" " + s.Prefix.String() + " ")}
	for _, c := range config.Commands {
		keys := s.Keys[c.Action]
		if c.Hint == "" || len(keys) == 0 || !applies(c.Action, focused) {
			continue
		}
		hint := "  " + t.Accent.Render(keys[0].String()) + " " + c.Hint
		if text.Width(rows[len(rows)-1]+hint) > width {
			rows = append(rows, "")
		}
		rows[len(rows)-1] += hint
	}
	return text.FitAll(rows, width)
}

// applies holds for an action about an agent's work only while there is some to act on.
func applies(action config.Action, e *roster.Entry) bool {
	switch action {
	case config.Land:
		return e != nil && e.InWorktree() && !e.Review.Failed()
	case config.Compare:
		return e != nil && e.InWorktree() && e.IsNumbered()
	}
	return true
}

// Notice draws a passing message.
func Notice(message string, isError bool, t *theme.Theme, width int) []string {
	style := t.Accent
	if isError {
		style = t.Error
	}
	rows := strings.Split(ansi.Wrap(text.Label(message), width-2, ""), "\n")
	rows = rows[:min(len(rows), maxNoticeRows)]
	for i, row := range rows {
		rows[i] = " " + style.Render(row)
	}
	return text.FitAll(rows, width)
}
