package steer

import (
	"context"
	"slices"
	"time"

	"tiller/session/audit"
	"tiller/session/internal/store"
	"tiller/session/wire"
)

// Ticket follows a queued prompt.
type Ticket struct {
	// Repeat says that the prompt was ordered before, with the same key.
	Repeat bool

	queue  *Queue
	prompt *prompt
}

// Receipt says what has become of the prompt so far.
func (t Ticket) Receipt() wire.Prompt {
	t.queue.mu.Lock()
	defer t.queue.mu.Unlock()
	return t.prompt.receipt(t.queue.agent.Status.Info())
}

// Keep returns nil once the prompt would outlast a crash. One that would not is taken out of the queue.
func (t Ticket) Keep() error {
	q, p := t.queue, t.prompt
	err := q.agent.File.Save()
	q.mu.Lock()
	defer q.mu.Unlock()
	if err == nil || p.kept {
		p.kept = true
		q.stir()
		return nil
	}
	err = store.NotSaved(err, "the prompt was not queued")
	if p.status == wire.Queued {
		p.Key = "" // so that it can be sent again
		q.settle(p, wire.Failed, err.Error())
	}
	return err
}

// Typing is closed once tiller has begun to type the prompt.
func (t Ticket) Typing() <-chan struct{} { return t.prompt.typing }

// Settled is closed once the prompt's status is final.
func (t Ticket) Settled() <-chan struct{} { return t.prompt.settled }

// Forget frees the key of a settled prompt for another.
func (t Ticket) Forget() {
	q := t.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	q.settled = slices.DeleteFunc(q.settled, func(p *prompt) bool { return p == t.prompt })
	q.agent.File.SaveSoon()
}

// Edit gives the prompt a new text or cancels it, unless it has been typed.
func (t Ticket) Edit(edit wire.EditPrompt, by audit.Actor) error {
	text, err := Clean(edit.Text)
	if err != nil && !edit.Cancel {
		return err
	}
	q, p := t.queue, t.prompt
	q.mu.Lock()
	queued := p.status == wire.Queued
	switch {
	case queued && edit.Cancel:
		q.settle(p, wire.Cancelled, "by "+by.By)
	case queued:
		p.text = text
		p.edits++
		if by.Agent != "" { // its words get no more than its rights
			p.Actor = by
		}
	}
	q.mu.Unlock()
	switch {
	case !queued:
		return NotQueued(p.id)
	case edit.Cancel:
		<-p.settled
	default:
		q.agent.Audit.Record(by, "edit", text, "ok")
	}
	if err := q.agent.File.Save(); err != nil {
		return store.NotSaved(err, "a crash would bring the prompt back as it was")
	}
	return nil
}

// NotQueued is the error for a prompt that can no longer be changed.
func NotQueued(id int) error {
	return wire.Errorf(wire.CodeRefused, "prompt %d is not in a queue: it has been typed or cancelled; see `tiller log`", id)
}

// CheckUntil says why Await cannot wait for something, if it cannot.
func CheckUntil(until wire.Until) error {
	if until != "" && until != wire.UntilDelivered && until != wire.UntilDone {
		return wire.Errorf(wire.CodeBadRequest, "cannot wait for %.80q; wait for %q or %q", until, wire.UntilDelivered, wire.UntilDone)
	}
	return nil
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
		receipt = t.Receipt()
		if complete := t.queue.agent.CompleteAnswer; complete != nil && receipt.Answer != nil {
			complete(ctx, &receipt)
		}
		return receipt
	case <-timeout:
	case <-ctx.Done():
	}
	receipt.Turn = new("timeout")
	return receipt
}
