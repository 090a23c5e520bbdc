package cli

import (
	"os"
	"time"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"tiller/session/client"
	"tiller/session/wire"
	"tiller/tui"
)

func (a *app) showRun(run wire.Run) error {
	return showStyled(a, run, tui.RunLines(run, len(run.Steps), time.Now()))
}

func (a *app) runStatusVerb() *cobra.Command {
	var (
		follow bool
		step   string
	)
	cmd := &cobra.Command{
		Use:     "status [RUN]",
		Short:   "Show a run's steps, or the output of one",
		Example: "  tiller workflow status feature.yaml --follow\n  tiller workflow status 3 --output review",
		Args:    takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withRun(cmd.Context(), args, wire.ProgressRunning, func(c *client.Client, run wire.Run) error {
				if follow {
					return a.followRun(cmd.Context(), run)
				}
				if step == "" {
					return a.showRun(run)
				}
				output, err := c.StepOutput(cmd.Context(), wire.ReadStep{RunID: wire.RunID{ID: run.ID}, Step: step})
				switch {
				case err != nil:
					return err
				case a.json:
					return printJSON(output)
				}
				return printText(string(output.Text))
			})
		},
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "show its progress until it ends, and exit with 1 unless it completes")
	cmd.Flags().StringVar(&step, "output", "", "print the output of this `STEP`")
	cmd.MarkFlagsMutuallyExclusive("follow", "output")
	return cmd
}

func (a *app) runListVerb() *cobra.Command {
	return &cobra.Command{
		Use:     "ls",
		Aliases: []string{"list"},
		Short:   "List the workspace's runs",
		Example: "  tiller workflow ls",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withServer(cmd.Context(), func(c *client.Client) error {
				runs, err := c.Runs(cmd.Context(), wire.ListRuns{})
				if err != nil {
					return err
				}
				if len(runs) == 0 && term.IsTerminal(os.Stdout.Fd()) {
					return show(a, runs, "no runs; `tiller workflow run FILE` starts one")
				}
				var rows [][]string
				for _, r := range runs {
					rows = append(rows, []string{tui.RunHeading(r, time.Now()), r.StartedAt.Local().Format(time.DateTime), tui.ShortPath(string(r.File))})
				}
				return showStyled(a, runs, columns(rows))
			})
		},
	}
}

func (a *app) runCancelVerb() *cobra.Command {
	return &cobra.Command{
		Use:     "cancel [RUN]",
		Short:   "End a run and its running steps",
		Example: "  tiller workflow cancel 3",
		Args:    takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withRun(cmd.Context(), args, wire.ProgressRunning, func(c *client.Client, run wire.Run) error {
				run, err := c.CancelRun(cmd.Context(), wire.RunID{ID: run.ID})
				if err != nil {
					return err
				}
				return a.showRun(run)
			})
		},
	}
}
