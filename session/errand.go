package session

import "tiller/session/internal/steer"

// BeforeTurn sets the hook that hears of each prompt just before it is submitted.
func (w *Workspace) BeforeTurn(hook steer.TurnHook) { w.steering.BeforeTurn.Store(&hook) }

// Environ returns the environment that the agent's next run would get.
func (a *Agent) Environ() []string {
	return a.command.Environ(a.Info().Name, a.ws.Tuning.Settings().Env)
}

// Processes returns the ids of those that ending the agent would end.
func (a *Agent) Processes() ([]int, error) {
	tree := treeOf(a.id)
	if life := a.Status.Life(); !life.Gone() {
		tree.Leader = life.Info.PID
	}
	return tree.Members()
}
