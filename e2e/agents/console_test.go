package agents

import (
	"fmt"
	"testing"
	"time"

	"tiller/e2e/internal/mockmodel"
	"tiller/e2e/internal/rig"
)

func TestAnOperatorWorksWithClaudeCodeAndCodexSideBySide(t *testing.T) {
	left := configure(start(t), claude)
	right := configure(left.Rig, codex)
	both := []*agent{left, right}
	term := left.Console(200, 45)
	for _, a := range both {
		a.launch(a.asking...)
	}
	_, row := term.Find("1 claude")
	if _, other := term.Find("2 codex"); other != row {
		t.Fatalf("the panes are not side by side:\n%s", term.Text())
	}

	for i, a := range both {
		a.model.Script(
			mockmodel.Step{Text: "I need a file.", Call: a.shell("touch by-"+a.name, "Make the file")},
			mockmodel.Step{Text: "The file of " + a.name + " is made."},
		)
		term.Type(fmt.Sprint(rig.Prefix, i+1))
		a.typeAt(term, "Make a file, "+a.name)
		a.await("waiting")
	}
	term.Expect("touch by-claude", "touch by-codex")
	term.ExpectStatus("◆2")

	// One is answered in its pane, with the agent's own key.
	term.Type("y")
	term.Expect("The file of codex is made.")
	pids := []int{left.Agent(left.pane).PID, right.Agent(right.pane).PID}
	term.Detach()
	if left.made("by-claude") || !right.made("by-codex") {
		t.Fatal("the key did not go to the focused agent alone")
	}

	// The other is still asking when the operator returns.
	term = left.Console(200, 45, "attach")
	term.Expect("touch by-claude", "The file of codex is made.")
	term.Type(rig.Prefix + "a")
	term.Expect("┏ 1 claude")
	term.Type("1")
	term.Expect("The file of claude is made.")
	for i, a := range both {
		a.await("idle")
		term.Type(fmt.Sprint(rig.Prefix, i+1))
		a.typeAt(term, "Thank you, "+a.name)
		if a.Agent(a.pane).PID != pids[i] || !a.made("by-"+a.name) {
			t.Errorf("%s was replaced, or did not make its file", a.name)
		}
	}
}

// typeAt types a prompt into the focused pane, and presses Enter on seeing it as a person would.
func (a *agent) typeAt(term *rig.Terminal, prompt string) {
	a.T.Helper()
	term.Type(prompt)
	term.Expect(prompt)
	time.Sleep(300 * time.Millisecond) // the pause is the input: Codex takes a quicker Enter for a part of a paste
	term.Type("\r")
	a.until("the typed prompt", func() bool { return a.submissions(prompt) == 1 })
}
