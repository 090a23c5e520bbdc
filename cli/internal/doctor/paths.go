package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"tiller/config"
)

const (
	moveRuntime = "set " + config.EnvTempDir + " to another folder"
	moveState   = "set XDG_STATE_HOME to another folder"
)

// Paths examines the folders that a workspace uses, or would make.
func Paths(w config.Workspace, recording config.Recording) []Check {
	return []Check{runtimeFolder(w), stateFolder(w), mailboxes(w), budget(w, recording)}
}

func runtimeFolder(w config.Workspace) Check {
	const name = "runtime"
	if err := w.CheckRuntimeDir(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return FromError(Failure, name, err, moveRuntime)
	}
	return usable(name, w.RuntimeDir(), moveRuntime)
}

func stateFolder(w config.Workspace) Check {
	const name = "state"
	dir := w.StateDir()
	check := usable(name, dir, moveState)
	if check.Status == Failure {
		return check
	}
	if d, err := diskOf(dir); err == nil && d.noExec {
		return Found(Failure, name, "%s is on a disk mounted noexec, and the server runs from a copy there", dir).FixBy(moveState)
	}
	if info, err := os.Stat(dir); err == nil && info.Mode().Perm()&0o077 != 0 {
		return Found(Warning, name, "%s has mode %04o, which lets other users in", dir, info.Mode().Perm()).FixBy("`chmod 700` it")
	}
	return check
}

// usable checks that a folder can be written to or made, and has room.
func usable(name, dir, move string) Check {
	if err := writable(nearest(dir)); err != nil {
		return Found(Failure, name, "%v", err).FixBy("fix or remove it, or %s", move)
	}
	d, err := diskOf(dir)
	switch {
	case err != nil:
		return Found(Warning, name, "the room in %s is unknown: %v", dir, err).FixBy("check its disk, or %s", move)
	case d.free < noRoom:
		return Found(Failure, name, "the disk of %s is full", dir).FixBy("make room, or %s", move)
	case d.free < littleRoom:
		return Found(Warning, name, "%s has only %s free", dir, Amount(d.free)).FixBy("make room, or %s", move)
	}
	return Found(OK, name, "%s, %s free", dir, Amount(d.free))
}

// nearest returns a path if it exists, and otherwise the closest above it that does.
func nearest(path string) string {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Lstat(path); err == nil {
			break
		}
	}
	return path
}

func writable(dir string) error {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf("%s is not a folder", dir)
	}
	if err := unix.Access(dir, unix.W_OK|unix.X_OK); err != nil {
		return fmt.Errorf("you cannot write in %s: %w", dir, err)
	}
	return nil
}

// mailboxes only warns, since an agent that cannot have the usual place gets another.
func mailboxes(w config.Workspace) Check {
	const name, example = "relay", "NAME"
	const effect = "so agents' sockets and outboxes are not where Agent Relay's tools look"
	places := w.Mailboxes(example, example)
	if len(places) == 0 || places[0].Shared == "" {
		return Found(Warning, name, "a socket's path under %s would be too long, %s", config.TempDir(), effect).
			FixBy("set %s to a shorter folder", config.EnvTempDir)
	}
	place := places[0]
	for _, path := range []string{place.Socket, place.Outbox} {
		if err := enterable(place, filepath.Dir(path)); err != nil {
			return Found(Warning, name, "%v, %s", err, effect).
				FixBy("have its owner remove it (%s is shared, with mode 1777), or %s", filepath.Join(place.Root, place.Shared), moveRuntime)
		}
	}
	return Found(OK, name, "%s", filepath.Join(place.Root, place.Socket))
}

// enterable says why the server would refuse a folder below a mailbox's root.
func enterable(place config.Mailbox, below string) error {
	dir := place.Root
	for step := range strings.SplitSeq(below, string(filepath.Separator)) {
		next := filepath.Join(dir, step)
		info, err := os.Lstat(next)
		if err != nil || step == "." {
			break
		}
		if !info.IsDir() {
			return fmt.Errorf("%s is a link or a file, not a folder", next)
		}
		shared := next == filepath.Join(place.Root, place.Shared)
		if stat, ok := info.Sys().(*syscall.Stat_t); ok && !shared && int(stat.Uid) != os.Getuid() {
			return fmt.Errorf("%s is someone else's", next)
		}
		dir = next
	}
	return writable(nearest(dir))
}
