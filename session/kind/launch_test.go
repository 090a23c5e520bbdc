package kind

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tiller/config"
)

func TestCodexLeavesItsDaemonOnlyInTheFormsThatAllowIt(t *testing.T) {
	for line, want := range map[string]bool{
		"codex": true, "codex resume --last": true, "npx @openai/codex fork": true, "codex --profile review": true, "codex -- exec": true,
		"codex exec task": false, "codex -m x e task": false, "codex login": false, "codex queue hi": false,
		"codex --remote=ws://h": false, "codex resume --no-daemon": false,
	} {
		argv := strings.Fields(line)
		got := Launch(argv, Site{Launch: config.Defaults().Launch})
		if added := len(got) > len(argv); added != want || !slices.Equal(Launch(argv, Site{}), argv) {
			t.Errorf("%s becomes %q", line, got)
		}
	}
}

func TestTheUsersOwnStatusLineIsFoundWhereverItIsSet(t *testing.T) {
	home, project := t.TempDir(), t.TempDir()
	t.Setenv("CLAUDE_CONFIG_DIR", home)
	t.Setenv("CLAUDE_PROJECT_DIR", project)
	own := func(args ...string) string {
		argv := Launch(append([]string{"claude"}, args...), Site{Launch: config.Defaults().Launch})
		var settings struct{ StatusLine struct{ Command string } }
		ok(t, json.Unmarshal([]byte(argv[slices.Index(argv, claudeSettings)+1]), &settings))
		_, argument, ours := strings.Cut(settings.StatusLine.Command, " hook "+StatusVerb)
		if !ours {
			return "untouched"
		}
		return OwnStatusLine(strings.TrimSpace(argument), nil)
	}
	if own() != "" || own("--setting-sources", "user") != "untouched" {
		t.Errorf("with none it is %q", own())
	}
	for _, file := range []string{home + "/settings.json", project + "/.claude/settings.json", project + "/.claude/settings.local.json"} {
		put(t, filepath.Clean(file), []byte(`{"statusLine":{"command":"`+file+`"}}`))
		if got := own(); got != file {
			t.Errorf("got %q, want that of %s", got, file)
		}
	}
	main := t.TempDir()
	put(t, main+"/.git/HEAD", nil)
	put(t, main+"/.claude/settings.local.json", []byte(`{"statusLine":{"command":"shared"}}`))
	put(t, project+"/.git", []byte("gitdir: "+main+"/.git/worktrees/a\n"))
	if got := own(); got != "shared" {
		t.Errorf("in a worktree, got %q", got)
	}
	if got := own(claudeSettings, `{"statusLine":{"type":"command","command":"echo '$x' \"y\""}}`); got != `echo '$x' "y"` {
		t.Errorf("from the command line, got %q", got)
	}
}
