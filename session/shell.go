package session

import (
	"cmp"
	"path/filepath"

	"tiller/session/audit"
	"tiller/session/internal/launch"
	"tiller/session/wire"
)

// OpenShell starts the actor's shell where an agent works. The request's Environ and Cwd are complete.
func (w *Workspace) OpenShell(by audit.Actor, open wire.OpenShell) (*Agent, error) {
	shell := cmp.Or(launch.Env(wire.Convert[string](open.Environ)).Get("SHELL"), "sh")
	spec := wire.Spec{CLI: wire.Bytes(shell), Cwd: open.Cwd, Environ: open.Environ, Cols: open.Cols, Rows: open.Rows}
	if open.Target == (wire.Target{}) {
		return w.spawn(by, spec, filepath.Base(shell), nil)
	}
	a, err := w.Find(open.Target)
	if err != nil {
		return nil, err
	}
	spec.Cwd, spec.Project = wire.Bytes(a.Info().Dir()), a.Spec().Project
	if !open.Beside {
		return w.spawn(by, spec, filepath.Base(shell), nil)
	}
	for _, other := range w.Agents() {
		if other.Spec().Beside == a.id {
			return other, nil
		}
	}
	spec.Beside = a.id
	return w.spawn(by, spec, a.Info().Name+"-sh", nil)
}
