package tui

import (
	"slices"

	"tiller/config"
	"tiller/session/wire"
	"tiller/tui/internal/landing"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/service"
)

// openShell starts the operator's shell in an agent's checkout or, with no agent's id, in the console's directory.
// One beside the agent belongs to it, and any other stands free. Input is held until opened has the shell's id.
func openShell(svc *service.Services, agentID string, beside bool, cols, rows int, opened func(id string)) {
	open := wire.OpenShell{Target: wire.Target{ID: agentID}, Beside: beside, Cols: cols, Rows: rows}
	service.Submit(svc, svc.Client.OpenShell, open, svc.Notices.Complain, func(shell wire.Agent) { opened(shell.ID) })
}

// paneActions act on a shell that has the focus. Every other is about work, and acts on the agent that it is beside.
var paneActions = []config.Action{
	config.Shell, config.Send, config.Mark, config.Close, config.Kill, config.Restart, config.Rename, config.Interrupt,
	config.Explain, config.Ack, config.Mute, config.Scroll, config.Rewind, config.Fit, config.Reset,
}

// goToShell goes to the shell beside an agent, which it opens if need be, or from that shell back to the agent.
func goToShell(p *panes, e *roster.Entry) {
	if p.roster.Get(e.Beside) != nil {
		p.goTo(e.Beside)
		return
	}
	cols, rows := p.sizeOfNext()
	openShell(p.svc, e.ID, true, cols, rows, p.expect)
}

// withBusyShell asks the server only about an agent that has a shell beside it.
func withBusyShell(svc *service.Services, r *roster.Roster, e *roster.Entry, then func(landing.BusyShells)) {
	if slices.ContainsFunc(r.All, func(other *roster.Entry) bool { return other.Beside == e.ID }) {
		landing.FindBusyShells(svc, []*roster.Entry{e}, then)
	} else {
		then(nil)
	}
}
