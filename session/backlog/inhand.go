package backlog

import (
	"context"
	"maps"
	"slices"
)

// inHand is the tasks that are halfway through a start, a land or a discard, and so are not judged.
// It is under the book's lock, as it changes in one step with their states.
type inHand struct {
	starts  map[int]*start
	claimed []string // the agents that are being landed or discarded
}

func (h *inHand) has(t task) bool {
	return h.starts[t.ID] != nil || slices.Contains(h.claimed, t.Attempt.AgentID)
}

func (b *book) followed(t task) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return !b.inHand.has(t)
}

// noteSeen calls take for each task that is still followed, and still has the agent that it was seen with.
func (b *book) noteSeen(seen []task, take func(t *task, found task)) {
	b.note(func(f *file) {
		for _, found := range seen {
			if t := f.task(found.ID); t != nil && t.Attempt.AgentID == found.Attempt.AgentID && !b.inHand.has(*t) {
				take(t, found)
			}
		}
	})
}

func (b *book) claim(agentID string) (release func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.inHand.claimed = append(b.inHand.claimed, agentID)
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		at := slices.Index(b.inHand.claimed, agentID)
		b.inHand.claimed = slices.Delete(b.inHand.claimed, at, at+1)
	}
}

// starts returns those that are under way, by their tasks' ids.
func (b *book) starts() map[int]*start {
	b.mu.Lock()
	defer b.mu.Unlock()
	return maps.Clone(b.inHand.starts)
}

// startDue calls begin, under the lock, for each task whose turn has come.
// It reports whether a task is held up by what no agent's change will tell of.
func (b *book) startDue(ctx context.Context, sure []int, begin func(*task) *start) (stalled bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, s := range b.inHand.starts {
		select {
		case s.passed <- struct{}{}:
		default:
		}
	}
	due := b.schedule().due
	if ctx.Err() != nil || len(due) == 0 {
		return b.unsaved != nil
	}
	b.noteLocked(func(f *file) {
		for _, id := range due {
			t := f.task(id)
			if slices.ContainsFunc(t.After, func(earlier int) bool { return !slices.Contains(sure, earlier) }) {
				stalled = true
				continue
			}
			b.inHand.starts[id] = begin(t)
		}
	})
	return stalled || b.unsaved != nil
}

// endStart notes how a start has ended, unless its task has been removed.
func (b *book) endStart(id int, do func(*task)) {
	defer b.poke()
	b.note(func(f *file) {
		delete(b.inHand.starts, id)
		if t := f.task(id); t != nil {
			do(t)
		}
	})
}
