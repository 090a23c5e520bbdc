package server

import (
	"errors"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"sync"
	"time"

	"tiller/config"
)

// acceptPause follows a failed accept, such as when descriptors run out.
const acceptPause = 100 * time.Millisecond

// listener is the server's socket.
type listener struct {
	mu     sync.Mutex
	socket *net.UnixListener
	file   fs.FileInfo // at the socket's path; nil if it was gone when we started
	closed bool
}

func inheritListener(fd uintptr) (*net.UnixListener, error) {
	file := os.NewFile(fd, "listener")
	socket, err := net.FileListener(file)
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	if unixListener, ok := socket.(*net.UnixListener); ok {
		return unixListener, nil
	}
	return nil, errors.New("the server is started by tiller's other verbs")
}

// listen needs the workspace's lock. It leaves alone a server that has lost its lock's file.
func listen(w config.Workspace) (*net.UnixListener, error) {
	if conn, err := net.Dial("unix", w.Socket()); err == nil {
		return nil, errors.Join(errSocketInUse, conn.Close())
	}
	os.Remove(w.Socket())
	socket, err := net.ListenUnix("unix", &net.UnixAddr{Name: w.Socket()})
	if err != nil {
		return nil, err
	}
	socket.SetUnlinkOnClose(false)
	if err := os.Chmod(w.Socket(), 0o600); err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return socket, nil
}

var errSocketInUse = errors.New("another server answers on the workspace's socket")

func (l *listener) ours(path string) bool {
	file, err := os.Lstat(path)
	return err == nil && os.SameFile(file, l.file)
}

// rebind makes the socket again if a cleaner has removed it.
func (s *server) rebind() {
	l := &s.listener
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed || l.ours(s.paths.Socket()) || s.paths.Prepare() != nil {
		return
	}
	socket, err := listen(s.paths)
	if err != nil {
		slog.Debug("making the socket again", "error", err)
		return
	}
	slog.Warn("the socket was removed, and has been made again")
	s.ws.Keeper.SetListener(socket)
	_ = l.socket.Close()
	l.socket = socket
	l.file, _ = os.Lstat(s.paths.Socket()) // if it is gone again, the next check finds that
	s.serving.Go(func() { s.accept(socket) })
}

func (l *listener) close(path string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	if l.ours(path) {
		os.Remove(path)
	}
	_ = l.socket.Close()
}

func (s *server) accept(socket *net.UnixListener) {
	for {
		client, err := socket.AcceptUnix()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			slog.Warn("accepting a client", "error", err)
			time.Sleep(acceptPause)
			continue
		}
		c := newConn(s, client)
		s.mu.Lock()
		s.conns[c], s.visited = true, true
		s.mu.Unlock()
		s.serving.Go(func() {
			c.serve()
			s.mu.Lock()
			delete(s.conns, c)
			s.lastBusy = time.Now()
			s.mu.Unlock()
		})
	}
}
