package follow

import (
	"sync/atomic"

	"tiller/session/internal/wake"
)

// alarm asks a Follower for a look. It never waits.
type alarm struct {
	woken   chan struct{} // holds at most one; never closed
	stirred atomic.Bool   // something has happened after which the agent may be in another conversation
}

func (a *alarm) wake() { wake.One(a.woken) }

func (a *alarm) stir() {
	a.stirred.Store(true)
	a.wake()
}
