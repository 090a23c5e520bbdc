package store

import (
	"encoding/json"
	"os"
	"path/filepath"
	"sync"
	"time"

	"tiller/config"
	"tiller/session/wire"
)

// seqMargin is more events than can pass between two saves.
const seqMargin = 1_000_000

// Notes are what the server keeps of the workspace as a whole.
type Notes struct {
	Arrangement wire.Arrangement `json:"arrangement"`
	LastUsed    time.Time        `json:"last_used,omitzero"`
}

type workspaceFile struct {
	Version int    `json:"v"`
	Seq     uint64 `json:"seq"`
	Prompts int64  `json:"prompts"`
	Notes
}

// Workspace is the workspace's own file. By it, no event or prompt gets an earlier one's number.
type Workspace struct {
	path string

	mu   sync.Mutex
	last workspaceFile
}

// OpenWorkspace reads the file, if it can: nothing in it is needed.
func OpenWorkspace(paths config.Workspace) *Workspace {
	return openWorkspace(filepath.Join(paths.StateDir(), "workspace.json"))
}

func openWorkspace(path string) *Workspace {
	w := &Workspace{path: path}
	if data, err := os.ReadFile(w.path); err != nil || json.Unmarshal(data, &w.last) != nil {
		w.last = workspaceFile{}
	}
	if w.last.Arrangement.Own.Check() != nil {
		w.last.Arrangement.Own = nil
	}
	return w
}

func (w *Workspace) file() workspaceFile {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.last
}

// FirstSeq returns the number after which events go on.
func (w *Workspace) FirstSeq(revived bool) uint64 {
	if !revived {
		return 0
	}
	return w.file().Seq + seqMargin
}

// LastPrompt returns the last id that was saved.
func (w *Workspace) LastPrompt() int64 { return w.file().Prompts }

// Notes returns the last that were saved.
func (w *Workspace) Notes() Notes { return w.file().Notes }

// Save writes the file if it has changed. After a failure the next call tries again.
func (w *Workspace) Save(notes Notes, seq uint64, lastPrompt int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	// Rounded, so that a busy stream does not have it written every second.
	const step = seqMargin / 10
	now := workspaceFile{Version: 1, Seq: seq / step * step, Prompts: lastPrompt, Notes: notes}
	if now != w.last && os.MkdirAll(filepath.Dir(w.path), 0o700) == nil && config.SaveJSON(w.path, now) == nil {
		w.last = now
	}
}
