package kind

import (
	"strings"
	"testing"
)

func TestAShellIsToldFromOneThatRunsSomething(t *testing.T) {
	for line, want := range map[string]bool{
		"sh": true, "/usr/bin/zsh -l": true, "env A=1 bash": true, "fish -i": true, "sh -c claude": false, "bash agent.sh": false, "claude": false, "cat": false,
	} {
		if got := IsShell(strings.Fields(line)); got != want {
			t.Errorf("%q: got %v", line, got)
		}
	}
}
