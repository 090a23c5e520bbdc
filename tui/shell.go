package tui

import (
	"tiller/session/wire"
	"tiller/tui/internal/service"
)

// openShell starts the operator's shell in an agent's checkout or, with no agent's id, in the console's directory.
// One beside the agent belongs to it, and any other stands free. Input is held until opened has the shell's id.
func openShell(svc *service.Services, agentID string, beside bool, cols, rows int, opened func(id string)) {
	open := wire.OpenShell{Target: wire.Target{ID: agentID}, Beside: beside, Cols: cols, Rows: rows}
	service.Submit(svc, svc.Client.OpenShell, open, svc.Notices.Complain, func(shell wire.Agent) { opened(shell.ID) })
}

// goToShell goes to the shell beside an agent, which it opens if need be, or from that shell back to the agent.
func goToShell(p *panes, id, besideID string) {
	if besideID != "" {
		p.goTo(besideID)
		return
	}
	cols, rows := p.sizeOfNext()
	openShell(p.svc, id, true, cols, rows, p.expect)
}
