package hub

import (
	"time"
	"unicode/utf8"

	"tiller/session/wire"
)

// Output goes out once there is this much of it, or the last went this long ago.
const (
	chunkSize = 4096
	chunkAge  = 100 * time.Millisecond
)

// chunker cuts output between characters.
type chunker struct {
	id, name string
	pending  []byte
	offset   int64 // of the start of pending
}

// whole returns the length of p without a character that is cut short at its end.
func whole(p []byte) int {
	for back := 1; back < utf8.UTFMax && back <= len(p); back++ {
		if at := len(p) - back; utf8.RuneStart(p[at]) {
			if !utf8.FullRune(p[at:]) {
				return at
			}
			break
		}
	}
	return len(p)
}

// cut emits chunks while at least so many bytes are pending. With final, no more will come.
func (c *chunker) cut(least int, final bool, emit func(*wire.Event)) {
	rest := c.pending
	for len(rest) >= least {
		n := whole(rest[:min(len(rest), chunkSize)])
		if final && len(rest) <= chunkSize {
			n = len(rest)
		}
		if n == 0 {
			break
		}
		c.offset += int64(n)
		e := &wire.Event{Kind: wire.KindOutput, ID: c.id, Name: c.name, Stream: "stdout", Chunk: string(rest[:n]), Offset: c.offset}
		if !utf8.ValidString(e.Chunk) {
			e.ChunkB64 = []byte(e.Chunk) // JSON mends the other
		}
		emit(e)
		rest = rest[n:]
	}
	c.pending = append(c.pending[:0], rest...)
}

// Stream is one agent's output. It is guarded by its hub's mu.
type Stream struct {
	hub *Hub
	chunker
	sentAt time.Time
	armed  bool
}

// Open starts, or takes up again, the stream of an agent that has written so much.
func (h *Hub) Open(agentID, name string, offset int64) *Stream {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.streams[agentID] = &Stream{hub: h, chunker: chunker{id: agentID, name: name, offset: offset}}
	return h.streams[agentID]
}

// Rename gives later chunks a new name.
func (s *Stream) Rename(name string) {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	s.name = name
}

// Write takes in output. It costs next to nothing while nobody listens.
func (s *Stream) Write(p []byte) {
	h := s.hub
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.wanted(s.id) {
		if skip := len(p) - utf8.UTFMax; skip > 0 {
			s.offset, s.pending, p = s.offset+int64(len(s.pending)+skip), s.pending[:0], p[skip:]
		}
		s.pending = append(s.pending, p...)
		n := whole(s.pending)
		s.offset, s.pending = s.offset+int64(n), append(s.pending[:0], s.pending[n:]...)
		return
	}
	s.pending = append(s.pending, p...)
	wait := chunkAge - time.Since(s.sentAt)
	if wait <= 0 && !s.armed {
		s.flush(false)
		return
	}
	if s.cut(chunkSize, false, h.publish); !s.armed {
		s.armed = true
		time.AfterFunc(wait, func() {
			h.mu.Lock()
			defer h.mu.Unlock()
			s.armed = false
			s.flush(false)
		})
	}
}

func (s *Stream) flush(final bool) {
	s.cut(1, final, s.hub.publish)
	s.sentAt = time.Now()
}

// End sends what is left of a run that has exited.
func (s *Stream) End() {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	s.flush(true)
}

// Forget drops what the hub keeps for an agent that has been removed.
func (h *Hub) Forget(agentID string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.streams, agentID)
}
