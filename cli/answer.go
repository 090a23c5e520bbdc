package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui"
)

func (a *app) approveVerb() *cobra.Command {
	return a.dialogVerb(&cobra.Command{
		Use: "approve NAMES", Short: "Give a permission dialog its one-time yes",
		Long:    "Give a permission dialog its one-time yes. Any other dialog is refused; use `tiller answer`.",
		Example: "  tiller approve docs --dialog 3\n  tiller approve state:waiting --yes", Args: takes(1, 1),
	}, wire.Approve)
}

func (a *app) denyVerb() *cobra.Command {
	return a.dialogVerb(&cobra.Command{
		Use: "deny NAMES", Short: "Refuse a dialog", Example: "  tiller deny docs", Args: takes(1, 1),
	}, wire.Deny)
}

func (a *app) answerVerb() *cobra.Command {
	return a.dialogVerb(&cobra.Command{
		Use: "answer NAMES {OPTION | --text TEXT}", Short: "Answer a dialog with one of its options, or in your own words",
		Long:    "Answer a dialog. OPTION is an option's number, its label or the start of it, or its\nmeaning: yes, always, no or submit. `tiller inbox` shows them. In a checklist an option\nis ticked or cleared, and submit hands it in.",
		Example: "  tiller answer api 2\n  tiller answer api --text 'use the staging database'\n  tiller answer api Lint && tiller answer api submit", Args: takes(1, 2),
	}, wire.Choose)
}

func (a *app) dialogVerb(cmd *cobra.Command, verdict wire.Verdict) *cobra.Command {
	answer, yes := wire.Answer{Verdict: verdict}, false
	cmd.Flags().IntVar(&answer.Dialog, "dialog", 0, "type nothing unless the dialog on the screen has this `ID`")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "answer for several agents")
	if verdict != wire.Deny {
		cmd.Flags().BoolVar(&answer.Unseen, "unseen", false, "say yes although a part of what it asks is cut off")
	}
	if verdict == wire.Choose {
		cmd.Flags().StringVar(&answer.Value, "text", "", "answer with this `TEXT`")
	}
	cmd.ValidArgsFunction = a.completeAgent
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case cmd.Flags().Changed("dialog") && answer.Dialog < 1:
			return usagef("--dialog %d is no dialog's id; `tiller inbox` shows them", answer.Dialog)
		case verdict != wire.Choose:
		case (len(args) == 2) == (answer.Value != ""):
			return usagef("give either an option or --text")
		case len(args) == 2:
			answer.Value = args[1]
		default:
			answer.Verdict = wire.Write
		}
		return a.withAgents(cmd.Context(), args[0], func(c *fleet.Fleet, agents []wire.Agent) error {
			return a.answerAll(cmd.Context(), c, args[0], agents, answer, yes)
		})
	}
	return cmd
}

func (a *app) answerAll(ctx context.Context, c *fleet.Fleet, selector string, agents []wire.Agent, answer wire.Answer, yes bool) error {
	agents = slices.DeleteFunc(agents, func(agent wire.Agent) bool { return agent.Dialog == nil && !a.named(selector, agent) })
	switch {
	case len(agents) == 0:
		return wire.Errorf(wire.CodeRefused, "no agent that matches %q shows a dialog, so nothing was typed", selector)
	case len(agents) > 1 && answer.Dialog != 0:
		return usagef("--dialog goes with one agent, and %q matches %d", selector, len(agents))
	case len(agents) > 1 && !yes:
		var names []string
		for _, agent := range agents {
			names = append(names, agent.Name)
		}
		return wire.Errorf(wire.CodeRefused, "this would answer for %s; read `tiller inbox`, then add --yes", strings.Join(names, ", "))
	}
	results, err := inParallel(ctx, agents, func(ctx context.Context, agent wire.Agent) (wire.Answered, error) {
		answer := answer
		answer.ID = agent.ID
		if answer.Dialog == 0 && agent.Dialog != nil {
			answer.Dialog = agent.Dialog.ID
		}
		return fleet.Do(ctx, c, wire.ReqAnswer, answer)
	})
	if err != nil && a.json {
		return err
	}
	var lines []string
	for _, r := range results {
		lines = append(lines, tui.Answered(r, answer.Verdict))
	}
	return errors.Join(show(a, results, lines...), err)
}
