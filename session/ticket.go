package session

import (
	"context"
	"slices"
	"time"

	"tiller/session/wire"
)

// Ticket follows a queued prompt.
type Ticket struct {
	// Repeat says that the prompt was ordered before, with the same key.
	Repeat bool

	agent  *Agent
	prompt *prompt
}

// receipt needs a.mu.
func (a *Agent) receipt(p *prompt) wire.Prompt {
	r := wire.Prompt{
		ID: p.id, AgentID: a.id, Name: a.name, Text: p.Text, By: p.By, QueuedAt: p.queuedAt,
		Status: p.status, Reason: orNil(p.reason), Turn: orNil(p.turn),
	}
	if p.turn == turnDone {
		r.Answer = new(p.answer)
	}
	return r
}

// Receipt says what has become of the prompt so far.
func (t Ticket) Receipt() wire.Prompt {
	t.agent.mu.Lock()
	defer t.agent.mu.Unlock()
	return t.agent.receipt(t.prompt)
}

// Keep returns nil once the prompt would outlast a crash. One that would not is taken out of the queue.
func (t Ticket) Keep() error {
	a, p := t.agent, t.prompt
	err := a.file.Save()
	a.mu.Lock()
	defer a.mu.Unlock()
	if err == nil || p.kept {
		p.kept = true
		a.stirred.wake()
		return nil
	}
	err = notSaved(err, "the prompt was not queued")
	if p.status == wire.Queued {
		p.Key = "" // so that it can be sent again
		a.settle(p, wire.Failed, err.Error())
	}
	return err
}

// Typing is closed once tiller has begun to type the prompt.
func (t Ticket) Typing() <-chan struct{} { return t.prompt.typing }

// Settled is closed once the prompt's status is final.
func (t Ticket) Settled() <-chan struct{} { return t.prompt.settled }

// Forget frees the key of a settled prompt for another.
func (t Ticket) Forget() {
	a := t.agent
	a.mu.Lock()
	defer a.mu.Unlock()
	a.settled = slices.DeleteFunc(a.settled, func(p *prompt) bool { return p == t.prompt })
	a.file.SaveSoon()
}

// Await returns the receipt once the prompt has come as far as asked, or can come no further.
func (t Ticket) Await(ctx context.Context, until wire.Until) wire.Prompt {
	p := t.prompt
	var heldUp <-chan struct{}
	if until == "" {
		heldUp = p.heldUp
	}
	select {
	case <-heldUp:
	case <-p.settled:
	case <-ctx.Done():
	}
	receipt := t.Receipt()
	if until != wire.UntilDone || receipt.Status != wire.Delivered {
		receipt.Turn, receipt.Answer = nil, nil
		return receipt
	}
	var timeout <-chan time.Time
	if !p.Expires.IsZero() {
		timeout = time.After(time.Until(p.Expires))
	}
	select {
	case <-p.turnOver:
		return t.Receipt()
	case <-timeout:
	case <-ctx.Done():
	}
	receipt.Turn = new("timeout")
	return receipt
}
