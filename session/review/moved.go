package review

import "tiller/session/wire"

// outdated reports whether the agent has moved to another checkout than the tracker's.
func (t *tracker) outdated() bool { return t.agent.Info().Dir() != t.dir }

// followMoves gives a new tracker to each agent that has moved.
func (s *Service) followMoves() {
	for _, t := range s.all() {
		if t.outdated() {
			_, _ = s.trackerOf(t.agent) // whoever asks for its review hears of a failure
		}
	}
}

// moveTo forgets what was known of another checkout's files, which a rollback must not bring into this one.
func (r *record) moveTo(worktree string) {
	if string(r.get().Worktree) == worktree {
		return
	}
	r.note(func(s *stored) {
		s.Worktree, s.Start, s.Seen, s.Tried = wire.Bytes(worktree), "", "", ""
		s.Snapshots, s.Result, s.Refused = nil, nil, nil
	})
}
