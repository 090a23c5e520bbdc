package cli

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tiller/config"
	"tiller/config/plain"
	"tiller/session/client"
	"tiller/session/fleet"
	"tiller/session/wire"
)

func (a *app) waitVerb() *cobra.Command {
	var (
		wait    wire.Wait
		anyOne  bool
		timeout duration
	)
	cmd := &cobra.Command{
		Use:   "wait NAMES",
		Short: "Block until an agent is in some state or shows some text",
		Long: `Block until an agent is in some state or shows some text, and print who and why.
With neither --for nor --match, wait for idle, waiting, exited or stuck. If the
agents exit so that the wait can never end, the exit status is 4.`,
		Example:           "  tiller wait api --for idle,stuck --timeout 10m\n  tiller wait all --all --match 'listening on :\\d+'",
		Args:              takes(1, -1),
		ValidArgsFunction: a.completeAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			if anyOne && wait.All {
				return usagef("--any and --all contradict each other; give one")
			}
			return a.withAgentsInTime(cmd.Context(), strings.Join(args, ","), timeout, func(c *fleet.Fleet, agents []wire.Agent, left duration) error {
				for _, agent := range agents {
					wait.IDs = append(wait.IDs, agent.ID)
				}
				wait.TimeoutMS = left.milliseconds()
				met, err := c.Wait(cmd.Context(), wait)
				if err != nil {
					return err
				}
				var lines []string
				for _, m := range met {
					lines = append(lines, plain.Line(m.Name+" "+m.Why+detail(m)))
				}
				return show(a, met, lines...)
			})
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&wait.For, "for", nil, "`STATES` to wait for: starting, working, waiting, idle (or done), done, exited, unknown, stuck")
	flags.StringVar(&wait.Match, "match", "", "a `REGEX` to wait for on the screen")
	flags.BoolVar(&anyOne, "any", false, "return when any of the agents qualifies (the default)")
	flags.BoolVar(&wait.All, "all", false, "return when all of them do")
	flags.Var(&timeout, "timeout", "give up, with exit status 3, after this long")
	return cmd
}

// withAgentsInTime is withAgents for a verb with --timeout. It tells use how much of that is left.
func (a *app) withAgentsInTime(ctx context.Context, selector string, timeout duration, use func(*fleet.Fleet, []wire.Agent, duration) error) error {
	start, limit := time.Now(), time.Duration(timeout)
	return client.Within(ctx, limit, func(ctx context.Context) error {
		return a.withAgents(ctx, selector, func(c *fleet.Fleet, agents []wire.Agent) error {
			if limit == 0 {
				return use(c, agents, 0)
			}
			// Only whole seconds count, so that a short timeout is not used up by connecting.
			spent := time.Since(start).Truncate(time.Second)
			return use(c, agents, duration(max(limit-spent, time.Nanosecond)))
		})
	})
}

func detail(m wire.Met) string {
	switch {
	case m.Match != nil:
		return ": " + *m.Match
	case m.Stuck != nil:
		return ": " + m.Stuck.Reason + ": " + m.Stuck.Evidence
	case m.Dialog != nil:
		return ": " + m.Dialog.Question
	case m.Signal != nil:
		return ": " + *m.Signal
	case m.ExitCode != nil:
		return ": code " + strconv.Itoa(*m.ExitCode)
	}
	return ""
}

// duration is a flag's value, such as 90s or 2m. A bare number is seconds.
type duration time.Duration

func (d *duration) Type() string { return "DURATION" }

func (d *duration) String() string {
	if *d == 0 {
		return ""
	}
	return time.Duration(*d).String()
}

func (d *duration) Set(text string) error {
	parsed, err := config.ParseDuration(text)
	if err != nil {
		parsed, err = time.ParseDuration(text + "s")
	}
	if err != nil || parsed < 0 {
		return errors.New("write a duration such as 90s or 2m")
	}
	*d = duration(parsed)
	return nil
}

// milliseconds rounds up, as zero means no limit.
func (d *duration) milliseconds() int64 {
	return (time.Duration(*d) + time.Millisecond - 1).Milliseconds()
}
