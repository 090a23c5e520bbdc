// Package hub is a workspace's one event stream. Publishing never waits: each
// subscriber has a bounded queue, and one that overflows is told what it missed.
package hub

import (
	"iter"
	"log/slog"
	"slices"
	"sync"

	"tiller/session/internal/stamp"
	"tiller/session/wire"
)

const (
	// How much of the past Since can reach.
	maxLogged      = 10_000
	maxLoggedBytes = 8 << 20
	// eventCost is what an event counts for beyond its text, in bytes.
	eventCost = 512
)

// Past yields an agent's recorded output from an offset on, each piece with the offset of its end.
type Past func(agentID string, from int64) iter.Seq2[[]byte, int64]

// Hub numbers events and hands them out.
type Hub struct {
	past Past

	mu          sync.Mutex
	seq         uint64
	log         []*wire.Event // all but output, oldest first
	logged      int           // its cost
	forgotten   uint64        // the log has nothing up to this
	streams     map[string]*Stream
	subscribers []*Subscriber
}

// New returns a hub whose events are numbered from after seq.
func New(seq uint64, past Past) *Hub {
	return &Hub{past: past, seq: seq, forgotten: seq, streams: map[string]*Stream{}}
}

// Seq returns the number of the last event.
func (h *Hub) Seq() uint64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.seq
}

func cost(e *wire.Event) int {
	return eventCost + len(e.Chunk) + len(e.ChunkB64) + len(e.Body) + len(e.Text)
}

// Warning is the Reason of a notice from Warn.
const Warning = "warning"

// Warn tells the operator of a problem, now or when they next attach. The id may be empty.
func (h *Hub) Warn(agentID, text string) {
	slog.Warn(text)
	h.Publish(wire.Event{Kind: wire.KindNotice, ID: agentID, Text: wire.Bytes(text), Reason: Warning})
}

// Publish sends an event to whoever wants it, with its agent's name.
func (h *Hub) Publish(e wire.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if stream := h.streams[e.ID]; e.Name == "" && stream != nil {
		e.Name = stream.name
	}
	h.publish(&e)
	h.log, h.logged = append(h.log, &e), h.logged+cost(&e)
	for len(h.log) > maxLogged || h.logged > maxLoggedBytes {
		h.forgotten, h.logged = h.log[0].Seq, h.logged-cost(h.log[0])
		h.log[0], h.log = nil, h.log[1:]
	}
}

func (h *Hub) stamp(e *wire.Event) *wire.Event {
	h.seq++
	e.Seq, e.TS = h.seq, stamp.Now()
	return e
}

func (h *Hub) publish(e *wire.Event) {
	h.stamp(e)
	for _, s := range h.subscribers {
		if s.wants(e.ID, e.Kind) {
			s.add(e)
		}
	}
}

func (h *Hub) wanted(agentID string) bool {
	return slices.ContainsFunc(h.subscribers, func(s *Subscriber) bool { return s.wants(agentID, wire.KindOutput) })
}
