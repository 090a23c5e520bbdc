package fleet

import (
	"cmp"
	"context"
	"os"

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
