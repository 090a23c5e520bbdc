package workflow

import (
	"context"

	"tiller/session/wire"
)

// Host is what a runner needs of its workspace.
type Host interface {
	// Start opens a pane, with a name that is or resembles spec.Name.
	Start(spec wire.Spec) (Pane, error)
	// Find returns the pane with an id, or else with this entry in its spec's Env, or nil.
	Find(id, entry string) Pane
	// Follow wakes a channel whenever a pane comes, goes or changes its Info.
	Follow(wake chan<- struct{}) (stop func())
	// Changed tells of a change to one of a run's steps, or with nil to the run itself. It must not block.
	Changed(run wire.Run, step *wire.Step)
}

// Pane is an agent that a run started.
type Pane interface {
	Info() *wire.Agent
	// Prompt queues text. await returns once its turn has ended, or cannot go on by itself.
	Prompt(text string) (await func(context.Context) wire.Prompt, err error)
	LastAnswer() string
	LastLine() string
	// Notify tells the operator, wherever they are.
	Notify(title, evidence string)
	EndedOnPurpose() bool
	// End ends its processes, and unless keep is set removes it.
	End(keep bool)
}
