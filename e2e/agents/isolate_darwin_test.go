package agents

import (
	"errors"
	"os/exec"
)

var errNoNamespaces = errors.New("real agents are run only on Linux, where they can be kept off the network")

func isolate(*exec.Cmd) error { return errNoNamespaces }

func onlyLoopback() error { return errNoNamespaces }
