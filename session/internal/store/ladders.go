package store

import (
	"maps"
	"sync"
)

// Ladders is how far each policy has gone with one agent.
type Ladders struct {
	file *File

	mu       sync.Mutex
	byPolicy map[string]Ladder
}

// NewLadders returns those of an agent's file.
func NewLadders(saved map[string]Ladder, file *File) *Ladders {
	l := &Ladders{file: file, byPolicy: map[string]Ladder{}}
	maps.Copy(l.byPolicy, saved)
	return l
}

// All returns a copy, for the agent's file.
func (l *Ladders) All() map[string]Ladder {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.byPolicy)
}

// Get returns one policy's.
func (l *Ladders) Get(policy string) Ladder { return l.All()[policy] }

// Set returns nil once the ladder would outlast a crash.
func (l *Ladders) Set(policy string, ladder Ladder) error {
	l.mu.Lock()
	l.byPolicy[policy] = ladder
	l.mu.Unlock()
	return l.file.Save()
}
