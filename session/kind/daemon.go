package kind

import (
	"slices"
	"strings"
)

// SharedDaemon reports whether a command line is that of a daemon which an agent's sessions share.
func SharedDaemon(argv []string) bool {
	if len(argv) > 0 && !strings.Contains(argv[0], "/") { // it may have a title, such as "claude bg-pty-host"
		argv = slices.Concat(strings.Fields(argv[0]), argv[1:])
	}
	c, ok := parse(argv)
	return ok && c.daemon != nil && c.daemon(c.args)
}

func startsWith(args []string, words ...string) bool {
	return len(args) >= len(words) && slices.Equal(args[:len(words)], words)
}
