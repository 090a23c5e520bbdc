// Package hooks edits an agent's settings so that it runs `tiller hook` at each
// step of a turn. It knows the formats of such files; session/kind says which
// agent has which. It is a part of the tiller application, not an API.
package hooks

import (
	"os"
	"os/exec"
	"path/filepath"

	"tiller/config"
)

// command is what an agent runs. It names no path, so it outlives an upgrade,
// and Codex's trust in it does too. Outside a pane it only takes its input.
// Claude Code runs equal commands once, so installed hooks and those of a
// launch do not both report.
const command = `test -x "$` + config.EnvBinary + `" && "$` + config.EnvBinary + `" hook || cat >/dev/null`

// Agent is a kind of agent that has hooks.
type Agent struct {
	Name string
	Note string // what is left for the user to know or do after installing

	Home     func() string // the folder of its settings
	File     string        // in that folder
	Format   Format
	AtLaunch bool // it gets them without installing when tiller starts it
}

// Format edits one kind of file. Nil text stands for no file.
type Format interface {
	With(text []byte) ([]byte, error)
	Without(text []byte) ([]byte, error)
}

// Path returns the file that holds the agent's hooks.
func (a Agent) Path() string { return filepath.Join(a.Home(), a.File) }

// Present reports whether the user seems to have the agent.
func (a Agent) Present() bool {
	_, notOnPath := exec.LookPath(a.Name)
	_, noSettings := os.Stat(a.Home())
	return notOnPath == nil || noSettings == nil
}
