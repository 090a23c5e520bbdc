package cli

import (
	"context"
	"encoding/json"
	"io"
	"os"

	"github.com/spf13/cobra"

	"tiller/cli/internal/mcp"
	"tiller/session/client"
	"tiller/session/wire"
)

func (a *app) serveVerb() *cobra.Command {
	var stdio bool
	cmd := &cobra.Command{
		Use:   "serve --stdio",
		Short: "Speak the workspace's protocol on standard input and output",
		Long: `Speak the workspace's protocol on standard input and output, starting its server if
need be. Agents that are spawned through it get this directory and environment by
default. The arguments that Agent Relay gives its broker are accepted and ignored.`,
		Example:            `  echo '{"v":1,"type":"list_agents"}' | tiller serve --stdio`,
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !stdio {
				return usagef("serve needs --stdio; the workspace's own server is started by whichever verb needs it")
			}
			return a.serve(cmd.Context())
		},
	}
	cmd.Flags().BoolVar(&stdio, "stdio", false, "use standard input and output, which is the only way")
	return cmd
}

func callersDefaults() wire.Defaults {
	dir, _ := os.Getwd() // without it, a spec needs its own
	return wire.Defaults{Cwd: wire.Bytes(dir), Environ: wire.Convert[wire.Bytes](os.Environ())}
}

func (a *app) serve(ctx context.Context) error {
	c, err := a.start(ctx)
	if err != nil {
		return err
	}
	conn, err := client.Local(a.workspaceID)(ctx)
	c.Close()
	if err != nil {
		return err
	}
	defer conn.Close() //nolint:errcheck // all has been written
	payload, err := json.Marshal(callersDefaults())
	if err != nil {
		return err
	}
	if err := json.NewEncoder(conn).Encode(wire.Envelope{V: wire.Version, Type: wire.TypeDefaults, Payload: payload}); err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(conn, os.Stdin) // the server's end shows in the other direction
		if half, ok := conn.(interface{ CloseWrite() error }); ok {
			_ = half.CloseWrite()
		}
	}()
	_, err = io.Copy(os.Stdout, conn)
	return err
}

func (a *app) mcpVerb() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Offer the workspace to a supervising agent, as an MCP server",
		Long: `Run a Model Context Protocol server on standard input and output. Its tools list,
read, explain, wait for, prompt, spawn and release agents, with an agent's rights.`,
		Example: "  claude mcp add tiller -- tiller mcp",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, err := a.workspace(); err != nil {
				return err
			}
			return mcp.Serve(cmd.Context(), version, callersDefaults(), a.start)
		},
	}
}
