package tui

import (
	"time"

	"tiller/tui/internal/bars"
)

// summary is the status bar, and the backlog and the spending, which it shows when the tabs cannot.
type summary struct {
	bar      bars.Status
	spending spending
	queued   queuedTasks
}

func (s *summary) notes(now time.Time) bars.Notes {
	return bars.Notes{Queued: s.queued.words, Spent: s.spending.status(now)}
}
