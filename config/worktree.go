package config

import (
	"os"
	"path/filepath"
	"syscall"
)

// Variables of a worktree.
const (
	EnvPort  = "TILLER_PORT"
	EnvSetUp = "TILLER_SETUP" // marks the processes of its set-up and its teardown
)

// Worktree says how a new git worktree is made ready, and put away.
type Worktree struct {
	Base  string   `json:"base"  toml:"base"`  // the branch to start from; empty for the current one
	Copy  []string `json:"copy"  toml:"copy"`  // patterns of untracked files
	Setup string   `json:"setup" toml:"setup"` // a shell command

	Teardown string `json:"teardown" toml:"teardown"` // a shell command
}

func (w *Worktree) setters() map[string]setter {
	return map[string]setter{
		"worktree.base":     text(&w.Base),
		"worktree.setup":    text(&w.Setup),
		"worktree.teardown": text(&w.Teardown),
		"worktree.copy": each(&w.Copy, func(v value) (pattern string, err error) {
			err = text(&pattern)(v)
			return pattern, err
		}),
	}
}

// WorktreesDir holds the worktrees that tiller makes. They hold people's work,
// so they are with the user's data, and not in a state folder that is safe to delete.
func WorktreesDir() string {
	return filepath.Join(xdgDir("XDG_DATA_HOME", ".local/share"), "worktrees")
}

// Backlog holds the workspace's tasks.
func (w Workspace) Backlog() string { return filepath.Join(w.StateDir(), "backlog.json") }

// Runs holds a folder for each run of a workflow.
func (w Workspace) Runs() string { return filepath.Join(w.StateDir(), "runs") }

func ownedByUs(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	stat, _ := info.Sys().(*syscall.Stat_t)
	return stat != nil && int(stat.Uid) == os.Getuid()
}
