package session

import (
	"fmt"
	"maps"
	"time"

	"tiller/config"
	"tiller/session/internal/store"
	"tiller/session/wire"
)

const (
	// freeMessages is how many prompts an agent takes from another, each after
	// sending one itself, before the rest are slowed. Real hand-overs take a few.
	freeMessages = 10
	// The delay then doubles with each, between these.
	firstDelay = 5 * time.Second
	maxDelay   = 5 * time.Minute
	// chatterLull is the silence after which an exchange counts as over.
	chatterLull = 10 * time.Minute
)

// pace slows a prompt that is one more round of an endless exchange. An agent
// that only listens is in none, however much it is sent. It needs a.mu.
func (a *Agent) pace(order *Terms) {
	c, now := &a.chatter, time.Now()
	if order.Agent == "" || now.Sub(c.Last) > chatterLull {
		*c = store.Chatter{Since: now}
	}
	sender, err := a.ws.Find(wire.Target{ID: order.Agent})
	if order.Agent == "" || err != nil {
		return
	}
	sender.spoke.Add(1)
	if c.Last = now; a.spoke.Load() != c.Spoke {
		rounds := map[string]int{}
		maps.Copy(rounds, c.Rounds)
		rounds[sender.id]++
		c.Rounds, c.Spoke = rounds, a.spoke.Load()
	}
	over := c.Rounds[sender.id] - freeMessages
	if over <= 0 {
		return
	}
	delay := min(firstDelay<<min(over-1, 10), maxDelay)
	order.NotBefore = now.Add(delay)
	flag := &wire.Stuck{Reason: config.MessageLoop, Since: c.Since.UTC().Truncate(time.Millisecond), DetectedAt: now.UTC().Truncate(time.Millisecond)}
	if c.Flag != nil {
		flag.DetectedAt = c.Flag.DetectedAt
	}
	flag.Evidence = fmt.Sprintf("%d rounds of messages with %s and no word from you; the next waits %v", c.Rounds[sender.id], sender.Info().Name, delay)
	c.Flag = flag
}

// endLull takes the flag off an exchange that has ended by itself.
func (a *Agent) endLull() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if time.Since(a.chatter.Last) > chatterLull {
		a.chatter = store.Chatter{}
		a.publish()
	}
}

// Tend does the workspace's slow chores.
func (w *Workspace) Tend() {
	for _, a := range w.Agents() {
		a.file.SaveSoon() // there may be room again, and an idle agent has no other cause to be saved
		if s := a.Info().Stuck; s != nil && s.Reason == config.MessageLoop {
			a.endLull()
		}
	}
	w.store.Prune()
}
