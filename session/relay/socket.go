package relay

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"tiller/ptyio"
)

const (
	probeTimeout = time.Second
	// acceptPause follows a failed accept, such as when descriptors run out.
	acceptPause = 100 * time.Millisecond
)

// socket is a bound control socket.
type socket struct {
	listener *net.UnixListener
	file     fs.FileInfo
}

// clearDead removes what a dead owner of ours has left at a socket's path, and nothing else.
func clearDead(path string) error {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !ours(info):
		return fmt.Errorf("%s is someone else's", path)
	case info.Mode().Type() != fs.ModeSocket:
		return fmt.Errorf("%s is not a socket", path)
	}
	conn, err := net.DialTimeout("unix", path, probeTimeout)
	if errors.Is(err, syscall.ECONNREFUSED) {
		return os.Remove(path)
	} else if err == nil {
		_ = conn.Close()
	}
	return fmt.Errorf("%s is in use", path)
}

// bind and unbind need the office's placing.
func (b *mailbox) bind() error {
	b.unbind(false)
	dir, err := openFolder(b.place, filepath.Dir(b.place.Socket))
	if err != nil {
		return err
	}
	defer dir.Close() //nolint:errcheck // it was only looked at
	path, name := b.socketPath(), filepath.Base(b.place.Socket)
	if err := clearDead(path); err != nil {
		return err
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	if err != nil {
		return err
	}
	listener.SetUnlinkOnClose(false)
	// A socket can be bound only by its path, so see that this led to our folder.
	file, err := dir.Lstat(name)
	if err = errors.Join(err, dir.Chmod(name, 0o600)); err != nil {
		return errors.Join(err, listener.Close())
	}
	if b.socket = (&socket{listener, file}); b.visits == nil {
		b.visits, b.endVisits = context.WithCancel(context.Background())
	}
	go b.accept(b.visits, listener)
	return nil
}

// unbind keeps the connections, which may yet be owed a status, unless told to hang up.
func (b *mailbox) unbind(hangUp bool) {
	if s := b.socket; s != nil {
		if b.socket = nil; sameFile(b.socketPath(), s.file) {
			os.Remove(b.socketPath())
		}
		_ = s.listener.Close()
	}
	if hangUp && b.endVisits != nil {
		b.endVisits()
	}
}

func (b *mailbox) accept(ctx context.Context, listener *net.UnixListener) {
	for {
		conn, err := listener.AcceptUnix()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			slog.Warn("accepting on an agent's socket", "error", err)
			time.Sleep(acceptPause)
			continue
		}
		go func() {
			defer conn.Close() //nolint:errcheck // all has been written
			peer, err := ptyio.PeerOf(conn)
			if err != nil || peer.UID != os.Getuid() {
				return
			}
			if a, err := b.agent(); err == nil {
				(&visit{ws: b.office.ws, agent: a, by: b.office.ws.Rights.ActorOf(peer.PID, "socket"), conn: conn}).serve(ctx)
			}
		}()
	}
}
