package host

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"
)

const copyTimeout = 3 * time.Second

// copyTools are tried in turn, each only if its variable is set.
var copyTools = []struct {
	needs string
	argv  []string
}{
	{"PATH", []string{"pbcopy"}},
	{"WAYLAND_DISPLAY", []string{"wl-copy"}},
	{"DISPLAY", []string{"xclip", "-selection", "clipboard"}},
	{"DISPLAY", []string{"xsel", "--clipboard", "--input"}},
	{"WSL_DISTRO_NAME", []string{"clip.exe"}},
}

// Copy gives text to the configured command, or else to the system's clipboard
// tool, and says no more than is known of the result. The caller also sends it
// by OSC 52, to which a terminal never answers.
func Copy(text string, argv []string) string {
	for _, tool := range copyTools {
		if _, err := exec.LookPath(tool.argv[0]); len(argv) == 0 && err == nil && os.Getenv(tool.needs) != "" {
			argv = tool.argv
		}
	}
	count := utf8.RuneCountInString(text)
	sent := fmt.Sprintf("sent %d characters to the terminal's clipboard by OSC 52, which it may ignore", count)
	if len(argv) == 0 {
		return sent
	}
	ctx, cancel := context.WithTimeout(context.Background(), copyTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stdin, cmd.WaitDelay = strings.NewReader(text), copyTimeout
	if err := cmd.Run(); err != nil {
		return fmt.Sprintf("%s; %s failed: %v", sent, filepath.Base(argv[0]), err)
	}
	return fmt.Sprintf("copied %d characters with %s", count, filepath.Base(argv[0]))
}
