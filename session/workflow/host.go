package workflow

import (
	"context"

	"tiller/session/wire"
)

// Host is what a runner needs of its workspace.
type Host interface {
	// Start opens a pane, with a name that is or resembles spec.Name.
	Start(spec wire.Spec) (Pane, error)
	// Find returns the pane with an id, or else with this tag of its Job, or nil.
	Find(id, tag string) Pane
	// Follow wakes a channel whenever a pane comes, goes or changes its Info.
	Follow(wake chan<- struct{}) (stop func())
	// Changed tells of a change to one of a run's steps, or with nil to the run itself. It must not block.
	Changed(run wire.Run, step *wire.Step)
}

// Pane is an agent that a run started.
type Pane interface {
	Info() *wire.Agent
	// Prompt queues text, unless a prompt with that key has been.
	Prompt(key, text string) (Ticket, error)
	LastAnswer() string
	LastLine() string
	// SetProblem puts it in the inbox, or with no text takes it out.
	SetProblem(text string)
	EndedOnPurpose() bool
	Restarted() bool
	// End ends its processes, and unless keep is set removes it.
	End(keep bool)
}

// Ticket follows a prompt.
type Ticket interface {
	Await(ctx context.Context, until wire.Until) wire.Prompt
}
