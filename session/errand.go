package session

import (
	"os"

	"tiller/session/internal/launch"
	"tiller/session/internal/steer"
	"tiller/session/worktree"
)

// BeforeTurn sets the hook that hears of each prompt just before it is submitted.
func (w *Workspace) BeforeTurn(hook steer.TurnHook) { w.steering.BeforeTurn.Store(&hook) }

// Environ returns the environment that the agent's next run would get.
func (a *Agent) Environ() []string {
	info := a.Info()
	return append(a.command.Environ(info.Name, a.ws.Tuning.Settings().Env), worktree.Variables(info.Dir())...)
}

// Processes returns the ids of those that ending the agent would end.
func Processes(a *Agent) ([]int, error) {
	tree := treeOf(a.ID())
	if life := a.Status.Life(); !life.Gone() {
		tree.Leader = life.Info.PID
	}
	return tree.Members()
}

// Teardown says how to tear down a worktree, in an environment that is the server's if it is nil.
// The command has only an outsider's rights, since an agent may have written what it runs.
// A failure is a notice, and is also told to failed, which may be nil.
func (w *Workspace) Teardown(environ []string, failed func(warning string)) worktree.Teardown {
	w.Tuning.Reload()
	settings := w.Tuning.Settings()
	if environ == nil {
		environ = append(launch.Scrub(os.Environ()), launch.Configured(settings.Env)...)
	}
	return worktree.Teardown{
		Usual:  settings.Worktree.Teardown,
		Runner: worktree.Runner{Environ: worktree.WithoutGitVariables(environ), Run: w.Errand(NewID())},
		Failed: func(err error) {
			w.Events.Warn("", err.Error())
			if failed != nil {
				failed(err.Error())
			}
		},
	}
}
