package agents

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"tiller/e2e/internal/mockmodel"
	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

// What the mock model reports of each reply.
const replyInput, replyOutput = 900, 30

func (a *agent) prompts() (prompts []string) {
	for _, turn := range rig.JSON[[]wire.Turn](a.Rig, "turns", a.pane) {
		prompts = append(prompts, turn.Prompt)
	}
	return prompts
}

// expectTurns waits until the agent's transcript has exactly these prompts.
func (a *agent) expectTurns(after string, want ...string) {
	a.T.Helper()
	a.Until(fmt.Sprintf("%s to have the turns %q after %s", a.pane, want, after), func() (string, bool) {
		got, signals := a.prompts(), a.Agent(a.pane).Signals
		return fmt.Sprintf("%q from %v", got, signals), slices.Equal(got, want) && slices.Contains(signals, wire.SignalTranscript)
	})
}

// expectTokens compares what all agents have spent with what the model has reported.
func (a *agent) expectTokens() {
	a.T.Helper()
	replies := int64(len(a.model.Requests()))
	a.Until(fmt.Sprintf("the tokens of %d replies", replies), func() (string, bool) {
		total := rig.JSON[wire.Spending](a.Rig, "usage").Total
		return a.Run("usage").Stdout, total.InputTokens == replies*replyInput && total.OutputTokens == replies*replyOutput
	})
}

// enter types a line as the operator would.
func (a *agent) enter(line string) {
	a.T.Helper()
	a.Must("keys", a.pane, "--literal", line)
	a.Wait(a.pane, "--match", line)
	a.Must("keys", a.pane, "End", "Enter") // Codex takes an Enter right after a burst of text for a part of a paste
}

// withoutDaemonFlag leaves it to tiller to keep Codex out of its daemon.
func withoutDaemonFlag(flags []string) []string {
	return slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return flag == "--no-daemon" })
}

func TestATranscriptGivesWholeAnswersTurnsAndTokens(t *testing.T) {
	var paragraphs []string
	for n := range 60 {
		paragraphs = append(paragraphs, fmt.Sprintf("Paragraph %d says **one more thing** about the shop, at enough length to fill most of a row.", n+1))
	}
	long := strings.Join(paragraphs, "\n\n")
	forEachKind(t, func(t *testing.T, a *agent) {
		a.launch(withoutDaemonFlag(a.trusting)...)
		a.model.Script(mockmodel.Step{Text: "Let me look.", Call: a.running("cat none.txt")("Look")}, mockmodel.Step{Text: long})
		const first = "Tell me all.\nLeave\nnothing\nat all\nout."
		receipt := rig.JSON[[]wire.Prompt](a.Rig, "send", a.pane, first, "--wait=done")[0]
		if receipt.Answer == nil || *receipt.Answer != long || a.Must("read", a.pane, "--last") != long+"\n" {
			t.Fatalf("the receipt is %+v, and read --last gives %.300q", receipt, a.Must("read", a.pane, "--last"))
		}

		a.model.Script(mockmodel.Step{Text: "Shall I go on?"})
		a.enter("Is that all")
		a.expectTurns("a prompt by hand", first, "Is that all")
		a.until("it to ask", func() bool { asks := a.Agent(a.pane).Asks; return asks != nil && *asks })
		a.expectTokens()
		info, turn := a.Agent(a.pane), rig.JSON[[]wire.Turn](a.Rig, "turns", a.pane)[0]
		if *info.Task != "Is that all" || *info.Doing != "Shall I go on?" || *info.Usage.ContextTokens != replyInput {
			t.Errorf("ls has %s", a.Must("ls", "--json"))
		}
		if turn.Calls != 1 || turn.FailedCalls != 1 || turn.Usage.InputTokens != 2*replyInput {
			t.Errorf("the first turn is %s", a.Must("turns", a.pane))
		}
	})
}

func TestTwoInOneDirectoryAreNeverConfused(t *testing.T) {
	forEachKind(t, func(_ *testing.T, a *agent) {
		a.launch(withoutDaemonFlag(a.asking)...)
		b := a.twins()[1]
		a.expectTurns("its start", a.secret())
		b.expectTurns("its start", b.secret())

		leave := "/clear"
		if a.kind == codex || a.kind == opencode || a.kind == pi {
			leave = "/new"
		}
		const anew, question = "Remember that you are new", "Who are you?"
		a.send(leave, "--wait=done")
		a.send(anew, "--wait=done")
		b.send("Go on", "--wait=done")
		a.expectTurns(leave, anew)
		b.expectTurns("the other's "+leave, b.secret(), "Go on")

		a.Crash()
		a.expectTurns("a crash", anew)
		b.expectTurns("a crash", b.secret(), "Go on")

		a.Must("rm", b.pane) // its conversation is the latest in the directory
		a.Must("restart", a.pane)
		a.expectToRecall("a restart", anew)
		a.expectTurns("a restart", anew, question)
		a.expectTokens()
	})
}

func TestAnAgentIsFoundBehindAScriptInAShell(t *testing.T) {
	forEachKind(t, func(_ *testing.T, a *agent) {
		// Only the agent's own environment says where its store is.
		a.Write("run.sh", fmt.Sprintf("XDG_DATA_HOME=%s %s %s\necho ended\n", a.Path("data"), a.name, strings.Join(a.asking, " ")))
		a.spawn("bash", "--norc")
		a.send("sh ../run.sh")
		a.until("its composer", func() bool {
			return strings.Contains(a.Must("explain", a.pane), "conversation") && a.Agent(a.pane).State != wire.Working && a.showsComposer()
		})
		a.enter("Hello there")
		a.expectTurns("a prompt by hand", "Hello there")
		a.expectTokens()
	})
}

func (a *agent) showsComposer() bool {
	screen := a.Must("read", a.pane)
	return slices.ContainsFunc([]string{"❯", "Ask Codex", "Type your message", "Ask anything", "(auto)", "/ commands"}, func(mark string) bool { return strings.Contains(screen, mark) })
}

func TestClaudeCodesCostComesByItsStatusLineAndTheUsersOwnStillShows(t *testing.T) {
	a := configure(start(t), claude)
	a.Write(".claude/settings.json", `{"statusLine":{"type":"command","command":"tee \"$HOME/status.json\" >/dev/null; echo my own line"}}`)
	a.launch(a.asking...)
	// figure is what the user's own command was last told.
	figure := func() (dollars float64) {
		text, _ := os.ReadFile(a.Path("status.json"))
		_, rest, _ := strings.Cut(string(text), `"total_cost_usd":`)
		_, _ = fmt.Sscanf(rest, "%g", &dollars) // it is 0 while the file is being written
		return dollars
	}
	expectCost := func(before, above float64) (now float64) {
		t.Helper()
		a.send("Go on", "--wait=done")
		a.Until("its own figure", func() (string, bool) {
			u := a.Agent(a.pane).Usage
			now = figure()
			known := u != nil && u.CostUSD != nil && u.ContextWindow != nil
			return fmt.Sprint(before, now, a.Run("usage", "--json").Stdout), known && now > above && math.Abs(*u.CostUSD-before-now) < 1e-6
		})
		return now
	}
	first := expectCost(0, 0)
	a.Wait(a.pane, "--match", "my own line")
	a.Must("restart", a.pane)
	second := expectCost(0, first)
	a.send("/clear", "--wait=done")
	third := expectCost(second, 0)
	if turn := rig.JSON[[]wire.Turn](a.Rig, "turns", a.pane)[0]; turn.Usage.CostUSD == nil {
		t.Errorf("the turn has no cost: %s", a.Must("turns", a.pane))
	}

	fork := *a
	fork.pane = "fork"
	fork.launch(append([]string{"--resume", rig.JSON[wire.Explanation](a.Rig, "explain", a.pane).Conversation.ID, "--fork-session"}, a.asking...)...)
	fork.send("Go on", "--wait=done")
	a.expectTokens()
	a.Until("the fork to have paid for one reply", func() (string, bool) {
		u := fork.Agent(fork.pane).Usage
		return fmt.Sprint(third, a.Must("usage", "--json")), u.CostUSD != nil && *u.CostUSD > 0 && *u.CostUSD <= third+1e-6
	})
}

func TestClaudeCodesOwnStatusLineIsFoundFromASubfolderAndAWorktree(t *testing.T) {
	for _, through := range []bool{false, true} {
		a := configure(start(t), claude)
		a.Configure(fmt.Sprint("[launch]\nstatus_line = ", through))
		a.Write(project+"/.claude/settings.local.json", `{"statusLine":{"type":"command","command":"echo my local line"}}`)
		a.Write(project+"/sub/keep", "")
		const script = "cd " + project + " && git init -q && git -c user.name=a -c user.email=a@b commit -q --allow-empty -m a && git worktree add -q ../tree"
		must(a.Rig, a.Command(t.Context(), "sh", "-c", script).Run())
		for i, dir := range []string{project + "/sub", "tree"} {
			t.Log("in", dir, "and through tiller:", through)
			a.Must("new", fmt.Sprint("a", i), "--cwd", dir, "--", "claude")
			a.Wait(fmt.Sprint("a", i), "--match", "my local line")
		}
	}
}
