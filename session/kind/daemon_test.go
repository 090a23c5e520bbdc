package kind

import (
	"strings"
	"testing"
)

func TestSharedDaemonsAreToldFromOtherUsesOfTheirPrograms(t *testing.T) {
	for line, want := range map[string]bool{
		"/h/.codex/packages/app-server-daemon/releases/0.177.3/bin/codex|app-server|--listen|unix://|--managed-daemon": true,
		"/h/bin/codex|app-server|daemon|pid-update-loop":                                                               true,
		"/n/@anthropic-ai/claude-code/bin/claude.exe|daemon|run|--origin|transient":                                    true,
		"/h/.local/share/claude/versions/2.1.358|daemon|run":                                                           true,
		"claude bg-pty-host|--bg-pty-host|/tmp/a.sock|200|50":                                                          true,

		"codex|app-server": false, "codex|exec|daemon": false, "claude|-p|daemon": false, "claude": false,
		"": false,
	} {
		if got := SharedDaemon(strings.Split(line, "|")); got != want {
			t.Errorf("%s: %v", line, got)
		}
	}
}
