package cli

import (
	"context"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"tiller/config"
	"tiller/session/wire"
)

const (
	// hookTimeout is the most that a hook holds up its agent.
	hookTimeout = 500 * time.Millisecond
	// maxHook is in bytes. Agents cut a tool's output well below it.
	maxHook = 16 << 20
)

func (a *app) hookVerb() *cobra.Command {
	return &cobra.Command{
		Use:     "hook",
		Short:   "Take an agent's hook event on standard input",
		Example: `  echo '{"hook_event_name":"Stop"}' | tiller hook`,
		Args:    takes(0, 0),
		Run: func(cmd *cobra.Command, _ []string) {
			// An agent acts on a hook's output and status, so there is none, whatever happens.
			ctx, cancel := context.WithTimeout(cmd.Context(), hookTimeout)
			go func() {
				_ = a.passOnHook(ctx)
				cancel()
			}()
			<-ctx.Done()
		},
	}
}

func (a *app) passOnHook(ctx context.Context) error {
	payload, err := io.ReadAll(io.LimitReader(os.Stdin, maxHook))
	id := os.Getenv(config.EnvAgentID)
	if err != nil || id == "" || len(payload) == 0 {
		return err
	}
	c, err := a.dial(ctx)
	if err != nil {
		return err
	}
	defer c.Close()
	return c.Report(ctx, wire.Report{Target: wire.Target{ID: id}, Hook: payload})
}
