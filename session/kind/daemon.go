package kind

import (
	"slices"
	"strings"

	"tiller/ptyio"
)

// SharedDaemon is the ptyio.Shared of every daemon that tiller knows, the agents' and the common ones.
func SharedDaemon(argv []string) bool {
	if ptyio.CommonDaemon(argv) {
		return true
	}
	if len(argv) > 0 && !strings.Contains(argv[0], "/") { // it may have a title, such as "claude bg-pty-host"
		argv = slices.Concat(strings.Fields(argv[0]), argv[1:])
	}
	c, ok := parse(argv)
	return ok && c.daemon != nil && c.daemon(c.args)
}

func startsWith(args []string, words ...string) bool {
	return len(args) >= len(words) && slices.Equal(args[:len(words)], words)
}
