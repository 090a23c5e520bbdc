package session

import "tiller/session/wire"

// Spec returns how the agent was asked to start. The caller must not modify it.
func (a *Agent) Spec() *wire.Spec { return &a.spec }

// SetChanges puts a summary of the agent's diff in its Info.
func (a *Agent) SetChanges(changes *wire.Changes) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.changes = changes
	a.publish()
}

// SetProblem puts the agent in the inbox with a reason, until it works again or
// is restarted. No text takes it out.
func (a *Agent) SetProblem(text string) {
	a.mu.Lock()
	a.run.problem = text
	a.publish()
	a.mu.Unlock()
	_ = a.file.Save() // a failure is warned of
}

// Restarted reports whether the agent has ever been restarted. It waits for a restart that is under way.
func (a *Agent) Restarted() bool {
	a.life.Lock()
	defer a.life.Unlock()
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.restarts > 0
}
