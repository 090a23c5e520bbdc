package server

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"tiller/config/plain"
	"tiller/session/internal/hub"
	"tiller/session/internal/stamp"
	"tiller/session/wire"
)

// stream is a connection's share of the event stream.
type stream struct {
	subscriber *hub.Subscriber // nil until it subscribes; the reader's
	// gate is held from a change of the filter to its reply, which so parts the events before from those after.
	gate sync.Mutex
}

// kinds are those that can be subscribed to.
var kinds = []wire.Kind{
	wire.KindOutput, wire.KindGap, wire.KindSpawned, wire.KindRestarted, wire.KindRenamed, wire.KindExited, wire.KindReleased,
	wire.KindState, wire.KindReady, wire.KindIdle, wire.KindStuck, wire.KindUnstuck,
	wire.KindQueued, wire.KindInjected, wire.KindDelivered, wire.KindNotSent,
	wire.KindMessage, wire.KindError, wire.KindNotice, wire.KindRun, wire.KindStep, wire.KindBacklog,
}

func gated(h handler) handler {
	serve := h.serve
	h.serve = func(c *conn, e wire.Envelope) {
		c.stream.gate.Lock()
		defer c.stream.gate.Unlock()
		serve(c, e)
	}
	return h
}

// emit sends an event that is for this connection alone.
func (c *conn) emit(e wire.Event) {
	e.Seq, e.TS = c.stamp()
	send(c, wire.TypeEvent, "", e)
}

func (c *conn) stamp() (seq uint64, at time.Time) {
	return c.server.ws.Events.Seq(), stamp.Now()
}

func (c *conn) subscriber() *hub.Subscriber {
	if c.stream.subscriber == nil {
		s := c.server.ws.Events.Join()
		c.stream.subscriber = s
		c.running.Go(func() { c.pumpEvents(s) })
	}
	return c.stream.subscriber
}

func (c *conn) pumpEvents(s *hub.Subscriber) {
	defer s.Leave()
	for last := false; !last; {
		select {
		case <-s.Ready:
		case <-c.ctx.Done():
			last = true // a workspace that stops still tells how its agents ended
			s.Leave()
		}
		s.Drain(func(e wire.Event) bool {
			c.stream.gate.Lock()
			defer c.stream.gate.Unlock()
			return !s.Wants(e) || send(c, wire.TypeEvent, "", e)
		})
	}
}

// idOf takes a name or an id. With lenient, it may be of an agent that has been removed.
func (c *conn) idOf(agent string, lenient bool) (string, error) {
	a, err := c.server.ws.Find(wire.Target{ID: agent})
	if err != nil {
		a, err = c.server.ws.Find(wire.Target{Name: agent})
	}
	switch {
	case err == nil:
		return a.ID(), nil
	case lenient && agent != "":
		return agent, nil
	}
	return "", err
}

func (c *conn) resolve(f *wire.Filter, lenient bool) (err error) {
	for _, kind := range f.Kinds {
		if known := wire.Convert[string](kinds); !slices.Contains(kinds, kind) {
			return badRequest("%.80q is not a kind of event%s", kind, plain.Suggest(string(kind), known, fmt.Sprint("the kinds are ", strings.Join(known, ", "))))
		}
	}
	for i := range f.Agents {
		if f.Agents[i], err = c.idOf(f.Agents[i], lenient); err != nil {
			return err
		}
	}
	return nil
}

func (c *conn) subscribe(req wire.Subscribe) (wire.Subscribed, error) {
	if err := c.resolve(&req.Filter, req.Since != nil); err != nil {
		return wire.Subscribed{}, err
	}
	offsets := map[string]int64{}
	for agent, offset := range req.Offsets {
		id, err := c.idOf(agent, req.Since != nil)
		if err != nil {
			return wire.Subscribed{}, err
		}
		offsets[id] = offset
	}
	req.Offsets = offsets
	result, err := c.subscriber().Subscribe(req)
	if err != nil {
		return result, badRequest("%v", err)
	}
	return result, nil
}

func (c *conn) unsubscribe(f wire.Filter) (*wire.None, error) {
	if err := c.resolve(&f, true); err != nil {
		return nil, err
	}
	if err := c.subscriber().Unsubscribe(f); err != nil {
		return nil, badRequest("%v", err)
	}
	return nil, nil
}
