package cli

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"tiller/config"
	"tiller/session/wire"
	"tiller/session/workflow"
)

// maxDescription keeps a step on one row of a dry run.
const maxDescription = 70

// workflowFlags are those of every verb that reads a workflow's file.
type workflowFlags struct {
	dir, name string
	strict    bool
	wholeFile bool // without a name, look at more than the first workflow
}

func (f *workflowFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.dir, "cwd", "", "the `DIR` that the workflow's paths and commands start from (default: here)")
	cmd.Flags().StringVar(&f.name, "name", "", "the `NAME` of one of the file's workflows (default: the first)")
	cmd.Flags().BoolVar(&f.strict, "strict", false, "treat warnings as errors")
}

// checked is a workflow's file and all that is wrong with it.
type checked struct {
	Valid     bool              `json:"valid"`
	Problems  workflow.Problems `json:"problems"`
	Variables []string          `json:"variables"`
	Waves     [][]string        `json:"waves"`

	file, dir string
	source    []byte
	flow      *workflow.Workflow
}

func (f *workflowFlags) check(file string) (c checked, err error) {
	c = checked{file: file, Variables: []string{}, Waves: [][]string{}}
	if c.source, err = config.ReadFile(file); err != nil {
		return c, fmt.Errorf("%w; give the path of a workflow's YAML file", err)
	}
	if c.dir, err = workingDir(f.dir); err != nil {
		return c, err
	}
	if info, err := os.Stat(c.dir); err != nil || !info.IsDir() {
		return c, usagef("--cwd %q is not a directory", f.dir)
	}
	c.flow, c.Problems = workflow.Parse(file, c.source, f.name)
	if c.flow != nil {
		survey := c.flow.Survey
		if f.wholeFile && f.name == "" {
			survey = c.flow.SurveyFile
		}
		c.Problems, c.Variables = c.Problems.Join(survey(c.dir, os.Environ())), c.flow.Variables()
	}
	for i, p := range c.Problems {
		if f.strict && p.Severity == workflow.Warning {
			c.Problems[i].Severity = workflow.Error
		}
	}
	c.Valid = c.Problems.Count(workflow.Error) == 0
	if c.Valid {
		c.Waves = c.flow.Waves()
	}
	return c, nil
}

// report prints the problems, then some lines, then the verdict, and fails if the workflow is not valid.
func (a *app) report(c checked, more ...string) error {
	var lines []string
	for _, p := range c.Problems {
		lines = append(lines, p.String())
	}
	lines = append(lines, more...)
	tally := count(c.Problems.Count(workflow.Error), "error") + ", " + count(c.Problems.Count(workflow.Warning), "warning")
	if len(c.Variables) > 0 && c.Valid {
		lines = append(lines, "a run needs --var "+strings.Join(c.Variables, "=... --var ")+"=...")
	}
	if c.Valid {
		steps := 0
		for _, wave := range c.Waves {
			steps += len(wave)
		}
		lines = append(lines, fmt.Sprintf("%s is valid: %s in %s; %s", c.file, count(steps, "step"), count(len(c.Waves), "wave"), tally))
	} else {
		lines = append(lines, c.file+" is not valid: "+tally)
	}
	if err := show(a, c, cleanLines(lines)...); err != nil || c.Valid {
		return err
	}
	return errors.Join(errReported, wire.Errorf(wire.CodeFailed, "not valid"))
}

func (a *app) validateVerb() *cobra.Command {
	flags := workflowFlags{wholeFile: true}
	cmd := &cobra.Command{
		Use:   "validate FILE",
		Short: "Report every problem of a workflow, and run nothing",
		Long: `Report every problem of a workflow, with its line, and run nothing. Programs that
are not on PATH and paths that do not exist are warnings, since a step may
create them. The exit status is 1 if there is an error.`,
		Example: "  tiller workflow validate feature.yaml\n  tiller workflow validate --strict --json feature.yaml",
		Args:    takes(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			c, err := flags.check(args[0])
			if err != nil {
				return err
			}
			return a.report(c)
		},
	}
	flags.add(cmd)
	return cmd
}

// waveLines has a row for each step.
func (c checked) waveLines() []string {
	var rows [][]string
	for i, wave := range c.Waves {
		label := "wave " + strconv.Itoa(i+1)
		for _, name := range wave {
			about := []rune(c.flow.Describe(name))
			if len(about) > maxDescription {
				about = append(about[:maxDescription-1], '…')
			}
			rows, label = append(rows, []string{label, name, string(about)}), ""
		}
	}
	return columns(rows)
}
