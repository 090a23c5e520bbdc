package client

import (
	"context"
	"errors"
	"iter"
	"maps"

	"tiller/session/wire"
)

// Subscription is a part of the workspace's event stream. It has a connection
// of its own, so a slow reader holds up no request. One that falls far behind
// gets a [wire.KindGap] event for what it missed. After a crash of the server,
// output goes on from where it was.
type Subscription struct {
	client *Client
	ctx    context.Context
	cancel context.CancelFunc
	events chan wire.Event
	resume wire.Subscribe // where it has got to
}

// Subscribe returns once the subscription has begun. It lasts until the context
// ends, or it or the client is closed.
func (c *Client) Subscribe(ctx context.Context, req wire.Subscribe) (*Subscription, error) {
	s := &Subscription{client: c, resume: req}
	s.ctx, s.cancel = context.WithCancel(ctx)
	unhook := context.AfterFunc(c.life, s.cancel)
	context.AfterFunc(s.ctx, func() { unhook() })
	if err := s.open(); err != nil {
		s.cancel()
		return nil, err
	}
	return s, nil
}

// SubscribeWorkerOutput subscribes to what one agent writes from now on, by its
// name or id. Each event is a [wire.KindOutput], or a gap.
func (c *Client) SubscribeWorkerOutput(ctx context.Context, agent string) (*Subscription, error) {
	return c.Subscribe(ctx, wire.Subscribe{Filter: wire.Filter{Agents: []string{agent}, Kinds: []wire.Kind{wire.KindOutput}}})
}

// Offset returns how far an agent's output has been yielded, by the agent's id.
// A later subscription can go on from there.
func (s *Subscription) Offset(agentID string) int64 { return s.resume.Offsets[agentID] }

// Close ends the subscription.
func (s *Subscription) Close() { s.cancel() }

func (s *Subscription) open() error {
	events := make(chan wire.Event, eventBuffer)
	l, err := s.client.greet(s.ctx, func(e wire.Event) bool {
		select {
		case events <- e:
			return true
		case <-s.ctx.Done():
			return false
		}
	})
	if err != nil {
		return err
	}
	unhook := context.AfterFunc(s.ctx, l.close)
	go func() {
		<-l.lost
		unhook()
		close(events)
	}()
	if s.events != nil && len(s.resume.Agents) == 0 {
		// An agent that has come since the start has written nothing that we have seen.
		list, _ := ask(s.ctx, l, wire.ReqList, wire.List{}) // the next exchange fails too
		for _, a := range list.Agents {
			s.resume.Offsets[a.ID] += 0
		}
	}
	begun, err := ask(s.ctx, l, wire.ReqSubscribe, s.resume)
	if err != nil {
		l.close()
		return err
	}
	s.events, s.resume.Agents, s.resume.Offsets, s.resume.Since = events, begun.IDs, map[string]int64{}, &begun.Seq
	maps.Copy(s.resume.Offsets, begun.Offsets)
	return nil
}

// note keeps the place from which to go on.
func (s *Subscription) note(e wire.Event) {
	*s.resume.Since = max(*s.resume.Since, e.Seq)
	switch {
	case e.Kind == wire.KindOutput:
		s.resume.Offsets[e.ID] = e.Offset
	case e.Missed != nil && e.Missed.Of == wire.MissedOutput:
		s.resume.Offsets[e.ID] = int64(e.Missed.To)
	}
}

// Events yields the events in order, and ends when the workspace stops. If it
// ends for another reason, the last that it yields is an error. Only one
// goroutine may range over it at a time.
func (s *Subscription) Events() iter.Seq2[wire.Event, error] {
	return func(yield func(wire.Event, error) bool) {
		for {
			for e := range s.events {
				if e.Kind == wire.KindStopped {
					s.cancel()
					return
				}
				s.note(e)
				if !yield(e, nil) {
					return
				}
			}
			err := s.ctx.Err()
			if err == nil {
				for err = s.open(); errors.Is(err, ErrClosed); {
					err = s.open()
				}
			}
			if err != nil {
				yield(wire.Event{}, err)
				return
			}
		}
	}
}
