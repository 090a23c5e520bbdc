package tui

import (
	"slices"

	"tiller/tui/internal/roster"
)

// marks is the agents that the next prompt, task or comparison is for.
type marks struct {
	ids     map[string]bool
	changes int // tells the sidebar to draw itself again
}

func (m *marks) toggle(id string) {
	m.ids[id] = !m.ids[id]
	m.changes++
}

func (m *marks) remove(id string) {
	delete(m.ids, id)
	m.changes++
}

// or returns the marked agents, or else the one given.
func (m *marks) or(e *roster.Entry, r *roster.Roster) []*roster.Entry {
	marked := slices.DeleteFunc(slices.Clone(r.All), func(e *roster.Entry) bool { return !m.ids[e.ID] })
	if len(marked) == 0 {
		return []*roster.Entry{e}
	}
	return marked
}
