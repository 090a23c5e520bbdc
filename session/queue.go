package session

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"tiller/session/wire"
)

// maxPrompts bounds one agent's queue. Nobody reviews more than this by hand.
const maxPrompts = 100

// Actor is who intervenes, and for a policy, why.
type Actor struct{ By, Why string }

// Order is a prompt to queue.
type Order struct {
	Actor
	Text      string
	Interrupt bool
	NotBefore time.Time
	Expires   time.Time // it is cancelled if not typed by then
}

// prompt is an order in a queue, guarded by its agent's mu.
type prompt struct {
	Order
	id       int
	queuedAt time.Time
	status   wire.Delivery
	reason   string
	turn     string // how its turn ended, once it has
	answer   string

	heldUp   chan struct{} // closed once it is known not to go at once
	settled  chan struct{} // closed once its status is final
	turnOver chan struct{} // closed once turn is set
}

func closeOnce(ch chan struct{}) {
	select {
	case <-ch:
	default:
		close(ch)
	}
}

// cleanPrompt leaves nothing in a text that could act as a key.
func cleanPrompt(text string) (string, error) {
	if len(text) > wire.MaxPrompt {
		return "", refusal(wire.CodeRefused, "the prompt is over the limit of %d MiB; put it in a file, and send its path", wire.MaxPrompt>>20)
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\ufeff"))
	text = strings.TrimRight(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text), "\n")
	if strings.TrimSpace(text) == "" {
		return "", refusal(wire.CodeBadRequest, "the prompt is empty; to press Enter alone, use `tiller keys`")
	}
	return text, nil
}

// Ticket follows a queued prompt.
type Ticket struct {
	agent  *Agent
	prompt *prompt
}

// Enqueue adds a prompt to the agent's queue, which every source of prompts goes through.
func (a *Agent) Enqueue(order Order) (Ticket, error) {
	var err error
	if order.Text, err = cleanPrompt(order.Text); err != nil {
		return Ticket{}, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.run.exit != nil && !a.restarting.Load() {
		return Ticket{}, a.exitedError()
	}
	if len(a.queue) >= maxPrompts {
		return Ticket{}, refusal(wire.CodeRefused, "%s already has %d prompts queued; see `tiller queue ls`", a.name, maxPrompts)
	}
	order.Why = a.why(order.Actor)
	p := &prompt{
		Order: order, id: int(a.ws.prompts.Add(1)), queuedAt: time.Now().UTC().Truncate(time.Millisecond), status: wire.Queued,
		heldUp: make(chan struct{}), settled: make(chan struct{}), turnOver: make(chan struct{}),
	}
	at := len(a.queue)
	if order.Interrupt {
		if at = slices.IndexFunc(a.queue, func(q *prompt) bool { return q.status == wire.Queued && !q.Interrupt }); at < 0 {
			at = len(a.queue)
		}
	}
	a.queue = slices.Insert(a.queue, at, p)
	if !a.dispatching {
		a.dispatching = true
		go a.dispatch()
	}
	a.publish()
	a.stirred.wake()
	return Ticket{a, p}, nil
}

// settle gives a prompt its final status and takes it out of the queue. It needs a.mu.
func (a *Agent) settle(p *prompt, status wire.Delivery, reason string) {
	p.status, p.reason = status, reason
	a.queue = slices.DeleteFunc(a.queue, func(q *prompt) bool { return q == p })
	a.publish()
	a.stirred.wake()
	outcome := string(status)
	if reason != "" {
		outcome += ": " + reason
	}
	go func() { // off the lock, and on disk before anyone is told
		a.Record(p.Actor, "send", p.Text, outcome)
		close(p.settled)
	}()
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

// Queue returns every prompt that is not yet delivered.
func (w *Workspace) Queue() []wire.Prompt {
	prompts := []wire.Prompt{}
	for _, a := range w.Agents() {
		a.mu.Lock()
		for _, p := range a.queue {
			prompts = append(prompts, a.receipt(p))
		}
		a.mu.Unlock()
	}
	return prompts
}

// EditPrompt changes or cancels a prompt that has not been typed yet.
func (w *Workspace) EditPrompt(edit wire.EditPrompt, by Actor) (wire.Prompt, error) {
	text, err := cleanPrompt(edit.Text)
	if err != nil && !edit.Cancel {
		return wire.Prompt{}, err
	}
	for _, a := range w.Agents() {
		a.mu.Lock()
		at := slices.IndexFunc(a.queue, func(p *prompt) bool { return p.id == edit.ID && p.status == wire.Queued })
		if at < 0 {
			a.mu.Unlock()
			continue
		}
		t := Ticket{a, a.queue[at]}
		if edit.Cancel {
			a.settle(t.prompt, wire.Cancelled, "by "+by.By)
			a.mu.Unlock()
			<-t.prompt.settled
		} else {
			t.prompt.Text = text
			a.mu.Unlock()
			a.Record(by, "edit", text, "ok")
		}
		return t.Receipt(), nil
	}
	return wire.Prompt{}, refusal(wire.CodeRefused, "prompt %d is not in a queue: it has been typed or cancelled; see `tiller log`", edit.ID)
}
