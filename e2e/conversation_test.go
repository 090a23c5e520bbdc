package e2e

import (
	"bufio"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"tiller/e2e/internal/actor"
	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

// withScribes returns the user with stand-ins for the agents first on their PATH.
func withScribes(r *rig.Rig) *rig.Rig {
	r.Write("bin/keep", "")
	for _, name := range actor.Scribes {
		if err := os.Symlink(actorCommand(r)[0], r.Path("bin/"+name)); err != nil {
			r.T.Fatal(err)
		}
	}
	return r.With("PATH=" + r.Path("bin") + ":" + os.Getenv("PATH"))
}

// tell returns the answer in the prompt's receipt.
func tell(r *rig.Rig, name, prompt string) string {
	r.T.Helper()
	return *rig.JSON[[]wire.Prompt](r, "send", name, prompt, "--wait=done")[0].Answer
}

func expectPrompts(r *rig.Rig, name string, want ...string) {
	r.T.Helper()
	r.Until(fmt.Sprintf("%s to have the turns %q in its transcript", name, want), func() (string, bool) {
		var got []string
		for _, turn := range rig.JSON[[]wire.Turn](r, "turns", name) {
			got = append(got, turn.Prompt)
		}
		return fmt.Sprintf("%q", got), slices.Equal(got, want) && slices.Contains(r.Agent(name).Signals, wire.SignalTranscript)
	}, "explain "+name)
}

func expectReplies(r *rig.Rig, replies int64, args ...string) wire.Spending {
	r.T.Helper()
	s := rig.JSON[wire.Spending](r, "usage", args...)
	if s.Total.InputTokens != replies*actor.ReplyInput || s.Total.OutputTokens != replies*actor.ReplyOutput {
		r.T.Fatalf("want the tokens of %d replies, got %+v", replies, s)
	}
	return s
}

func TestTwoAgentsInOneDirectoryKeepTheirOwnConversations(t *testing.T) {
	for _, agent := range actor.Scribes {
		t.Run(agent, func(t *testing.T) {
			r := withScribes(start(t))
			r.Must("new", "a", "--", agent)
			r.Must("new", "b", "--", agent)
			if got := tell(r, "a", "long one"); got != actor.LongAnswer || r.Must("read", "a", "--last") != got+"\n" {
				t.Fatalf("the answer is %q", got)
			}
			r.Must("send", "a", "/clear", "--wait=done")
			r.Must("send", "all", "the same", "--wait=done")
			r.Crash()
			tell(r, "a", "ask a")
			expectPrompts(r, "a", "the same", "ask a")
			expectPrompts(r, "b", "the same")
			if a := r.Agent("a"); *a.Task != "ask a" || *a.Doing != "Shall I go on?" || !*a.Asks || a.Usage.InputTokens != 3*actor.ReplyInput {
				t.Errorf("ls has %s", r.Must("ls", "a", "--json"))
			}

			r.Must("rm", "b")
			r.Must("restart", "a")
			tell(r, "a", "again")
			expectPrompts(r, "a", "the same", "ask a", "again")
			expectReplies(r, 4, "a")
			r.Must("stop", "--yes")
			expectReplies(r, 5)
		})
	}
}

func TestAPromptThatFitsTwoConversationsPairsNeither(t *testing.T) {
	r := withScribes(start(t))
	// Behind a script, nothing names a Gemini's conversation.
	r.Write("run", "gemini\n")
	for _, name := range []string{"a", "b"} {
		r.Must("new", name, "--profile", "gemini", "--", "sh", "run")
		r.Wait(name, "--for", "idle")
	}
	r.Must("send", "all", "long for both", "--wait=done")
	result := r.Run("read", "a", "--last")
	expectText(t, result.Stderr+r.Must("explain", "a"), "only the end of the answer", "no transcript: the same prompt went to several")
	if e := rig.JSON[wire.Explanation](r, "explain", "b"); e.Conversation != nil || !strings.HasSuffix(result.Stdout, "And it goes on.\n") {
		t.Errorf("b is paired with %+v, and a has answered %q", e.Conversation, result.Stdout)
	}
	r.Must("keys", "b", "-l", "by hand", "Enter")
	time.Sleep(400 * time.Millisecond) // an Enter that comes sooner only adds a row
	r.Must("keys", "b", "Enter")
	expectPrompts(r, "b", "long for both", "by hand")
}

func TestAnAgentInAShellIsReadFromItsOwnStoreUntilTheShellGoesOn(t *testing.T) {
	r := withScribes(start(t))
	r.Must("new", "s", "--", "sh")
	r.Must("send", "s", "CLAUDE_CONFIG_DIR=elsewhere claude", "--wait")
	r.Wait("s", "--match", "for shortcuts")
	tell(r, "s", "long one")
	if got := rig.JSON[wire.LastAnswer](r, "read", "s", "--last"); got.Text != actor.LongAnswer || got.Source != wire.SourceTranscript {
		t.Errorf("got %+v", got)
	}
	tell(r, "s", "secret one")
	r.Until("a note", func() (string, bool) {
		out := r.Must("explain", "s")
		return out, strings.Contains(out, "its transcript lacks the last prompt")
	})
	if got := rig.JSON[wire.LastAnswer](r, "read", "s", "--last"); got.Text != "Noted." || got.Source != wire.SourceScreen {
		t.Errorf("of a turn that is not in the transcript, got %+v", got)
	}
	r.Must("send", "s", "/exit", "--wait=done")
	r.Until("the shell", func() (string, bool) { return "", r.Agent("s").Profile == "shell" })
	r.Must("keys", "s", "-l", "echo mine", "Enter")
	r.Until("the shell's own answer", func() (string, bool) {
		got := r.Must("read", "s", "--last")
		return got, got == "mine\n" && r.Agent("s").Task == nil
	})
}

func TestALoopThatOnlyTheTranscriptShowsIsCaught(t *testing.T) {
	for _, recording := range []bool{true, false} {
		t.Run(fmt.Sprint("recording ", recording), func(t *testing.T) {
			r := withScribes(start(t))
			r.Configure(fmt.Sprint("[recording]\nenabled = ", recording))
			r.Must("new", "a", "--prompt", "fail now", "--", "claude")
			r.Wait("a", "--for", "stuck")
			r.Until("the running call", func() (string, bool) {
				doing := r.Agent("a").Doing
				return "", doing != nil && *doing == "make unseen"
			})
			if evidence := r.Agent("a").Stuck.Evidence; strings.Contains(evidence, "make unseen") != recording {
				t.Errorf("the evidence is %q", evidence)
			}
			r.Must("upgrade") // which writes all that there is to write
			for _, dir := range []string{r.Path(".local"), filepath.Dir(r.Status().Socket)} {
				_ = filepath.WalkDir(dir, func(path string, e fs.DirEntry, _ error) error { // files may go meanwhile
					if recording || e == nil || !e.Type().IsRegular() || strings.Contains(path, "/bin/") {
						return nil
					}
					if data, _ := os.ReadFile(path); strings.Contains(string(data), "rule unseen") || strings.Contains(string(data), "make unseen") {
						t.Errorf("%s has text of the transcript", path)
					}
					return nil
				})
			}
		})
	}
}

func TestUsageIsPricedOnlyByTheSettingsAndAddsUpOverHosts(t *testing.T) {
	r, far, _ := twoMachines(t)
	r = withScribes(r)
	withScribes(far)
	r.Must("new", "a", "--", "gemini")
	r.Must("new", "box/b", "--", far.Path("bin/codex"))
	r.Must("send", "all", "long one", "--wait=done")
	if s := expectReplies(r, 2); s.Total.CostUSD != nil || s.Agents[1].Name != "box/b" || s.Limits[0].Agent != "box/b" {
		t.Errorf("with no prices: %+v", s)
	}
	if turns := rig.JSON[[]wire.Turn](r, "turns", "box/b"); *turns[0].Answer != actor.LongAnswer {
		t.Errorf("the turns are %+v", turns)
	}
	far.Configure("[models.M-1.5]\ninput = 20\noutput = 200\ncontext_window = 1100")
	r.Until("the prices", func() (string, bool) {
		out := r.Must("usage")
		return out, strings.Contains(out, "$0.03 ") && strings.Contains(out, "$0.03+") && strings.Contains(out, "91%, nearly full")
	})
	expectText(t, r.Must("usage"), "box/b: 12% of codex's limit for 5h")
	expectReplies(r, 0, "--since", "2999-01-01")
	r.Fails(4, "no agent named", "usage", "c")
}

func TestAStatusLineGivesTheCostAndRunsTheUsersOwn(t *testing.T) {
	r := withScribes(start(t))
	r.Write(".claude/settings.json", `{"statusLine":{"type":"command","command":"echo mine; wc -l"}}`)
	r.Must("new", "a", "--", "claude")
	tell(r, "a", "hello")
	e := rig.JSON[wire.Explanation](r, "explain", "a")
	r.Until("the cost", func() (string, bool) {
		payload := fmt.Sprintf(`{"session_id":%q,"cost":{"total_cost_usd":0.25},"context_window":{"context_window_size":4000}}`+"\n", e.Conversation.ID)
		if got := r.With("TILLER_AGENT_ID="+e.ID).Pipe(payload, "hook", "status-line"); !slices.Equal(strings.Fields(got.Stdout), []string{"mine", "1"}) {
			t.Fatalf("the status line is %+v", got)
		}
		out := r.Must("usage")
		return out, strings.Contains(out, "$0.25  25%")
	})
}

func TestAWorkflowStepsOutputIsTheWholeAnswer(t *testing.T) {
	r := withScribes(start(t))
	flow{top: "agents: [{name: dev, cli: claude}]", steps: `
	- {name: says, agent: dev, task: long one, verification: {type: output_contains, value: It begins here.}}`}.write(r)
	r.Must("workflow", "run", "flow.yaml")
}

func TestACodexTooOldToLeaveItsDaemonStillStarts(t *testing.T) {
	r := withScribes(start(t))
	r.Must("new", "a", "--env", "OLD=1", "--prompt", "hello", "--", "codex")
	expectPrompts(r, "a", "hello")
}

// longConversation writes a Claude Code's transcript of about so many bytes, and returns its id and its number of turns.
func longConversation(r *rig.Rig, size int) (id string, turns int) {
	id = "7ee6fb5e-4aa7-4991-8ade-de590c6d1b05"
	r.Write(".claude/projects/p/"+id+".jsonl", "")
	file, err := os.Create(r.Path(".claude/projects/p/" + id + ".jsonl"))
	if err != nil {
		r.T.Fatal(err)
	}
	defer file.Close()
	out, text := bufio.NewWriter(file), strings.Repeat("A line of the shop's code.\\n", 400)
	for written := 0; written < size; {
		turns++
		n, _ := fmt.Fprintf(out, `{"type":"user","message":{"content":"task %[1]d"}}
{"type":"assistant","message":{"content":[{"type":"tool_use","id":"c%[1]d","name":"Write","input":{"file_path":"/a","content":"%[2]s"}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"c%[1]d","content":"%[2]s"}]}}
{"type":"assistant","message":{"id":"m%[1]d","stop_reason":"end_turn","content":[{"type":"text","text":"%[2]s"}],"usage":{"input_tokens":1000,"output_tokens":50}}}
`, turns, text) // Flush tells of a failure
		written += n
	}
	if err := out.Flush(); err != nil {
		r.T.Fatal(err)
	}
	return id, turns
}

func TestAConversationLongerThanMemoryHoldsIsReadInPages(t *testing.T) {
	r := withScribes(start(t))
	id, count := longConversation(r, 2<<20)
	r.Must("new", "a", "--", "claude", "--resume", id)
	r.Wait("a", "--for", "idle")
	turns := rig.JSON[[]wire.Turn](r, "turns", "a")
	for i := range count {
		if turn := turns[i]; turn.Prompt != fmt.Sprint("task ", i+1) || len(*turn.Answer) < 10_000 || turn.Files[0] != "/a" {
			t.Fatalf("turn %d is %.200v", i+1, turn)
		}
	}
	expectReplies(r, int64(count))

	c := dialServer(r)
	var parts []wire.Part
	pages := 0
	for read, more := (wire.ReadConversation{Target: wire.Target{Name: "a"}}), true; more; pages++ {
		page, err := c.Conversation(t.Context(), read)
		if err != nil {
			t.Fatal(err)
		}
		parts, more, read.Before = append(page.Entries, parts...), page.More, page.Entries[0].N
	}
	if call := parts[1].Call; pages < 2 || len(parts) != 3*count || strings.Count(call.Input, "\n+A line") != 400 || call.Outcome != "done" {
		t.Errorf("%d pages have %d entries of %d turns; the first call is %.200v", pages, len(parts), count, call)
	}
}
