package status

import (
	"fmt"
	"time"

	"tiller/session/internal/store"
	"tiller/session/wire"
)

// need identifies what an agent wants of the operator, apart from being stuck.
func need(info *wire.Agent) string {
	if info.Dialog != nil {
		return fmt.Sprint(info.State, info.PID, info.Dialog.ID)
	}
	return fmt.Sprint(info.State, info.PID, info.StateSince)
}

// PutOff takes the agent out of the inbox until it needs something else, or for a time.
func (s *Status) PutOff(span time.Duration) {
	s.update(func(p *wire.Agent) {
		if span == 0 && p.State != wire.Exited {
			p.Problem = ""
		}
		needs := p.State == wire.Done || p.AwaitsReview() || p.State == wire.Waiting || p.State == wire.Exited || p.Problem != ""
		switch {
		case needs && span > 0:
			s.setSnooze(&store.Snooze{Need: need(p), Until: time.Now().Add(span)})
		case needs:
			s.setSnooze(&store.Snooze{Need: need(p)})
		}
	})
}

func (s *Status) setSnooze(snooze *store.Snooze) {
	s.snooze = snooze
	if snooze == nil || snooze.Until.IsZero() {
		return
	}
	time.AfterFunc(time.Until(snooze.Until), func() {
		s.update(func(*wire.Agent) {
			if s.snooze == snooze {
				s.snooze = nil
			}
		})
	})
}
