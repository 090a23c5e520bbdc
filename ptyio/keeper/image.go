package keeper

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"
)

const (
	// runningImage is this program on Linux, even once its file has been removed.
	runningImage = "/proc/self/exe"
	// restorePause follows a failed copy, as each try briefly takes what room a full disk has.
	restorePause = 5 * time.Second
)

// Image is the running program, held open so that it can be copied to the
// path that a workspace runs it from, also after that copy has been removed.
type Image struct {
	path string

	mu       sync.Mutex
	file     *os.File // nil once closed
	err      error    // of opening it
	failure  error    // of the last Restore
	failedAt time.Time
}

// OpenImage takes the path of the copy. If the program cannot be read, Install and Restore say so.
func OpenImage(path string) *Image {
	file, err := openSelf()
	return &Image{path: path, file: file, err: err}
}

func openSelf() (*os.File, error) {
	file, err := os.Open(runningImage)
	if err == nil {
		return file, nil
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return os.Open(self)
}

// Close ends all copying, so that the copy can be removed for good.
func (m *Image) Close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.file.Close()
	m.file = nil
}

// Install makes the copy, in place of any that is there.
func (m *Image) Install() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.copy(os.Rename)
}

// Restore makes the copy again if it is missing.
func (m *Image) Restore() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	_, err := os.Stat(m.path)
	closed := m.file == nil && m.err == nil
	if closed || !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if time.Since(m.failedAt) < restorePause {
		return m.failure
	}
	err = m.copy(placeIfAbsent)
	if err == nil {
		slog.Warn("tiller's copy of itself was removed, and has been made again", "path", m.path)
		m.failure = nil
		return nil
	}
	if m.failure == nil {
		slog.Warn("tiller's copy of itself was removed, and cannot be made again", "path", m.path, "error", err)
	}
	m.failure, m.failedAt = fmt.Errorf("%s is missing, and cannot be made again: %w", m.path, err), time.Now()
	return m.failure
}

// runnable returns a path from which this program can be started.
func (m *Image) runnable() string {
	if m.Restore() == nil {
		return m.path
	}
	if _, err := os.Stat(runningImage); err == nil {
		return runningImage
	}
	return m.path // so that the failure to start names it
}

// placeIfAbsent leaves alone what an upgrade has just put there.
func placeIfAbsent(from, to string) error {
	err := os.Link(from, to)
	if err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	return os.Rename(from, to) // the file system has no links
}

func (m *Image) copy(place func(from, to string) error) error {
	if m.err != nil {
		return m.err
	}
	if _, err := m.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(m.path), 0o700); err != nil {
		return err
	}
	dst, err := os.CreateTemp(filepath.Dir(m.path), "new")
	if err != nil {
		return err
	}
	defer os.Remove(dst.Name())
	_, err = io.Copy(dst, m.file)
	if err := errors.Join(err, dst.Chmod(0o700), dst.Close()); err != nil {
		return err
	}
	return place(dst.Name(), m.path)
}
