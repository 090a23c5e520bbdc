// Package keeper is the small process that is the parent of every agent, and
// the server's handle on it. It is a part of the tiller application, not an API.
//
// The keeper starts agents, collects their exit codes and holds a copy of each
// PTY, which it never reads, writes or configures. When either side dies, the
// other starts a new one and hands it all that it holds.
//
// The two share a socket pair. A message is a 32-bit big-endian length and that
// much JSON; it carries at most one descriptor. After an upgrade a server meets
// an older keeper, so kinds and fields may be added but never changed.
package keeper

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	protocolVersion = 1
	maxMessage      = 32 << 20 // far beyond the arguments and environment that exec accepts
	noFD            = -1

	// A link that is too crowded to take a message is tried again for this long.
	crowdedLimit = 10 * time.Second
	crowdedPause = time.Millisecond
)

type kind string

// To the keeper.
const (
	kindStart   kind = "start"   // ID, Spec and Note
	kindRelease kind = "release" // ID and Exit: its output has been read, so close its PTY
	kindDrop    kind = "drop"    // ID: forget it
	kindPass    kind = "pass"    // Slot and a descriptor, for the next server
	kindReady   kind = "ready"   // Argv starts the next server; you have been handed everything
	kindExec    kind = "exec"    // become the binary that is now at your path
	kindClose   kind = "close"   // exit, and start no server
)

// From the keeper.
const (
	kindStarted kind = "started" // PID and the PTY, or Error
	kindExited  kind = "exited"  // ID, PID and Exit
	kindListed  kind = "listed"  // Stamp: that was all that I hold
)

// kindHeld hands over a process, either way: all of its fields, and its PTY unless that was released.
// With Error, its PTY was lost on the way.
const kindHeld kind = "held"

// The descriptors that a server is started with.
const (
	LockFD     = 3
	ListenerFD = 4
	linkFD     = 5 // only if a keeper started it
)

// Revived is the last argument of a server that a keeper has started.
const Revived = "revived"

// Spec says how to start a process.
type Spec struct {
	Path       string
	Argv, Env  []string
	Dir        string
	Cols, Rows int
}

// Exit says how a process ended. Neither is set if that is not known.
type Exit struct {
	Code   *int   `json:"code,omitempty"`
	Signal string `json:"signal,omitempty"`
}

// spec is Spec on the wire. Arguments and variables are bytes, not always
// UTF-8, and JSON would mend a string.
type spec struct {
	Path []byte   `json:"path"`
	Dir  []byte   `json:"dir"`
	Argv [][]byte `json:"argv"`
	Env  [][]byte `json:"env"`
	Cols int      `json:"cols"`
	Rows int      `json:"rows"`
}

func convert[To, From string | []byte](list []From) []To {
	out := make([]To, len(list))
	for i, v := range list {
		out[i] = To(v)
	}
	return out
}

type message struct {
	Version int      `json:"v"`
	Kind    kind     `json:"kind"`
	ID      string   `json:"id,omitempty"` // the server's name for a process; a new one with that name replaces it
	PID     int      `json:"pid,omitempty"`
	Spec    *spec    `json:"spec,omitempty"`
	Note    []byte   `json:"note,omitempty"` // the server's own, kept in memory only
	Exit    *Exit    `json:"exit,omitempty"`
	Orphan  bool     `json:"orphan,omitempty"` // an earlier keeper was its parent
	Slot    int      `json:"slot,omitempty"`
	Argv    [][]byte `json:"argv,omitempty"`
	Stamp   string   `json:"stamp,omitempty"` // of the binary that the keeper runs
	Error   string   `json:"error,omitempty"`
}

// stampOf changes when the file at a path is replaced.
func stampOf(binary string) string {
	info, err := os.Stat(binary)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// socketPair returns our end of a new link, and the file to start the other side with.
func socketPair() (*net.UnixConn, *os.File, error) {
	syscall.ForkLock.RLock() // macOS cannot create them close-on-exec
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err == nil {
		unix.CloseOnExec(pair[0])
		unix.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	theirs := os.NewFile(uintptr(pair[1]), "link")
	conn, err := unixConn(os.NewFile(uintptr(pair[0]), "link"))
	if err != nil {
		return nil, nil, errors.Join(err, theirs.Close())
	}
	return conn, theirs, nil
}

// writer is the sending half of a link.
type writer interface {
	WriteMsgUnix(data, control []byte, addr *net.UnixAddr) (n, controlLen int, err error)
	CloseWrite() error
}

// send delivers a message, or else breaks the link: the other side never just misses one.
// If it is only the descriptor that cannot be passed, the message goes without it and says why.
func send(conn writer, m message, fd int) error {
	m.Version = protocolVersion
	body, err := json.Marshal(m)
	if err != nil {
		return errors.Join(err, conn.CloseWrite())
	}
	var rights []byte
	if fd != noFD {
		rights = unix.UnixRights(fd)
	}
	written, err := write(conn, binary.BigEndian.AppendUint32(nil, uint32(len(body))), rights)
	if err != nil && written == 0 && fd != noFD {
		m.Error = "its descriptor could not be passed: " + err.Error()
		return send(conn, m, noFD)
	}
	if err == nil {
		_, err = write(conn, body, nil)
	}
	if err != nil {
		_ = conn.CloseWrite() // it is probably broken already
	}
	return err
}

// write waits out a crowded link.
func write(conn writer, data, rights []byte) (written int, err error) {
	for lastProgress := time.Now(); written < len(data); {
		n, _, err := conn.WriteMsgUnix(data[written:], rights, nil)
		switch {
		case err == nil:
			written, rights, lastProgress = written+n, nil, time.Now()
		case crowded(err) && time.Since(lastProgress) < crowdedLimit:
			time.Sleep(crowdedPause)
		default:
			return written, err
		}
	}
	return written, nil
}

// crowded reports an error that passes once the other side has read. macOS gives EMSGSIZE, and
// does not wait, if the buffer has no room for a descriptor. Linux limits the descriptors in flight.
func crowded(err error) bool {
	return errors.Is(err, unix.EMSGSIZE) || errors.Is(err, unix.ENOBUFS) || errors.Is(err, unix.ETOOMANYREFS)
}

// receive sets the Error of a message whose descriptor we had no room for.
func receive(conn *net.UnixConn) (m message, fd int, err error) {
	header, control := make([]byte, 4), make([]byte, unix.CmsgSpace(4))
	n, controlLen, flags, _, err := conn.ReadMsgUnix(header, control)
	dropped := flags&unix.MSG_CTRUNC != 0
	if errors.Is(err, unix.EMSGSIZE) || errors.Is(err, unix.EMFILE) { // macOS fails the call, and keeps the bytes
		n, controlLen, dropped, err = 0, 0, true, nil
	}
	if err != nil {
		return m, noFD, err
	}
	fd = noFD
	if list, _ := unix.ParseSocketControlMessage(control[:controlLen]); len(list) > 0 {
		if fds, _ := unix.ParseUnixRights(&list[0]); len(fds) > 0 {
			fd = fds[0]
		}
	}
	if _, err := io.ReadFull(conn, header[n:]); err != nil {
		return m, fd, err
	}
	size := binary.BigEndian.Uint32(header)
	if size > maxMessage {
		return m, fd, fmt.Errorf("a keeper message of %d bytes", size)
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(conn, body); err != nil {
		return m, fd, err
	}
	err = json.Unmarshal(body, &m)
	if dropped && fd == noFD {
		m.Error = "tiller is out of file descriptors; raise `ulimit -n`, or remove some agents"
	}
	return m, fd, err
}

// unixConn turns a file into a connection, and closes the file.
func unixConn(f *os.File) (*net.UnixConn, error) {
	defer f.Close()
	conn, err := net.FileConn(f)
	if err != nil {
		return nil, err
	}
	if u, ok := conn.(*net.UnixConn); ok {
		return u, nil
	}
	return nil, errors.Join(errors.New("not a Unix socket"), conn.Close())
}
