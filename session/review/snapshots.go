package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"tiller/session"
	"tiller/session/conversation"
	"tiller/session/internal/stamp"
	"tiller/session/wire"
	"tiller/session/worktree"
)

const (
	maxSnapshots = 200 // of one agent
	// A transcript's turn starts from this long before its snapshot, which a slow screen delays, to this long after.
	turnLead, turnLag = 5 * time.Second, 30 * time.Second
)

// snapshot is an agent's files as a turn began.
type snapshot struct {
	Seq     int          `json:"seq"` // counts from 1, and names its pin
	At      time.Time    `json:"at"`
	Commit  string       `json:"commit"`
	Tree    string       `json:"tree"`
	Omitted []wire.Bytes `json:"omitted,omitempty"`
	Prompt  string       `json:"prompt,omitempty"`
	Late    bool         `json:"late,omitempty"` // it failed, or came after the turn's first edits, and so only marks the turn
	End     string       `json:"end,omitempty"`  // the tree that its turn left, if a land or a rollback came before the next

	turn int
}

func (t *tracker) pinOf(seq int) string { return pinsOf(t.agent.ID()) + strconv.Itoa(seq) + "/" }

func (t *tracker) nextSeq() (seq int) {
	t.record.note(func(s *stored) {
		s.LastSeq++
		seq = s.LastSeq
	})
	return seq
}

// keep also notes a turn whose files could not be captured, so that its changes are not taken for those of the turn before.
func (t *tracker) keep(ctx context.Context, files worktree.Files, shot snapshot, err error) {
	shot.Seq, shot.At = t.nextSeq(), stamp.Of(shot.At)
	if err == nil {
		shot.Commit, err = t.at.Pin(ctx, t.pinOf(shot.Seq)+"start", files)
	}
	if err == nil {
		shot.Tree, shot.Omitted = files.Tree, wire.Convert[wire.Bytes](files.Omitted)
	} else {
		shot.Late = true
		t.warnOfNoSnapshot(err)
	}
	t.record.note(func(s *stored) {
		s.Snapshots = append(s.Snapshots, shot)
		slices.SortFunc(s.Snapshots, func(a, b snapshot) int { return cmp.Compare(a.Seq, b.Seq) })
	})
	t.dropSnapshots(time.Now().Add(-time.Duration(t.service.settings().SnapshotAge)))
}

func (t *tracker) warnOfNoSnapshot(err error) {
	if t.ctx.Err() == nil {
		t.service.ws.Events.Warn(t.agent.ID(), fmt.Sprintf("this turn of %s has no snapshot to roll back to: %v", t.name(), err))
	}
}

// dropSnapshots frees those that are too old, or too many.
func (t *tracker) dropSnapshots(oldest time.Time) {
	all := t.record.get().Snapshots
	for i, shot := range all {
		if shot.At.After(oldest) && len(all)-i <= maxSnapshots {
			return
		}
		if worktree.Unpin(t.ctx, t.at.Common, t.pinOf(shot.Seq)) == nil { // or the next time
			t.record.note(func(s *stored) {
				s.Snapshots = slices.DeleteFunc(s.Snapshots, func(other snapshot) bool { return other.Seq == shot.Seq })
			})
		}
	}
}

// closeTurn keeps tiller's own change to the files out of the last turn's diff.
func (t *tracker) closeTurn(ctx context.Context, files worktree.Files) {
	all := t.record.get().Snapshots
	if len(all) == 0 || all[len(all)-1].End != "" || files.Tree == "" {
		return
	}
	seq := all[len(all)-1].Seq
	if _, err := t.at.Pin(ctx, t.pinOf(seq)+"end", files); err != nil {
		return // the diff then goes on to the files of now
	}
	t.record.note(func(s *stored) {
		if at := slices.IndexFunc(s.Snapshots, func(shot snapshot) bool { return shot.Seq == seq }); at >= 0 {
			s.Snapshots[at].End = files.Tree
		}
	})
}

// beforeLastChange returns the tree with which the last turn that changed anything began, or "".
func (t *tracker) beforeLastChange(now string) string {
	for _, shot := range slices.Backward(t.record.get().Snapshots) {
		if shot.Tree != now && shot.Tree != "" {
			return shot.Tree
		}
	}
	return ""
}

// numbered returns the snapshots with the numbers of their turns.
func (t *tracker) numbered(ctx context.Context) []snapshot {
	shots := slices.Clone(t.record.get().Snapshots)
	if len(shots) == 0 {
		return nil
	}
	if turns, known := t.toldTurns(ctx, shots[0].At.Add(-turnLead)); known {
		return matchTurns(shots, turns)
	}
	for i := range shots {
		shots[i].turn = shots[i].Seq
	}
	return shots
}

// matchTurns pairs snapshots and turns that began nearest to each other. It drops a
// snapshot that began no turn of this conversation.
func matchTurns(shots []snapshot, turns []wire.Turn) (matched []snapshot) {
	if len(turns) == 0 {
		return nil
	}
	for _, turn := range turns {
		shot := slices.MinFunc(shots, func(a, b snapshot) int { return cmp.Compare(apart(a, turn), apart(b, turn)) })
		nearest := slices.MinFunc(turns, func(a, b wire.Turn) int { return cmp.Compare(apart(shot, a), apart(shot, b)) })
		if gap := turn.StartedAt.Sub(shot.At); nearest.N == turn.N && gap > -turnLead && gap < turnLag {
			shot.turn, shot.Prompt = turn.N, conversation.Headline(turn.Prompt)
			matched = append(matched, shot)
		}
	}
	return matched
}

// apart counts a snapshot from after a turn's start as much further, as only a slow screen makes it that turn's.
func apart(shot snapshot, turn wire.Turn) time.Duration {
	gap := turn.StartedAt.Sub(shot.At)
	if gap < 0 {
		const weight = int64(turnLag / turnLead)
		return time.Duration(int64(-gap) * weight)
	}
	return gap
}

// snapshotOf also returns the next turn's, which is zero for the last turn.
func (t *tracker) snapshotOf(ctx context.Context, turn int) (shot, next snapshot, err error) {
	shots := t.numbered(ctx)
	at := slices.IndexFunc(shots, func(s snapshot) bool { return s.turn == turn })
	switch {
	case len(shots) == 0:
		return shot, next, wire.Errorf(wire.CodeRefused, "%s has no snapshots; one is taken as each turn begins", t.name())
	case at < 0:
		return shot, next, wire.Errorf(wire.CodeRefused, "%s has no snapshot of turn %d; `tiller review %[1]s` lists those from %[3]d to %d", t.name(), turn, shots[0].turn, shots[len(shots)-1].turn)
	case shots[at].Late:
		return shot, next, t.missed(turn)
	case at+1 < len(shots):
		next = shots[at+1]
	}
	return shots[at], next, nil
}

func (t *tracker) missed(turn int) error {
	return wire.Errorf(wire.CodeRefused, "turn %d of %s began before its files could be kept, so how they were then is not known; `tiller diff %[2]s` shows all of its work", turn, t.name())
}

// Snapshots lists an agent's.
func (s *Service) Snapshots(ctx context.Context, a *session.Agent) (wire.Snapshots, error) {
	t, err := s.trackerOf(a)
	if err != nil {
		return wire.Snapshots{}, err
	}
	t.lookNow(ctx)
	list, stuck := wire.Snapshots{Snapshots: []wire.Snapshot{}}, a.Info().Stuck
	if stuck == nil {
		e, _ := a.Term().Explain()
		stuck = e.Ended
	}
	for _, shot := range t.numbered(ctx) {
		if shot.Late {
			continue
		}
		list.Snapshots = append(list.Snapshots, wire.Snapshot{Turn: shot.turn, At: shot.At, Commit: shot.Commit, Prompt: shot.Prompt})
		if stuck != nil && !shot.At.After(stuck.Since) {
			list.BeforeLoop = shot.turn
		}
	}
	return list, nil
}
