package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"tiller/cli/internal/demo"
	"tiller/config"
	"tiller/session/client"
	"tiller/session/fleet"
	"tiller/session/server"
	"tiller/session/wire"
	"tiller/session/worktree"
	"tiller/tui"
)

func (a *app) demoVerb() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Open the console on scripted agents",
		Long: `Open the console on scripted agents: one makes progress, one asks for permission,
one loops on a failing test and one hangs. If git is installed, a fifth finishes
a task for you to review and land, in a repository of the demo's own, where you
can start tasks too. They need no account or network. The real detector judges
them, with "stalled" shortened to 20 seconds. Leaving the console ends them and
removes every trace.`,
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
	// The server removes this folder with the rest. No agent runs in a repository of the user's, where its turns would leave snapshots.
	folder := filepath.Join(w.StateDir(), "demo")
	bin := filepath.Join(folder, "bin")
	defer useEnviron(append(os.Environ(), "PATH="+os.Getenv("PATH")+":"+bin))()
	restore := useEnviron(demo.Isolated(os.Environ(), folder))
	defer restore()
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

	if err := startDemoAgents(ctx, c, w.Binary(), folder); err != nil {
		return err
	}
	if err := demo.Install(bin, w.Binary()); err != nil {
		return err
	}
	play := &tui.Playground{Dir: filepath.Join(folder, "shop"), Command: demo.Command, Environ: os.Environ()}
	restore() // for an agent that the user starts from the console
	f := fleet.New(fleet.Options{Local: func(ctx context.Context) (*client.Client, error) { return ifRunning(ctx, w) }})
	defer f.Close()
	result, err := tui.Run(ctx, f, tui.Options{Workspace: "demo", Settings: settings, Demo: true, Playground: play})
	if err == nil && result.Outcome == tui.Lost {
		return a.farewell(w, result.Outcome)
	}
	return err
}

// useEnviron replaces this process's environment, which is where the server's start and package worktree read theirs.
func useEnviron(environ []string) (restore func()) {
	set := func(environ []string) {
		os.Clearenv()
		for _, variable := range environ {
			name, value, _ := strings.Cut(variable, "=")
			_ = os.Setenv(name, value) // it fails only for what could not have been read
		}
	}
	before := os.Environ()
	set(environ)
	return func() { set(before) }
}

func startDemoAgents(ctx context.Context, c *client.Client, binary, folder string) error {
	spec := func(name, dir string) wire.Spec {
		return wire.Spec{
			Name: name, CLI: wire.Bytes(binary), Args: []wire.Bytes{demo.Verb, wire.Bytes(name)}, Project: "shop",
			Cwd: wire.Bytes(dir), Environ: wire.Convert[wire.Bytes](os.Environ()), Role: wire.RoleAgent,
		}
	}
	empty, shop := filepath.Join(folder, "empty", "shop"), filepath.Join(folder, "shop") // the status bar shows the last name
	if err := os.MkdirAll(empty, 0o700); err != nil {
		return err
	}
	for _, name := range demo.Names {
		if _, err := c.Spawn(ctx, spec(name, empty)); err != nil {
			return err
		}
	}
	var tree string
	err := demo.MakeShop(ctx, shop)
	if err == nil {
		tree, err = worktree.Make(ctx, worktree.Request{Dir: shop, Branch: worktree.BranchPrefix + demo.Finisher, Output: io.Discard})
	}
	if err != nil {
		warn("the demo has no finished task to land, which needs git: " + err.Error())
		return nil
	}
	finisher := spec(demo.Finisher, tree)
	finisher.Prompt, finisher.Check = demo.Task, demo.Check
	_, err = c.Spawn(ctx, finisher)
	return err
}
