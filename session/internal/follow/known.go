package follow

import (
	"slices"
	"sync"
	"time"

	"tiller/session/conversation"
	"tiller/session/internal/store"
	"tiller/session/wire"
)

// Known is what is known of a pane's conversation, from its terminal, its hooks and the Follower's looks.
// It does no I/O and waits for nothing, so a terminal may call it under its own lock.
type Known struct {
	alarm    *alarm
	saveSoon func()

	mu          sync.Mutex
	pairing     store.Pairing
	agent       agent
	state       paneState
	log         *conversation.Log // of the transcript; nil without one
	spare       spare
	told        told
	otherLineAt time.Time // when a line was last entered at something that is no agent
	problem     string    // why the transcript cannot be read, or was not paired
}

// paneState is what the screen has shown.
type paneState struct {
	now       wire.State
	busyUntil time.Time // when it was last seen to work or wait
}

func (s paneState) busy() bool { return s.now == wire.Working || s.now == wire.Waiting }

// workedSince reports whether a turn has been on the screen since a time.
func (s paneState) workedSince(t time.Time) bool { return s.busy() || s.busyUntil.After(t) }

func newKnown(saved store.Pairing, alarm *alarm, saveSoon func()) *Known {
	k := &Known{alarm: alarm, saveSoon: saveSoon}
	if saved.Valid() {
		k.pairing = saved
	}
	if line, missing := missingOf(k.pairing.Lines); missing {
		k.otherLineAt = line.At // unless the agent turns out to be live
	}
	k.spare.reset()
	return k
}

// StateChanged takes the pane's state.
func (k *Known) StateChanged(state wire.State) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.state.now == state {
		return
	}
	if k.state.busy() {
		k.state.busyUntil = time.Now()
	}
	k.state.now = state
	k.alarm.stir()
}

// Saved returns what a later server needs to go on.
func (k *Known) Saved() store.Pairing {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !k.pairing.Valid() {
		return store.Pairing{}
	}
	saved := k.pairing
	saved.Lines = slices.Clone(saved.Lines)
	return saved
}
