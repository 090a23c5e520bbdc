package rig

import (
	"fmt"
	"syscall"

	"tiller/ptyio"
	"tiller/session/wire"
)

// Status describes the workspace, starting it if need be.
func (r *Rig) Status() wire.Status {
	r.T.Helper()
	return JSON[wire.Status](r, "info")
}

// AwaitGone waits for processes to end.
func (r *Rig) AwaitGone(pids ...int) {
	r.T.Helper()
	for _, pid := range pids {
		r.Until(fmt.Sprint("process ", pid, " to end"), func() (string, bool) { return "", !ptyio.Alive(pid) })
	}
}

// Crash kills the server, and returns once another has taken over.
func (r *Rig) Crash() {
	r.T.Helper()
	pid := r.Status().ServerPID
	r.must(syscall.Kill(pid, syscall.SIGKILL))
	r.AwaitGone(pid)
	r.Status()
}

// PowerCut kills the server, the keeper and the agents, so that none sees another go.
func (r *Rig) PowerCut() {
	r.T.Helper()
	status := r.Status()
	pids := []int{status.ServerPID, status.KeeperPID}
	for _, a := range JSON[[]wire.Agent](r, "ls") {
		if a.State != wire.Exited {
			pids = append(pids, a.PID)
		}
	}
	for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGKILL} {
		for _, pid := range pids {
			_ = syscall.Kill(pid, signal) // the hang-up may have ended an agent first
		}
	}
	r.AwaitGone(pids...)
}
