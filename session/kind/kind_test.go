package kind

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tiller/detect"
	"tiller/session/hooks"
)

func profileOf(argv []string) string {
	d := detect.New(detect.Options{})
	d.Observe(0, detect.Foreground{Argv: argv})
	return d.Advance(0).Profile
}

func TestHooksResumeAndTheProfileAgreeOnAWrappedAgent(t *testing.T) {
	for _, line := range []string{
		"/home/a/.local/share/claude/versions/2.1.358",
		"/home/a/.local/share/mise/shims/claude",
		"bash /home/a/.asdf/shims/claude",
		"nohup claude",
		"nice -n 5 claude",
		"nice -5 ionice -c 3 taskset -c 0,1 claude",
		"env -i -u codex A=1 B=/x/gemini claude",
		"/usr/bin/env -- claude",
		"sudo -u codex A=1 claude",
		"timeout -s INT -k 5 1h claude",
		"stdbuf -oL -e 0 claude",
		"npx -y @anthropic-ai/claude-code@2.1.358",
		"npx --package @anthropic-ai/claude-code claude",
		"npm exec -- claude",
		"bunx --bun @anthropic-ai/claude-code",
		"pnpm dlx @anthropic-ai/claude-code@latest",
		"node -r /x/codex.js --no-warnings /x/@anthropic-ai/claude-code/cli.js",
		"node /x/bin/pnpm.cjs exec claude",
		"mise exec node@22 codex -- claude",
		"asdf exec claude",
		"volta run --node 22 claude",
		"direnv exec . nohup env A=1 claude",
	} {
		head := strings.Fields(line)
		argv := slices.Concat(head, []string{"--verbose"})
		if got := profileOf(argv); got != "claude" {
			t.Errorf("%s has the profile %s", line, got)
		}
		if got := Launch(argv, Site{Dir: "/", Private: t.TempDir()}); got[len(head)] != claudeSettings {
			t.Errorf("%s starts as %q", line, got)
		}
		if got := Again(argv, Past{Conversation: Conversation{ID: "id"}}).Argv; strings.Join(got, " ") != line+" --resume id --verbose" {
			t.Errorf("%s goes on as %q", line, got)
		}
	}
}

func TestNamingAnAgentIsNotRunningIt(t *testing.T) {
	for _, line := range []string{
		"vim claude", "grep codex x", "nice -n 5 make claude", "env -u claude ls", "env A=1 cat claude", "timeout claude", "sudo -u claude ls",
		"sudo -e claude", "command -v claude", "node build.js claude", "node -e x claude", "node --check claude.js", "npm install @openai/codex",
		"npm run claude", "pnpm add codex", "bun add codex", "npx -p @openai/codex tsc", "npx @openai/codex-responses-api-proxy",
		"mise use claude", "mise exec claude -- make", "mise exec claude", "python3.13 -m pip install aider", "bash --norc build.sh claude", "nice -n",
		"bash /src/opencode-ai/build.sh -c",
	} {
		argv := strings.Fields(line)
		if c, ok := parse(argv); ok {
			t.Errorf("%s is taken for %s", line, c.Name)
		}
		if got := profileOf(argv); got != "generic" {
			t.Errorf("%s has the profile %s", line, got)
		}
	}
}

func TestAnAgentWhoseArgumentsAreOutOfReachGetsOnlyItsProfile(t *testing.T) {
	for _, argv := range [][]string{
		{"sh", "-c", "A=1 nice -n 5 claude"}, {"bash", "-cl", "claude"}, {"npm", "exec", "claude"}, {"npm exec @anthropic-ai/claude-code"},
	} {
		if _, ok := parse(argv); ok || profileOf(argv) != "claude" {
			t.Errorf("%q: changed %v, profile %s", argv, ok, profileOf(argv))
		}
	}
}

func TestASettingsFileIsCopiedOnlyForAnAgentThatWouldReadTheSameOne(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "mine.json"), []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	for wrapper, want := range map[string]bool{"nohup": true, "env -C sub": false, "env --chdir=sub nohup": false, "sudo -u bot": false} {
		argv := strings.Fields(wrapper + " claude --settings mine.json")
		if got := Launch(argv, Site{Dir: dir, Private: dir}); slices.Equal(got, argv) == want {
			t.Errorf("%q starts as %q", argv, got)
		}
	}
}

func TestAWrappedAgentGetsItsOneShotFormOnce(t *testing.T) {
	for line, want := range map[string]string{
		"claude --model large":   "claude -p TASK --model large",
		"nice -n 5 codex --oss":  "nice -n 5 codex exec TASK --oss",
		"npx @openai/codex exec": "npx @openai/codex exec TASK",
		"env A=1 claude --print": "env A=1 claude --print TASK",
		"uvx --from x aider":     "uvx --from x aider --message TASK",
		"nice make claude":       "nice make claude TASK",
	} {
		if got, _, err := OneShot(strings.Fields(line), "TASK"); strings.Join(got, " ") != want || err != nil {
			t.Errorf("%s runs as %q, %v", line, got, err)
		}
	}
}

func TestEveryKindIsRecognisedByItsNameAndEveryInstalledEventIsRead(t *testing.T) {
	for _, k := range kinds {
		if c, _ := parse([]string{k.Name}); c.Kind != k {
			t.Errorf("%s is not recognised", k.Name)
		}
		if got := profileOf([]string{k.Name}); k.conversations != nil && got != k.Name {
			t.Errorf("%s has the profile %s", k.Name, got)
		}
		if k.transcripts != nil && k.conversations == nil {
			t.Errorf("%s has transcripts, but no way to go on with one", k.Name)
		}
		if k.hooks == nil {
			continue
		}
		events, _ := k.hooks.Format.(hooks.Events)
		for _, name := range events.Names {
			if p := (hookPayload{Event: name}); name != "Notification" && p.event() == detect.StepOther {
				t.Errorf("%s: %s is installed, but means nothing", k.Name, name)
			}
		}
	}
}
