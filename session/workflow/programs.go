package workflow

import (
	"slices"
	"strings"

	"tiller/session/kind"
)

// interactiveCommand finds a relative path from the run's directory, wherever the step runs.
func (a *agent) interactiveCommand(root string) []string {
	argv := slices.Clone(a.argv)
	argv[0] = kind.Command(argv[0])
	if strings.Contains(argv[0], "/") {
		argv[0] = resolve(root, argv[0])
	}
	if a.model.line != 0 {
		argv = append(argv, "--model", a.model.value)
	}
	return argv
}

func (a *agent) oneShotCommand(root, task string) (argv []string, input string, err error) {
	return kind.OneShot(a.interactiveCommand(root), task)
}
