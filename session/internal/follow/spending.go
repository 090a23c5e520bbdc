package follow

import (
	"cmp"
	"time"

	"tiller/config"
	"tiller/session/conversation"
	"tiller/session/internal/ledger"
	"tiller/session/internal/store"
	"tiller/session/wire"
)

// spending books what one agent spends in the ledger, and remembers its sum.
type spending struct {
	ledger *ledger.Ledger
	stale  bool // there may be something to save, or another sum
	usage  wire.Usage
	model  string // of the last reply
}

func payerOf(info *wire.Agent, profile string) store.Payer {
	return store.Payer{Agent: info.ID, Name: info.Name, Project: *cmp.Or(info.Project, new("")), Profile: profile}
}

// book gives an event that has no time that of undated.
func (s *spending) book(payer store.Payer, id string, e conversation.Event, undated time.Time) {
	at := e.At
	if at.IsZero() {
		at = undated
	}
	switch {
	case e.Kind == conversation.Replied && e.Reply.Tokens.Total() > 0:
		s.ledger.Reply(payer, id, at, e.Reply)
		s.stale = true
		if e.Subagent == "" {
			s.model = e.Reply.Model
		}
	case e.Facts.Cost > 0 && e.Subagent == "":
		s.ledger.Figure(payer, id, at, e.Facts.Cost, false)
		s.stale = true
	}
}

// bookStatus books the cost that the agent's status line has given.
func (s *spending) bookStatus(payer store.Payer, line status) {
	s.ledger.Figure(payer, line.Session, line.at, line.Facts.Cost, true)
	s.stale = true
}

// settle saves the ledger and sums it up again. It returns the change in what the agent has cost.
func (s *spending) settle(agentID string, models config.Models) (rise float64) {
	s.ledger.Save()
	before := s.usage.CostUSD
	s.usage, s.stale = s.ledger.Of(agentID, models), false
	if before == nil || s.usage.CostUSD == nil {
		return 0
	}
	return *s.usage.CostUSD - *before
}
