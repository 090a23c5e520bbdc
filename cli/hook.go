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
	cmd := &cobra.Command{
		Use:   "hook [install | uninstall | status]",
		Short: "Set up agents' hooks, or take one's event on standard input",
		Long: `Hooks tell tiller of the tool calls that an agent folds out of sight. Claude Code
gets them by itself when tiller starts it; the others need "tiller hook install".

With no argument, this is what the hooks run. It passes the event on standard
input to the pane's workspace, prints nothing and always succeeds.`,
		Example: "  tiller hook install codex\n  echo '{\"hook_event_name\":\"Stop\"}' | tiller hook",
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
	cmd.AddCommand(a.hookSetupVerbs()...)
	cmd.AddCommand(a.statusLineVerb())
	return cmd
}

func (a *app) passOnHook(ctx context.Context) error {
	payload, err := io.ReadAll(io.LimitReader(os.Stdin, maxHook))
	if err != nil || len(payload) == 0 {
		return err
	}
	return a.reportOwn(ctx, wire.Report{Hook: payload})
}

// reportOwn reports for the pane that we run in. Outside one it does nothing.
func (a *app) reportOwn(ctx context.Context, report wire.Report) error {
	report.ID = os.Getenv(config.EnvAgentID)
	if report.ID == "" {
		return nil
	}
	c, err := a.dial(ctx)
	if err != nil {
		return err
	}
	defer c.Close()
	return c.Report(ctx, report)
}
