package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tiller/session/fleet"
	"tiller/session/wire"
)

func (a *app) checkVerb() *cobra.Command {
	return &cobra.Command{
		Use:   "check NAME",
		Short: "Run an agent's check now",
		Long: `Run an agent's check now, and show its output, whether the work merges, and what
to look at. The exit status is 1 unless the check passes. An agent gets its check
from new --check, from tiller.toml, or from check under [review] in the settings.`,
		Example:           "  tiller check api",
		Args:              takes(1, 1),
		ValidArgsFunction: a.completeAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withAgent(cmd.Context(), args[0], func(f *fleet.Fleet, agent wire.Target) error {
				r, err := fleet.Do(cmd.Context(), f, wire.ReqCheck, agent)
				if err != nil {
					return err
				}
				if err := show(a, r, cleanLines(append(outputLines(r.Result), reportLines(r)...))...); err != nil {
					return err
				}
				if r.Result == nil || r.Result.Stale || r.Result.State != wire.CheckPassed {
					return errors.Join(errReported, errors.New("the check has not passed"))
				}
				return nil
			})
		},
	}
}

func outputLines(result *wire.CheckResult) []string {
	if result == nil || result.Output == "" {
		return nil
	}
	return append(strings.Split(strings.ReplaceAll(strings.TrimSuffix(result.Output, "\n"), "\t", "    "), "\n"), "")
}

func reportLines(r wire.ReviewReport) []string {
	summary := r.Summary()
	if summary == "" {
		summary = "nothing to report"
	}
	lines := []string{r.Name + ": " + summary}
	if r.Result != nil {
		lines = append(lines, "  check: "+wordResult(r.Result))
	}
	if len(r.Conflicts) > 1 {
		lines = append(lines, "  conflicts: "+strings.Join(r.Conflicts, ", "))
	}
	if r.PullRequest != nil {
		lines = append(lines, "  pull request: "+r.PullRequest.URL)
		for _, name := range r.PullRequest.Failing {
			lines = append(lines, "  fails there: "+name)
		}
	}
	for _, f := range r.Findings {
		lines = append(lines, "  look at: "+f.Text)
	}
	for _, note := range r.Notes {
		lines = append(lines, "  note: "+note)
	}
	return lines
}

func wordResult(r *wire.CheckResult) string {
	how := string(r.State)
	switch {
	case r.TimedOut:
		how = "timed out"
	case r.ExitCode != nil && *r.ExitCode != 0:
		how = fmt.Sprint("failed with status ", *r.ExitCode)
	}
	line := fmt.Sprintf("`%s` %s after %v", r.Command, how, r.EndedAt.Sub(r.StartedAt).Round(100*time.Millisecond))
	if r.Stale {
		line += ", but the files have changed since"
	}
	return line
}
