package agents

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"tiller/e2e/internal/mockmodel"
	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

func TestTheExampleWorkflowRunsWithClaudeCodeAndCodex(t *testing.T) {
	thinker := configure(start(t), claude)
	doer := configure(thinker.Rig, codex)
	r := doer.Rig
	must(r, os.CopyFS(r.Path(project), os.DirFS("../../examples/slug")))
	commit := r.Command(t.Context(), "sh", "-c", "git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm start")
	commit.Dir = r.Path(project)
	must(r, commit.Run())

	const (
		plan   = "1. Lower the case with `tr`.\n2. Join the words with $(dashes).\nPLAN_READY"
		review = "The change is small and the tests pass.\n\nREVIEW_DONE"
	)
	r.Write("first", "echo \"$1\" | tr A-Z a-z\n")
	r.Write("second", "echo \"$1\" | tr A-Z a-z | tr -cs 'a-z\\n' - | sed 's/-$//'\n")
	thinker.model.Script(mockmodel.Step{Text: plan}, mockmodel.Step{Text: review})
	doer.model.Script(
		mockmodel.Step{Text: "I will write it.", Call: doer.shell("cp ../first slug.sh", "Write it")}, mockmodel.Step{Text: "It lowers the case now."},
		mockmodel.Step{Text: "Two tests fail.", Call: doer.shell("cp ../second slug.sh", "Mend it")}, mockmodel.Step{Text: "All tests pass now."},
	)
	r.Must("workflow", "run", "--strict", "-d", "--cwd", project, project+"/feature.yaml", "--var", "task=Write slug.sh.")

	// Codex asks before each command, and its step waits for the operator, whatever becomes of the server.
	for _, step := range []string{"implement", "fix", "review"} {
		r.Until(step+" to need the operator, or the run to end", func() (string, bool) {
			run := rig.JSON[wire.Run](r, "workflow", "status")
			asks := slices.ContainsFunc(run.Steps, func(s wire.Step) bool { return s.Name == step && s.NeedsYou })
			return r.Run("workflow", "status").Stdout + r.Run("read", step).Stdout, asks || run.State != wire.ProgressRunning
		})
		if step != "review" {
			r.Crash()
			r.Must("approve", step)
			r.Crash() // as the agent goes on
		}
	}
	t.Log(r.Must("workflow", "status", "--follow"))
	for step, want := range map[string]string{"plan": plan, "implement": "It lowers the case now.", "fix": "All tests pass now.", "review": review} {
		if got := strings.TrimSpace(r.Must("workflow", "status", "--output", step)); got != want {
			t.Errorf("%s gave %q, want %q", step, got, want)
		}
	}
	for a, texts := range map[*agent][]string{doer: {plan, "FAIL: 'two  words'"}, thinker: {"Write slug.sh.", "+echo \"$1\""}} {
		for _, text := range texts {
			if !slices.ContainsFunc(a.model.Requests(), func(r mockmodel.Request) bool { return strings.Contains(strings.Join(r.Texts, "\n"), text) }) {
				t.Errorf("%s was never given %q", a.name, text)
			}
		}
	}
}

func TestAOneShotStepGivesOnlyTheAnswer(t *testing.T) {
	forEachKind(t, func(t *testing.T, a *agent) {
		const answer = "Two lines,\nwith `marks`."
		cli := a.name
		if a.kind == gemini { // with no model named, it first asks one which to use
			cli += " -m gemini-2.5-pro"
		}
		must(a.Rig, a.Command(t.Context(), "git", "init", "-q", project).Run()) // Codex wants a repository
		a.Write("flow.yaml", fmt.Sprintf(`{version: 1, name: n, swarm: {pattern: dag, timeoutMs: 60000},
  agents: [{name: a, cli: %q, preset: worker}],
  workflows: [{name: w, steps: [{name: s, agent: a, task: "-Say it's $(so)."}]}]}`, cli))
		a.model.Script(mockmodel.Step{Text: answer})
		if result := a.Run("workflow", "run", "flow.yaml", "--cwd", project); result.Code != 0 {
			t.Fatalf("%+v\n%s", result, a.Run("read", "s").Stdout)
		}
		if got := strings.TrimSpace(a.Must("workflow", "status", "--output", "s")); got != answer || a.submissions("-Say it's $(so).") != 1 {
			t.Errorf("it gave %q after %.600q", got, a.model.Requests())
		}
	})
}
