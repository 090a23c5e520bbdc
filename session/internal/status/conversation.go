package status

import "tiller/session/wire"

// Conversation sums up an agent's.
type Conversation struct {
	Transcript  bool // it is being read
	Task, Doing *string
	Asks        *bool
	Question    string
	Usage       *wire.Usage
}

// SetConversation takes the follower's word.
func (s *Status) SetConversation(c Conversation) {
	s.update(func(p *wire.Agent) {
		p.Task, p.Doing, p.Asks, p.Usage, s.transcript = c.Task, c.Doing, c.Asks, c.Usage, c.Transcript
		p.Question = c.Question
	})
}
