package cli

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"tiller/config"
	"tiller/session"
	"tiller/session/client"
	"tiller/session/wire"
	"tiller/tui"
)

// surveyTimeout keeps one suspended server from holding up the list.
const surveyTimeout = 2 * time.Second

func (a *app) workspacesVerb() *cobra.Command {
	return &cobra.Command{
		Use:     "workspaces",
		Short:   "List your workspaces that run, or have agents to resume",
		Example: "  tiller workspaces",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			current, err := a.workspace()
			if err != nil {
				return err
			}
			list := surveyWorkspaces(cmd.Context())
			var rows [][]string
			for _, w := range list {
				rows = append(rows, []string{map[bool]string{true: "* ", false: "  "}[w.ID == current.ID()] + w.ID, w.Summary()})
			}
			return show(a, list, columns(rows)...)
		},
	}
}

func surveyWorkspaces(ctx context.Context) []tui.Workspace {
	ctx, cancel := context.WithTimeout(ctx, surveyTimeout)
	defer cancel()
	all := config.Workspaces()
	found := make([]tui.Workspace, len(all))
	var group sync.WaitGroup
	for i, w := range all {
		group.Go(func() { found[i] = survey(ctx, w) })
	}
	group.Wait()
	list := []tui.Workspace{}
	for _, w := range found {
		if w.Running || w.Resumable > 0 {
			list = append(list, w)
		}
	}
	return list
}

func survey(ctx context.Context, w config.Workspace) tui.Workspace {
	c, err := client.Dial(ctx, w.ID())
	if errors.Is(err, client.ErrNoServer) {
		return tui.Workspace{ID: w.ID(), Resumable: session.CountSaved(w)}
	}
	found := tui.Workspace{ID: w.ID(), Running: true}
	if err == nil {
		defer c.Close()
		agents, listErr := c.List(ctx, wire.List{})
		resumable, resumableErr := c.Resumables(ctx)
		needy := tui.Needy(agents)
		found.Agents, found.NeedYou, found.Resumable, err = len(agents), len(needy), len(resumable), errors.Join(listErr, resumableErr)
	}
	if err != nil {
		found.Error = new(err.Error())
	}
	return found
}
