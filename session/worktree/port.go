package worktree

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"tiller/config"
)

// Trees get ports above those that development servers favour, and below those that systems hand out by themselves.
const firstPort, portCount = 20000, 10000

// Variables returns what a program that starts in a directory gets from the tree of tiller's that holds it, if any does.
func Variables(dir string) []string {
	var inner *Tree
	for _, t := range List() {
		if t.Holds(dir) && (inner == nil || len(t.Root) > len(inner.Root)) {
			inner = t
		}
	}
	if inner == nil {
		return nil
	}
	return inner.variables()
}

func (t *Tree) variables() []string {
	if t.Port == 0 { // an earlier tiller made it
		return nil
	}
	return []string{config.EnvPort + "=" + strconv.Itoa(t.Port)}
}

// takePort saves the tree with a port that nothing listens on, and that no other tree has or would have after an undo.
func (t *Tree) takePort() error {
	unlock, err := lock(indexDir())
	if err != nil {
		return err
	}
	defer unlock()
	taken, offset := takenPorts(), rand.IntN(portCount) // so that other users' trees seldom meet ours
	for i := range portCount {
		if port := firstPort + (offset+i)%portCount; !taken[port] && portIsFree(port) {
			t.Port = port
			return t.save()
		}
	}
	return fmt.Errorf("no port from %d to %d is free; `tiller worktree purge` frees those of removed worktrees", firstPort, firstPort+portCount-1)
}

func takenPorts() map[int]bool {
	taken := map[int]bool{}
	for _, t := range List() {
		taken[t.Port] = true
	}
	removals, _ := loadRemovals() // Steps tells of a damaged one
	for _, r := range removals {
		var aside record
		if data, err := os.ReadFile(filepath.Join(r.gitDirAside(), recordName)); err == nil && json.Unmarshal(data, &aside) == nil {
			taken[aside.Port] = true
		}
	}
	return taken
}

// portIsFree binds without listening, so nobody can connect and no firewall asks. Only a port that is known to be in use is not free.
func portIsFree(port int) bool {
	for family, address := range map[int]unix.Sockaddr{unix.AF_INET: &unix.SockaddrInet4{Port: port}, unix.AF_INET6: &unix.SockaddrInet6{Port: port}} {
		syscall.ForkLock.RLock() // a child that is being started must not get the socket
		fd, err := unix.Socket(family, unix.SOCK_STREAM, 0)
		if err == nil {
			err = unix.Bind(fd, address)
			_ = unix.Close(fd)
		}
		syscall.ForkLock.RUnlock()
		if errors.Is(err, unix.EADDRINUSE) {
			return false
		}
	}
	return true
}
