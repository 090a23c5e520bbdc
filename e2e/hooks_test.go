package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"tiller/e2e/internal/rig"
)

const usersSettings = `{"env": {"TOKEN": "s3cret"}, "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "mine"}]}]}}`

// stopHooks returns the commands that some settings run at the end of a turn.
func stopHooks(r *rig.Rig, text string) (commands []string) {
	r.T.Helper()
	var settings struct {
		Hooks struct {
			Stop []struct{ Hooks []struct{ Command string } }
		}
	}
	if err := json.Unmarshal([]byte(text), &settings); err != nil {
		r.T.Fatalf("%v in %q", err, text)
	}
	for _, group := range settings.Hooks.Stop {
		commands = append(commands, group.Hooks[0].Command)
	}
	return commands
}

// launchClaude starts a stand-in for Claude Code, and returns the arguments that it got.
func launchClaude(r *rig.Rig, name string, args ...string) []string {
	r.T.Helper()
	r.Write(name+"/claude", "#!/bin/sh\nprintf '%s\\0' \"$@\" >"+name+"/args; echo started; while read -r line; do eval \"$line\"; done")
	argv := append([]string{name + "/claude"}, args...)
	r.Must(append([]string{"new", name, "--"}, argv...)...)
	r.Wait(name, "--match", "started")
	if shown := r.Agent(name).Argv; !slices.Equal(shown, argv) {
		r.T.Errorf("ls shows %q, want %q", shown, argv)
	}
	got := strings.Split(strings.TrimSuffix(r.File(name+"/args"), "\x00"), "\x00")
	if at := slices.Index(got, "--session-id"); at >= 0 { // the tests of resuming look at this
		got = slices.Delete(got, at, at+2)
	}
	return got
}

func TestClaudeCodeIsLaunchedWithHooksThatReachItsPane(t *testing.T) {
	r := start(t)
	args := launchClaude(r, "plain", "--model", "opus")
	if len(args) != 4 || args[0] != "--settings" || args[2] != "--model" {
		t.Fatalf("it got %q", args)
	}
	r.Write("hook", stopHooks(r, args[1])[0])
	r.Must("keys", "plain", "-l", `echo '{"hook_event_name":"SessionStart"}' | sh hook`+"\r")
	r.Until("hooks to be live", func() (string, bool) {
		return "", slices.Contains(r.Agent("plain").Signals, "hooks")
	}, "read plain")
}

func TestTheUsersOwnSettingsAreMergedAndAFileStaysOffTheCommandLine(t *testing.T) {
	r := start(t)
	check := func(settings string) {
		t.Helper()
		if hooks := stopHooks(r, settings); len(hooks) != 2 || hooks[0] != "mine" || !strings.Contains(settings, "s3cret") {
			t.Errorf("merged into %s", settings)
		}
	}
	check(launchClaude(r, "inline", "--settings", usersSettings)[1])

	r.Write("mine.json", "\ufeff"+usersSettings)
	args := launchClaude(r, "file", "--settings=mine.json")
	path := strings.TrimPrefix(args[0], "--settings=")
	if info, err := os.Stat(path); len(args) != 1 || err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("it got %q, which is not one private file: %v", args, err)
	}
	check(r.File(strings.TrimPrefix(path, r.Home)))
	r.Must("stop", "--yes")
	if _, err := os.Stat(path); err == nil {
		t.Error("the copy outlived the workspace")
	}
}

type hookSetup struct {
	Agent, Path, State, Error string
	Changed                   bool
}

func expectHooks(r *rig.Rig, state string, changed bool, args ...string) {
	r.T.Helper()
	got := rig.JSON[[]hookSetup](r, "hook", args...)
	if len(got) == 0 || slices.ContainsFunc(got, func(s hookSetup) bool { return s.State != state || s.Changed != changed }) {
		r.T.Errorf("hook %q: got %+v, want %s and changed=%v", args, got, state, changed)
	}
}

func TestHooksAreInstalledOnceAndUninstalledWithoutATrace(t *testing.T) {
	r := start(t)
	files := map[string]string{
		"dotfiles/claude.json":           usersSettings,
		".gemini/settings.json":          "\ufeff{\r\n\t// mine\r\n\t\"ui\": {}\r\n}\r\n",
		".codex/config.toml":             "model = 'm'\n",
		".config/opencode/opencode.json": "{}",
		".claude/CLAUDE.md":              "Be brief.",
	}
	for name, text := range files {
		r.Write(name, text)
	}
	if err := os.Symlink("../dotfiles/claude.json", r.Path(".claude/settings.json")); err != nil {
		t.Fatal(err)
	}
	expectHooks(r, "absent", false, "status")
	expectHooks(r, "installed", true, "install")
	expectHooks(r, "installed", false, "install")
	expectHooks(r, "installed", false, "status")
	if info, err := os.Stat(r.Path(".gemini/settings.json")); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the mode was not kept: %v, %v", info, err)
	}
	if hooks := stopHooks(r, r.File("dotfiles/claude.json")); len(hooks) != 2 || hooks[1] != stopHooks(r, launchClaude(r, "a")[1])[0] {
		t.Errorf("Claude Code would run %q as well as the hook of its launch", hooks)
	}

	const plugin = ".config/opencode/plugins/tiller.js"
	r.Write(plugin, r.File(plugin)+"// of another version\n")
	expectHooks(r, "outdated", false, "status", "opencode")
	expectHooks(r, "absent", true, "uninstall")
	expectHooks(r, "absent", false, "uninstall")
	for name, text := range files {
		if got := r.File(name); got != text {
			t.Errorf("%s is now %q", name, got)
		}
	}
	for _, name := range []string{plugin, ".codex/hooks.json"} {
		if _, err := os.Stat(r.Path(name)); err == nil {
			t.Errorf("%s was left", name)
		}
	}
}

func TestAFileThatIsNotUnderstoodIsLeftAloneAndTheOthersAreDone(t *testing.T) {
	r := start(t)
	r = r.With("CODEX_HOME=" + r.Path("elsewhere"))
	const broken, foreign = "{\n  \"ui\": oops\n}", "export const Mine = 1\n"
	r.Write(".gemini/settings.json", broken)
	r.Write(".config/opencode/plugins/tiller.js", foreign)
	r.Fails(1, "settings.json: not valid JSON: line 2", "hook", "install", "gemini", "codex")
	r.Fails(1, "not a file that tiller wrote", "hook", "install", "opencode")
	r.Fails(2, `did you mean "codex"`, "hook", "install", "codx")
	var got []hookSetup
	if result := r.Run("hook", "uninstall", "gemini", "opencode", "--json"); json.Unmarshal([]byte(result.Stdout), &got) != nil || result.Code != 1 || got[0].Error == "" {
		t.Errorf("with --json: %+v", result)
	}
	if r.File(".gemini/settings.json") != broken || r.File(".config/opencode/plugins/tiller.js") != foreign || r.File("elsewhere/hooks.json") == "" {
		t.Error("a file was changed, or Codex was passed over")
	}
}

func TestAnInstalledHookIsSilentAndSucceedsWhateverIsWrong(t *testing.T) {
	r := start(t)
	r.Must("hook", "install", "codex")
	hook := stopHooks(r, r.File(".codex/hooks.json"))[0]
	for _, env := range [][]string{nil, {"TILLER_BIN=" + r.Path("gone")}, {"TILLER_BIN=" + rig.Binary, "TILLER_AGENT_ID=nobody"}} {
		cmd := r.With(env...).Command(t.Context(), "sh", "-c", hook)
		cmd.Stdin = strings.NewReader(strings.Repeat("not JSON", 1<<16))
		if out, err := cmd.CombinedOutput(); err != nil || len(out) > 0 {
			t.Errorf("with %q: %v, %q", env, err, out)
		}
	}
}

func TestTheOpenCodePluginReportsALoop(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("node is not installed")
	}
	r := start(t)
	r.Must("hook", "install", "opencode")
	r.Write("plugin.mjs", r.File(".config/opencode/plugins/tiller.js"))
	r.Write("host.mjs", `import { Tiller } from "./plugin.mjs"
		const hooks = await Tiller()
		await hooks.event({ event: { type: "message.part.updated" } })
		await hooks["chat.message"]({ sessionID: "s" })
		const state = { status: "completed", input: { command: "make check" }, output: "FAIL: test_total", metadata: { exit: 2 } }
		setInterval(() => hooks.event({ event: { type: "message.part.updated", properties: { part: { type: "tool", tool: "bash", sessionID: "s", state } } } }), 500)`)
	r.Must("new", "host", "--", "node", "host.mjs")
	r.Wait("host", "--for", "stuck")
	if stuck := r.Agent("host").Stuck; stuck.Reason != "error_loop" || !strings.Contains(stuck.Evidence, "make check") {
		t.Errorf("got %+v", stuck)
	}
}
