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

// Lineage returns what ties a process to a Tree: the sessions of it and its
// ancestors, nearest first, and its value of a marker variable.
func Lineage(pid int, variable string) (sessions []int, marker string) {
	for _, entry := range environ(pid) {
		if value, ok := strings.CutPrefix(entry, variable+"="); ok {
			marker = value
		}
	}
	for p, ok := lookUp(pid); ok && len(sessions) < maxAncestors; p, ok = lookUp(p.parent) {
		sessions = append(sessions, p.session)
	}
	return sessions, marker
}

// Awake returns for how long the machine has run since it started. Unlike
// Go's own monotonic clock, it means the same in another process.
func Awake() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(awakeClock, &now) // every supported system has it
	return time.Duration(now.Nano())
}
