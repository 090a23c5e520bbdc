package session

import (
	"cmp"
	"os/exec"
	"slices"

	"tiller/config"
	"tiller/session/audit"
	"tiller/session/internal/status"
	"tiller/session/wire"
)

// TaskKey is that of the first prompt of a task's agent, by which its receipt is kept.
const TaskKey = "tiller-task"

// CheckTask says why an actor may not have so many agents of a spec started later.
func (w *Workspace) CheckTask(by audit.Actor, spec wire.Spec, count int) error {
	w.Tuning.Reload()
	if by.Confined {
		return wire.Errorf(wire.CodeForbidden, "an agent that reaches tiller through an outbox or MCP may not have a worktree set up, so it may add no task; it can spawn a helper")
	}
	_, channelsErr := status.ChannelNames(spec.Channels)
	if err := cmp.Or(checkSpec(spec, w.Tuning.Current().Rules.Profiles()), channelsErr, w.Rights.CheckSpawns(by, spec, count)); err != nil {
		return err
	}
	if spec.Name == "" {
		return nil
	}
	defer w.Register.hold()()
	return w.Register.roll().checkFree(spec.Name)
}

// SpawnTask is Spawn for an agent whose id was chosen beforehand, and whose name gives way to one that has been taken since.
// Admit is called once the agent is saved with its prompt. Its process starts only if that succeeds.
func (w *Workspace) SpawnTask(by audit.Actor, spec wire.Spec, id string, admit func() error) error {
	namesake := spec.Name
	if config.CheckName(namesake) != nil || slices.ContainsFunc(w.Agents(), func(a *Agent) bool { return a.Info().Name == namesake }) {
		spec.Name = ""
	}
	_, err := w.spawn(by, spec, namesake, birth{id: id, promptKey: TaskKey, saved: admit})
	return err
}

// Errand returns a way to run commands with the rights of an agent, or with those of an outsider if that has no pane.
func (w *Workspace) Errand(agentID string) func(*exec.Cmd) error {
	return func(cmd *exec.Cmd) error { return w.Rights.Errands.Run(agentID, cmd) }
}
