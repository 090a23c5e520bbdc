package bars

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"tiller/config"
	"tiller/session/wire"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

const (
	// maxNoticeRows is how much of the panes a notice may cover.
	maxNoticeRows = 3
	// crowd is how many agents make the wall worth a hint.
	crowd = 9
)

// Situation is what decides which keys matter now.
type Situation struct {
	Roster    *roster.Roster
	Focused   *roster.Entry // may be nil
	OwnLayout bool
	Gaps      bool // closed panes have left some
	Popup     bool // one is open, and keeps most commands out
}

// Hints draws the keys that may follow the prefix, on as many rows as they need.
func Hints(s *config.Settings, now Situation, t *theme.Theme, width int) []string {
	rows := []string{t.Chip.Render(" " + s.Prefix.String() + " ")}
	for _, c := range config.Commands {
		keys := s.Keys[c.Action]
		if c.Hint == "" || len(keys) == 0 || !now.calls(c.Action) {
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

// calls reports whether an action has anything to act on.
func (now Situation) calls(action config.Action) bool {
	e, r := now.Focused, now.Roster
	if now.Popup {
		return slices.Contains([]config.Action{config.Inbox, config.Close, config.Scroll, config.Help, config.Detach}, action)
	}
	switch action {
	case config.New, config.Backlog, config.Palette, config.Help, config.Detach:
		return true
	case config.Attention, config.Inbox:
		return len(r.Needy()) > 0
	case config.Pick:
		return len(r.All) > 1 || e == nil && len(r.All) > 0
	case config.NextProject:
		return len(r.Projects) > 1
	}
	if e == nil {
		return false
	}
	work := r.Worker(e) // from a shell, commands about work are for its agent
	switch action {
	case config.Land:
		return work.InWorktree() && !work.Review.Failed()
	case config.Compare:
		return work.InWorktree() && work.IsNumbered()
	case config.Diff:
		return e.Branch != nil
	case config.Send:
		return e.State != wire.Exited
	case config.Read:
		return work.Task != nil
	case config.Explain:
		return e.Rank() <= roster.Failed || e.Rank() == roster.Unknown
	case config.Close:
		return e.State == wire.Exited || e.Minor
	case config.Restart:
		return e.State == wire.Exited || e.Stuck != nil
	case config.Zoom:
		return len(r.All) > 1
	case config.Layout:
		return now.OwnLayout || now.Gaps
	case config.Hide:
		return now.OwnLayout
	case config.Wall:
		return len(r.All) >= crowd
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
