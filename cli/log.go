package cli

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"tiller/session/audit"
	"tiller/tui"
)

func (a *app) logVerb() *cobra.Command {
	var last int
	cmd := &cobra.Command{
		Use:               "log [NAME...]",
		Short:             "Print each intervention, with who made it and why",
		Long:              "Print each intervention, with who made it and why. It works when the workspace is not running.",
		Example:           "  tiller log -n 20\n  tiller log api --json",
		ValidArgsFunction: a.completeAgent,
		RunE: func(_ *cobra.Command, args []string) error {
			w, err := a.workspace()
			if err != nil {
				return err
			}
			entries, err := audit.Read(w.Audit())
			if err != nil {
				return err
			}
			names, ids := strings.Split(strings.Join(args, ","), ","), map[string]bool{}
			for _, e := range entries { // by id, so that an agent's entries from before a rename show too
				ids[e.AgentID] = ids[e.AgentID] || len(args) == 0 || slices.Contains(names, "all") || slices.Contains(names, e.Name)
			}
			if entries = slices.DeleteFunc(entries, func(e audit.Entry) bool { return !ids[e.AgentID] }); last > 0 {
				entries = entries[max(0, len(entries)-last):]
			}
			var rows [][]string
			for _, e := range entries {
				what := strings.TrimSpace(e.Action + " " + ansi.Truncate(tui.Clean(e.Detail), textWidth, "…"))
				rows = append(rows, []string{e.TS.Local().Format(timeLayout), tui.Clean(e.Name), tui.Clean(e.By), what, tui.Clean(e.Outcome + " (" + e.Why + ")")})
			}
			return show(a, entries, columns(rows)...)
		},
	}
	cmd.Flags().IntVarP(&last, "last", "n", 0, "print only the last `N`")
	return cmd
}
