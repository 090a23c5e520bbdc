package agents

import (
	"slices"
	"strings"
	"testing"

	"tiller/e2e/internal/mockmodel"
	"tiller/e2e/internal/rig"
)

// withRepository is start with a repository in the project's folder.
func withRepository(t *testing.T) *rig.Rig {
	r := start(t).With("GIT_CONFIG_NOSYSTEM=1")
	r.Write(".gitconfig", "[user]\nname = t\nemail = t@example.com\n")
	r.Write(project+"/cart.txt", "empty\n")
	must(r, r.Command(t.Context(), "sh", "-c", "cd "+project+" && git init -b main && git add . && git commit -m start").Run())
	return r
}

func TestTheWorkOfClaudeCodeAndCodexIsLandedByKeysAlone(t *testing.T) {
	r := withRepository(t)

	// Codex's settings name one model, so it runs once. Claude Code finds its own by a variable.
	agents := []*agent{configure(r, claude), configure(r, codex), configure(r, claude)}
	turns := [][]string{{rig.StoryFirst}, {rig.StorySecond, rig.StoryResolve}, {rig.StoryThird, rig.StoryFix}}
	for i, a := range agents {
		a.pane = []string{"one", "two", "three"}[i]
		var steps []mockmodel.Step
		for _, command := range turns[i] {
			steps = append(steps, mockmodel.Step{Call: a.running(command)("Edit")}, mockmodel.Step{Text: "It is done."})
		}
		a.model.Script(steps...)
		a.Must(slices.Concat([]string{"new", a.pane, "--worktree", "--cwd", project, "--check", rig.StoryCheck, "--", a.name}, a.trusting)...)
		t.Cleanup(func() {
			if t.Failed() {
				t.Log(a.describe())
			}
		})
		a.await("idle")
		a.send("Do your part", "--wait=done")
	}
	r.LandingStory(120, 40, "one", "two", "three")

	if got := r.File(project+"/cart.txt") + r.File(project+"/notes.txt"); got != "both\ngood one\nfine\ngood two\n" {
		t.Errorf("main has %q", got)
	}
	for i, want := range map[int][]string{1: {"conflicts with main in cart.txt"}, 2: {"notes.txt:1", "Make this one good.", "notes.txt:3", "And this one."}} {
		var told string
		for _, request := range agents[i].model.Requests() {
			told += strings.Join(request.Texts, "\n")
		}
		for _, words := range want {
			if n := strings.Count(told, words); n != 1 {
				t.Errorf("the model of %s was told %q %d times", agents[i].pane, words, n)
			}
		}
	}
}
