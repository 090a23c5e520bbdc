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

// words returns all parts after the backlog's, and the one to keep where there is room for only one.
func (s Spent) words(t *theme.Theme, queued string) (long, short string) {
	long, short = s.ownWords(t)
	switch {
	case queued == "":
		return long, short
	case long == "":
		return queued, queued
	}
	return queued + t.Muted.Render(" · ") + long, short
}

func (s Spent) ownWords(t *theme.Theme) (long, short string) {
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
