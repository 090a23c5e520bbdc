package doctor

import (
	"context"
	"os"
	"slices"
	"strings"
)

// tmuxNeeds are the server options without which tmux keeps something from the console.
var tmuxNeeds = []struct {
	option string
	good   []string // the first is the one to advise
	loses  string
}{
	{"extended-keys", []string{"on", "always"}, "Shift+Enter"},
	{"focus-events", []string{"on"}, "whether you are looking"},
	{"set-clipboard", []string{"on"}, "copying to the terminal's clipboard"},
}

// enclosing examines a multiplexer that tiller is run inside.
func enclosing(ctx context.Context) (checks []Check) {
	if os.Getenv("TMUX") != "" {
		checks = append(checks, tmux(ctx))
	}
	if os.Getenv("STY") != "" {
		checks = append(checks, Found(Note, "screen", "inside GNU screen, whose flow control can take Ctrl+Q, the default prefix").
			FixBy("add `defflow off` to ~/.screenrc, or set another `prefix` in tiller's settings"))
	}
	return checks
}

func tmux(ctx context.Context) Check {
	var lost, lines []string
	for _, need := range tmuxNeeds {
		value, err := output(ctx, "tmux", "show-options", "-sqv", need.option)
		if err != nil {
			return Found(Note, "tmux", "TMUX is set, but tmux could not be asked for its options: %v", err).FixBy("if this is not inside tmux, `unset TMUX`")
		}
		if !slices.Contains(need.good, value) {
			lost, lines = append(lost, need.loses), append(lines, "set -s "+need.option+" "+need.good[0])
		}
	}
	if lost == nil {
		return Found(OK, "tmux", "inside tmux, which passes on keys, focus and the clipboard")
	}
	return Found(Warning, "tmux", "inside tmux, which does not pass on: %s", strings.Join(lost, "; ")).
		FixBy("add to ~/.tmux.conf, and run `tmux source ~/.tmux.conf`:\n%s", strings.Join(lines, "\n"))
}
