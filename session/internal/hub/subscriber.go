package hub

import (
	"errors"
	"fmt"
	"slices"

	"tiller/session/internal/stamp"
	"tiller/session/internal/wake"
	"tiller/session/wire"
)

const (
	// maxBehind is how far a subscriber may fall behind before it misses output,
	// in bytes. Other events have some more room, as they matter more.
	maxBehind  = 32 << 20
	eventsRoom = 8 << 20

	maxRules = 4096
	// batch is how many events are taken from the queue at once.
	batch = 64
)

// rule turns events on or off. An empty field stands for all.
type rule struct {
	on    bool
	agent string
	kind  wire.Kind
}

func (r rule) covers(agent string, kind wire.Kind) bool {
	return (r.agent == "" || r.agent == agent) && (r.kind == "" || r.kind == kind)
}

// item is an event or, with recorded, the output that a gap would stand for.
type item struct {
	*wire.Event
	recorded bool
}

// Subscriber is one connection's share of the stream. It is guarded by its hub's mu.
type Subscriber struct {
	hub   *Hub
	Ready chan struct{} // has a token when there is something to Drain

	rules  []rule // the last that covers an event decides
	queue  []item
	behind int
	gaps   map[string]*wire.Event // those that may still grow, by agent; "" for events
}

// Join returns a subscriber to nothing.
func (h *Hub) Join() *Subscriber {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := &Subscriber{hub: h, Ready: make(chan struct{}, 1), gaps: map[string]*wire.Event{}}
	h.subscribers = append(h.subscribers, s)
	return s
}

// Leave ends the subscriber.
func (s *Subscriber) Leave() {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	s.hub.subscribers = slices.DeleteFunc(s.hub.subscribers, func(other *Subscriber) bool { return other == s })
}

func (s *Subscriber) wants(agent string, kind wire.Kind) bool {
	for _, r := range slices.Backward(s.rules) {
		if r.covers(agent, kind) {
			return r.on
		}
	}
	return false
}

// Wants reports whether an event that Drain has in hand is still asked for.
func (s *Subscriber) Wants(e wire.Event) bool {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	return e.Kind == wire.KindGap || s.wants(e.ID, e.Kind)
}

func (s *Subscriber) push(it item) {
	s.queue, s.behind = append(s.queue, it), s.behind+cost(it.Event)
	wake.One(s.Ready)
}

// Post queues an event that is for this subscriber alone, and has no number of its own.
func (s *Subscriber) Post(e wire.Event) {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	e.Seq, e.TS = s.hub.seq, stamp.Now()
	s.add(&e)
}

func (s *Subscriber) add(e *wire.Event) {
	key, room := "", maxBehind+eventsRoom
	missed := wire.Missed{Of: wire.MissedEvents, From: e.Seq - 1, To: e.Seq}
	if e.Kind == wire.KindOutput {
		key, room = e.ID, maxBehind
		missed = wire.Missed{Of: wire.MissedOutput, From: uint64(e.Offset) - uint64(len(e.Chunk)), To: uint64(e.Offset)}
	}
	// A gap lasts until the subscriber has come to it, so that there is one and not thousands.
	switch gap := s.gaps[key]; {
	case gap != nil:
		gap.Missed.To = missed.To
	case s.behind > room:
		if gap = (&wire.Event{Kind: wire.KindGap, Seq: e.Seq, TS: e.TS, Missed: new(missed)}); key != "" {
			gap.ID, gap.Name = e.ID, e.Name
		}
		s.gaps[key] = gap
		s.push(item{Event: gap})
	default:
		s.push(item{Event: e})
	}
}

// set needs the filter's agents as ids.
func (s *Subscriber) set(on bool, f wire.Filter) error {
	if len(f.Agents) == 0 {
		f.Agents = []string{""}
	}
	if len(f.Kinds) == 0 {
		f.Kinds = []wire.Kind{""}
	}
	if len(s.rules)+len(f.Agents)*len(f.Kinds) > maxRules {
		return fmt.Errorf("a connection's filter is limited to %d pairs of agent and kind; subscribe to all agents instead", maxRules)
	}
	for _, agent := range f.Agents {
		for _, kind := range f.Kinds {
			r := rule{on, agent, kind}
			s.rules = append(slices.DeleteFunc(s.rules, func(old rule) bool { return r.covers(old.agent, old.kind) }), r)
		}
	}
	return nil
}

func (s *Subscriber) want(req wire.Subscribe) error {
	if err := s.set(true, req.Filter); err != nil || len(req.Without) == 0 {
		return err
	}
	return s.set(false, wire.Filter{Agents: req.Agents, Kinds: req.Without})
}

// Unsubscribe takes events out of the filter, and out of the queue. Its agents are ids.
func (s *Subscriber) Unsubscribe(f wire.Filter) error {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	err := s.set(false, f)
	s.queue = slices.DeleteFunc(s.queue, func(it item) bool {
		unwanted := it.Kind != wire.KindGap && !s.wants(it.ID, it.Kind)
		if unwanted {
			s.behind -= cost(it.Event)
		}
		return unwanted
	})
	return err
}

// Subscribe adds events to the filter, after the past that is asked for. Its agents are ids.
func (s *Subscriber) Subscribe(req wire.Subscribe) (wire.Subscribed, error) {
	h := s.hub
	h.mu.Lock()
	defer h.mu.Unlock()
	added := &Subscriber{}
	if err := added.want(req); err != nil {
		return wire.Subscribed{}, err
	}
	if s.behind > maxBehind {
		return wire.Subscribed{}, errors.New("this connection has too many unread events; read them first")
	}
	result := wire.Subscribed{Offsets: map[string]int64{}, IDs: append([]string{}, req.Agents...)}
	for id, stream := range h.streams {
		if !added.wants(id, wire.KindOutput) {
			continue
		}
		stream.flush(false)
		if result.Offsets[id] = stream.offset; req.Offsets[id] < 0 || req.Offsets[id] > stream.offset {
			return result, fmt.Errorf("the offset %d is not between 0 and %d, which is how much %s has written", req.Offsets[id], stream.offset, stream.name)
		}
	}
	if err := s.want(req); err != nil {
		return result, err
	}
	if result.Seq = h.seq; req.Since != nil {
		result.Seq = min(*req.Since, h.seq)
	}
	for id, from := range req.Offsets {
		if to, streamed := result.Offsets[id]; streamed && from < to {
			result.Offsets[id] = from
			s.push(item{recorded: true, Event: &wire.Event{
				Kind: wire.KindGap, Seq: result.Seq, ID: id, Name: h.streams[id].name,
				Missed: &wire.Missed{Of: wire.MissedOutput, From: uint64(from), To: uint64(to)},
			}})
		}
	}
	if result.Seq < h.forgotten {
		s.push(item{Event: &wire.Event{Kind: wire.KindGap, Seq: h.forgotten, TS: stamp.Now(), Missed: &wire.Missed{Of: wire.MissedEvents, From: result.Seq, To: h.forgotten}}})
	}
	for _, e := range h.log {
		if e.Seq > result.Seq && added.wants(e.ID, e.Kind) {
			s.push(item{Event: e})
		}
	}
	return result, nil
}

// Drain gives all that is queued to send, which may block, until that returns false.
func (s *Subscriber) Drain(send func(wire.Event) bool) {
	for items := s.take(); len(items) > 0; items = s.take() {
		for _, it := range items {
			if it.recorded && !s.hub.recall(*it.Event, send) || !it.recorded && !send(*it.Event) {
				return
			}
		}
	}
}

func (s *Subscriber) take() []item {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	n := min(len(s.queue), batch)
	items := slices.Clone(s.queue[:n])
	clear(s.queue[:n])
	s.queue = s.queue[n:]
	for _, it := range items {
		if s.behind -= cost(it.Event); s.gaps[it.ID] == it.Event {
			delete(s.gaps, it.ID)
		}
	}
	return items
}

// recall sends the recorded part of a stretch of output, and gaps for the rest.
func (h *Hub) recall(gap wire.Event, send func(wire.Event) bool) (ok bool) {
	c, to := chunker{id: gap.ID, name: gap.Name, offset: int64(gap.Missed.From)}, int64(gap.Missed.To)
	ok = true
	emit := func(e *wire.Event) {
		e.Seq, e.TS = gap.Seq, stamp.Now()
		ok = ok && send(*e)
	}
	skipTo := func(offset int64) {
		if c.cut(1, true, emit); c.offset < offset {
			gap.Missed, c.offset = &wire.Missed{Of: wire.MissedOutput, From: uint64(c.offset), To: uint64(offset)}, offset
			emit(&gap)
		}
	}
	for piece, end := range h.past(c.id, c.offset) {
		start := end - int64(len(piece))
		if start >= to || !ok {
			break
		}
		if start > c.offset+int64(len(c.pending)) {
			skipTo(start)
		}
		if have := c.offset + int64(len(c.pending)); have < min(end, to) {
			c.pending = append(c.pending, piece[have-start:min(end, to)-start]...)
			c.cut(chunkSize, false, emit)
		}
	}
	skipTo(to)
	return ok
}
