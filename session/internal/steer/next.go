package steer

import (
	"cmp"
	"slices"
	"time"

	"tiller/session/internal/status"
	"tiller/session/internal/store"
	"tiller/session/wire"
)

// This file has the steps by which the driver takes a prompt through its queue.

// passingLimit is how long a sender who is not waiting waits out a passing obstacle.
const passingLimit = 3 * time.Second

// next drops what has expired, and returns the first prompt whose time has come, if any.
func (q *Queue) next(lastProgram string) (next *prompt, o order) {
	q.mu.Lock()
	defer q.mu.Unlock()
	defer q.publish()
	life, now := q.agent.Status.Life(), time.Now()
	if life.Ending == store.Stop {
		return nil, o
	}
	for _, p := range slices.Clone(q.waiting) {
		p.meantFor = cmp.Or(p.meantFor, lastProgram)
		switch {
		case !p.Expires.IsZero() && now.After(p.Expires):
			q.settle(p, wire.Expired, "timed out waiting for "+cmp.Or(p.reason, "its turn"))
		case now.Before(p.NotBefore) && life.Info.State != wire.Exited:
			p.holdUp("its time, " + p.NotBefore.Format(time.TimeOnly))
		case awaitsReturn(p, life):
			p.reason = "the agent, which has exited, to be restarted"
		case next == nil:
			next = p
		default:
			p.holdUp("the prompts before it")
		}
	}
	if next == nil || !next.kept || life.Ending.Restarts() {
		return nil, o
	}
	return next, next.order
}

// awaitsReturn holds for a prompt that nobody would hear had failed, while its agent may
// yet be restarted by a policy, or turn out to have been ended by a shutdown.
func awaitsReturn(p *prompt, life status.Life) bool {
	justExited := life.Info.State == wire.Exited && life.Ending == "" && time.Since(life.Info.StateSince) < ShutdownTime
	return justExited && p.heldUp.raised() && !p.Awaited
}

// open reports whether the prompt may still be typed.
func (q *Queue) open(p *prompt) bool {
	return p.status == wire.Queued && q.agent.Status.Life().Ending == ""
}

// arm saves a prompt as typed before it is, so that no crash can make that twice.
func (q *Queue) arm(p *prompt) error {
	q.mu.Lock()
	p.armed = q.open(p)
	q.mu.Unlock()
	return q.agent.File.Save()
}

// begin returns the text of an armed prompt, unless it has been cancelled or edited, or its agent is being ended.
func (q *Queue) begin(p *prompt, o order) (text string, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !p.armed || !q.open(p) || p.edits != o.edits {
		return "", false
	}
	p.status, p.reason = wire.Delivering, ""
	p.typing.raise()
	q.announce(wire.KindInjected, p)
	return p.text, true
}

// finish follows begin.
func (q *Queue) finish(p *prompt, status wire.Delivery, reason string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.settle(p, status, reason)
}

// stop notes what is in a prompt's way. AtRest says that the agent is doing nothing about it.
func (q *Queue) stop(p *prompt, o *obstacle, atRest bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.blocked = atRest && !o.passing
	if p.armed {
		p.armed = false
		q.agent.File.SaveSoon()
	}
	// A stop or a restart may have begun since the prompt was picked.
	life := q.agent.Status.Life()
	switch {
	case p.status != wire.Queued, life.Ending == store.Stop, life.Ending.Restarts():
	case o.final && awaitsReturn(p, life):
	case o.final:
		q.settle(p, wire.Failed, o.reason)
	case o.passing && time.Since(p.queuedAt) <= passingLimit:
		p.reason = o.reason
	default:
		p.holdUp(o.reason)
	}
	q.publish()
}

// spendInterrupt lets a prompt stop the agent's turn only once.
func (q *Queue) spendInterrupt(p *prompt) {
	q.mu.Lock()
	defer q.mu.Unlock()
	p.Interrupt = false
	q.agent.File.SaveSoon()
}

// rest reports whether the driver's loop has nothing left to do. Then the next prompt starts it again.
func (q *Queue) rest(dispatch func()) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) > 0 && q.agent.Status.Life().Ending != store.Stop {
		return false
	}
	q.dispatch = dispatch
	return true
}
