package server

import "tiller/session/wire"

func (c *conn) openShell(open wire.OpenShell) (wire.Agent, error) {
	open.Environ, open.Cwd = c.environ(open.Environ), c.directory(string(open.Cwd))
	shell, err := c.server.ws.OpenShell(c.by(), open)
	if err != nil {
		return wire.Agent{}, err
	}
	return *shell.Info(), nil
}
