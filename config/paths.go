package config

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

const socketName = "server"

// maxSocketPath is the platform's limit in bytes, less the final NUL.
const maxSocketPath = len(syscall.RawSockaddrUnix{}.Path) - 1

// xdgDir ignores a relative value, as the XDG specification requires.
func xdgDir(variable, underHome string) string {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Join(dir, "tiller")
	}
	if home, err := os.UserHomeDir(); err == nil {
		return filepath.Join(home, underHome, "tiller")
	}
	return filepath.Join(runtimeRoot(), underHome)
}

// SettingsFile is the path of config.toml.
func SettingsFile() string { return filepath.Join(xdgDir("XDG_CONFIG_HOME", ".config"), "config.toml") }

// RulesDir holds the user's detection rules.
func RulesDir() string { return filepath.Join(xdgDir("XDG_CONFIG_HOME", ".config"), "rules") }

// EnvTempDir names the variable that replaces /tmp.
const EnvTempDir = "TILLER_TMPDIR"

// TempDir is where the runtime folders go.
func TempDir() string {
	dir := cmp.Or(firstSet(os.Getenv(EnvTempDir)), "/tmp")
	if abs, err := filepath.Abs(dir); err == nil {
		return abs
	}
	return dir
}

func runtimeRoot() string { return filepath.Join(TempDir(), "tiller-"+strconv.Itoa(os.Getuid())) }

func shortHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:6])
}

// RuntimeDir holds what lasts only as long as the workspace runs. It is named
// by a hash of the id where the id would make the socket's path too long.
func (w Workspace) RuntimeDir() string {
	dir := filepath.Join(runtimeRoot(), w.id)
	if len(filepath.Join(dir, socketName)) > maxSocketPath {
		return filepath.Join(runtimeRoot(), shortHash(w.id))
	}
	return dir
}

// Socket is where the server listens.
func (w Workspace) Socket() string { return filepath.Join(w.RuntimeDir(), socketName) }

// Lock is the file that the server and its keeper hold locked. It is not in
// the runtime folder, which a cleaner may empty under a running server.
func (w Workspace) Lock() string { return filepath.Join(w.StateDir(), "lock") }

// AuthSocket is the link that panes get as SSH_AUTH_SOCK.
func (w Workspace) AuthSocket() string { return filepath.Join(w.RuntimeDir(), "ssh") }

// LaunchDir holds the files that agents are given at launch.
func (w Workspace) LaunchDir() string { return filepath.Join(w.RuntimeDir(), "launch") }

// Ring is the file that an agent's output is read into.
func (w Workspace) Ring(agentID string) string { return filepath.Join(w.RuntimeDir(), agentID+".ring") }

// Journal holds what a new server needs, beside the ring, to rebuild an agent's screen.
func (w Workspace) Journal(agentID string) string {
	return filepath.Join(w.RuntimeDir(), agentID+".journal")
}

func stateRoot() string { return xdgDir("XDG_STATE_HOME", ".local/state") }

// StateDir holds what outlasts the server.
func (w Workspace) StateDir() string { return filepath.Join(stateRoot(), w.id) }

// Saved holds a file for each agent that runs or can be resumed.
func (w Workspace) Saved() string { return filepath.Join(w.StateDir(), "agents") }

// Recordings holds a folder for each agent.
func (w Workspace) Recordings() string { return filepath.Join(w.StateDir(), "recordings") }

// Log is the server's log.
func (w Workspace) Log() string { return filepath.Join(w.StateDir(), "server.log") }

// Audit is the log of interventions.
func (w Workspace) Audit() string { return filepath.Join(w.StateDir(), "audit.jsonl") }

// Form is what the console's form remembers.
func (w Workspace) Form() string { return filepath.Join(w.StateDir(), "form.json") }

// Ledger has what the agents have spent.
func (w Workspace) Ledger() string { return filepath.Join(w.StateDir(), "usage.jsonl") }

// Binary is the copy of tiller that the workspace runs from. It is not in the
// runtime folder, because /tmp may be mounted noexec.
func (w Workspace) Binary() string {
	return filepath.Join(w.StateDir(), "bin", "tiller")
}

// Prepare creates the workspace's folders, private to this user.
func (w Workspace) Prepare() error {
	if err := w.CheckRuntimeDir(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, dir := range []string{w.RuntimeDir(), w.StateDir()} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return fmt.Errorf("%w; point %s and XDG_STATE_HOME at folders that you can write to", err, EnvTempDir)
		}
	}
	return w.CheckRuntimeDir()
}

// CheckRuntimeDir makes sure that nobody else can have put a socket there.
func (w Workspace) CheckRuntimeDir() error {
	if socket := w.Socket(); len(socket) > maxSocketPath {
		return fmt.Errorf("the socket path %s is %d bytes, over this system's limit of %d; set %s to a shorter folder",
			socket, len(socket), maxSocketPath, EnvTempDir)
	}
	for _, dir := range []string{runtimeRoot(), w.RuntimeDir()} {
		info, err := os.Lstat(dir)
		if err != nil {
			return err
		}
		stat, _ := info.Sys().(*syscall.Stat_t)
		if !info.IsDir() || stat == nil || int(stat.Uid) != os.Getuid() || info.Mode().Perm()&0o077 != 0 {
			return fmt.Errorf("%s is not a folder of your own with mode 0700; fix or remove it, or set %s to another folder", dir, EnvTempDir)
		}
	}
	return nil
}
