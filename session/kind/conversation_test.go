package kind_test

import (
	"slices"
	"strings"
	"testing"

	"tiller/session/kind"
)

func TestAConversationThatWeNameIsTheOneResumed(t *testing.T) {
	for _, command := range []string{"claude --verbose", "gemini -m large"} {
		argv := strings.Fields(command)
		first, c := kind.First(argv)
		if want := slices.Insert(slices.Clone(argv), 1, "--session-id", c.ID); !kind.ValidID(c.ID) || !slices.Equal(first, want) {
			t.Errorf("%s starts as %q", command, first)
		}
		again, _, outcome := kind.Again(argv, c, false)
		if want := slices.Insert(slices.Clone(argv), 1, "--resume", c.ID); outcome != kind.Same || !slices.Equal(again, want) {
			t.Errorf("%s goes on as %q (%s)", command, again, outcome)
		}
		if _, fresh, _ := kind.Fresh(argv); fresh.ID == c.ID {
			t.Errorf("%s has the same conversation when fresh", command)
		}
	}
}

func TestWithNoIDTheLatestIsTakenOnlyByAnAgentThatIsAlone(t *testing.T) {
	for alone, want := range map[bool]string{true: "codex --no-daemon resume --last", false: "codex --no-daemon"} {
		argv, _, _ := kind.Again([]string{"codex", "--no-daemon"}, kind.Conversation{Begun: true}, alone)
		if got := strings.Join(argv, " "); got != want {
			t.Errorf("alone %v: got %q, want %q", alone, got, want)
		}
	}
}

func TestAFirstPromptIsNotGivenAgain(t *testing.T) {
	for want, argv := range map[string][]string{
		"claude --resume id --model large": {"claude", "--model", "large", "fix the cart"},
		"codex resume id":                  {"codex", "fix the cart"},
		"gemini --resume id -y":            {"gemini", "-i", "fix the cart", "-y"},
		"opencode --session id shop":       {"opencode", "shop", "--prompt=fix the cart"},
	} {
		if got, _, _ := kind.Again(argv, kind.Conversation{ID: "id"}, false); strings.Join(got, " ") != want {
			t.Errorf("%q goes on as %q, want %q", argv, got, want)
		}
	}
}
