package cli

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tiller/config/plain"
	"tiller/session/fleet"
	"tiller/session/wire"
)

func (a *app) grepVerb() *cobra.Command {
	var (
		req                 wire.Search
		ignoreCase, literal bool
		since               moment
	)
	cmd := &cobra.Command{
		Use:   "grep PATTERN [NAMES]",
		Short: "Search all that any agent has shown",
		Long: `Print each line that matches a regular expression, with its agent and the time at
which it appeared. It searches the recordings, so it finds what was on an alternate
screen, and what agents showed that have exited or been removed. "tiller replay
NAME --at TIME" shows that moment.`,
		Example: "  tiller grep -i 'permission denied'\n  tiller grep FAIL api --since 2h",
		Args:    takes(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			req.Pattern, req.Select, req.Since = args[0], strings.Join(args[1:], ","), time.Time(since)
			if literal {
				req.Pattern = regexp.QuoteMeta(req.Pattern)
			}
			if ignoreCase {
				req.Pattern = "(?i)" + req.Pattern
			}
			var found wire.Matches
			if err := a.withFleet(starting, func(f *fleet.Fleet) (err error) {
				found, err = f.Search(cmd.Context(), req)
				return err
			}); err != nil {
				return err
			}
			var rows [][]string
			for _, m := range found.Matches {
				rows = append(rows, []string{plain.Line(m.Name), m.At.Local().Format(exactLayout)})
			}
			lines := columns(rows)
			for i, m := range found.Matches {
				lines[i] += "  " + plain.Line(m.Line)
			}
			if found.More {
				defer warn(fmt.Sprintf("these are the newest %d matches; --limit shows more", len(lines)))
			}
			return show(a, found.Matches, lines...)
		},
	}
	flags := cmd.Flags()
	flags.BoolVarP(&ignoreCase, "ignore-case", "i", false, "ignore letter case")
	flags.BoolVarP(&literal, "fixed-strings", "F", false, "take the pattern as plain text")
	flags.Var(&since, "since", "only what appeared after this time, or in this last while")
	flags.IntVar(&req.Limit, "limit", 1000, "print at most the newest `N`")
	return cmd
}
