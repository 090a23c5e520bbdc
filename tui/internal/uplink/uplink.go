// Package uplink sends the console's input and views to the server in order.
// Bubble Tea runs each command in a goroutine of its own, which would shuffle keys.
package uplink

import (
	"context"
	"errors"
	"sync"

	"tiller/session/client"
	"tiller/session/wire"
)

const (
	maxBatch  = 1000 // keys in one request
	maxQueued = 1000 // requests; past it, input is refused
)

// ErrFull means that the server has not taken input for a long while.
var ErrFull = errors.New("the server is not taking input; that was not typed")

// item is a view, or input for an agent.
type item struct {
	view  *wire.View
	agent string
	input []wire.Input
}

// Queue is filled by the model and emptied by Run.
type Queue struct {
	wake chan struct{}

	mu    sync.Mutex
	items []item
}

// New returns an empty queue.
func New() *Queue { return &Queue{wake: make(chan struct{}, 1)} }

// Input queues input for an agent.
func (q *Queue) Input(agent string, in wire.Input) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	// A paste goes alone, so that its refusal takes no keys with it.
	if n := len(q.items); n > 0 && in.Paste == "" {
		if last := &q.items[n-1]; last.agent == agent && len(last.input) < maxBatch && last.input[0].Paste == "" {
			last.input = append(last.input, in)
			return nil
		}
	}
	if len(q.items) >= maxQueued {
		return ErrFull
	}
	q.push(item{agent: agent, input: []wire.Input{in}})
	return nil
}

// Show queues a view, in place of one that is still waiting at the end.
func (q *Queue) Show(view wire.View) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if n := len(q.items); n > 0 && q.items[n-1].view != nil {
		q.items = q.items[:n-1]
	}
	q.push(item{view: &view})
}

func (q *Queue) push(it item) {
	q.items = append(q.items, it)
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

// Close makes Run return once it has sent everything. Nothing may be queued after it.
func (q *Queue) Close() { close(q.wake) }

// Run sends what is queued, and reports what the server refuses.
func (q *Queue) Run(ctx context.Context, c *client.Client, refused func(error)) {
	for range q.wake {
		q.mu.Lock()
		items := q.items
		q.items = nil
		q.mu.Unlock()
		for _, it := range items {
			var err error
			if it.view != nil {
				err = c.Show(ctx, *it.view)
			} else {
				err = c.SendInput(ctx, wire.SendInput{Target: wire.Target{ID: it.agent}, Input: it.input})
			}
			if err != nil {
				refused(err)
			}
		}
	}
}
