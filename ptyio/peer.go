package ptyio

import (
	"errors"
	"net"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// maxAncestors stops a walk that a reused pid has turned into a circle.
const maxAncestors = 256

// UnknownPID is the PID of a Peer that the kernel no longer knows.
const UnknownPID = -1

// Peer is the process at the other end of a Unix socket.
type Peer struct{ UID, PID int }

// PeerOf asks the kernel who has connected.
func PeerOf(conn *net.UnixConn) (peer Peer, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return peer, err
	}
	closed := raw.Control(func(fd uintptr) { peer, err = peerOf(int(fd)) })
	return peer, errors.Join(closed, err)
}

// Ties are what ties a process to a Tree.
type Ties struct {
	Sessions []int  // of it and its ancestors, nearest first, up to any shared daemon
	Marker   string // its value of a marker variable
	// Borrowed says that the marker came from a shared daemon, which has that of
	// whoever happened to start it. The process may be working for any other.
	Borrowed bool
}

// Lineage returns the Ties of a process.
func Lineage(pid int, variable string, shared Shared) Ties {
	ties := Ties{Marker: valueOf(pid, variable)}
	p, ok := lookUp(pid)
	if !ok {
		return ties
	}
	daemon, served := shared.daemonOver(p, lookUp, 0)
	ties.Borrowed = served && ties.Marker != "" && ties.Marker == valueOf(daemon.pid, variable)
	for ; ok && p.pid != daemon.pid && len(ties.Sessions) < maxAncestors; p, ok = lookUp(p.parent) {
		ties.Sessions = append(ties.Sessions, p.session)
	}
	return ties
}

func valueOf(pid int, variable string) (value string) {
	for _, entry := range environ(pid) {
		if rest, ok := strings.CutPrefix(entry, variable+"="); ok {
			value = rest
		}
	}
	return value
}

// Awake returns for how long the machine has run since it started. Unlike
// Go's own monotonic clock, it means the same in another process.
func Awake() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(awakeClock, &now) // every supported system has it
	return time.Duration(now.Nano())
}
