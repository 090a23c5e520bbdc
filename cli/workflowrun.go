package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"tiller/session/client"
	"tiller/session/wire"
	"tiller/session/workflow"
)

func parseVars(written []string) (vars []wire.Variable, err error) {
	for _, v := range written {
		name, value, ok := strings.Cut(v, "=")
		name = strings.TrimSpace(name)
		if !ok || name == "" {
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

func (a *app) started(ctx context.Context, run wire.Run, detach bool, err error) error {
	switch {
	case err != nil:
		return err
	case detach:
		return show(a, run, strconv.Itoa(run.ID))
	}
	return a.followRun(ctx, run)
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
