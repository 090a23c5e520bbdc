package agents

import (
	"slices"
	"strings"
	"testing"
)

// twins launches a second instance in the directory of a first, and tells each something of its own.
func (a *agent) twins() []*agent {
	a.T.Helper()
	// This comes first, because Gemini CLI deletes the empty conversations of others as it starts.
	a.send(a.secret(), "--wait=done")
	b := *a
	b.pane += "-2"
	b.launch(b.asking...)
	b.send(b.secret(), "--wait=done")
	return []*agent{a, &b}
}

func (a *agent) secret() string { return "Remember that you are <" + a.pane + ">" }

// recalls returns the secrets that are in the agent's conversation, as its model is given it.
func (a *agent) recalls() (secrets []string) {
	a.T.Helper()
	const question = "Who are you?"
	asked := a.submissions(question)
	a.send(question, "--wait=done")
	requests := a.model.Requests()
	if a.submissions(question) != asked+1 {
		a.T.Fatalf("%s did not ask its model", a.pane)
	}
	for _, text := range requests[len(requests)-1].Earlier {
		if text = asTyped(text); strings.HasPrefix(text, "Remember") {
			secrets = append(secrets, text)
		}
	}
	return secrets
}

func (a *agent) expectToRecall(after string, want ...string) {
	a.T.Helper()
	if got := a.recalls(); !slices.Equal(got, want) {
		a.T.Fatalf("after %s, %s recalls %q, want %q", after, a.pane, got, want)
	}
}

func TestTwoInOneDirectoryEachResumeTheirOwnConversation(t *testing.T) {
	forEachKind(t, func(_ *testing.T, a *agent) {
		a.launchHooked(a.asking...)
		both := a.twins()
		// The older goes first: the latest conversation in the directory is not its own.
		for _, twin := range both {
			twin.Must("restart", twin.pane)
			twin.expectToRecall("a restart", twin.secret())
		}
		a.Must("stop", "--yes")
		a.Must("resume")
		for _, twin := range both {
			twin.expectToRecall("a stop", twin.secret())
		}
		a.Must("restart", a.pane, "--fresh")
		a.expectToRecall("a fresh start")
	})
}

func TestWithoutInstalledHooksNoneResumesAnothersConversation(t *testing.T) {
	forEachKind(t, func(_ *testing.T, a *agent) {
		a.launch(a.asking...)
		a.twins()
		a.Must("restart", a.pane)
		a.expectToRecall("a restart", a.secret())
	})
}
