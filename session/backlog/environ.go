package backlog

import (
	"fmt"
	"strings"

	"tiller/session/internal/launch"
	"tiller/session/internal/store"
	"tiller/session/wire"
)

// environment is what a task's agent is to get. It is never on a disk.
type environment struct {
	inherited, given []wire.Bytes // a Spec's Environ and Env
}

// check is the same for two environments that differ only in what belongs to one login or one terminal.
func (e environment) check(salt string) store.Check {
	lasting := launch.Lasting(wire.Convert[string](e.inherited))
	return store.CheckOf(salt, "", strings.Join(lasting, "\x00")+"\x00\x00"+strings.Join(wire.Convert[string](e.given), "\x00"))
}

func (t *task) setEnvironment(e *environment, check store.Check) {
	t.env, t.EnvCheck, t.Spec.Environ, t.Spec.Env = e, check, nil, store.VariableNames(e.given)
}

// recoverEnvironments finds those that the tasks were added with. The keeper has kept each agent's,
// and the server has that of the command which started the workspace.
func (f *file) recoverEnvironments(held []environment) {
	found := map[store.Check]*environment{}
	for _, e := range held {
		found[e.check(f.Salt)] = &e
	}
	for i := range f.Tasks {
		f.Tasks[i].env = found[f.Tasks[i].EnvCheck]
	}
}

// Resume gives an environment to the queued tasks that have lost theirs, as a resume does for agents.
// One that was given variables by name gets it only by a retry.
func (b *Backlog) Resume(environ []wire.Bytes) {
	e := &environment{inherited: environ}
	b.book.note(func(f *file) {
		check := e.check(f.Salt)
		for i := range f.Tasks {
			if t := &f.Tasks[i]; t.State == wire.TaskQueued && t.env == nil && len(t.Spec.Env) == 0 {
				t.setEnvironment(e, check)
			}
		}
	})
}

func (t *task) environmentAdvice() string {
	remedy := "tiller resume"
	if len(t.Spec.Env) > 0 {
		remedy = fmt.Sprint("tiller task retry ", t.ID)
		for _, name := range t.Spec.Env {
			remedy += " --env " + string(name) + "=VALUE"
		}
	}
	return "waits for `" + remedy + "`, as its environment went with the last server"
}
