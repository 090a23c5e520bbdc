package server

import (
	"context"
	"time"

	"tiller/config"
	"tiller/ptyio"
	"tiller/session"
	"tiller/session/audit"
	"tiller/session/client"
	"tiller/session/rights"
	"tiller/session/wire"
)

// vouchTimeout is how long another workspace gets to say whose a process is.
const vouchTimeout = 3 * time.Second

var shellHandlers = []handler{
	slow(wire.ReqShell, (*conn).openShell),
	slow(wire.ReqShellJobs, onAgent(func(c *conn, a *session.Agent, list wire.ListShellJobs) (wire.ShellJobs, error) {
		if c.by().Agent != "" { // it cannot agree to end them, and so is not to be asked
			return wire.ShellJobs{Jobs: []string{}}, nil
		}
		return session.ShellsOf(c.server.ws.Roster, a, list.Worktree).Jobs(c.by()), nil
	})),
	slow(wire.ReqWhose, func(c *conn, p wire.Process) (whose wire.Whose, _ error) {
		by := c.server.ws.Rights.ActorOf(p.PID, "script")
		if shell, err := c.server.ws.Find(wire.Target{ID: by.Shell}); err == nil {
			whose.Shell = wire.Target{ID: shell.ID(), Name: shell.Info().Name}
		}
		return whose, nil
	}),
}

func (c *conn) openShell(open wire.OpenShell) (wire.Agent, error) {
	if by := c.by(); by.Agent != "" {
		return wire.Agent{}, rights.Refuse(by, "only the operator may open the operator's shell; `tiller new -- sh` starts another")
	}
	open.Environ, open.Cwd = c.environ(open.Environ), c.directory(string(open.Cwd))
	shell, err := c.server.ws.OpenShell(c.by(), open)
	if err != nil {
		return wire.Agent{}, err
	}
	return *shell.Info(), nil
}

// vouched asks the workspace that a process is from whether it was typed in the operator's shell there.
func (s *server) vouched(pid int) (by audit.Actor, ok bool) {
	p, _ := ptyio.LookUp(pid)
	from := p.Getenv()(config.EnvWorkspace)
	// A server has no terminal, so its own question never leads to another.
	if !p.Terminal || from == "" || from == s.paths.ID() {
		return by, false
	}
	ctx, cancel := context.WithTimeout(context.Background(), vouchTimeout)
	defer cancel()
	other, err := client.Dial(ctx, from)
	if err != nil {
		return by, false
	}
	defer other.Close()
	whose, err := client.Do(ctx, other, wire.ReqWhose, wire.Process{PID: pid})
	return rights.InShell(whose.Shell.ID, whose.Shell.Name+" of workspace "+from, pid), err == nil && whose.Shell.ID != ""
}
