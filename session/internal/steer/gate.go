package steer

import (
	"sync/atomic"
)

// TurnHook hears that a prompt is being typed at an agent. Enter waits until the channel
// that it returns is closed, which must be soon. A nil channel holds nothing up.
type TurnHook func(agentID, text string) (ready <-chan struct{})

func (w *Workspace) beforeTurn(agentID, text string) <-chan struct{} {
	if hook := w.BeforeTurn.Load(); hook != nil {
		return (*hook)(agentID, text)
	}
	return nil
}

// hold keeps an agent's prompts waiting while someone else is at its files.
type hold struct{ reason atomic.Pointer[string] }

func (h *hold) obstacle() *obstacle {
	if reason := h.reason.Load(); reason != nil {
		return waitFor(*reason)
	}
	return nil
}

// Hold waits for the job under way, and keeps prompts waiting for a reason until release. Holds must not overlap.
func (d *Driver) Hold(reason string) (release func()) {
	_, done := d.take()
	defer done()
	d.hold.reason.Store(&reason)
	return func() { d.hold.reason.Store(nil) }
}
