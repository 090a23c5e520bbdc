package workflow

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// maxArgument is the longest task that is passed as an argument. Linux allows 128 KiB.
const maxArgument = 120 << 10

// oneShotMode is how an agent does one task and exits.
type oneShotMode struct {
	before []string // the task; nil if it always goes on standard input
	piped  []string // in place of those, when the task is on standard input; nil if it cannot be
}

var oneShotModes = map[string]oneShotMode{
	"claude":       {[]string{"-p"}, []string{"-p"}},
	"codex":        {[]string{"exec"}, []string{"exec", "-"}},
	"gemini":       {[]string{"-p"}, []string{}},
	"opencode":     {piped: []string{"run"}}, // it would put an argument in quotes
	"aider":        {before: []string{"--message"}},
	"goose":        {before: []string{"run", "--text"}},
	"droid":        {before: []string{"exec"}},
	"cursor-agent": {before: []string{"-p"}},
}

// program finds a relative path from the run's directory, wherever the step runs.
func (a *agent) program(root string) string {
	switch name := a.argv[0]; {
	case name == "cursor": // that is the editor
		return "cursor-agent"
	case strings.Contains(name, "/"):
		return resolve(root, name)
	default:
		return name
	}
}

func (a *agent) options() []string {
	if a.model.line == 0 {
		return a.argv[1:]
	}
	return slices.Concat(a.argv[1:], []string{"--model", a.model.value})
}

func (a *agent) interactiveCommand(root string) []string {
	return append([]string{a.program(root)}, a.options()...)
}

// oneShotCommand adds no option that skips an agent's permission checks: that is for cli to say.
func (a *agent) oneShotCommand(root, task string) (argv []string, input string, err error) {
	task = strings.ReplaceAll(task, "\x00", "")
	argument := task
	if strings.HasPrefix(task, "-") {
		argument = " " + task // or it would be an option
	}
	program := []string{a.program(root)}
	switch mode, known := oneShotModes[filepath.Base(program[0])]; {
	case len(task) > maxArgument && mode.piped == nil:
		return nil, "", fmt.Errorf("the task is over the limit of %d KiB for an argument of %s; pass the path of a file instead", maxArgument>>10, a.argv[0])
	case len(task) > maxArgument, known && mode.before == nil:
		return slices.Concat(program, mode.piped, a.options()), task, nil
	case known: // the options come last, as some take every word after them
		return slices.Concat(program, mode.before, []string{argument}, a.options()), "", nil
	}
	return slices.Concat(program, a.options(), []string{argument}), "", nil
}
