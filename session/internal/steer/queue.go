package steer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"tiller/session/audit"
	"tiller/session/internal/stamp"
	"tiller/session/internal/status"
	"tiller/session/internal/store"
	"tiller/session/internal/wake"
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

// Queue is an agent's prompts, which every source of them goes through. Its lock
// is taken under the terminal's, so it never calls the terminal while it has it.
type Queue struct {
	agent     Agent
	forgetful bool          // the last server's file lacks keys of prompts
	spoke     atomic.Int64  // counts the prompts that its agent has sent to others
	stirred   chan struct{} // has a token when the driver has something new to look at

	mu       sync.Mutex
	waiting  []*prompt
	settled  []*prompt // the last few that have a key
	inTurn   *prompt   // the last that was typed, until its turn ends
	blocked  bool      // the next prompt waits for something other than its agent's work
	chatter  store.Chatter
	dispatch func() // starts the driver's loop; nil while that runs, and before Start
}

// Enqueue adds a prompt. Once it returns nil, the prompt outlasts a crash.
func (q *Queue) Enqueue(text string, terms Terms) (Ticket, error) {
	t, err := q.Place(text, terms)
	if err != nil {
		return t, err
	}
	return t, t.Keep()
}

// Place is the half of Enqueue that does not wait for the disk. The ticket's Keep is the other.
func (q *Queue) Place(text string, terms Terms) (Ticket, error) {
	text, err := Clean(text)
	if err != nil {
		return Ticket{}, err
	}
	if len(terms.Key) > maxKey {
		return Ticket{}, wire.Errorf(wire.CodeBadRequest, "the prompt's key is over the limit of %d bytes", maxKey)
	}
	input, lastProgram := q.agent.Terminal().Glance()
	forbidden := q.checkRole(&terms)
	if terms.Interrupt && forbidden == nil {
		forbidden = q.agent.mayInterrupt(terms.Actor, input)
	}

	q.mu.Lock()
	defer q.mu.Unlock()
	if p := q.withKey(terms.Key); p != nil {
		return Ticket{queue: q, prompt: p, Repeat: true}, nil
	}
	if err := cmp.Or(q.checkOpen(terms), forbidden); err != nil {
		return Ticket{}, err
	}
	q.pace(&terms)
	terms.Why = q.agent.Audit.Why(terms.Actor)
	p := newPrompt(int(q.agent.LastID.Add(1)), text, terms, stamp.Now())
	p.meantFor = lastProgram
	at := slices.IndexFunc(q.waiting, func(other *prompt) bool {
		return other.status == wire.Queued && !other.Interrupt && (p.Interrupt || p.Priority < other.Priority)
	})
	if at < 0 {
		at = len(q.waiting)
	}
	q.waiting = slices.Insert(q.waiting, at, p)
	q.announce(wire.KindQueued, p)
	q.stir()
	return Ticket{queue: q, prompt: p}, nil
}

// checkRole says why the prompt is not for what has the pane now. One for an agent is then for no other.
func (q *Queue) checkRole(terms *Terms) error {
	switch info := q.agent.Status.Info(); {
	case info.Role == nil:
	case *info.Role == wire.RoleAgent:
		terms.AgentOnly = true
	case terms.AgentOnly:
		return wire.Errorf(wire.CodeRefused, "%s is a %s now, which gets only prompts that name it; `tiller new --role agent` pins an agent that is not known for one", info.Name, *info.Role)
	case *info.Role == wire.RoleShell:
		return q.agent.MayPromptShell(terms.Actor, info.Name)
	}
	return nil
}

func (q *Queue) withKey(key string) *prompt {
	for _, p := range slices.Concat(q.waiting, q.settled) {
		if key != "" && p.Key == key {
			return p
		}
	}
	return nil
}

// checkOpen says why the queue takes no prompt.
func (q *Queue) checkOpen(terms Terms) error {
	switch life := q.agent.Status.Life(); {
	case terms.Again && q.forgetful:
		return wire.Errorf(wire.CodeRefused, "the server was cut off and its state was lost, so this prompt may or may not have been typed; see in the pane of %s", life.Info.Name)
	case life.Ending == store.Stop:
		return wire.Errorf(wire.CodeRefused, "the workspace is stopping, so nothing was queued")
	case life.Gone():
		return q.agent.Status.Exited()
	case len(q.waiting) >= MaxPrompts:
		return fmt.Errorf("%w: %w", &wire.Error{Code: wire.CodeRefused, Retryable: true,
			Message: fmt.Sprintf("%s already has %d prompts (see `tiller queue ls`)", life.Info.Name, MaxPrompts)}, ErrQueueFull)
	}
	return nil
}

// stir publishes the queue, and has the driver look at it.
func (q *Queue) stir() {
	q.publish()
	if q.dispatch != nil && len(q.waiting) > 0 {
		go q.dispatch()
		q.dispatch = nil
	}
	wake.One(q.stirred)
}

func (q *Queue) publish() {
	sum := status.Queue{Length: len(q.waiting), Flag: q.chatter.Flag}
	due := func(p *prompt) bool { return !p.NotBefore.After(time.Now()) }
	sum.Busy = q.inTurn != nil || !q.blocked && slices.ContainsFunc(q.waiting, due)
	if len(q.waiting) > 0 {
		first := q.waiting[0]
		sum.WaitsFor = first.reason
		if first.NotBefore.After(time.Now()) {
			sum.HeldTill = new(first.NotBefore.UTC().Truncate(time.Second))
		}
	}
	q.agent.Status.SetQueue(sum)
}

func (q *Queue) announce(kind wire.Kind, p *prompt) {
	id, info := strconv.Itoa(p.id), q.agent.Status.Info()
	q.agent.Events.Publish(wire.Event{
		Kind: kind, ID: info.ID, Name: info.Name, DeliveryID: id, EventID: cmp.Or(p.EventID, id), Status: p.status, Reason: p.reason, From: p.By,
	})
}

// settle gives a prompt its final status and takes it out of the queue.
func (q *Queue) settle(p *prompt, status wire.Delivery, reason string) {
	p.status, p.reason, q.blocked = status, reason, false
	q.waiting = slices.DeleteFunc(q.waiting, func(other *prompt) bool { return other == p })
	if p.Key != "" {
		q.settled = append(q.settled[max(0, len(q.settled)+1-maxSettled):], p)
	}
	kind, outcome := wire.KindNotSent, string(status)
	if status == wire.Delivered {
		kind, q.inTurn = wire.KindDelivered, p
	}
	if reason != "" {
		outcome += ": " + reason
	}
	q.announce(kind, p)
	q.stir()
	by, text := p.Actor, p.text
	q.agent.Settling.Go(func() { // off the lock, and on disk before anyone is told
		q.agent.Audit.Record(by, "send", text, outcome)
		_ = q.agent.File.Save() // the last one has it as queued, or as maybe typed
		p.settled.raise()
	})
}

// TurnEnded takes the terminal's word on the last prompt that was delivered.
func (q *Queue) TurnEnded(how, answer string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if p := q.inTurn; p != nil {
		p.turn, p.answer, q.inTurn = how, answer, nil
		p.turnOver.raise()
		q.publish()
	}
}

// List returns every prompt that is not yet delivered.
func (q *Queue) List() (prompts []wire.Prompt) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, p := range q.waiting {
		prompts = append(prompts, p.receipt(q.agent.Status.Info()))
	}
	return prompts
}

// Find returns a prompt that is not yet delivered, and who sent it.
func (q *Queue) Find(id int) (t Ticket, sender audit.Actor, found bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, p := range q.waiting {
		if p.id == id {
			return Ticket{queue: q, prompt: p}, p.Actor, true
		}
	}
	return t, sender, false
}

// WithKey returns the recent prompt that has a key.
func (q *Queue) WithKey(key string) (t Ticket, found bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	p := q.withKey(key)
	return Ticket{queue: q, prompt: p, Repeat: true}, p != nil
}
