package dialog

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"tiller/config"
	"tiller/tui/internal/theme"
)

func TestTabsSurviveTheComposer(t *testing.T) {
	var sent string
	c := &Composer{Submit: func(text string) { sent = text }}
	c.Start("all:\n\tmake\n")
	c.Update(tea.PasteMsg{Content: "a\t\tb" + heldTab})
	shown := ansi.Strip(strings.Join(c.Content(theme.New(config.ThemeDark), 20, 10).Rows, "\n"))
	if !strings.Contains(shown, "→make") || !strings.Contains(shown, "a→→b") {
		t.Errorf("it shows\n%s", shown)
	}
	for row := range strings.SplitSeq(shown, "\n") {
		if ansi.StringWidth(row) != 20 {
			t.Errorf("%q is not 20 columns wide", row)
		}
	}
	c.Update(tea.KeyPressMsg{Code: tea.KeyEnter})
	if sent != "all:\n\tmake\na\t\tb" {
		t.Errorf("it sent %q", sent)
	}
}
