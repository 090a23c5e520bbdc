package ptyio

import (
	"path/filepath"
	"slices"
	"strings"
)

// Shared reports whether a command line is that of a daemon which serves
// others besides whoever started it. It is asked only of detached processes.
type Shared func(argv []string) bool

// commonDaemons are started by their first client. They look like it, but for being detached.
var commonDaemons = []string{
	"tmux", "SCREEN", "zellij", "wezterm-mux-server", "shpool", "mosh-server",
	"ssh-agent", "gpg-agent", "dirmngr", "keyboxd", "gnome-keyring-daemon", "git-credential-cache--daemon",
	"dbus-daemon", "watchman", "sccache",
}

// CommonDaemon is the Shared of programs that are no agent's: multiplexers, key agents and the like.
func CommonDaemon(argv []string) bool {
	if len(argv) == 0 {
		return false
	}
	// Some rewrite their arguments to a title, such as "tmux: server".
	first, _, _ := strings.Cut(argv[0], ": ")
	switch name := filepath.Base(first); name {
	case "ssh":
		return slices.ContainsFunc(argv, marksSSHMaster)
	case "git":
		return slices.Contains(argv, "credential-cache--daemon")
	case "emacs":
		return slices.ContainsFunc(argv, func(arg string) bool {
			return strings.HasPrefix(arg, "--daemon") || strings.HasPrefix(arg, "--bg-daemon")
		})
	default:
		return slices.Contains(commonDaemons, name)
	}
}

// marksSSHMaster tells a master from a plain tunnel, by its title or its options.
func marksSSHMaster(arg string) bool {
	if strings.HasSuffix(strings.TrimSpace(arg), "[mux]") {
		return true
	}
	option := strings.ToLower(strings.TrimPrefix(arg, "-o"))
	if value, ok := strings.CutPrefix(option, "controlmaster"); ok {
		return !slices.Contains([]string{"no", "false"}, strings.Trim(value, "= "))
	}
	// Letters that take no value may come together, as in -fNM.
	const switches = "46AaCfGgKkNnqsTtVvXxYy"
	letters, isOption := strings.CutPrefix(arg, "-")
	return isOption && strings.HasPrefix(strings.TrimLeft(letters, switches), "M")
}

// holdsFor reports whether a process is a shared daemon. One that has a terminal, or is in
// a session with whoever started it, is a client or a pane's own command, whatever it is called.
func (shared Shared) holdsFor(p process) bool {
	if shared == nil || p.terminal {
		return false
	}
	if p.session != p.pid && Alive(p.session) {
		return false
	}
	return shared(Argv(p.pid))
}

// daemonOver returns the shared daemon that a process is, or runs under. The
// search ends at a pane's session: what is above that is not why the process runs.
func (shared Shared) daemonOver(p process, find func(pid int) (process, bool), pane int) (process, bool) {
	for range maxAncestors {
		if pane != 0 && p.session == pane {
			break
		}
		if shared.holdsFor(p) {
			return p, true
		}
		// An orphan has lost its parent, but still has the leader of its session.
		above, ok := find(p.session)
		if !ok || above.pid == p.pid {
			above, ok = find(p.parent)
		}
		if !ok {
			break
		}
		p = above
	}
	return process{}, false
}
