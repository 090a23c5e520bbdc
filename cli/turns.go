package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tiller/config/plain"
	"tiller/session/conversation"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui"
)

func (a *app) turnsVerb() *cobra.Command {
	return &cobra.Command{
		Use:   "turns NAME",
		Short: "List what an agent was asked, did and answered",
		Long: `List the turns of an agent's conversation, from its own transcript. Each shows the
start of its prompt and its answer; --json has them whole.`,
		Example:           "  tiller turns api\n  tiller turns api --json | jq -r '.[-1].files[]'",
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withAgent(cmd.Context(), args[0], func(f *fleet.Fleet, agent wire.Target) error {
				turns, err := f.Turns(cmd.Context(), agent)
				if err != nil {
					return err
				}
				var lines []string
				for _, turn := range turns {
					lines = append(lines, describeTurn(turn)...)
				}
				return show(a, turns, lines...)
			})
		},
	}
}

func describeTurn(t wire.Turn) []string {
	facts := []string{t.Outcome}
	if t.Asks {
		facts[0] = "asks"
	}
	if t.EndedAt != nil {
		facts[0] += " after " + t.EndedAt.Sub(t.StartedAt).Round(time.Second).String()
	}
	if t.Calls > 0 {
		facts = append(facts, fmt.Sprintf("calls: %d (%d failed)", t.Calls, t.FailedCalls))
	}
	if u := t.Usage; u != nil {
		facts = append(facts, fmt.Sprintf("tokens: %s in, %s out", tokens(u.InputTokens), tokens(u.OutputTokens)))
		if u.CostUSD != nil {
			facts = append(facts, tui.Cost(*u))
		}
	}
	lines := []string{
		fmt.Sprintf("%d  %s  %s", t.N, t.StartedAt.Local().Format(timeLayout), strings.Join(facts, ", ")),
		"   > " + conversation.Headline(t.Prompt),
	}
	if answer := deref(t.Answer); answer != "" {
		lines = append(lines, "   < "+conversation.Headline(answer))
	}
	if len(t.Files) > 0 {
		lines = append(lines, "   changed "+conversation.Headline(strings.Join(t.Files, ", ")))
	}
	for i, line := range lines {
		lines[i] = plain.Line(line)
	}
	return lines
}
