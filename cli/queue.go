package cli

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"tiller/config/plain"
	"tiller/session/client"
	"tiller/session/fleet"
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
	var prompts []wire.Prompt
	if err := a.withFleet(ifRunning, func(f *fleet.Fleet) (err error) {
		prompts, err = f.Queue(ctx, selector)
		return err
	}); err != nil && !errors.Is(err, client.ErrNoServer) {
		return err
	}
	if len(prompts) == 0 {
		return show(a, prompts)
	}
	rows := [][]string{{"ID", "NAME", "BY", "TEXT", "WAITS FOR"}}
	for _, p := range prompts {
		rows = append(rows, []string{strings.TrimSuffix(p.Name, fleet.Bare(p.Name)) + strconv.Itoa(p.ID), p.Name, plain.Line(p.By), ansi.Truncate(plain.Line(p.Text), textWidth, "…"), plain.Line(deref(p.Reason))})
	}
	return show(a, prompts, columns(rows)...)
}

func (a *app) editQueue(ctx context.Context, ids []string, edit wire.EditPrompt) error {
	return a.withFleet(ifRunning, func(f *fleet.Fleet) (err error) {
		var receipts []wire.Prompt
		var lines []string
		for _, id := range ids {
			if edit.ID, err = strconv.Atoi(fleet.Bare(id)); err != nil {
				return usagef("%.80q is not a prompt's id; `tiller queue ls` lists them", id)
			}
			receipt, err := f.EditPrompt(ctx, id, edit)
			if err != nil {
				return err
			}
			receipts, lines = append(receipts, receipt), append(lines, tui.Receipt(receipt))
		}
		return show(a, receipts, lines...)
	})
}
