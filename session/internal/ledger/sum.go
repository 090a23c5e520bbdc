package ledger

import (
	"math"
	"time"

	"tiller/config"
	"tiller/session/conversation"
	"tiller/session/internal/store"
	"tiller/session/wire"
)

// Sum adds up tokens and money.
type Sum struct {
	tokens   conversation.Tokens
	dollars  float64
	priced   bool // some part has a cost, if only of 0
	unpriced int64
}

// Add counts a reply at the agent's own cost for it, or else at the user's prices. No price is ever assumed.
func (s *Sum) Add(r conversation.Reply, models config.Models) {
	s.tokens = s.tokens.Plus(r.Tokens)
	if r.Cost > 0 {
		s.pay(r.Cost)
		return
	}
	m := models.Named(r.Model)
	s.price(r.Tokens.Input, m.Input)
	s.price(r.Tokens.Output, m.Output)
	s.price(r.Tokens.CacheRead, m.CacheRead)
	s.price(r.Tokens.CacheWrite, m.CacheWrite)
}

func (s *Sum) price(tokens int64, perMillion *float64) {
	if perMillion == nil {
		s.unpriced += tokens
	} else {
		s.pay(float64(tokens) * *perMillion / 1e6)
	}
}

func (s *Sum) pay(dollars float64) { s.dollars, s.priced = s.dollars+dollars, true }

// Usage returns the sum, without a context.
func (s Sum) Usage() wire.Usage {
	u := wire.Usage{InputTokens: s.tokens.AllInput(), OutputTokens: s.tokens.Output, UnpricedTokens: s.unpriced}
	if dollars := math.Round(s.dollars*1e8) / 1e8; s.priced && !math.IsInf(dollars, 0) {
		u.CostUSD = &dollars
	}
	return u
}

func (l *Ledger) add(s *Sum, c *charge, models config.Models) {
	if f, has := l.figures[c.conversation]; has && c.at <= f.at { // the agent's own figure includes it
		s.tokens = s.tokens.Plus(c.tokens)
		s.pay(c.cost)
	} else {
		s.Add(conversation.Reply{Model: c.model, Tokens: c.tokens, Cost: c.cost}, models)
	}
}

// Of returns all that an agent has spent.
func (l *Ledger) Of(agentID string, models config.Models) wire.Usage {
	l.lock()
	defer l.mu.Unlock()
	var s Sum
	payer := l.payers[agentID]
	for i := range l.charges {
		if c := &l.charges[i]; c.payer == payer {
			l.add(&s, c, models)
		}
	}
	return s.Usage()
}

// Account is what one agent has spent.
type Account struct {
	store.Payer
	Sum
}

// Since returns the accounts of the agents that have spent anything since a time, the earliest first.
func (l *Ledger) Since(since time.Time, models config.Models) (accounts []Account) {
	l.lock()
	defer l.mu.Unlock()
	places := map[*store.Payer]int{}
	for i := range l.charges {
		c := &l.charges[i]
		if c.at < since.UnixMilli() {
			continue
		}
		if _, listed := places[c.payer]; !listed {
			places[c.payer], accounts = len(accounts), append(accounts, Account{Payer: *c.payer})
		}
		l.add(&accounts[places[c.payer]].Sum, c, models)
	}
	return accounts
}

// Rise is by how much an agent's own figure for a conversation went up at a time.
type Rise struct {
	At      time.Time
	Dollars float64
}

// Rises returns those of one conversation, oldest first.
func (l *Ledger) Rises(conversationID string) (rises []Rise) {
	l.lock()
	defer l.mu.Unlock()
	key := hash(conversationID)
	for _, c := range l.charges {
		if c.conversation == key && c.figure != nil {
			rises = append(rises, Rise{time.UnixMilli(c.at), c.cost})
		}
	}
	return rises
}
