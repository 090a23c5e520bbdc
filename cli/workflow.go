package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/spf13/cobra"

	"tiller/session/client"
	"tiller/session/wire"
	"tiller/session/workflow"
	"tiller/tui"
)

func (a *app) workflowVerb() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "workflow",
		Short: "Check and run workflows of agents and commands",
		Long: `Check and run workflows of agents and commands, in Agent Relay's YAML format.

Where a verb takes RUN, give a run's number, or a workflow's file for its latest
run. With neither it is the latest run of all.`,
		Example: "  tiller workflow validate feature.yaml\n  tiller workflow run feature.yaml --var task='add a cart'\n  tiller workflow status",
		Args:    subverbOnly,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.validateVerb(), a.runVerb(), a.runStatusVerb(), a.runListVerb(), a.runCancelVerb(), a.runResumeVerb())
	return cmd
}

func parseVars(written []string) (vars []wire.Variable, err error) {
	for _, v := range written {
		name, value, ok := strings.Cut(v, "=")
		if name = strings.TrimSpace(name); !ok || name == "" {
			return nil, usagef("--var %.80q is not of the form NAME=VALUE", v)
		}
		vars = append(vars, wire.Variable{Name: name, Value: wire.Bytes(value)})
	}
	return vars, nil
}

// startFlags are those of run and resume.
type startFlags struct {
	vars   []string
	detach bool
}

func (f *startFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.vars, "var", nil, "give {{NAME}} a value, as `NAME=VALUE`; may be repeated")
	cmd.Flags().BoolVarP(&f.detach, "detach", "d", false, "print the run's number and return")
}

func (a *app) runVerb() *cobra.Command {
	var (
		file   workflowFlags
		start  startFlags
		dryRun bool
	)
	cmd := &cobra.Command{
		Use:   "run FILE",
		Short: "Run a workflow, and show its progress",
		Long: `Run a workflow, and show its progress. Each step is a pane: open the console to
watch or steer them. The run lives in the server, and goes on if this command is
interrupted. The exit status is 1 if it fails or is cancelled.`,
		Example: "  tiller workflow run feature.yaml --dry-run\n  tiller workflow run feature.yaml --var task='add a cart'",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			vars, err := parseVars(start.vars)
			if err != nil {
				return err
			}
			flow, err := file.check(args[0])
			if err != nil {
				return err
			}
			if dryRun || !flow.Valid {
				return a.report(flow, flow.waveLines()...)
			}
			flow.warn(vars)
			path, err := filepath.Abs(args[0])
			if err != nil {
				return err
			}
			return a.withServer(cmd.Context(), func(c *client.Client) error {
				run, err := c.StartRun(cmd.Context(), wire.StartRun{
					File: wire.Bytes(path), Source: wire.Bytes(flow.source), Name: file.name, Cwd: wire.Bytes(flow.dir),
					Vars: vars, Environ: wire.Convert[wire.Bytes](os.Environ()),
				})
				return a.started(cmd.Context(), run, start.detach, err)
			})
		},
	}
	file.add(cmd)
	start.add(cmd)
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show the waves of steps, and run nothing")
	return cmd
}

// warn says what may spoil a run. Notes are left to validate.
func (c checked) warn(vars []wire.Variable) {
	for _, p := range c.Problems {
		if p.Severity == workflow.Warning {
			warn(p.String())
		}
	}
	for _, v := range vars {
		if !slices.Contains(c.Variables, v.Name) {
			warn(fmt.Sprintf("warning: the workflow has no {{%.80s}}", v.Name))
		}
	}
}

// withServer starts the server if need be, as only it reads the stored runs.
func (a *app) withServer(ctx context.Context, use func(*client.Client) error) error {
	c, err := a.start(ctx)
	if err != nil {
		return err
	}
	defer c.Close()
	return use(c)
}

func (a *app) started(ctx context.Context, run wire.Run, detach bool, err error) error {
	switch {
	case err != nil:
		return err
	case detach:
		return show(a, run, strconv.Itoa(run.ID))
	}
	return a.followRun(ctx, run)
}

// withRun finds the run that a verb's argument means. Of a file's runs, or of
// all, it takes the latest in a wanted state, or else the latest.
func (a *app) withRun(ctx context.Context, args []string, wanted wire.Progress, use func(*client.Client, wire.Run) error) error {
	return a.withServer(ctx, func(c *client.Client) error {
		which := strings.Join(args, "")
		id, _ := strconv.Atoi(which)
		runs, err := c.Runs(ctx, wire.ListRuns{ID: id})
		if path, absErr := filepath.Abs(which); id == 0 && which != "" {
			runs, err = slices.DeleteFunc(runs, func(r wire.Run) bool { return !sameFile(string(r.File), path) }), errors.Join(err, absErr)
			which = " of " + which
		}
		if err != nil {
			return err
		}
		if len(runs) == 0 {
			return fmt.Errorf("this workspace has had no run%s; `tiller workflow run` starts one", which)
		}
		slices.Reverse(runs)
		return use(c, runs[max(0, slices.IndexFunc(runs, func(r wire.Run) bool { return r.State == wanted }))])
	})
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return a == b || errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// showStyled is show for lines with colours, which it drops if they go to a pipe or NO_COLOR is set.
func showStyled[T any](a *app, value T, lines []string) error {
	if a.json || len(lines) == 0 {
		return show(a, value)
	}
	_, err := lipgloss.Println(strings.Join(lines, "\n"))
	return err
}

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

func (a *app) runResumeVerb() *cobra.Command {
	var start startFlags
	cmd := &cobra.Command{
		Use:   "resume [RUN]",
		Short: "Go on with a run that failed or was cancelled",
		Long: `Go on with a run that failed or was cancelled. Completed steps are not repeated.
The file is read again, so a step can be mended first.`,
		Example: "  tiller workflow resume feature.yaml",
		Args:    takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			vars, err := parseVars(start.vars)
			if err != nil {
				return err
			}
			return a.withRun(cmd.Context(), args, "", func(c *client.Client, run wire.Run) error {
				run, err := c.ResumeRun(cmd.Context(), wire.ResumeRun{RunID: wire.RunID{ID: run.ID}, Vars: vars, Environ: wire.Convert[wire.Bytes](os.Environ())})
				return a.started(cmd.Context(), run, start.detach, err)
			})
		},
	}
	start.add(cmd)
	return cmd
}
