// Package uplink sends the console's input and views to the server in order.
// Bubble Tea runs each command in a goroutine of its own, which would shuffle keys.
// Each host has its own queue, so that a slow one holds up no other.
package uplink

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"time"

	"tiller/session/fleet"
	"tiller/session/wire"
)

const (
	maxBatch  = 1000 // keys in one request
	maxQueued = 1000 // requests; past it, input is refused

	// Input that takes longer to reach another machine is not typed. A paste gets more time, at slowestLink bytes a second.
	lateness    = 3 * time.Second
	slowestLink = 64 << 10
)

// errFull means that the server has not taken input for a long while.
var errFull = errors.New("the server is not taking input; that was not typed")

// item is a view, or input for an agent.
type item struct {
	view    *wire.View
	agent   string
	input   []wire.Input
	expires time.Time
}

// Uplink is filled by the model and emptied by Run.
type Uplink struct{ queues map[string]*queue }

// New returns an empty queue for each host.
func New(hosts []string) Uplink {
	u := Uplink{map[string]*queue{}}
	for _, host := range hosts {
		u.queues[host] = &queue{wake: make(chan struct{}, 1)}
	}
	return u
}

// Input queues input for an agent.
func (u Uplink) Input(agent string, in wire.Input) error {
	defer runtime.Gosched() // or the key would wait for the console to be drawn
	return u.queues[fleet.HostOf(agent)].input(agent, in)
}

// Show queues a view, in place of one that is still waiting at the end.
func (u Uplink) Show(view wire.View) {
	defer runtime.Gosched() // so that the server makes the frames while the console is drawn
	for _, q := range u.queues {
		q.show(view)
	}
}

// Close makes Run return once it has sent everything. Nothing may be queued after it.
func (u Uplink) Close() {
	for _, q := range u.queues {
		close(q.wake)
	}
}

// Run sends what is queued, and reports what is refused.
func (u Uplink) Run(ctx context.Context, f *fleet.Fleet, refused func(error)) {
	var group sync.WaitGroup
	for host, q := range u.queues {
		group.Go(func() { q.run(ctx, f, host, refused) })
	}
	group.Wait()
}

type queue struct {
	wake chan struct{}

	mu    sync.Mutex
	items []item
}

func (q *queue) input(agent string, in wire.Input) error {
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
		return errFull
	}
	q.push(item{agent: agent, input: []wire.Input{in}, expires: time.Now().Add(lateness + time.Duration(len(in.Paste)/slowestLink)*time.Second)})
	return nil
}

func (q *queue) show(view wire.View) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if n := len(q.items); n > 0 && q.items[n-1].view != nil {
		q.items = q.items[:n-1]
	}
	q.push(item{view: &view})
}

func (q *queue) push(it item) {
	q.items = append(q.items, it)
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

func (q *queue) run(ctx context.Context, c *fleet.Fleet, host string, refused func(error)) {
	for range q.wake {
		q.mu.Lock()
		items := q.items
		q.items = nil
		q.mu.Unlock()
		for _, it := range items {
			var err error
			if it.view != nil {
				err = c.Show(ctx, host, *it.view)
			} else {
				err = c.SendInput(ctx, wire.SendInput{Target: wire.Target{ID: it.agent}, Input: it.input, Expires: it.expires})
			}
			if err != nil {
				refused(err)
			}
		}
	}
}
