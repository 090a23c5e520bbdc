package bars

import (
	"cmp"

	"tiller/tui/internal/roster"
	"tiller/tui/internal/theme"
)

// nearLimit is the percentage of a provider's limit from which it is marked, and matters more than money.
const nearLimit = 80

// Spent is today's money and a provider's limit, in words. Either may be empty.
type Spent struct {
	Money, Limit string
	LimitPercent float64
}

// Notes is what the tabs, or else the status bar, say at their right end.
type Notes struct {
	Queued string // the backlog, in words
	Spent  Spent
}

// words returns all parts, and the one to keep where there is room for only one.
func (n Notes) words(t *theme.Theme) (long, short string) {
	long, short = n.Spent.words(t)
	switch {
	case n.Queued == "":
		return long, short
	case long == "":
		return n.Queued, n.Queued
	}
	return n.Queued + t.Muted.Render(" · ") + long, short
}

func (s Spent) words(t *theme.Theme) (long, short string) {
	switch {
	case s.Limit == "" && s.Money == "":
		return "", ""
	case s.Limit == "":
		return t.Muted.Render(s.Money), t.Muted.Render(s.Money)
	case s.LimitPercent >= nearLimit:
		long = t.Of(roster.Waiting).Render("! " + s.Limit)
		short = long
	default:
		long, short = t.Muted.Render(s.Limit), t.Muted.Render(cmp.Or(s.Money, s.Limit))
	}
	if s.Money != "" {
		long += t.Muted.Render(" · " + s.Money)
	}
	return long, short
}
