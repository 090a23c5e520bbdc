package landing

import (
	"context"

	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/service"
)

// BusyShells are the shells that close with some agents and in which something runs, by those agents' ids.
type BusyShells map[string]wire.ShellJobs

// FindBusyShells comes before a question about ending agents, which must then have the Warning of each.
func FindBusyShells(svc *service.Services, agents []*roster.Entry, withWorktrees bool, then func(BusyShells)) {
	find := func(ctx context.Context, agents []*roster.Entry) (BusyShells, error) {
		busy := BusyShells{}
		for _, e := range agents {
			// With no answer there is no warning, and so no consent: the server then spares a busy shell.
			list := wire.ListShellJobs{Target: wire.Target{ID: e.ID}, Worktree: withWorktrees}
			if found, err := fleet.Do(ctx, svc.Client, wire.ReqShellJobs, list); err == nil && len(found.Jobs) > 0 {
				busy[e.ID] = found
			}
		}
		return busy, nil
	}
	service.Await(svc, find, agents, svc.Notices.Complain, then)
}

// Warning is a sentence to add to a question, or nothing if the agent has no busy shell.
func (b BusyShells) Warning(id string) string {
	if jobs, busy := b[id]; busy {
		return " Also, " + jobs.String() + ", and that is ended too."
	}
	return ""
}

// Agreed returns the request that a yes to that question agrees to.
func (b BusyShells) Agreed(id string) wire.Close {
	_, busy := b[id]
	return wire.Close{Target: wire.Target{ID: id}, EndShell: busy}
}
