package cli

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tiller/config"
	"tiller/session/client"
	"tiller/session/fleet"
	"tiller/session/server"
	"tiller/session/wire"
)

// everyLocal selects all agents of this machine.
const everyLocal = config.LocalHost + "/"

// localVerbs work on this machine's files or processes.
var localVerbs = []string{"demo", "up", "down", "workflow", "worktree", "undo", "hook", "serve", "mcp", "skill", "workspaces", "upgrade", "config", "doctor"}

func (a *app) checkHost(cmd *cobra.Command) error {
	if strings.EqualFold(a.host, config.LocalHost) {
		a.host, a.alone = "", true
	}
	words := strings.Fields(cmd.CommandPath())
	if a.host != "" && len(words) > 1 && slices.Contains(localVerbs, words[1]) {
		return usagef("%s works on this machine alone; run it there, as in `ssh HOST tiller %[1]s`", words[1])
	}
	return nil
}

func (a *app) workspace() (config.Workspace, error) {
	w, err := config.SelectWorkspace(a.workspaceID)
	return w, asUsage(err)
}

// local is how a verb reaches this machine's server.
type local func(context.Context, config.Workspace) (*client.Client, error)

func starting(ctx context.Context, w config.Workspace) (*client.Client, error) {
	return server.Connect(ctx, w, server.Lasting)
}

func ifRunning(ctx context.Context, w config.Workspace) (*client.Client, error) {
	return client.Dial(ctx, w.ID())
}

func (a *app) fleetOptions(reach local) (opt fleet.Options, err error) {
	w, err := a.workspace()
	if err != nil {
		return opt, err
	}
	opt = fleet.Options{
		Workspace: w.ID(), Warn: func(err error) { warn(err.Error()) },
		Local: func(ctx context.Context) (*client.Client, error) { return reach(ctx, w) },
	}
	if a.host != "" {
		settings, err := config.Load()
		if err == nil {
			opt.Home, err = settings.FindHost(a.host)
		}
		return opt, asUsage(err)
	}
	opt.Hosts = func() []config.Host {
		// Broken settings must not keep anyone from this machine's agents; `new` and the console name the mistake.
		if settings, err := config.Load(); err == nil && !a.alone {
			return settings.Hosts
		}
		return nil
	}
	return opt, nil
}

// withFleet calls use with all hosts, none of which is connected yet.
func (a *app) withFleet(reach local, use func(*fleet.Fleet) error) error {
	opt, err := a.fleetOptions(reach)
	if err != nil {
		return err
	}
	f := fleet.New(opt)
	defer f.Close()
	return use(f)
}

func (a *app) home(ctx context.Context, reach local) (*client.Client, error) {
	opt, err := a.fleetOptions(reach)
	if err != nil {
		return nil, err
	}
	return fleet.New(opt).Client(ctx, "")
}

// start connects to the workspace, here or on --host, starting its server if need be.
func (a *app) start(ctx context.Context) (*client.Client, error) { return a.home(ctx, starting) }

// dial connects to the workspace if it is running.
func (a *app) dial(ctx context.Context) (*client.Client, error) { return a.home(ctx, ifRunning) }

// withServer calls use with a connection from start.
func (a *app) withServer(ctx context.Context, use func(*client.Client) error) error {
	c, err := a.start(ctx)
	if err != nil {
		return err
	}
	defer c.Close()
	return use(c)
}

// withAgents calls use with the agents that a selector matches, which must be some.
func (a *app) withAgents(ctx context.Context, selector string, use func(*fleet.Fleet, []wire.Agent) error) error {
	// Such as from box/$NAME, which must not come to mean all of them.
	if selector == "" || strings.Contains(strings.ReplaceAll(selector, " ", "")+",", "/,") {
		return usagef("the agent's name is empty; `tiller ls` lists them")
	}
	return a.withFleet(ifRunning, func(f *fleet.Fleet) error {
		agents, err := f.List(ctx, wire.List{Select: selector, Caller: os.Getenv(config.EnvAgentID), Strict: true})
		switch {
		case errors.Is(err, client.ErrNoServer):
			return wire.Errorf(wire.CodeNotFound, "no agent matches %.80q: %v; `tiller new` starts an agent", selector, err)
		case err != nil:
			return err
		case len(agents) == 0:
			return wire.Errorf(wire.CodeNotFound, "no agent matches %.80q; `tiller ls` lists them", selector)
		}
		return use(f, agents)
	})
}

// withAgent is for a verb that makes sense for only one agent.
func (a *app) withAgent(ctx context.Context, name string, use func(*fleet.Fleet, wire.Target) error) error {
	return a.withAgents(ctx, name, func(c *fleet.Fleet, agents []wire.Agent) error {
		if len(agents) > 1 {
			return usagef("%q matches %d agents, and this verb takes one; give its name", name, len(agents))
		}
		return use(c, wire.Target{ID: agents[0].ID})
	})
}
