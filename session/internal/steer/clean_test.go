package steer

import "testing"

func TestAPromptLosesItsColoursAndKeepsItsWords(t *testing.T) {
	got, err := Clean("\x1b[1;31m\x1b[KFAIL\x1b[m cart[0m]\r\n\x1b]unended \x1b[201~ end\n")
	if want := "FAIL cart[0m]\n]unended [201~ end"; got != want || err != nil {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}
