package session

import "testing"

func TestAPromptLosesItsColoursAndKeepsItsWords(t *testing.T) {
	got, err := cleanPrompt("\x1b[1;31m\x1b[KFAIL\x1b[m cart[0m]\r\n\x1b]unended \x1b[201~ end\n")
	if want := "FAIL cart[0m]\n]unended [201~ end"; got != want || err != nil {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}
