// Package launch works out the environment and the program of a new agent.
package launch

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"tiller/session/kind"
	"tiller/session/wire"
)

// markers are variables by which a program tells that it runs inside an agent,
// a multiplexer or a certain terminal. In a pane they are wrong, and some do
// harm. A trailing * stands for any ending.
var markers = append(kind.Markers(),
	"AI_AGENT", "AGENT_RELAY_NAME", "AGENT_RELAY_OUTBOX", "RELAY_AGENT_NAME", "HERDR_*", "CMUX_*",
	"TMUX", "TMUX_PANE", "STY", "WINDOW", "TERMCAP", "ZELLIJ", "ZELLIJ_SESSION_NAME", "ZELLIJ_PANE_ID",
	"TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TERM_SESSION_ID", "TERMINAL_EMULATOR", "LC_TERMINAL", "LC_TERMINAL_VERSION",
	"KITTY_WINDOW_ID", "KITTY_PID", "WEZTERM_PANE", "ITERM_SESSION_ID", "ALACRITTY_WINDOW_ID", "GHOSTTY_RESOURCES_DIR",
	"VTE_VERSION", "KONSOLE_VERSION", "XTERM_VERSION", "WT_SESSION", "WINDOWID", "COLUMNS", "LINES",
	"TILLER_WORKSPACE", "TILLER_AGENT", "TILLER_AGENT_ID", "TILLER_BIN", "TILLER_PORT", "TILLER_SETUP", "TILLER_FOR_*",
)

// defaultPath is for a caller that has no PATH.
const defaultPath = "/usr/local/bin:/usr/bin:/bin"

// Env is a list of NAME=value. The last entry of a name counts.
type Env []string

// Scrub returns an environment without its markers.
func Scrub(environ []string) Env {
	return slices.DeleteFunc(slices.Clone(environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.ContainsFunc(markers, func(marker string) bool {
			prefix, open := strings.CutSuffix(marker, "*")
			return name == marker || open && strings.HasPrefix(name, prefix)
		})
	})
}

// Configured returns the variables of the settings, in the order of their names.
func Configured(variables map[string]string) (env Env) {
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		env = append(env, name+"="+variables[name])
	}
	return env
}

// Given returns all variables that a spec and the settings give an agent, before tiller takes any out or adds its own.
func Given(spec wire.Spec, configured map[string]string) Env {
	return slices.Concat[Env](wire.Convert[string](spec.Environ), Configured(configured), wire.Convert[string](spec.Env))
}

// Get returns the value of a variable.
func (e Env) Get(name string) string {
	for _, entry := range slices.Backward(e) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// CheckDir says why an agent cannot start in dir, if it cannot.
func CheckDir(dir string) error {
	info, err := os.Stat(dir)
	switch {
	case !filepath.IsAbs(dir):
		return fmt.Errorf("the directory %q is not an absolute path", dir)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("the directory %q does not exist; create it or choose another", dir)
	case err == nil && !info.IsDir():
		return fmt.Errorf("%q is not a directory; choose one", dir)
	case err == nil:
		err = unix.Access(dir, unix.X_OK)
	}
	if err != nil {
		return fmt.Errorf("cannot enter the directory %q: %w", dir, err)
	}
	return nil
}

// Find returns the program that a shell in dir with this environment would
// run. exec.LookPath would use the server's own PATH and directory.
func Find(program, dir string, env Env) (string, error) {
	resolve := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(dir, path)
	}
	if strings.Contains(program, "/") {
		path := resolve(program)
		if _, err := os.Stat(path); err != nil {
			return "", fmt.Errorf("the program %q does not exist; check its path%s", path, quotingAdvice(program))
		}
		if !executable(path) {
			return "", fmt.Errorf("%q is not an executable file; try chmod +x", path)
		}
		return path, nil
	}
	search := env.Get("PATH")
	if search == "" {
		search = defaultPath
	}
	for _, folder := range filepath.SplitList(search) {
		if path := resolve(filepath.Join(folder, program)); executable(path) {
			return path, nil
		}
	}
	return "", fmt.Errorf("the command %q was not found on PATH; install it or give its full path%s", program, quotingAdvice(program))
}

func quotingAdvice(program string) string {
	if strings.Contains(program, " ") {
		return " (no shell reads the command: give each argument apart, or use sh -c)"
	}
	return ""
}

func executable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && unix.Access(path, unix.X_OK) == nil
}
