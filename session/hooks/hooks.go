// Package hooks makes agents run `tiller hook` at each step of a turn. Claude
// Code is told on its command line. The others have no such way that leaves
// their trust checks alone, so the user installs the hooks in their files.
// It is a part of the tiller application, not an API.
package hooks

import (
	"cmp"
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

	home   func() string // the folder of its settings
	file   string        // in that folder
	format format
}

// format edits one kind of file. Nil text stands for no file.
type format interface {
	with(text []byte) ([]byte, error)
	without(text []byte) ([]byte, error)
}

var claudeEvents = events{
	"SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "PostToolUseFailure",
	"Notification", "Stop", "StopFailure",
}

// Agents returns them all.
func Agents() []Agent {
	return []Agent{
		{
			Name: "claude", file: "settings.json", format: claudeEvents,
			home: func() string { return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), inHome(".claude")) },
		},
		{
			Name: "codex", file: "hooks.json",
			format: events{"SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "Stop", "Interrupt"},
			home:   func() string { return cmp.Or(os.Getenv("CODEX_HOME"), inHome(".codex")) },
			Note:   "Codex asks you to review new hooks when it next starts, and runs them once you trust them",
		},
		{
			Name: "gemini", file: "settings.json",
			format: named{events{"SessionStart", "BeforeAgent", "BeforeTool", "Notification", "AfterTool", "AfterAgent"}},
			home:   func() string { return filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), inHome("")), ".gemini") },
		},
		{
			Name: "opencode", file: "plugins/tiller.js", format: plugin{},
			home: func() string {
				return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), inHome(".config")), "opencode")
			},
			Note: "OpenCode downloads its plugin library when it next starts, which takes over a minute if it is offline",
		},
	}
}

// inHome gives a relative path if there is no home, and no such path is ever used.
func inHome(name string) string { return filepath.Join(os.Getenv("HOME"), name) }

// Path returns the file that holds the agent's hooks.
func (a Agent) Path() string { return filepath.Join(a.home(), a.file) }

// Present reports whether the user seems to have the agent.
func (a Agent) Present() bool {
	_, notOnPath := exec.LookPath(a.Name)
	_, noSettings := os.Stat(a.home())
	return notOnPath == nil || noSettings == nil
}
