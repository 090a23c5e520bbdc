package start

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"tiller/config"
	"tiller/session/fleet"
	"tiller/session/kind"
	"tiller/session/tasktext"
	"tiller/session/wire"
	"tiller/tui/internal/roster"
)

// order is a form that has been filled in.
type order struct {
	host    string
	command string    // as it was typed
	spec    wire.Spec // its name has the host in it
	texts   []string  // none for a program with no task
	way     way
}

// commandSpec splits a command as a shell would, but runs no shell.
func commandSpec(line string) (spec wire.Spec, err error) {
	argv, err := shell.Fields(line, nil)
	if err != nil {
		return spec, fmt.Errorf("this is not one plain command (%w); for pipes and the like, write sh -c '...'", err)
	}
	for len(argv) > 0 && strings.IndexByte(argv[0], '=') > 0 {
		spec.Env, argv = append(spec.Env, wire.Bytes(argv[0])), argv[1:]
	}
	if len(argv) == 0 {
		return spec, errors.New("this names no program; type one, or clear the line to take one that is offered")
	}
	spec.CLI, spec.Args = wire.Bytes(argv[0]), wire.Convert[wire.Bytes](argv[1:])
	return spec, nil
}

func argvOf(spec wire.Spec) []string {
	return append([]string{string(spec.CLI)}, wire.Convert[string](spec.Args)...)
}

// texts returns the tasks that the form holds. Only the backlog parts a list.
func (f *form) texts() []string {
	switch {
	case f.text() == "":
		return nil
	case f.way == inBacklog:
		return tasktext.Split(f.text())
	}
	return []string{f.text()}
}

// agentName is the name that a task would get now.
func (f *form) agentName(task string) string {
	taken := func(name string) bool {
		named := func(e *roster.Entry) bool { return e.Name == qualified(f.target(), name) }
		return slices.Contains(f.survey.place.Taken, name) || slices.ContainsFunc(f.desk.Roster().All, named)
	}
	switch typed := fleet.Bare(f.typedName()); {
	case typed != "" && task != "" && f.actualWay() != inPlace:
		return tasktext.Free(typed, taken)
	case typed != "":
		return typed
	case task != "":
		return tasktext.Name(task, taken)
	}
	spec, _ := commandSpec(f.agent.value(f.commands())) // it is refused on Enter
	return config.NameFrom(filepath.Base(cmp.Or(string(spec.CLI), "agent")))
}

func qualified(host, name string) string { return strings.TrimPrefix(host+"/"+name, "/") }

// order needs a current survey. With an error it puts the cursor in the field at fault.
func (f *form) order() (order, error) {
	refuse := func(at field, err error) (order, error) {
		f.current = at
		return order{}, err
	}
	o := order{host: f.target(), command: f.agent.value(f.commands()), texts: f.texts(), way: f.actualWay()}
	place := f.survey.place
	var err error
	if o.spec, err = commandSpec(o.command); err != nil {
		return refuse(agentField, err)
	}
	if place.Problem != "" {
		return refuse(dirField, errors.New(place.Problem))
	}
	if name := f.typedName(); name != "" {
		if err := f.desk.Server.CheckName(name); err != nil {
			return refuse(nameField, err)
		}
	}
	name := fleet.Bare(f.typedName())
	o.spec.Cwd, o.spec.Name = place.Dir, qualified(o.host, name)
	switch {
	case o.way == inBacklog && len(o.texts) == 0:
		return refuse(taskField, errors.New("there is no task to add; type one, or paste a list with items that are not ticked off"))
	case o.way == inBacklog && place.NoWorktree != "":
		return refuse(dirField, fmt.Errorf("a task of the backlog needs a worktree, but %s; choose another directory, or start it now", place.NoWorktree))
	case len(o.texts) > 1 && name != "":
		return refuse(nameField, fmt.Errorf("%d tasks cannot share a name; clear it, and each is named from its text", len(o.texts)))
	case len(o.texts) == 0:
		o.way = inPlace
	}
	return o, nil
}

// runsLines reports whether the command would run a task, and not read it.
func (o order) runsLines() bool { return kind.IsShell(argvOf(o.spec)) }

// habitual reports whether the command is one to offer for the next task.
func (o order) habitual() bool { return len(o.texts) > 0 || kind.Of(argvOf(o.spec)) != "" }
