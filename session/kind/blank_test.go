package kind

import (
	"slices"
	"testing"
)

func TestABlankCommandKeepsOnlyTheOptions(t *testing.T) {
	const id = "11111111-2222-3333-4444-555555555555"
	for _, c := range [][2][]string{
		{{"claude", "--model", "opus", "Fix the login"}, {"claude", "--model", "opus"}},
		{{"claude", "--resume", id, "--fork-session", "--model", "opus"}, {"claude", "--model", "opus"}},
		{{"codex", "-m", "big", "resume", id}, {"codex", "-m", "big"}},
		{{"codex", "-C", "/elsewhere", "-m", "big"}, {"codex", "-m", "big"}},
		{{"gemini", "-i", "Fix it", "-m", "pro"}, {"gemini", "-m", "pro"}},
		{{"./mine", "any words"}, {"./mine", "any words"}},
	} {
		if got := Blank(c[0], t.TempDir()); !slices.Equal(got, c[1]) {
			t.Errorf("%q became %q", c[0], got)
		}
	}
}
