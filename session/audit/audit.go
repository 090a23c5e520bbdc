// Package audit is the log of interventions: who did what to an agent, and
// why. It is a part of the tiller application, not an API.
//
// The file has one JSON object a line, each with its format's version in "v".
package audit

import (
	"bufio"
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"

	"tiller/session/internal/stamp"
	"tiller/session/wire"
)

const (
	version = 1

	// A log is set aside at this size, in place of the one set aside before.
	maxSize   = 8 << 20
	oldSuffix = ".old"
	// maxDetail keeps one long prompt from pushing out the rest, in bytes.
	maxDetail = 16 << 10
)

// Entry is one intervention.
type Entry = wire.Intervention

// Log appends to one file.
type Log struct {
	mu   sync.Mutex
	path string
}

// New returns the log at a path. The file is made by the first entry.
func New(path string) *Log { return &Log{path: path} }

// Add appends an entry. A failure, such as a full disk, must not undo the
// intervention, so it only goes to the server's log.
func (l *Log) Add(e Entry) {
	if e.V, e.TS = version, stamp.Now(); len(e.Detail) > maxDetail {
		e.Detail = strings.ToValidUTF8(e.Detail[:maxDetail], "") + "…"
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.write(e); err != nil {
		slog.Error("writing the audit log", "error", err)
	}
}

func (l *Log) write(e Entry) error {
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	if info, err := os.Stat(l.path); err == nil && info.Size() > maxSize {
		if err := os.Rename(l.path, l.path+oldSuffix); err != nil {
			return err
		}
	}
	f, err := os.OpenFile(l.path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	// A line that a crash cut short must not take this one with it.
	last := []byte{'\n'}
	if info, err := f.Stat(); err == nil && info.Size() > 0 {
		_, _ = f.ReadAt(last, info.Size()-1)
	}
	if last[0] != '\n' {
		line = append([]byte{'\n'}, line...)
	}
	_, err = f.Write(append(line, '\n'))
	return errors.Join(err, f.Close())
}

// Read returns the entries at a path, oldest first, passing over a torn line.
func Read(path string) ([]Entry, error) {
	entries := []Entry{}
	for _, name := range []string{path + oldSuffix, path} {
		f, err := os.Open(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		lines := bufio.NewScanner(f)
		lines.Buffer(nil, maxSize)
		for lines.Scan() {
			if e := (Entry{}); json.Unmarshal(lines.Bytes(), &e) == nil && e.V > 0 {
				entries = append(entries, e)
			}
		}
		if err := errors.Join(lines.Err(), f.Close()); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// Select keeps the entries of some agents, those from before a rename included. No names stand for all.
func Select(entries []Entry, names []string) []Entry {
	ids := map[string]bool{}
	for _, e := range entries {
		ids[e.AgentID] = ids[e.AgentID] || len(names) == 0 || slices.Contains(names, e.Name)
	}
	return slices.DeleteFunc(entries, func(e Entry) bool { return !ids[e.AgentID] })
}
