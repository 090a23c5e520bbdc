package steer

import (
	"time"

	"tiller/session/audit"
	"tiller/session/internal/store"
	"tiller/session/internal/term"
	"tiller/session/wire"
)

// order is what decides whether a prompt may be typed. The driver works from a copy.
type order struct {
	Terms
	meantFor string // the program that had the pane while it waited
	edits    int
}

// prompt is guarded by its queue's lock.
type prompt struct {
	order
	id       int
	text     string
	queuedAt time.Time
	status   wire.Delivery
	reason   string
	turn     string // how its turn ended, once it has
	answer   string
	kept     bool // it has been saved, so it may be typed
	armed    bool // the saved state says that it may have been typed

	heldUp   signal // it is known not to go at once
	typing   signal // typing has begun
	settled  signal // its status is final, and on the disk
	turnOver signal // turn is set
}

// signal is closed once something has happened.
type signal chan struct{}

func (s signal) raised() bool {
	select {
	case <-s:
		return true
	default:
		return false
	}
}

func (s signal) raise() {
	if !s.raised() {
		close(s)
	}
}

func newPrompt(id int, text string, terms Terms, queuedAt time.Time) *prompt {
	return &prompt{
		order: order{Terms: terms}, id: id, text: text, queuedAt: queuedAt, status: wire.Queued,
		heldUp: make(signal), typing: make(signal), settled: make(signal), turnOver: make(signal),
	}
}

// holdUp lets a sender who does not wait go, with the reason.
func (p *prompt) holdUp(reason string) {
	p.reason = reason
	p.heldUp.raise()
}

func (p *prompt) save() store.Prompt {
	s := store.Prompt{Terms: p.Terms, ID: p.id, Text: store.Text{Value: p.text}, QueuedAt: p.queuedAt, Status: p.status, MeantFor: p.meantFor}
	switch {
	case p.status != wire.Queued && p.status != wire.Delivering:
		s.Terms = Terms{Actor: audit.Actor{By: p.By}, Key: p.Key, Expires: p.Expires}
		s.Text, s.Reason, s.Turn = store.Text{}, p.reason, p.turn
	case p.armed:
		s.Status = wire.Delivering
	}
	return s
}

func (p *prompt) receipt(agent *wire.Agent) wire.Prompt {
	r := wire.Prompt{
		ID: p.id, AgentID: agent.ID, Name: agent.Name, Text: p.text, By: p.By, QueuedAt: p.queuedAt,
		Status: p.status, Reason: wire.OrNil(p.reason), Turn: wire.OrNil(p.turn),
	}
	if p.turn == term.TurnDone {
		r.Answer = new(p.answer)
	}
	return r
}
