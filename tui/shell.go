package tui

import (
	"tiller/config"
	"tiller/session/wire"
	"tiller/tui/internal/landing"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/service"
)

// paneActions act on a shell that has the focus. Every other is about work, and acts on the agent whose work that is.
var paneActions = []config.Action{
	config.Shell, config.Send, config.Mark, config.Close, config.Kill, config.Restart, config.Rename, config.Interrupt,
	config.Explain, config.Ack, config.Mute, config.Scroll, config.Rewind, config.Fit, config.Reset,
	config.SplitRight, config.SplitDown, config.BringRight, config.BringDown, config.SwapPrevious, config.SwapNext, config.Hide,
}

// goToShell goes to the shell beside an agent, which it opens if need be, or from that shell back to the agent.
func goToShell(p *panes, e *roster.Entry) {
	if p.roster.Get(e.Beside) != nil {
		p.goTo(e.Beside)
		return
	}
	open := wire.OpenShell{Target: wire.Target{ID: e.ID}, Beside: true}
	open.Cols, open.Rows = p.grid.SizeOfShell(e.ID)
	service.Submit(p.svc, p.svc.Client.OpenShell, open, p.svc.Notices.Complain, func(shell wire.Agent) { p.expect(shell.ID) })
}

// withBusyShell asks the server only about an agent that has a shell beside it.
func withBusyShell(svc *service.Services, r *roster.Roster, e *roster.Entry, then func(landing.BusyShells)) {
	if r.ShellOf(e.ID) != nil {
		landing.FindBusyShells(svc, []*roster.Entry{e}, false, then)
	} else {
		then(nil)
	}
}
