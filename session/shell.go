package session

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"tiller/config"
	"tiller/detect"
	"tiller/ptyio"
	"tiller/session/audit"
	"tiller/session/internal/launch"
	"tiller/session/internal/repo"
	"tiller/session/internal/store"
	"tiller/session/internal/term"
	"tiller/session/wire"
)

// errOpen stops the start of a pane that another request has just opened.
var errOpen = errors.New("it is open already")

// OpenShell starts the operator's shell, or a pop-up, where an agent works. The request's Environ and Cwd are complete.
func (w *Workspace) OpenShell(by audit.Actor, open wire.OpenShell) (*Agent, error) {
	shell := cmp.Or(launch.Env(wire.Convert[string](open.Environ)).Get("SHELL"), "sh")
	spec := wire.Spec{CLI: wire.Bytes(shell), Cwd: open.Cwd, Environ: open.Environ, Cols: open.Cols, Rows: open.Rows, Transient: true}
	namesake, about := filepath.Base(shell), &wire.Agent{Cwd: string(open.Cwd)}
	if open.Target != (wire.Target{}) || open.Beside {
		a, err := w.Find(open.Target)
		if err != nil {
			return nil, err
		}
		if owner, err := w.Find(wire.Target{ID: a.Info().Beside}); err == nil {
			a = owner
		}
		a.RefreshBranch()
		about = a.Info()
		spec.Cwd, spec.Project = wire.Bytes(about.Dir()), a.Spec().Project
		spec.ProjectRoot = wire.Bytes(about.ProjectRoot)
	}
	switch {
	case open.Popup != nil:
		spec.CLI, spec.Args, spec.Env = "sh", []wire.Bytes{"-c", wire.Bytes(open.Popup.Run)}, popupVariables(about)
		spec.Popup, namesake = open.Popup, "popup"
	case open.Beside:
		spec.Beside, namesake = about.ID, about.Name+"-sh"
	}
	var twin *Agent
	opened, err := w.spawn(by, spec, namesake, birth{check: func() error {
		if twin = twinOf(w.Agents(), spec); twin != nil {
			return errOpen
		}
		return nil
	}})
	switch {
	case twin == nil:
		return opened, err
	case twin.Status.Life().Gone():
		return twin, twin.Restart(false)
	}
	return twin, nil
}

// twinOf returns the shell that is beside the same agent, or the pop-up that runs the same command for it.
func twinOf(agents []*Agent, spec wire.Spec) *Agent {
	for _, a := range agents {
		had := a.Spec()
		sameShell := spec.Beside != "" && a.Info().Beside == spec.Beside
		samePopup := spec.Popup != nil && had.Popup != nil && *had.Popup == *spec.Popup && slices.Equal(had.Env, spec.Env)
		if (sameShell || samePopup) && !spent(a) {
			return a
		}
	}
	return nil
}

// popupVariables tell a pop-up's command of its agent. In its command line, an agent's words could run.
func popupVariables(about *wire.Agent) []wire.Bytes {
	branch, _ := repo.Branch(about.Dir())
	return wire.Convert[wire.Bytes]([]string{
		config.EnvForName + "=" + about.Name, config.EnvForBranch + "=" + branch,
		config.EnvForDir + "=" + about.Dir(), config.EnvForRoot + "=" + repo.Locate(about.Dir()).Root,
	})
}

// spent reports whether a transient pane's program has ended by itself, and left nothing to read.
// A shell exits with the status of its last command, so that tells nothing.
func spent(a *Agent) bool {
	life := a.Status.Life()
	code := life.Info.ExitCode
	if !a.Spec().Transient || life.Ended || life.Ending != "" || code == nil || life.Info.Signal != nil {
		return false
	}
	return *code == 0 || life.Info.Popup == nil
}

// closeIfSpent leaves running what the pane has left in the background, as closing a terminal's window does.
func (a *Agent) closeIfSpent() {
	if !spent(a) {
		return
	}
	a.life.Lock()
	closes := !a.removed && spent(a)
	if closes {
		_ = a.drop(store.Remove) // a file that stays is of a pane that has exited, which is not resumed
	}
	a.life.Unlock()
	if closes {
		_ = leaveShell(a.ws.Register, a, audit.Actor{}, false) // one that cannot be ended keeps its pane
	}
}

// Shells are some of the operator's, which close together.
type Shells []*Agent

// ShellsOf returns those that close with an agent: the one beside it and, if its worktree goes too, all that were opened there.
func ShellsOf(r *Roster, a *Agent, withWorktree bool) (shells Shells) {
	var checkout repo.Checkout
	if withWorktree {
		checkout = repo.Locate(a.Info().Dir())
	}
	for _, other := range r.Agents() {
		info := other.Info()
		standsFree := other != a && other.Spec().Transient && info.Popup == nil && info.Beside == ""
		if info.Beside == a.id || standsFree && checkout.Linked && repo.Locate(info.Cwd) == checkout {
			shells = append(shells, other)
		}
	}
	return shells
}

// Jobs says what runs in the shells, other than the actor's own command. It names the first that is busy.
func (shells Shells) Jobs(by audit.Actor) wire.ShellJobs {
	found := wire.ShellJobs{Jobs: []string{}}
	for _, shell := range shells {
		info := shell.Info()
		if len(found.Jobs) == 0 {
			found.Shell = info.Name
		}
		pids, err := Processes(shell)
		if err != nil {
			found.Jobs = append(found.Jobs, "something that cannot be seen")
		}
		jobs := ptyio.Jobs(pids, info.PID, by.PID)
		if len(jobs) == 0 && by.Shell != shell.id && runsBuiltin(shell) {
			jobs = []string{"a command of its own"}
		}
		found.Jobs = append(found.Jobs, jobs...)
	}
	return found
}

// runsBuiltin reports whether a shell is busy with no other process, as in a loop or a read. Its line editor is then off, if it has one.
func runsBuiltin(a *Agent) (busy bool) {
	if a.Term().Foreground() != a.Info().PID {
		return false
	}
	a.Term().Do(func(s term.Snapshot) term.Keys {
		busy = s.Input.Shell && s.State != detect.Starting && s.LineLimit > 0 && s.Input.Line == detect.LineUnseen
		return term.Keys{}
	})
	return busy
}

// CheckIdle says what closing the shells would end.
func (shells Shells) CheckIdle(by audit.Actor) error {
	if busy := shells.Jobs(by); len(busy.Jobs) > 0 {
		return wire.Errorf(wire.CodeRefused, "%s; end that first, or add --end-shell", busy)
	}
	return nil
}

// Close removes the shells, unless one is busy and is not to be ended.
func (shells Shells) Close(by audit.Actor, end bool) (err error) {
	if !end {
		err = shells.CheckIdle(by)
	}
	for _, shell := range shells {
		if err == nil {
			err = shell.remove(store.Remove)
		}
	}
	return err
}

// Close is Remove for an actor who may have agreed to end what runs in the shell beside the agent.
func (a *Agent) Close(by audit.Actor, endShell bool) error {
	// The shell goes first, so that no crash leaves it without its agent.
	if err := leaveShell(a.ws.Register, a, by, endShell); err != nil {
		return err
	}
	if err := a.remove(store.Remove); err != nil {
		return err
	}
	return leaveShell(a.ws.Register, a, by, false) // one may have been opened while the agent was ending
}

// leaveShell closes the shell beside the agent. One that is busy stands free instead, unless it is to be ended.
func leaveShell(register *Register, a *Agent, by audit.Actor, end bool) error {
	for _, shell := range ShellsOf(register.live, a, false) {
		if end || (Shells{shell}).CheckIdle(by) == nil {
			return shell.remove(store.Remove)
		}
		shell.Status.SetFree()
		register.numberRest()
		_ = shell.file.Save() // a failure is warned of
	}
	return nil
}

// withShells adds to the names of dormant agents those of the shells beside them.
func withShells(names []string, dormant []store.Agent) []string {
	for _, shell := range dormant {
		owns := func(s store.Agent) bool { return s.ID == shell.Spec.Beside && slices.Contains(names, s.Name) }
		if slices.ContainsFunc(dormant, owns) {
			names = append(slices.Clip(names), shell.Name)
		}
	}
	return names
}
