package tui

import (
	"fmt"
	"time"

	"tiller/session/wire"
	"tiller/tui/internal/bars"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/service"
	"tiller/tui/internal/text"
)

// spendingPause is the least time between two requests, as each makes the server add up the whole day.
const spendingPause = 3 * time.Second

// Cost words money for the command line as the console does. It is empty if there is no price.
func Cost(u wire.Usage) string { return roster.Cost(&u) }

// spending is the console's copy of what was spent today. It asks again only when an agent's usage or the date has changed.
type spending struct {
	svc    *service.Services
	today  wire.Spending
	asked  spendingMark
	paused bool
}

// spendingMark changes whenever the answer may have.
type spendingMark struct {
	midnight       time.Time
	agents, tokens int64
	dollars        float64
}

// follow takes the current roster, as a function since it looks again after the pause.
func (s *spending) follow(current func() *roster.Roster) {
	if s.paused || current() == nil {
		return
	}
	year, month, day := time.Now().Date()
	mark := spendingMark{midnight: time.Date(year, month, day, 0, 0, 0, 0, time.Local)}
	for _, e := range current().All {
		if u := e.Usage; u != nil && e.StaleSince == nil {
			mark.agents++
			mark.tokens += u.InputTokens + u.OutputTokens
			if u.CostUSD != nil {
				mark.dollars += *u.CostUSD
			}
		}
	}
	if mark == s.asked {
		return
	}
	s.asked, s.paused = mark, true
	service.Request(s.svc, s.svc.Client.Usage, wire.ReadUsage{Since: mark.midnight}, func(today wire.Spending, _ error) {
		s.today = today // of the hosts that answered; a lost one is noticed elsewhere
		s.svc.After(spendingPause, func() {
			s.paused = false
			s.follow(current)
		})
	})
}

// status words the money, and the limit that is nearest to being reached.
func (s *spending) status(now time.Time) (look bars.Spent) {
	if cost := roster.Cost(&s.today.Total); cost != "" {
		look.Money = cost + " today"
	}
	for _, l := range s.today.Limits {
		current := l.ResetsAt == nil || l.ResetsAt.After(now)
		if current && l.UsedPercent >= look.LimitPercent {
			period := text.Age(time.Duration(l.WindowMinutes) * time.Minute)
			look.Limit, look.LimitPercent = fmt.Sprintf("%s %.0f%% of %s", text.Label(l.Profile), l.UsedPercent, period), l.UsedPercent
		}
	}
	return look
}
