package session

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"tiller/session/internal/store"
	"tiller/session/wire"
)

const (
	// MaxPrompts bounds one agent's queue. Nobody reviews more than this by hand.
	MaxPrompts = 200
	// maxSettled is how many finished prompts are remembered by their keys.
	maxSettled = 64
	maxKey     = 256 // bytes
)

// ErrQueueFull is in the error of an Enqueue that may work later.
var ErrQueueFull = errors.New("its queue is full")

// Terms say who sent a prompt, and when and where it may be typed.
type Terms = store.Terms

// prompt is an order in a queue, guarded by its agent's mu.
type prompt struct {
	Terms
	Text     string
	meantFor string // the program that had the pane while it waited
	id       int
	queuedAt time.Time
	status   wire.Delivery
	reason   string
	turn     string // how its turn ended, once it has
	answer   string
	armed    bool // the saved state says that it may have been typed
	kept     bool // it has been saved, so it may be typed
	doubtful bool // the last server may have typed it
	lost     error

	heldUp   chan struct{} // closed once it is known not to go at once
	typing   chan struct{} // closed once typing has begun
	settled  chan struct{} // closed once its status is final
	turnOver chan struct{} // closed once turn is set
}

func newPrompt(text string, terms Terms, id int, queuedAt time.Time) *prompt {
	return &prompt{
		Terms: terms, Text: text, id: id, queuedAt: queuedAt, status: wire.Queued,
		heldUp: make(chan struct{}), typing: make(chan struct{}), settled: make(chan struct{}), turnOver: make(chan struct{}),
	}
}

func closeOnce(ch chan struct{}) {
	select {
	case <-ch:
	default:
		close(ch)
	}
}

// colourCodes are in a tool's output that is sent as a prompt. Without their ESC they would be litter.
var colourCodes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;:]*[mK]`) })

// cleanPrompt leaves nothing in a text that could act as a key.
func cleanPrompt(text string) (string, error) {
	if len(text) > wire.MaxPrompt {
		return "", refusal(wire.CodeRefused, "the prompt is over the limit of %d MiB; put it in a file, and send its path", wire.MaxPrompt>>20)
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\ufeff"))
	text = colourCodes().ReplaceAllString(text, "")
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

// Enqueue adds a prompt to the agent's queue, which every source of prompts goes
// through. Once it returns, the prompt outlasts a crash.
func (a *Agent) Enqueue(text string, terms Terms) (Ticket, error) {
	t, err := a.Place(text, terms)
	if err != nil {
		return t, err
	}
	return t, t.Keep()
}

// Place is the half of Enqueue that does not wait for the disk. The ticket's Keep is the other.
func (a *Agent) Place(text string, order Terms) (Ticket, error) {
	text, err := cleanPrompt(text)
	if err != nil {
		return Ticket{}, err
	}
	if len(order.Key) > maxKey {
		return Ticket{}, refusal(wire.CodeBadRequest, "the prompt's key is over the limit of %d bytes", maxKey)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	known := slices.Concat(a.queue, a.settled)
	switch at := slices.IndexFunc(known, func(p *prompt) bool { return p.Key == order.Key }); {
	case at >= 0 && order.Key != "":
		return Ticket{agent: a, prompt: known[at], Repeat: true}, nil
	case order.Again && a.forgetful:
		return Ticket{}, refusal(wire.CodeRefused, "the server was cut off while it could not save its state, so this prompt may or may not have been typed; see in the pane of %s", a.name)
	case a.ending == store.Stop:
		return Ticket{}, refusal(wire.CodeRefused, "the workspace is stopping, so nothing was queued")
	case a.run.exit != nil && !a.restarting.Load():
		return Ticket{}, a.exitedError()
	case len(a.queue) >= MaxPrompts:
		return Ticket{}, fmt.Errorf("%w: %w", &wire.Error{Code: wire.CodeRefused, Retryable: true,
			Message: fmt.Sprintf("%s already has %d prompts (see `tiller queue ls`)", a.name, MaxPrompts)}, ErrQueueFull)
	}
	if err := a.ws.checkPrompt(order.Actor, a.name, a.run.watch.InputState()); err != nil {
		return Ticket{}, err
	}
	if err := a.checkInterrupt(order.Actor, a.run.watch.InputState()); order.Interrupt && err != nil {
		return Ticket{}, err
	}
	a.pace(&order)
	order.Why = a.why(order.Actor)
	p := newPrompt(text, order, int(a.ws.prompts.Add(1)), time.Now().UTC().Truncate(time.Millisecond))
	p.meantFor = a.run.tenant.name
	at := slices.IndexFunc(a.queue, func(q *prompt) bool {
		return q.status == wire.Queued && !q.Interrupt && (order.Interrupt || order.Priority < q.Priority)
	})
	if at < 0 {
		at = len(a.queue)
	}
	a.queue = slices.Insert(a.queue, at, p)
	a.announcePrompt(wire.KindQueued, p)
	a.startDispatch()
	a.publish()
	a.stirred.wake()
	return Ticket{agent: a, prompt: p}, nil
}

// settle gives a prompt its final status and takes it out of the queue. It needs a.mu.
func (a *Agent) settle(p *prompt, status wire.Delivery, reason string) {
	p.status, p.reason = status, reason
	a.queue = slices.DeleteFunc(a.queue, func(q *prompt) bool { return q == p })
	if p.Key != "" {
		a.settled = append(a.settled[max(0, len(a.settled)+1-maxSettled):], p)
	}
	kind, outcome := wire.KindNotSent, string(status)
	if status == wire.Delivered {
		kind = wire.KindDelivered
	}
	a.announcePrompt(kind, p)
	a.publish()
	a.stirred.wake()
	if reason != "" {
		outcome += ": " + reason
	}
	a.ws.settling.Go(func() { // off the lock, and on disk before anyone is told
		a.Record(p.Actor, "send", p.Text, outcome)
		_ = a.file.Save() // the last one has it as queued, or as maybe typed
		close(p.settled)
	})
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
		t := Ticket{agent: a, prompt: a.queue[at]}
		if by.Agent != "" && by.Agent != t.prompt.Agent {
			if err := w.Check(by, Oversee, a); err != nil {
				a.mu.Unlock()
				return wire.Prompt{}, err
			}
		}
		if edit.Cancel {
			a.settle(t.prompt, wire.Cancelled, "by "+by.By)
			a.mu.Unlock()
			<-t.prompt.settled
		} else {
			t.prompt.Text = text
			a.mu.Unlock()
			a.Record(by, "edit", text, "ok")
		}
		if err := a.file.Save(); err != nil {
			return t.Receipt(), notSaved(err, "a crash would bring the prompt back as it was")
		}
		return t.Receipt(), nil
	}
	return wire.Prompt{}, refusal(wire.CodeRefused, "prompt %d is not in a queue: it has been typed or cancelled; see `tiller log`", edit.ID)
}
