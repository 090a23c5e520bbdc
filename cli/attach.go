package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"tiller/config"
	"tiller/session/client"
	"tiller/session/wire"
	"tiller/tui"
)

func (a *app) attachVerb() *cobra.Command {
	return &cobra.Command{
		Use:               "attach [NAME]",
		Short:             "Open the console; with NAME, zoomed on that agent",
		Example:           "  tiller attach api",
		Args:              takes(0, 1),
		ValidArgsFunction: a.completeAgent,
		RunE:              a.attach,
	}
}

// consoleSettings checks all that a console needs before anything is started.
func consoleSettings() (*config.Settings, error) {
	settings, err := config.Load()
	if err != nil {
		return nil, asUsage(err)
	}
	return settings, tui.CheckTerminal()
}

func (a *app) attach(cmd *cobra.Command, args []string) error {
	w, err := a.workspace()
	if err != nil {
		return err
	}
	open := func(c *client.Client, zoom wire.Target) error {
		settings, err := consoleSettings()
		if err != nil {
			return err
		}
		if os.Getenv(config.EnvAgentID) != "" && os.Getenv(config.EnvWorkspace) == w.ID() {
			return refusal(wire.CodeRefused, "this is a pane of workspace %s, whose console would show itself; "+
				"attach from another terminal, or choose another workspace with -w", w.ID())
		}
		if c == nil {
			if c, err = a.start(cmd.Context()); err != nil {
				return err
			}
			defer c.Close()
		}
		outcome, err := tui.Run(cmd.Context(), c, tui.Options{Workspace: w.ID(), Settings: settings, Zoom: zoom.ID})
		if err != nil {
			return err
		}
		return a.farewell(w, outcome)
	}
	if len(args) == 0 {
		return open(nil, wire.Target{})
	}
	return a.withAgent(cmd.Context(), args[0], open)
}

func (a *app) farewell(w config.Workspace, outcome tui.Outcome) error {
	again := "tiller"
	if a.workspaceID != "" {
		again += " -w " + w.ID()
	}
	result, line := "detached", fmt.Sprintf("detached from %s; the agents go on, and `%s` brings you back", w.ID(), again)
	switch outcome {
	case tui.Lost:
		return fmt.Errorf("the server of workspace %s went away; see %s", w.ID(), w.Log())
	case tui.Stopped:
		result, line = "stopped", "workspace "+w.ID()+" was stopped"
	}
	// The terminal may be gone, and that is a detach like any other.
	_ = show(a, struct {
		Workspace string `json:"workspace"`
		Result    string `json:"result"`
	}{w.ID(), result}, line)
	return nil
}
