package cli

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"tiller/session/client"
	"tiller/session/wire"
	"tiller/tui"
)

// textWidth is how much of a prompt a listing shows.
const textWidth = 50

func (a *app) queueVerb() *cobra.Command {
	list := func(cmd *cobra.Command, args []string) error {
		return a.listQueue(cmd.Context(), strings.Join(args, ","))
	}
	cmd := &cobra.Command{
		Use: "queue", Short: "List, edit or cancel the prompts not yet delivered",
		Example: "  tiller queue ls\n  tiller queue edit 7 'run only the cart tests'\n  tiller queue rm 7",
		Args:    takes(0, 0), RunE: list,
	}
	cmd.AddCommand(&cobra.Command{
		Use: "ls [NAMES]", Short: "List them, with what each waits for", Example: "  tiller queue ls api",
		ValidArgsFunction: a.completeAgent, RunE: list,
	}, &cobra.Command{
		Use: "rm ID...", Short: "Cancel some", Example: "  tiller queue rm 7 8", Args: takes(1, -1),
		RunE: func(cmd *cobra.Command, ids []string) error {
			return a.editQueue(cmd.Context(), ids, wire.EditPrompt{Cancel: true})
		},
	}, &cobra.Command{
		Use: "edit ID {TEXT | -}", Short: "Give one new text, keeping its place", Example: "  tiller queue edit 7 - < task.md", Args: takes(2, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := promptText(args[1:])
			if err != nil {
				return err
			}
			return a.editQueue(cmd.Context(), args[:1], wire.EditPrompt{Text: text})
		},
	})
	return cmd
}

func (a *app) listQueue(ctx context.Context, selector string) error {
	c, err := a.dial(ctx)
	if errors.Is(err, client.ErrNoServer) {
		return show(a, []wire.Prompt{})
	}
	if err != nil {
		return err
	}
	defer c.Close()
	agents, listErr := c.List(ctx, wire.List{Select: selector})
	prompts, err := c.Queue(ctx)
	if err := errors.Join(listErr, err); err != nil {
		return err
	}
	prompts = slices.DeleteFunc(prompts, func(p wire.Prompt) bool {
		return !slices.ContainsFunc(agents, func(agent wire.Agent) bool { return agent.ID == p.AgentID })
	})
	if len(prompts) == 0 {
		return show(a, prompts)
	}
	rows := [][]string{{"ID", "NAME", "BY", "TEXT", "WAITS FOR"}}
	for _, p := range prompts {
		rows = append(rows, []string{strconv.Itoa(p.ID), p.Name, tui.Clean(p.By), ansi.Truncate(tui.Clean(p.Text), textWidth, "…"), tui.Clean(deref(p.Reason))})
	}
	return show(a, prompts, columns(rows)...)
}

func (a *app) editQueue(ctx context.Context, ids []string, edit wire.EditPrompt) error {
	c, err := a.dial(ctx)
	if err != nil {
		return err
	}
	defer c.Close()
	var receipts []wire.Prompt
	var lines []string
	for _, id := range ids {
		if edit.ID, err = strconv.Atoi(id); err != nil {
			return usagef("%.80q is not a prompt's id; `tiller queue ls` lists them", id)
		}
		receipt, err := c.EditPrompt(ctx, edit)
		if err != nil {
			return err
		}
		receipts, lines = append(receipts, receipt), append(lines, tui.Receipt(receipt))
	}
	return show(a, receipts, lines...)
}
