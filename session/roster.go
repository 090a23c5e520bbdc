package session

import (
	"slices"
	"sync"

	"tiller/config/plain"
	"tiller/session/internal/wake"
	"tiller/session/wire"
)

// Roster is the agents that have a pane.
type Roster struct {
	workspace string     // its id
	changes   wake.Group // an agent came, went or changed its Info

	mu     sync.Mutex
	agents []*Agent // oldest first; replaced, never modified
}

// Agents returns all agents, oldest first. The caller must not modify the list.
func (r *Roster) Agents() []*Agent {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.agents
}

// list adds an agent whose first run has begun.
func (r *Roster) list(a *Agent) {
	r.mu.Lock()
	defer r.mu.Unlock()
	at, _ := slices.BinarySearchFunc(r.agents, a, func(a, b *Agent) int { return a.created.Compare(b.created) })
	r.agents = slices.Insert(slices.Clone(r.agents), at, a)
	r.changes.Wake()
}

func (r *Roster) unlist(a *Agent) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.agents = slices.DeleteFunc(slices.Clone(r.agents), func(b *Agent) bool { return b == a })
	r.changes.Wake()
}

// Follow wakes a channel whenever an agent comes, goes or changes its Info.
func (r *Roster) Follow(ch chan<- struct{}) (stop func()) { return r.changes.Add(ch) }

// Find returns one agent.
func (r *Roster) Find(t wire.Target) (*Agent, error) {
	var names []string
	for _, a := range r.Agents() {
		name := a.Info().Name
		if a.id == t.ID || t.ID == "" && name == t.Name {
			return a, nil
		}
		names = append(names, name)
	}
	if t.ID != "" {
		return nil, wire.Errorf(wire.CodeNotFound, "that agent has been removed; `tiller ls` lists the others")
	}
	return nil, wire.Errorf(wire.CodeNotFound, "no agent named %.80q in workspace %s%s",
		t.Name, r.workspace, plain.Suggest(t.Name, names, "`tiller ls` lists them"))
}

// changed is for a change of an agent's Info, or of the settings.
func (r *Roster) changed() { r.changes.Wake() }

// Prompts returns every prompt that is not yet delivered.
func (r *Roster) Prompts() []wire.Prompt {
	prompts := []wire.Prompt{}
	for _, a := range r.Agents() {
		prompts = append(prompts, a.Queue.List()...)
	}
	return prompts
}
