package backlog

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	"tiller/session/audit"
	"tiller/session/internal/stamp"
	"tiller/session/wire"
)

// intake checks new tasks, and writes them in the book.
type intake struct {
	host host
	book *book
	now  func() time.Time

	adding sync.Mutex // held from counting an agent's tasks to adding more
}

func (in *intake) add(ctx context.Context, by audit.Actor, add wire.AddTasks) (ids []int, err error) {
	in.adding.Lock()
	defer in.adding.Unlock()
	t, err := in.newTask(ctx, by, add)
	if err != nil {
		return nil, err
	}
	return in.insert(t, add.Texts)
}

// newTask returns what the tasks of a request have in common.
func (in *intake) newTask(ctx context.Context, by audit.Actor, add wire.AddTasks) (task, error) {
	f, asked := in.book.current(), add.Agent
	switch {
	case len(add.Texts) == 0:
		return task{}, wire.Errorf(wire.CodeBadRequest, "there is no task; say what is to be done")
	case len(add.Texts) > maxOpen:
		return task{}, errFull
	case add.Now && len(add.After) > 0:
		return task{}, wire.Errorf(wire.CodeBadRequest, "a task cannot both start now and come after another; leave out one")
	case add.Now && len(add.Texts) > maxLimit:
		return task{}, wire.Errorf(wire.CodeRefused, "at most %d tasks can start at once; let them wait their turn", maxLimit)
	case asked.CLI == "" && len(f.Argv) == 0:
		return task{}, wire.Errorf(wire.CodeBadRequest, "no agent was given, and none has been before; write its command after --, as in `tiller task add TEXT -- claude`")
	case asked.CLI == "":
		asked.CLI, asked.Args = f.Argv[0], f.Argv[1:]
	}
	spec := wire.Spec{
		Name: asked.Name, CLI: asked.CLI, Args: asked.Args, Cwd: asked.Cwd, Environ: asked.Environ, Env: asked.Env, Cols: asked.Cols, Rows: asked.Rows,
		Profile: asked.Profile, Role: asked.Role, Check: strings.TrimSpace(asked.Check), Project: asked.Project, Channels: asked.Channels,
	}
	source, err := in.host.checkSpec(ctx, by, spec, add.Base, f.waitingOf(by)+len(add.Texts))
	source.Project = cmp.Or(spec.Project, source.Project)
	t := task{State: wire.TaskQueued, After: distinct(add.After), Now: add.Now, By: by, Source: source, Spec: spec, AddedAt: stamp.Of(in.now())}
	e := &environment{spec.Environ, spec.Env}
	t.setEnvironment(e, e.check(f.Salt))
	return t, err
}

func (in *intake) insert(t task, texts []string) (ids []int, err error) {
	var added []task
	err = in.book.change(func(f *file) error {
		if err := f.checkAfter(t); err != nil {
			return err
		}
		for _, text := range texts {
			if t.Text, err = cleanText(text); err != nil {
				return err
			}
			f.LastID++
			t.ID = f.LastID
			added = append(added, t)
		}
		for i := range f.Tasks {
			if old := &f.Tasks[i]; old.env == nil && old.EnvCheck == t.EnvCheck {
				old.env = t.env
			}
		}
		f.Tasks = append(f.Tasks, added...)
		if t.By.Agent == "" {
			f.Argv = append([]wire.Bytes{t.Spec.CLI}, t.Spec.Args...)
		}
		return f.checkRoom()
	})
	if err != nil {
		return nil, err
	}
	for _, t := range added {
		ids = append(ids, t.ID)
		in.host.record(t.By, t, "add", "ok")
	}
	return ids, nil
}
