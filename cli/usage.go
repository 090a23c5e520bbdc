package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tiller/config"
	"tiller/config/plain"
	"tiller/session"
	"tiller/session/client"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui"
)

func (a *app) usageVerb() *cobra.Command {
	var since moment
	cmd := &cobra.Command{
		Use:   "usage [NAMES]",
		Short: "Show the tokens and money that agents have spent",
		Long: `Show tokens and money by agent and by project, and the providers' limits where an
agent gives them. With no names, agents that have been removed count too.

Money is the agent's own figure, or comes from the prices under [models] in the
settings. A + after it says that some tokens have no price.`,
		Example:           "  tiller usage\n  tiller usage project:shop --since 7d --json",
		Args:              takes(0, -1),
		ValidArgsFunction: a.completeAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			read := wire.ReadUsage{Since: time.Time(since)}
			read.List = wire.List{Select: strings.Join(args, ","), Caller: os.Getenv(config.EnvAgentID), Strict: true}
			var spending wire.Spending
			err := a.withFleet(ifRunning, func(f *fleet.Fleet) (err error) {
				spending, err = f.Usage(cmd.Context(), read)
				return err
			})
			if errors.Is(err, client.ErrNoServer) && len(args) == 0 && a.host == "" {
				spending, err = a.pastSpending(read.Since)
			}
			if err != nil {
				return err
			}
			return show(a, spending, describeSpending(spending)...)
		},
	}
	cmd.Flags().Var(&since, "since", "only from this `TIME` on: 7d, 2h, 14:05 or a date")
	return cmd
}

// pastSpending is for a workspace that is not running.
func (a *app) pastSpending(since time.Time) (wire.Spending, error) {
	paths, err := a.workspace()
	if err != nil {
		return wire.Spending{}, err
	}
	settings, err := config.Load()
	if err != nil {
		return wire.Spending{}, asUsage(err)
	}
	return session.PastSpending(paths, since, settings.Models), nil
}

func describeSpending(s wire.Spending) []string {
	var rows [][]string
	add := func(name, project string, u wire.Usage) {
		rows = append(rows, []string{plain.Line(name), plain.Line(project), tokens(u.InputTokens), tokens(u.OutputTokens), cmp.Or(tui.Cost(u), "-"), contextShare(u)})
	}
	if len(s.Agents) > 0 {
		rows = append(rows, []string{"AGENT", "PROJECT", "INPUT", "OUTPUT", "COST", "CONTEXT"})
	}
	for _, agent := range s.Agents {
		if agent.Removed {
			agent.Name += " (gone)"
		}
		add(agent.Name, cmp.Or(deref(agent.Project), "-"), agent.Usage)
	}
	if len(s.Projects) > 1 {
		for _, p := range s.Projects {
			add("all in", cmp.Or(deref(p.Project), "-"), p.Usage)
		}
	}
	if len(s.Agents) > 1 {
		add("total", "", s.Total)
	}
	lines := columns(rows)
	for _, l := range s.Limits {
		line := fmt.Sprintf("%s: %.0f%% of %s's limit for %s", l.Agent, l.UsedPercent, l.Profile, period(l.WindowMinutes))
		if l.ResetsAt != nil {
			line += ", until " + l.ResetsAt.Local().Format(timeLayout)
		}
		lines = append(lines, plain.Line(line))
	}
	return lines
}

func period(minutes int) string {
	switch {
	case minutes%(24*60) == 0:
		return fmt.Sprintf("%dd", minutes/(24*60))
	case minutes%60 == 0:
		return fmt.Sprintf("%dh", minutes/60)
	}
	return fmt.Sprintf("%dm", minutes)
}

func tokens(n int64) string {
	switch {
	case n >= 1e6:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case n >= 1e4:
		return fmt.Sprintf("%.0fk", float64(n)/1e3)
	}
	return strconv.FormatInt(n, 10)
}

func contextShare(u wire.Usage) string {
	share, known := u.ContextShare()
	switch {
	case u.NearlyFull():
		return fmt.Sprintf("%.0f%%, nearly full", 100*share)
	case known:
		return fmt.Sprintf("%.0f%%", 100*share)
	case u.ContextTokens != nil:
		return tokens(*u.ContextTokens)
	}
	return ""
}
