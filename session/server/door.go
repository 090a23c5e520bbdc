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

// door is the server's socket.
type door struct {
	mu       sync.Mutex
	listener *net.UnixListener
	file     fs.FileInfo // at the socket's path; nil if it was gone when we started
	closed   bool
}

func inheritListener(fd uintptr) (*net.UnixListener, error) {
	socket := os.NewFile(fd, "listener")
	listener, err := net.FileListener(socket)
	if err = errors.Join(err, socket.Close()); err != nil {
		return nil, err
	}
	if unixListener, ok := listener.(*net.UnixListener); ok {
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
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: w.Socket()})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	if err := os.Chmod(w.Socket(), 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

var errSocketInUse = errors.New("another server answers on the workspace's socket")

func (d *door) ours(path string) bool {
	file, err := os.Lstat(path)
	return err == nil && os.SameFile(file, d.file)
}

// rebind makes the socket again if a cleaner has removed it.
func (s *server) rebind() {
	d := &s.door
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed || d.ours(s.paths.Socket()) || s.paths.Prepare() != nil {
		return
	}
	listener, err := listen(s.paths)
	if err != nil {
		slog.Debug("making the socket again", "error", err)
		return
	}
	slog.Warn("the socket was removed, and has been made again")
	s.ws.Keeper.SetListener(listener)
	_ = d.listener.Close()
	d.listener = listener
	d.file, _ = os.Lstat(s.paths.Socket()) // if it is gone again, so is the next look
	s.serving.Go(func() { s.accept(listener) })
}

func (d *door) close(path string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed = true; d.ours(path) {
		os.Remove(path)
	}
	_ = d.listener.Close()
}

func (s *server) accept(listener *net.UnixListener) {
	for {
		socket, err := listener.AcceptUnix()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			slog.Warn("accepting a client", "error", err)
			time.Sleep(acceptPause)
			continue
		}
		c := newConn(s, socket)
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
