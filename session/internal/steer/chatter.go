package steer

import (
	"fmt"
	"maps"
	"time"

	"tiller/config"
	"tiller/session/internal/stamp"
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
	// ChatterLull is the silence after which an exchange counts as over.
	ChatterLull = 10 * time.Minute
)

// pace slows a prompt that is one more round of an endless exchange. An agent
// that only listens is in none, however much it is sent.
func (q *Queue) pace(terms *Terms) {
	c, now := &q.chatter, time.Now()
	if terms.Agent == "" || now.Sub(c.Last) > ChatterLull {
		*c = store.Chatter{Since: now}
	}
	sender := q.agent.QueueOf(terms.Agent)
	if sender == nil {
		return
	}
	sender.spoke.Add(1)
	c.Last = now
	if q.spoke.Load() != c.Spoke {
		rounds := map[string]int{}
		maps.Copy(rounds, c.Rounds)
		rounds[terms.Agent]++
		c.Rounds, c.Spoke = rounds, q.spoke.Load()
	}
	over := c.Rounds[terms.Agent] - freeMessages
	if over <= 0 {
		return
	}
	delay := min(firstDelay<<min(over-1, 10), maxDelay)
	terms.NotBefore = now.Add(delay)
	flag := &wire.Stuck{Reason: config.MessageLoop, Since: stamp.Of(c.Since), DetectedAt: stamp.Of(now)}
	if c.Flag != nil {
		flag.DetectedAt = c.Flag.DetectedAt
	}
	flag.Evidence = fmt.Sprintf("%d rounds of messages with %s and no word from you; the next waits %v", c.Rounds[terms.Agent], sender.agent.Status.Info().Name, delay)
	c.Flag = flag
}

// EndExchange takes the flag off an exchange that has been silent for so long.
func (q *Queue) EndExchange(silence time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.chatter.Flag != nil && time.Since(q.chatter.Last) >= silence || silence == 0 {
		q.chatter = store.Chatter{}
		q.publish()
	}
}
