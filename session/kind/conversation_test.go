package kind_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/shell"

	"tiller/session/kind"
)

const otherID = "0198aaaa-bbbb-cccc-dddd-eeeeeeeeeeee"

// words splits a line as a shell would. OTHER stands for an id, and HERE for a directory.
func words(t *testing.T, line, dir string) []string {
	t.Helper()
	argv, err := shell.Fields(strings.NewReplacer("OTHER", otherID, "HERE", dir).Replace(line), nil)
	if err != nil {
		t.Fatal(err)
	}
	return argv
}

type againCase struct{ first, want, note string }

// expectAgain takes NEW in a command for the id that the plan has made up.
func expectAgain(t *testing.T, past kind.Past, cases []againCase) {
	t.Helper()
	for _, c := range cases {
		p := kind.Again(words(t, c.first, past.Dir), past)
		want, notes := words(t, strings.ReplaceAll(c.want, "NEW", p.Conversation.ID), past.Dir), strings.Join(p.Notes, "; ")
		if !slices.Equal(p.Argv, want) || !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%s goes on as %q with the notes %q, want %q and %q", c.first, p.Argv, notes, want, c.note)
		}
	}
}

var own = kind.Conversation{ID: "id", Begun: true}

func TestAConversationThatWeNameIsTheOneResumed(t *testing.T) {
	for _, command := range []string{"claude --verbose", "gemini -m large"} {
		argv := strings.Fields(command)
		first, c := kind.First(argv)
		if want := slices.Insert(slices.Clone(argv), 1, "--session-id", c.ID); !kind.ValidID(c.ID) || !slices.Equal(first, want) {
			t.Errorf("%s starts as %q", command, first)
		}
		again := kind.Again(argv, kind.Past{Conversation: c})
		if want := slices.Insert(slices.Clone(argv), 1, "--resume", c.ID); again.Outcome != kind.Same || !slices.Equal(again.Argv, want) {
			t.Errorf("%s goes on as %+v", command, again)
		}
		if kind.Again(argv, kind.Past{Conversation: c, Fresh: true}).Conversation.ID == c.ID {
			t.Errorf("%s has the same conversation when fresh", command)
		}
	}
	if first, _ := kind.First([]string{"gemini", "--session-file", "a.json"}); len(first) != 3 {
		t.Errorf("Gemini CLI refuses %q", first)
	}
}

func TestAFirstPromptIsNotGivenAgain(t *testing.T) {
	expectAgain(t, kind.Past{Conversation: own}, []againCase{
		{"claude --model large 'fix the cart'", "claude --resume id --model large", ""},
		{"claude --model large deploy --verbose", "claude --resume id --model large --verbose", ""},
		{"claude --strict-mcp-config /release", "claude --resume id --strict-mcp-config", ""},
		{"claude --no-chrome 删除", "claude --resume id --no-chrome", ""},
		{"claude --effort=high 'run migrate()'", "claude --resume id --effort=high", ""},
		{"claude --allowedTools 'Bash(git log)' Edit -- -x", "claude --resume id --allowedTools 'Bash(git log)' Edit", ""},
		{"claude --append-system-prompt '-p is short' '- a list'", "claude --resume id --append-system-prompt '-p is short'", ""},
		{"claude -r OTHER next", "claude --resume id", ""},
		{"claude -cd api next", "claude --resume id -d api", ""},
		{"claude --novel go --other=1 --last", "claude --resume id --other=1 --last", "--novel and the word after it were left out"},
		{"nice claude go", "nice claude --resume id", ""},
		{"codex 'fix the cart'", "codex resume id", ""},
		{"codex --profile review go", "codex --profile review resume id", ""},
		{"codex go -i a.png b.png -mlarge", "codex -mlarge resume id", ""},
		{"codex --search --image=a.png go", "codex --search resume id", ""},
		{"codex resume --oss OTHER next", "codex --oss resume id", ""},
		{"codex fork --last next", "codex resume id", ""},
		{"codex -- exec", "codex resume id", ""},
		{"gemini -i 'fix the cart' -y", "gemini --resume id -y", ""},
		{"gemini -yi go", "gemini --resume id -y", ""},
		{"gemini -e one fix the cart", "gemini --resume id -e one", ""},
		{"gemini --yolo false go", "gemini --resume id --yolo false", ""},
		{"gemini --session-file a.json", "gemini --resume id", ""},
		{"opencode shop --prompt='fix the cart'", "opencode --session id shop", ""},
		{"opencode --agent run --prompt go --novel x", "opencode --session id --agent run --novel x", ""},
		{"pi -xt bash -ne @plan.md go -n cart", "pi --session-id id -xt bash -ne -n cart", ""},
		{"pi --session OTHER -t read go", "pi --session-id id -t read", ""},
		{"npx @earendil-works/pi-coding-agent@1 -c", "npx @earendil-works/pi-coding-agent@1 --session-id id", ""},
		{"qwen -i 'fix the cart' --allowed-tools a b -y", "qwen --resume id --allowed-tools a b -y", ""},
		{"node --expose-gc /x/@qwen-code/qwen-code/cli.js -c", "node --expose-gc /x/@qwen-code/qwen-code/cli.js --resume id", ""},
		{"copilot --allow-tool write shell -i go --resume=OTHER", "copilot --session-id id --allow-tool write shell", ""},
		{"npx -y @github/copilot --continue --yolo", "npx -y @github/copilot --session-id id --yolo", ""},
	})
	expectAgain(t, kind.Past{Conversation: own, Fresh: true}, []againCase{
		{"claude -c go", "claude --session-id NEW", ""},
		{"codex resume OTHER go", "codex", ""},
	})
}

func TestABareWordIsATaskOnlyForQwenCode(t *testing.T) {
	for line, want := range map[string]bool{
		"qwen fix it": true, "qwen -m large": false, "qwen -i fix it": false, "qwen mcp list": false, "qwen -p go": true,
		"pi fix it": false, "pi -p go": true, "copilot -i go": false, "copilot -p go": true,
	} {
		argv := strings.Fields(line)
		if first, _ := kind.First(argv); kind.IsOneShot(argv) != want || want && !slices.Equal(first, argv) {
			t.Errorf("%s: one-shot %v, and it starts as %q", line, kind.IsOneShot(argv), first)
		}
	}
}

func TestTheIDThatAnAgentPrintsAsItExitsIsRead(t *testing.T) {
	for _, printed := range []string{"pi --session ", "qwen --resume ", "copilot --resume="} {
		if got := kind.Conversing(strings.Fields(printed)[:1]).PrintedID("Resume  " + printed + otherID); got != otherID {
			t.Errorf("%s gives %q", printed, got)
		}
	}
}

func TestAnAgentWithNoOptionToForkIsRefused(t *testing.T) {
	_, err := kind.Fork([]string{"copilot"}, kind.Transcript{ID: otherID, Path: "/a"}, kind.Past{})
	if err == nil || !strings.Contains(err.Error(), "no option") {
		t.Errorf("got %v", err)
	}
}

func TestAConversationIsOpenedOnlyByItsID(t *testing.T) {
	expectAgain(t, kind.Past{Conversation: kind.Conversation{Begun: true}}, []againCase{
		{"codex go", "codex", "first prompt was not given again"},
		{"codex resume --last", "codex", "new conversation"},
		{"codex fork OTHER", "codex", "new conversation"},
		{"claude --continue", "claude --session-id NEW", "new conversation"},
		{"gemini -r 5", "gemini --session-id NEW", "new conversation"},
		{"opencode -c", "opencode", "new conversation"},
		{"codex resume OTHER go", "codex resume OTHER", ""},
		{"amp go", "amp go", "as it stands"},
	})
	for _, c := range []kind.Conversation{{Left: true}, {ID: "--yolo"}, {ID: "../x"}} {
		expectAgain(t, kind.Past{Conversation: c}, []againCase{{"codex resume OTHER", "codex", "new conversation"}})
	}
	expectAgain(t, kind.Past{Conversation: own, Lost: true}, []againCase{{"codex", "codex", "no longer finds"}})
	// A fork in which nothing was said is made again, and is never taken for the original.
	for _, c := range []kind.Conversation{{}, {ID: "empty"}, {ID: otherID, Begun: true}} {
		expectAgain(t, kind.Past{Conversation: c}, []againCase{{"claude -r OTHER --fork-session", "claude -r OTHER --fork-session", "new copy"}})
	}
	expectAgain(t, kind.Past{}, []againCase{
		{"gemini --session-file a.json", "gemini --session-file a.json", "new copy"},
		{"codex fork --last", "codex", "new conversation"},
		{"codex fork", "codex", "new conversation"},
	})
}

func TestALaterRunStartsInTheWorktreeThatTheFirstMade(t *testing.T) {
	dir, tree := t.TempDir(), t.TempDir()
	for _, name := range []string{"claude", "s.json"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	moved := kind.Past{Conversation: own, Dir: dir, Worktree: tree}
	expectAgain(t, moved, []againCase{
		{"./claude -w --tmux --settings s.json --mcp-config=s.json", "HERE/claude --resume id --settings HERE/s.json --mcp-config=HERE/s.json", ""},
		{"claude --worktree side go", "claude --resume id", ""},
		{"codex -C sub --worktree go", "codex resume id", ""},
		{"gemini -w -y", "gemini --resume id -y", ""},
		{"opencode ../side", "opencode --session id", ""},
	})
	if p := kind.Again([]string{"codex", "--worktree"}, moved); p.Worktree != tree {
		t.Errorf("it starts in %q", p.Worktree)
	}
	expectAgain(t, kind.Past{Conversation: own, Dir: dir}, []againCase{
		{"claude -w", "claude --resume id", "worktree is not known"},
		{"claude -w side", "claude --resume id -w side", ""},
	})
	expectAgain(t, kind.Past{Conversation: own, Dir: dir, Worktree: tree + "/gone"}, []againCase{
		{"claude -w", "claude --resume id -w", "is gone"},
		{"gemini -w", "gemini --session-id NEW -w", "new conversation"},
	})
}

func TestAOneShotRunIsKnownByItsFormAndNotByAValue(t *testing.T) {
	for line, want := range map[string]bool{
		"claude -p go": true, "claude -cp go": true, "codex -m x exec go": true, "codex --novel e go": true, "codex review": true,
		"gemini --prompt=go": true, "opencode run go": true, "aider --message go": true, "goose run": true,
		"codex -p review": false, "codex go exec": false, "claude --model -p": false, "claude -- -p": false, "opencode serve": false, "aider": false,
	} {
		if got := kind.IsOneShot(strings.Fields(line)); got != want {
			t.Errorf("%s: got %v", line, got)
		}
	}
}

func TestAStoredConversationIsContinuedAndForkedInEachAgentsWords(t *testing.T) {
	dir := t.TempDir()
	for _, c := range []struct{ id, command, continued, forked string }{
		{otherID, "claude --model m next", "claude --resume OTHER --model m next", "claude --resume OTHER --fork-session --model m"},
		{otherID, "codex next -m m -i a.png", "codex -m m resume OTHER next -i a.png", "codex -m m fork OTHER"},
		{otherID, "gemini -y", "gemini --resume OTHER -y", "gemini --session-file /t.jsonl -y"},
		{"ses_12345678", "opencode", "opencode --session ses_12345678", "opencode --session ses_12345678 --fork"},
	} {
		argv := words(t, c.command, dir)
		store, e := kind.Store{Kind: argv[0]}, kind.Earlier{Transcript: kind.Transcript{ID: c.id, Path: "/t.jsonl"}, Dir: dir}
		if got, err := kind.Continue(argv, dir, store, e); !slices.Equal(got, words(t, c.continued, dir)) {
			t.Errorf("%s goes on as %q (%v)", c.command, got, err)
		}
		if p, err := kind.Fork(argv, e.Transcript, kind.Past{}); !slices.Equal(p.Argv, words(t, c.forked, dir)) {
			t.Errorf("%s is forked as %q (%v)", c.command, p.Argv, err)
		}
		for _, e.ID = range []string{"--yolo", "../x", "latest", "5", c.id + "\n"} {
			_, continueErr := kind.Continue(argv, dir, store, e)
			_, forkErr := kind.Fork(argv, e.Transcript, kind.Past{})
			if continueErr == nil || forkErr == nil {
				t.Errorf("%s takes the id %q", argv[0], e.ID)
			}
		}
	}
}

func TestAStoredConversationIsAwaitedWhereTheComposerComesFirst(t *testing.T) {
	const composer = " >   Type your message or @path/to/file\n"
	for _, c := range []struct {
		command, screen string
		want            bool
	}{
		{"gemini --session-file a.json", "Tips for getting started:\n" + composer, true},
		{"gemini --resume OTHER", composer, true},
		{"gemini --resume OTHER", " > Who are you?\n" + composer, false},
		{"gemini --resume OTHER", "✦ Noted.\n" + composer, false},
		{"gemini --session-id OTHER", composer, false},
		{"opencode --session ses_12345678 --fork", "┃  Ask anything...", true},
		{"opencode --session ses_12345678 --fork", "┃  Who are you?", false},
		{"opencode", "┃  Ask anything...", false},
	} {
		loading := kind.Loading(words(t, c.command, ""))
		if got := loading != nil && loading(c.screen); got != c.want {
			t.Errorf("%s with the screen %q: got %v", c.command, c.screen, got)
		}
	}
}

func TestATaskOrAPromptIsFoundInAShellsScript(t *testing.T) {
	for _, c := range []struct {
		script            string
		oneShot, prompted bool
	}{
		{`cd api && claude -p 'fix it; then stop' >log`, true, false},
		{`X=1 exec codex "$TASK"`, false, true},
		{`claude "$@"`, false, false},
		{`claude --append-system-prompt "be brief"; echo claude -p`, false, false},
		{`claude "`, false, false},
	} {
		commands := kind.InScript([]string{"/bin/bash", "-lc", c.script})
		if slices.ContainsFunc(commands, kind.IsOneShot) != c.oneShot || slices.ContainsFunc(commands, kind.Prompted) != c.prompted {
			t.Errorf("%s is misjudged as %q", c.script, commands)
		}
	}
}
