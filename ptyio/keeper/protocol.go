// Package keeper is the small process that is the parent of every agent, and
// the server's handle on it. It is a part of the tiller application, not an API.
//
// The keeper starts agents, collects their exit codes and holds a copy of each
// PTY, which it never reads, writes or configures. The two sides share a socket
// pair. A message is a 32-bit big-endian length and that much JSON; it carries
// at most one descriptor.
package keeper

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

const (
	protocolVersion = 1
	maxMessage      = 32 << 20 // far beyond the arguments and environment that exec accepts
	noFD            = -1
)

type kind string

const (
	kindStart   kind = "start"   // to the keeper
	kindRelease kind = "release" // to the keeper: close your copy of this process's PTY
	kindStarted kind = "started" // with the PTY, or with an error
	kindExited  kind = "exited"
)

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
	Version int    `json:"v"`
	Kind    kind   `json:"kind"`
	Spec    *spec  `json:"spec,omitempty"`
	PID     int    `json:"pid,omitempty"`
	Error   string `json:"error,omitempty"`
	Exit
}

func send(conn *net.UnixConn, m message, fd int) error {
	m.Version = protocolVersion
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	var rights []byte
	if fd != noFD {
		rights = unix.UnixRights(fd)
	}
	if _, _, err := conn.WriteMsgUnix(binary.BigEndian.AppendUint32(nil, uint32(len(body))), rights, nil); err != nil {
		return err
	}
	_, err = conn.Write(body)
	return err
}

func receive(conn *net.UnixConn) (m message, fd int, err error) {
	header, control := make([]byte, 4), make([]byte, unix.CmsgSpace(4))
	n, controlLen, _, _, err := conn.ReadMsgUnix(header, control)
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
	if err = json.Unmarshal(body, &m); err == nil && m.Version != protocolVersion {
		err = fmt.Errorf("keeper protocol %d, expected %d", m.Version, protocolVersion)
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
