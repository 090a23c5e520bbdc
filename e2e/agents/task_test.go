package agents

import (
	"slices"
	"strings"
	"testing"

	"tiller/e2e/internal/mockmodel"
	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

func TestClaudeCodeAndCodexTakeTasksInTurn(t *testing.T) {
	r := withRepository(t)
	for i, a := range []*agent{configure(r, claude), configure(r, codex)} {
		command := []string{"echo first >cart.txt", "cp cart.txt copy.txt"}[i]
		a.model.Script(mockmodel.Step{Call: a.running(command)("Edit")}, mockmodel.Step{Text: "It is done."})
		a.Must(slices.Concat([]string{"task", "add", "Do a part", "--cwd", project, "--after", []string{"none", "1"}[i], "--", a.name}, a.trusting)...)
	}
	for i := range 2 {
		var task wire.Task
		r.Until("a task to be ready for review", func() (string, bool) {
			task = rig.JSON[[]wire.Task](r, "task")[i]
			return r.Run("task").Stdout + r.Run("inbox").Stdout, task.State == wire.TaskReview
		})
		r.Must("land", *task.Agent, "--yes")
	}
	if got, list := r.File(project+"/copy.txt"), r.Must("task"); got != "first\n" || strings.Count(list, "landed") != 2 {
		t.Errorf("main has %q, and the tasks are\n%s", got, list)
	}
}
