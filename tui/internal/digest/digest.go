// Package digest says what happened while the operator was away.
package digest

import (
	"fmt"
	"slices"
	"time"

	"tiller/session/wire"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

const (
	// AwayTime is how long without a key counts as having been away.
	AwayTime = 5 * time.Minute

	// It takes no keys. It goes by itself, or at the first key after there was time to read it.
	showTime = 15 * time.Second
	readTime = 3 * time.Second
	maxRows  = 6

	minWidthForBoth = 70
)

// Model is a strip above the status bar. Its zero value shows nothing.
type Model struct {
	entries []*roster.Entry
	at      time.Time
}

// New lists who needs the operator, and who has exited since they left. It is
// empty unless some of that is news.
func New(r *roster.Roster, left, now time.Time) Model {
	m, news := Model{at: now}, false
	for _, e := range r.ByRank {
		since := e.StateSince
		if e.Stuck != nil {
			since = e.Stuck.DetectedAt
		}
		fresh := since.After(left)
		if e.Needy() || e.State == wire.Exited && fresh {
			m.entries, news = append(m.entries, e), news || fresh
		}
	}
	if !news {
		return Model{}
	}
	return m
}

// Shows reports whether there is anything to draw.
func (m *Model) Shows(now time.Time) bool { return len(m.entries) > 0 && now.Sub(m.at) <= showTime }

// Key tells the digest that the operator has pressed one.
func (m *Model) Key(now time.Time) {
	if now.Sub(m.at) > readTime {
		*m = Model{}
	}
}

func phrase(e *roster.Entry, width, room int, now time.Time) string {
	age := text.Age(now.Sub(e.Since()))
	switch status, _ := e.Status(); e.Rank() {
	case roster.Waiting:
		head := "has been asking for " + age + ": "
		return head + e.AlertIn(room-len(head))
	case roster.Stuck:
		return fmt.Sprintf("has been stuck for %s: %s", age, e.Alert())
	case roster.Done:
		return "finished " + age + " ago" + work(e, width)
	default:
		return status + " " + age + " ago" + work(e, width)
	}
}

// work is the task and the start of the answer. The task leaves most of a row to the answer.
func work(e *roster.Entry, width int) string {
	switch {
	case e.Task == nil:
		return ""
	case e.Doing == nil || width < minWidthForBoth:
		return ": " + *e.Task
	}
	return ": " + text.Cut(text.Label(*e.Task), width/3) + " → " + e.Saying()
}

// View draws the digest in at most so many rows.
func (m *Model) View(t *theme.Theme, inboxKeys string, width, height int, now time.Time) (rows []string) {
	room := min(maxRows, height-1)
	if !m.Shows(now) || room < 1 {
		return nil
	}
	shown, more := m.entries[:min(len(m.entries), room)], ""
	if len(shown) < len(m.entries) {
		more = fmt.Sprintf("%d more · ", len(m.entries)-len(shown))
	}
	rows = append(rows, t.Chip.Render(" While you were away ")+t.Muted.Render(" "+more+inboxKeys+" opens the inbox"))
	longest := slices.MaxFunc(shown, func(a, b *roster.Entry) int { return text.Width(a.Name) - text.Width(b.Name) })
	for _, e := range shown {
		name := " " + t.Mark(e.Rank(), " "+text.Fit(text.Label(e.Name), text.Width(longest.Name))) + " "
		rows = append(rows, name+text.Label(phrase(e, width, width-text.Width(name), now)))
	}
	return text.FitAll(rows, width)
}
