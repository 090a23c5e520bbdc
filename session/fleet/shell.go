package fleet

import (
	"cmp"
	"context"
	"os"
	"time"

	"tiller/config"
	"tiller/session/client"
	"tiller/session/wire"
)

// OpenShell opens one on its agent's host. On this machine it gets our environment, and with no agent our directory.
func (f *Fleet) OpenShell(ctx context.Context, open wire.OpenShell) (wire.Agent, error) {
	if !f.Remote(cmp.Or(open.ID, open.Name)) {
		dir, _ := os.Getwd() // without one, it opens in the home folder
		open.Cwd, open.Environ = wire.Bytes(dir), wire.Convert[wire.Bytes](os.Environ())
	}
	return Do(ctx, f, wire.ReqShell, open)
}

// connect reaches a member on another machine, which has only our word for who we are.
func (m *member) connect(ctx context.Context, timeout, patience time.Duration) (*client.Client, error) {
	return client.ConnectAs(ctx, m.transport(timeout, patience), caller(ctx))
}

// caller returns the id of the pane that this process is in, unless its workspace says that the operator typed the command there.
func caller(ctx context.Context) string {
	id := os.Getenv(config.EnvAgentID)
	if id == "" {
		return ""
	}
	own, err := client.Dial(ctx, os.Getenv(config.EnvWorkspace))
	if err != nil {
		return id
	}
	defer own.Close()
	if whose, err := client.Do(ctx, own, wire.ReqWhose, wire.Process{PID: os.Getpid()}); err == nil && whose.Shell.ID == id {
		return ""
	}
	return id
}
