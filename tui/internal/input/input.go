// Package input keeps what the operator has typed that has not yet gone anywhere: the prefix key,
// and whatever comes while a request decides where input belongs.
package input

import (
	"time"

	tea "charm.land/bubbletea/v2"
)

// holdLimit gives the keyboard back if an answer that it waits for is lost.
const holdLimit = 5 * time.Second

// Model is the input that is pending.
type Model struct {
	Prefixed bool // the last key was the prefix

	heldSince time.Time // zero unless holding
	queue     []tea.Msg
	delivered int
}

// Hold keeps input back until Release or Drop.
func (m *Model) Hold() { m.heldSince = time.Now() }

// Release lets the held input go on, in order.
func (m *Model) Release() { m.heldSince = time.Time{} }

// Drop ends the hold, and forgets input that was meant for something that did not happen.
func (m *Model) Drop() { m.heldSince, m.queue = time.Time{}, nil }

// Holding reports whether input must wait.
func (m *Model) Holding() bool { return !m.heldSince.IsZero() }

// Deliver counts a key, paste or click that has gone somewhere.
func (m *Model) Deliver() { m.delivered++ }

// Delivered is how many there have been.
func (m *Model) Delivered() int { return m.delivered }

// Keep queues input that must wait.
func (m *Model) Keep(msg tea.Msg) { m.queue = append(m.queue, msg) }

// Next takes the oldest input that need wait no longer, or returns nil.
func (m *Model) Next(now time.Time) tea.Msg {
	if m.Holding() && now.Sub(m.heldSince) > holdLimit {
		m.Drop()
	}
	if m.Holding() || len(m.queue) == 0 {
		return nil
	}
	msg := m.queue[0]
	m.queue = m.queue[1:]
	return msg
}
