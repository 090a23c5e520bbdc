package cli

import (
	"io"
	"strings"
	"testing"
)

func TestATerminalGetsNoPartOfATitle(t *testing.T) {
	var shown strings.Builder
	if _, err := io.WriteString(newTextOnly(&shown), "\x1b]0;✳ Claude Code\a\x1b[1m✳ done\x1b[m"); err != nil || shown.String() != "✳ done" {
		t.Errorf("it shows %q, %v", shown.String(), err)
	}
}
