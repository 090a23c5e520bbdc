package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

// storedRuns is the folder of the default workspace's runs.
const storedRuns = ".local/state/tiller/default/runs"

func expectRunDetail(r *rig.Rig, part string) {
	r.T.Helper()
	r.Until("the run to tell of "+part, func() (string, bool) {
		out := r.Run("workflow", "status", "--json").Stdout
		return out, strings.Contains(out, part)
	})
}

// obstruct makes a stored file impossible to write, even for root, until unblock is called.
func obstruct(r *rig.Rig, name string) (unblock func()) {
	path := r.Path(filepath.Join(storedRuns, name))
	os.Remove(path)
	if err := os.MkdirAll(filepath.Join(path, "full"), 0o700); err != nil {
		r.T.Fatal(err)
	}
	return func() {
		if err := os.RemoveAll(path); err != nil {
			r.T.Fatal(err)
		}
	}
}

func TestALostOutputIsNeverAnEmptyValue(t *testing.T) {
	r := start(t)
	flow{steps: shellStep("a", "echo sub") + shellStep("gate", "test -e go", "dependsOn: a") +
		shellStep("b", "echo build/{{steps.a.output}} >ran", "dependsOn: gate")}.write(r)
	r.Run("workflow", "run", "flow.yaml")
	r.Write("go", "")
	const output = storedRuns + "/1/1/output.json"
	whole := r.File(output)
	for _, damaged := range []string{"", "{}", `{"v":1}`, whole[:len(whole)/2], "missing"} {
		r.Write(output, damaged)
		if damaged == "missing" {
			os.Remove(r.Path(output))
		}
		if result := r.Run("workflow", "resume"); result.Code == 0 || exists(r.Path("ran")) {
			t.Fatalf("with %q it ran: %+v", damaged, result)
		}
		expectRunDetail(r, "the output of step a is lost")
	}
	r.Write(output, whole)
	r.Must("workflow", "resume")
	expectFile(r, "ran", "build/sub\n")
}

func TestAStepThatCannotBeSavedWaitsAndIsNotRunAgain(t *testing.T) {
	for file, told := range map[string]string{
		"1/1/result.json": "the result of a cannot be saved", "1/1/output.json": "the output of a cannot be saved", "1/run.json": "the run cannot be saved",
	} {
		t.Run(filepath.Base(file), func(t *testing.T) {
			r := start(t)
			flow{steps: shellStep("a", "echo a >>log; "+awaitFile("go")+"; echo kept", "retries: 2") +
				shellStep("b", "echo {{steps.a.output}} >>log", "dependsOn: a")}.write(r)
			r.Must("workflow", "run", "-d", "flow.yaml")
			expectFile(r, "log", "a\n")
			r.Until("the pane to be on record", func() (string, bool) { return "", runStatus(r).Steps[0].AgentID != nil })
			unblock := obstruct(r, file)
			r.Write("go", "")
			expectRunDetail(r, told)
			expectSteps(r, "running: a=running b=pending")
			unblock()
			r.Must("workflow", "status", "--follow")
			expectFile(r, "log", "a\nkept\n")
		})
	}
}

func TestAStepWhoseResultIsLostIsRunAgainOnlyByResume(t *testing.T) {
	r := start(t)
	flow{steps: shellStep("a", "echo a >>log; rm -rf "+storedRuns+"/1/1", "retries: 2")}.write(r)
	r.Run("workflow", "run", "flow.yaml")
	expectRunDetail(r, "may have done its work")
	expectFile(r, "log", "a\n")
	r.Must("workflow", "resume")
	expectFile(r, "log", "a\na\n")
}

func TestARunThatCannotBeSavedIsRefused(t *testing.T) {
	r := start(t)
	flow{steps: shellStep("a", "touch ran")}.write(r)
	r.Must("info")
	obstruct(r, "1/run.json")
	r.Fails(1, "nothing was started", "workflow", "run", "flow.yaml")
	if agents := rig.JSON[[]wire.Agent](r, "ls"); len(agents) > 0 || exists(r.Path("ran")) {
		t.Errorf("it started %+v", agents)
	}
}

func TestADamagedRunIsNamedAndNoEarlierOneIsResumedInItsPlace(t *testing.T) {
	r := start(t)
	flow{steps: shellStep("a", "echo a >>log; false")}.write(r)
	r.Run("workflow", "run", "flow.yaml")
	r.Run("workflow", "run", "flow.yaml")
	for _, damaged := range []string{"", `{"v":1,"id":2}`} {
		r.Write(storedRuns+"/2/run.json", damaged)
		r.Crash()
		r.Fails(1, "run 2 cannot be read", "workflow", "resume")
	}
	expectFile(r, "log", "a\na\n")
}
