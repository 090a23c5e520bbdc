package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"tiller/cli/internal/demo"
	"tiller/config"
	"tiller/session/client"
	"tiller/session/fleet"
	"tiller/session/server"
	"tiller/session/wire"
	"tiller/tui"
)

func (a *app) demoVerb() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Open the console on four scripted agents",
		Long: `Open the console on four scripted agents: one makes progress, one asks for
permission, one loops on a failing test and one hangs. They need no account or
network and touch no files. The real detector judges them, with "stalled"
shortened to 20 seconds. Leaving the console ends them and removes every trace.`,
		Example: "  tiller demo",
		Args:    takes(0, 0),
		RunE:    a.demo,
	}
}

func (a *app) demo(cmd *cobra.Command, _ []string) (err error) {
	ctx := cmd.Context()
	settings, err := consoleSettings()
	if err != nil {
		return err
	}
	w, err := config.SelectWorkspace("demo-" + strings.ToLower(rand.Text()[:6]))
	if err != nil {
		return err
	}
	dir, err := workingDir("")
	if err != nil {
		return err
	}
	// If we are killed, the server ends by itself on losing its only client.
	c, err := server.Connect(ctx, w, server.Throwaway)
	if err != nil {
		return err
	}
	defer c.Close()
	defer func() {
		select {
		case <-c.Done():
		default:
			err = errors.Join(err, stopAndWait(ctx, c))
		}
	}()

	for _, name := range demo.Names {
		if _, err := c.Spawn(ctx, wire.Spec{
			Name: name, CLI: wire.Bytes(w.Binary()), Args: []wire.Bytes{demo.Verb, wire.Bytes(name)},
			Cwd: wire.Bytes(dir), Environ: wire.Convert[wire.Bytes](os.Environ()), Role: wire.RoleAgent,
		}); err != nil {
			return err
		}
	}
	f := fleet.New(fleet.Options{Local: func(ctx context.Context) (*client.Client, error) { return ifRunning(ctx, w) }})
	defer f.Close()
	result, err := tui.Run(ctx, f, tui.Options{Workspace: "demo", Settings: settings, Demo: true})
	if err == nil && result.Outcome == tui.Lost {
		return a.farewell(w, result.Outcome)
	}
	return err
}
