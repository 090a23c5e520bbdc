package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tiller/ptyio"
	"tiller/session/client"
	"tiller/session/wire"
)

const (
	// The server has ended its agents by the time it answers; this is for its own exit.
	serverExitTimeout = 3 * time.Second
	serverExitPoll    = 2 * time.Millisecond
)

func (a *app) stopVerb() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:     "stop",
		Short:   "End the whole workspace: every agent, and the server",
		Example: "  tiller stop --yes",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("stop ends the whole workspace and takes no name; `tiller kill %s` ends one agent", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			type result struct {
				Stopped bool `json:"stopped"`
			}
			c, err := a.dial(cmd.Context())
			if errors.Is(err, client.ErrNoServer) {
				return show(a, result{false}, err.Error())
			}
			if err != nil {
				return err
			}
			defer c.Close()
			if !yes {
				if err := a.confirmStop(cmd.Context(), c); err != nil {
					return err
				}
			}
			stop := stopAndWait
			if a.host != "" { // its process cannot be seen from here
				stop = func(ctx context.Context, c *client.Client) error { return c.Stop(ctx) }
			}
			if err := stop(cmd.Context(), c); err != nil {
				return err
			}
			return show(a, result{true}, "stopped"+a.resumeHint(cmd.Context()))
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask, even if agents are running")
	return cmd
}

func (a *app) confirmStop(ctx context.Context, c *client.Client) error {
	agents, err := c.List(ctx, wire.List{})
	var live []string
	for _, agent := range agents {
		if agent.State != wire.Exited {
			live = append(live, agent.Name)
		}
	}
	if err != nil || len(live) == 0 {
		return err
	}
	if a.confirm("Still running: " + strings.Join(live, ", ") + ". End them all?") {
		return nil
	}
	return wire.Errorf(wire.CodeRefused, "not stopped, as these are still running: %s; add --yes to end them", strings.Join(live, ", "))
}

// stopAndWait returns once the server's process has gone.
func stopAndWait(ctx context.Context, c *client.Client) error {
	status, err := c.Status(ctx)
	if err != nil {
		return err
	}
	err = c.Stop(ctx)
	for deadline := time.Now().Add(serverExitTimeout); ptyio.Alive(status.ServerPID) && time.Now().Before(deadline); {
		time.Sleep(serverExitPoll)
	}
	return err
}
