// Package steer is all that tiller itself types at an agent: queued prompts,
// answers to dialogs, and interrupts.
//
// A Queue keeps the prompts and their receipts. A Driver does the typing, one job
// at a time. It asks the guard whether a prompt may go, and sees the agent only
// as snapshots of a Terminal. Each key is decided on the very snapshot at which it is typed.
package steer

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"tiller/session/audit"
	"tiller/session/internal/hub"
	"tiller/session/internal/status"
	"tiller/session/internal/store"
	"tiller/session/internal/term"
	"tiller/session/wire"
)

// ShutdownTime is how long before the server a shutdown may have ended an agent.
const ShutdownTime = 30 * time.Second

// Workspace is what all queues share.
type Workspace struct {
	Events *hub.Hub
	// MayPromptShell and MayEnd say why an actor may not, if it may not.
	MayPromptShell func(by audit.Actor, name string) error
	MayEnd         func(by audit.Actor, target *wire.Agent) error
	// QueueOf returns another agent's, or nil.
	QueueOf func(agentID string) *Queue

	BeforeTurn atomic.Pointer[TurnHook] // may be nil

	LastID   atomic.Int64   // of any prompt
	Settling sync.WaitGroup // prompts whose end is being written down
}

// Agent is what a queue and a driver need of their agent.
type Agent struct {
	*Workspace
	Status   *status.Status
	Audit    audit.Trail
	File     File
	Terminal func() Terminal // of its latest run
	// Loading, which may be nil, reports whether an agent that looks ready has yet to open its conversation.
	Loading func(term.Snapshot) bool
	// CompleteAnswer, which may be nil, improves on the screen's answer in the receipt of a turn that is done. It may wait.
	CompleteAnswer func(context.Context, *wire.Prompt)
}

// File is an agent's. See store.File.
type File interface {
	Save() error
	SaveSoon()
}

// Terms say who sent a prompt, and when and where it may be typed.
type Terms = store.Terms
