package kind

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func runsHookOnStop(text string) bool {
	const command = `test -x "$TILLER_BIN" && "$TILLER_BIN" hook || cat >/dev/null`
	var settings struct {
		Hooks struct {
			Stop []struct{ Hooks []struct{ Command string } }
		}
	}
	err := json.Unmarshal([]byte(text), &settings)
	stop := settings.Hooks.Stop
	return err == nil && len(stop) == 1 && len(stop[0].Hooks) == 1 && stop[0].Hooks[0].Command == command
}

func TestOnlyAConversationWithClaudeCodeGetsSettings(t *testing.T) {
	for line, want := range map[string]int{
		"claude":                                  1,
		"/opt/a=b/claude --model opus hello":      1,
		"claude -- --settings":                    1,
		"env A=1 claude":                          3,
		"npx -y @anthropic-ai/claude-code@latest": 3,
		"claude mcp list":                         0,
		"codex claude":                            0,
		"not-claude":                              0,
		"sh -c claude":                            0,
		"env":                                     0,
	} {
		argv := strings.Fields(line)
		got := Launch(argv, Site{Dir: "/", Private: t.TempDir()})
		if want > 0 {
			if got[want] != claudeSettings || !runsHookOnStop(got[want+1]) {
				t.Errorf("%s became %q", line, got)
			}
			got = slices.Delete(got, want, want+2)
		}
		if strings.Join(got, " ") != line {
			t.Errorf("%s became %q", line, got)
		}
	}
}

func TestSettingsThatCannotBeMergedArePassedOnUntouched(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"broken": "{", "empty": "", "anchored": `{"permissions": {"deny": ["Read(/secrets/**)"]}}`} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, value := range []string{"{", `{"a":1,}`, `{"hooks":3}`, "", "missing", "broken", "empty", "anchored", "/dev/zero"} {
		for _, argv := range [][]string{{"claude", claudeSettings, value}, {"claude", claudeSettings + "=" + value}, {"claude", claudeSettings}} {
			if got := Launch(argv, Site{Dir: dir, Private: dir}); !slices.Equal(got, argv) {
				t.Errorf("%q became %q", argv, got)
			}
		}
	}
}
