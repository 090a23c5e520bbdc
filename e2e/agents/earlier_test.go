package agents

import (
	"testing"

	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

func TestAnEarlierConversationIsListedContinuedAndForked(t *testing.T) {
	forEachKind(t, func(t *testing.T, a *agent) {
		a.launch(a.asking...)
		secret := a.secret()
		a.send(secret, "--wait=done")
		a.expectTurns("its start", secret)
		list := rig.JSON[[]wire.Earlier](a.Rig, "conversations", "--cwd", project)
		if len(list) != 1 || list[0].Profile != a.name || list[0].Title == "" {
			t.Fatalf("the project has %+v", list)
		}
		resume := append([]string{"new", "--cwd", project, "--resume", list[0].ID, "--", a.name}, a.asking...)
		a.Fails(5, "open in "+a.pane, resume...)
		a.Must("rm", a.pane)
		a.Must(resume...)
		a.expectToRecall("new --resume", secret)

		const own, question = "Remember that you are a fork", "Who are you?"
		fork := *a
		fork.pane = "fork"
		a.Must("fork", a.pane, fork.pane)
		defer func() {
			if t.Failed() {
				t.Log(fork.describe())
			}
		}()
		fork.send(own, "--wait=done")
		fork.Must("restart", fork.pane)
		fork.expectToRecall("a restart of the fork", secret, own)
		a.expectTurns("a fork", secret, question)
	})
}
