package agents

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"tiller/e2e/internal/mockmodel"
	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

// prompts are of two to forty lines, with what a composer might take for its own.
func prompts(count int) (list []string) {
	lines := []string{
		"  keep this indented line", "mind the \"quotes\", `ticks` and $HOME", "", "日本語, café and 👩‍💻", "1. Yes", "a path that ends in C:\\",
		strings.Repeat("a long line that has to wrap ", 6) + "twice", "> quoted", "Do you want to proceed? (y/n)",
	}
	for n := range count {
		prompt := []string{fmt.Sprintf("Task %d begins", n)}
		for i := range []int{0, 1, 2, 3, 8, 38}[n%6] {
			prompt = append(prompt, lines[(n+i)%len(lines)])
		}
		list = append(list, strings.Join(append(prompt, fmt.Sprintf("and task %d ends.", n)), "\n"))
	}
	return list
}

func TestTwentyPromptsGiveTwentyIntactSubmissions(t *testing.T) {
	forEachKind(t, func(t *testing.T, a *agent) {
		a.launch(a.asking...)
		list := prompts(20)
		for _, prompt := range list {
			a.send(prompt)
		}
		a.until("the last request", func() bool { return len(a.model.Requests()) >= len(list) })
		a.await("idle")
		requests := a.model.Requests()
		if len(requests) != len(list) {
			t.Fatalf("the model got %d requests", len(requests))
		}
		for i, prompt := range list {
			if n := a.submissions(prompt); n != 1 {
				t.Errorf("%q was submitted %d times; its request had %.2000q", prompt, n, requests[i].Texts)
			}
		}
	})
}

// askToTouch has the agent ask for permission to make a file.
func (a *agent) askToTouch(file string) {
	a.T.Helper()
	a.model.Script(mockmodel.Step{Text: "I need a file.", Call: a.shell("touch "+file, "Make the file")})
	a.send("Make " + file)
	if d := a.await("waiting").Dialog; d.Kind != "permission" || d.Subject == nil || *d.Subject != "touch "+file {
		a.T.Fatalf("the dialog is %+v", d)
	}
}

func TestApproveRunsTheCommandOnceAndDenyDoesNot(t *testing.T) {
	forEachAsker(t, func(t *testing.T, a *agent) {
		a.launch(a.asking...)
		a.askToTouch("approved")
		a.Must("approve", a.pane)
		a.until("the file", func() bool { return a.made("approved") })
		a.await("idle")

		// That it asks again shows that the approval was for one time.
		a.askToTouch("denied")
		a.Must("send", a.pane, "yes, go on")
		if now := a.Agent(a.pane); now.State != wire.Waiting || now.Queued != 1 {
			t.Fatalf("a prompt sent at the dialog left it %+v", now)
		}
		a.Must("deny", a.pane)
		a.until("the held prompt", func() bool { return a.submissions("yes, go on") == 1 })
		if a.await("idle"); a.made("denied") {
			t.Error("the denied command ran")
		}
	})
}

func (a *agent) hangOn(prompt string) {
	a.T.Helper()
	a.model.Script(mockmodel.Step{Hang: true})
	a.send(prompt)
	a.until("the model to be asked", a.model.Hanging)
	a.await("working")
}

func TestInterruptStopsTheTurnAndNotTheAgent(t *testing.T) {
	forEachKind(t, func(_ *testing.T, a *agent) {
		a.launch(a.asking...)
		a.hangOn("Think hard\nabout this")
		a.Must("interrupt", a.pane)
		a.until("the agent to hang up", func() bool { return !a.model.Hanging() })
		a.await("idle")
		a.send("Are you there?", "--wait=done")
		a.until("the next prompt, alone", func() bool { return a.submissions("Are you there?") == 1 })
	})
}

func TestSendWithInterruptReplacesTheTurn(t *testing.T) {
	forEachKind(t, func(_ *testing.T, a *agent) {
		a.launch(a.asking...)
		for i, old := range []string{"Think hard\nabout this", prompts(6)[5]} {
			a.hangOn(old)
			prompt := fmt.Sprintf("Stop, and do thing %d instead", i)
			a.send(prompt, "--interrupt")
			a.until("the new prompt, alone", func() bool { return a.submissions(prompt) == 1 && !a.model.Hanging() })
		}
	})
}

// expectAnswers checks that a script gets the answer to each of its own prompts.
func (a *agent) expectAnswers() {
	a.T.Helper()
	for i, answer := range []string{"The total is 42.", "Two things are wrong.\n\nThe tax is added twice."} {
		a.model.Script(
			mockmodel.Step{Text: "Let me look.", Call: a.running("cat README.md")("Read it")},
			mockmodel.Step{Text: answer, Delay: time.Duration(i) * 2 * time.Second},
		)
		a.send(fmt.Sprintf("Question %d:\nwhat do you find?", i), "--wait=done")
		if got := strings.TrimSpace(a.Must("read", a.pane, "--last")); got != answer {
			a.T.Errorf("read %q, want %q", got, answer)
		}
	}
	if !a.toldOf("A shop.") {
		a.T.Error("the command did not run")
	}
}

func TestAScriptReadsTheAnswerToItsOwnPrompt(t *testing.T) {
	forEachKind(t, func(_ *testing.T, a *agent) {
		a.launch(a.trusting...)
		a.expectAnswers()
	})
}

func TestAQuestionIsAnsweredByOptionOrInWords(t *testing.T) {
	forEachAsker(t, func(t *testing.T, a *agent) {
		a.launch(a.asking...)
		if a.kind == codex {
			a.send("/plan", "--wait=done") // it asks only in Plan mode
		}
		for _, answer := range [][]string{{"Postgres"}, {"--text", "plain files, 2 of them"}} {
			a.model.Script(mockmodel.Step{Call: a.ask("Which store should I use?", "SQLite", "Postgres")})
			a.send("Add a store")
			if d := a.await("waiting").Dialog; d.Kind != "question" || !strings.Contains(d.Question, "Which store") {
				t.Fatalf("the dialog is %+v", d)
			}
			a.Fails(5, "not a permission", "approve", a.pane)
			a.Must(append([]string{"answer", a.pane}, answer...)...)
			a.until("the model to get the answer", func() bool { return a.toldOf(answer[len(answer)-1]) })
			a.await("idle")
		}
	})
}

func TestAHalfTypedDraftHoldsTheQueue(t *testing.T) {
	forEachKind(t, func(t *testing.T, a *agent) {
		a.launch(a.asking...)
		a.Must("keys", a.pane, "-l", "my own half")
		a.Wait(a.pane, "--match", "my own half")
		a.Fails(3, "draft", "send", a.pane, "too impatient", "--wait", "--timeout", "2s")
		receipt := rig.JSON[[]wire.Prompt](a.Rig, "send", a.pane, "from the queue")[0]
		if receipt.Status != wire.Queued || !strings.Contains(*receipt.Reason, "draft") {
			t.Fatalf("the receipt is %+v", receipt)
		}
		a.Must("keys", a.pane, "Enter")
		a.until("both prompts, apart", func() bool { return a.submissions("my own half") == 1 && a.submissions("from the queue") == 1 })
	})
}
