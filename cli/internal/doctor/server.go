package doctor

import (
	"context"
	"errors"
	"time"

	"tiller/config"
	"tiller/session/client"
	"tiller/session/wire"
)

// serverTimeout is far more than a busy server needs for two requests.
const serverTimeout = 5 * time.Second

// Server examines a workspace's server, if it runs, against this binary's version.
func Server(ctx context.Context, w config.Workspace, version string) Check {
	const name, upgrade = "server", "run `tiller upgrade` with the newer one; it ends no agent"
	holder, held := w.Holder()
	if !held {
		return Found(OK, name, "workspace %s is not running; it starts when it is needed", w.ID())
	}
	ctx, cancel := context.WithTimeout(ctx, serverTimeout)
	defer cancel()
	var status wire.Status
	c, err := client.Dial(ctx, w.ID())
	if err == nil {
		defer c.Close()
		status, err = c.Status(ctx)
	}
	switch {
	case errors.Is(err, client.ErrNoServer):
		return Found(OK, name, "workspace %s has just ended", w.ID())
	case err != nil && ctx.Err() != nil:
		return Found(Failure, name, "the server of workspace %s has not answered for %v", w.ID(), serverTimeout).
			FixBy("if process %d is suspended, continue it with `kill -CONT`; otherwise see %s", holder.PID, w.Log())
	case err != nil:
		return FromError(Failure, name, err, "see "+w.Log())
	case status.Version != version:
		return Found(Warning, name, "the server is tiller %s, and this is %s", status.Version, version).FixBy(upgrade)
	case differsFromSelf(w.Binary()):
		return Found(Warning, name, "the server is another build of tiller %s", version).FixBy(upgrade)
	}
	return Found(OK, name, "workspace %s runs tiller %s, as process %d", w.ID(), status.Version, status.ServerPID)
}
