package cli

import (
	"context"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"tiller/config/plain"
	"tiller/session/audit"
	"tiller/session/fleet"
)

func (a *app) logVerb() *cobra.Command {
	var last int
	cmd := &cobra.Command{
		Use:               "log [NAME...]",
		Short:             "Print each intervention, with who made it and why",
		Long:              "Print each intervention, with who made it and why. It works when the workspace is not running.",
		Example:           "  tiller log -n 20\n  tiller log api --json",
		ValidArgsFunction: a.completeAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			entries, err := a.interventions(cmd.Context(), strings.Join(args, ","))
			if err != nil {
				return err
			}
			if last > 0 {
				entries = entries[max(0, len(entries)-last):]
			}
			var rows [][]string
			for _, e := range entries {
				what := strings.TrimSpace(e.Action + " " + ansi.Truncate(plain.Line(e.Detail), textWidth, "…"))
				rows = append(rows, []string{e.TS.Local().Format(timeLayout), plain.Line(e.Name), plain.Line(e.By), what, plain.Line(e.Outcome + " (" + e.Why + ")")})
			}
			return show(a, entries, columns(rows)...)
		},
	}
	cmd.Flags().IntVarP(&last, "last", "n", 0, "print only the last `N`")
	return cmd
}

// interventions needs no server for this machine's own.
func (a *app) interventions(ctx context.Context, selector string) (entries []audit.Entry, err error) {
	if a.host != "" || strings.Contains(selector, "/") {
		err = a.withFleet(starting, func(f *fleet.Fleet) error {
			entries, err = f.Interventions(ctx, selector)
			return err
		})
		return entries, err
	}
	w, err := a.workspace()
	if err != nil {
		return nil, err
	}
	entries, err = audit.Read(w.Audit())
	return audit.Select(entries, fleet.Names(selector)), err
}
