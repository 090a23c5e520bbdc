package steer

import (
	"fmt"
	"slices"

	"tiller/session/internal/store"
	"tiller/session/wire"
)

// NewQueue returns the queue of an agent's file. Forgetful says that keys of prompts may be missing from that.
func NewQueue(agent Agent, saved store.Agent, forgetful bool) *Queue {
	q := &Queue{agent: agent, forgetful: forgetful, chatter: saved.Chatter, stirred: make(chan struct{}, 1)}
	for _, old := range slices.Concat(saved.Queue, saved.Settled) {
		agent.LastID.Store(max(agent.LastID.Load(), int64(old.ID)))
	}
	for _, old := range saved.Queue {
		p := newPrompt(old.ID, old.Text.Value, old.Terms, old.QueuedAt)
		p.meantFor, p.kept, p.armed = old.MeantFor, true, old.Status == wire.Delivering || saved.Behind
		p.heldUp.raise()
		if old.Text.Lost != nil {
			p.text, p.reason = "(lost)", old.Text.Lost.Error()
		}
		q.waiting = append(q.waiting, p)
	}
	for _, old := range saved.Settled {
		p := newPrompt(old.ID, "", old.Terms, old.QueuedAt)
		p.status, p.reason, p.turn, p.kept = old.Status, old.Reason, old.Turn, true
		p.settled.raise()
		if p.id == saved.Run.TurnPrompt {
			p.text, p.answer = saved.Run.TurnText.Value, saved.Run.Answer.Value
		}
		if p.id == saved.Run.TurnPrompt && saved.InTurn() {
			q.inTurn = p
		} else {
			p.turnOver.raise()
		}
		q.settled = append(q.settled, p)
	}
	q.publish()
	return q
}

// start gives up on the file's prompts that cannot be typed, and lets the driver at the rest.
func (q *Queue) start(dispatch func(), news bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, p := range slices.Clone(q.waiting) {
		if news {
			q.announce(wire.KindQueued, p)
		}
		switch {
		case p.armed:
			q.settle(p, wire.Uncertain, "the server was cut off when it was about to type this, or had begun to; see in the pane whether it arrived")
		case p.reason != "":
			q.settle(p, wire.Failed, p.reason)
		default:
			continue
		}
		info := q.agent.Status.Info()
		q.agent.Events.Warn(info.ID, fmt.Sprintf("%s: prompt %d is %s: %s", info.Name, p.id, p.status, p.reason))
	}
	q.dispatch = dispatch
	q.stir()
}

// Save fills in its part of the agent's file.
func (q *Queue) Save(a *store.Agent) {
	q.mu.Lock()
	defer q.mu.Unlock()
	a.Chatter = q.chatter
	for _, p := range q.waiting {
		a.Queue = append(a.Queue, p.save())
	}
	for _, p := range q.settled {
		a.Settled = append(a.Settled, p.save())
	}
}

// Park keeps the prompts for a resume, once the agent's ending is a stop.
// One that is being typed is saved as uncertain, and is not waited for.
func (q *Queue) Park() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, p := range q.waiting {
		if p.status == wire.Queued {
			p.armed = false
			p.holdUp("`tiller resume`, as the workspace was stopped")
		}
	}
}
