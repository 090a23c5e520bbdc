package session

import (
	"tiller/ptyio"
	"tiller/session/kind"
)

// sharedDaemon is the ptyio.Shared of every daemon that tiller knows.
func sharedDaemon(argv []string) bool { return ptyio.CommonDaemon(argv) || kind.SharedDaemon(argv) }
