package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"tiller/config"
	"tiller/config/plain"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui"
)

func (a *app) attachVerb() *cobra.Command {
	var readOnly bool
	cmd := &cobra.Command{
		Use:               "attach [NAME]",
		Short:             "Open the console; with NAME, zoomed on that agent",
		Example:           "  tiller attach api\n  tiller attach --read-only",
		Args:              takes(0, 1),
		ValidArgsFunction: a.completeAgent,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.attach(cmd.Context(), args, readOnly) },
	}
	cmd.Flags().BoolVarP(&readOnly, "read-only", "r", false, "only watch: type nothing, and resize nothing unasked")
	return cmd
}

// consoleSettings checks all that a console needs before anything is started.
func consoleSettings() (*config.Settings, error) {
	settings, err := config.Load()
	if err != nil {
		return nil, asUsage(err)
	}
	return settings, tui.CheckTerminal()
}

func (a *app) attach(ctx context.Context, args []string, readOnly bool) error {
	opt := tui.Options{ReadOnly: readOnly, Version: version, Workspaces: surveyWorkspaces}
	if len(args) > 0 {
		if err := a.withAgent(ctx, args[0], func(_ *fleet.Fleet, agent wire.Target) error {
			opt.Zoom = agent.ID
			return nil
		}); err != nil {
			return err
		}
	}
	for {
		w, err := a.workspace()
		if err != nil {
			return err
		}
		result, err := a.console(ctx, w, opt)
		if err != nil {
			return err
		} else if result.Outcome != tui.Switched {
			return a.farewell(w, result.Outcome)
		}
		a.workspaceID, opt.Zoom = result.Workspace, ""
	}
}

func (a *app) console(ctx context.Context, w config.Workspace, opt tui.Options) (result tui.Result, err error) {
	if opt.Settings, err = consoleSettings(); err != nil {
		return result, err
	}
	opt.Workspace, opt.FormFile = w.ID(), w.Form()
	if os.Getenv(config.EnvAgentID) != "" && os.Getenv(config.EnvWorkspace) == w.ID() {
		return result, wire.Errorf(wire.CodeRefused, "this is a pane of workspace %s, whose console would show itself; attach from another terminal", w.ID())
	}
	hosts, err := a.fleetOptions(starting)
	if err != nil {
		return result, err
	}
	hosts.Warn = func(error) {} // the console shows an outage itself
	if a.host != "" {
		opt.Workspaces = nil
	}
	f := fleet.New(hosts)
	defer f.Close()
	return tui.Run(ctx, f, opt)
}

func (a *app) farewell(w config.Workspace, outcome tui.Outcome) error {
	again := "tiller"
	if a.workspaceID != "" {
		again += " -w " + w.ID()
	}
	if a.host != "" {
		again += " --host " + plain.Line(a.host)
	}
	result, line := "detached", fmt.Sprintf("detached from %s; the agents go on, and `%s` brings you back", w.ID(), again)
	switch outcome {
	case tui.Lost:
		return fmt.Errorf("the server of workspace %s went away, and its keeper too; `tiller resume` brings the agents back, and %s may say why", w.ID(), w.Log())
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
