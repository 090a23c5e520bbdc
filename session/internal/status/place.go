package status

import (
	"time"

	"tiller/session/internal/store"
	"tiller/session/wire"
)

// agentTime is how long an agent must run in a shell or a server's pane for that to count as an agent's.
// `claude --version` is over sooner.
const agentTime = 3 * time.Second

// SetPlace takes how the pane is listed.
func (s *Status) SetPlace(place store.Place) {
	s.update(func(p *wire.Agent) { p.Number, p.Minor = place.Number, place.Minor })
}

// noteRole ends a pane's time as a minor one, once an agent has stayed in it. It needs s.mu.
func (s *Status) noteRole() {
	hasAgent := s.parts.Minor && s.parts.Role != nil && *s.parts.Role == wire.RoleAgent
	switch {
	case hasAgent && s.promotion == nil:
		s.promotion = time.AfterFunc(agentTime, func() { s.update(func(p *wire.Agent) { p.Minor = false }) })
	case !hasAgent && s.promotion != nil:
		s.promotion.Stop()
		s.promotion = nil
	}
}
