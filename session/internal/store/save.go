package store

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"tiller/config"
	"tiller/session/internal/fault"
	"tiller/session/wire"
)

// writing bounds the saves under way, so that a stop of many agents takes few descriptors.
var writing = make(chan struct{}, 16)

// File saves one agent.
type File struct {
	dir      Dir
	id       string
	describe func() Agent
	failed   func(error)
	pending  atomic.Bool // a goroutine is on its way to save

	mu      sync.Mutex
	sum     [sha256.Size]byte // of the file on the disk
	written map[string]Text   // the long texts on the disk
	untidy  bool              // there may be files that it no longer names
	closed  bool
}

// File returns the writer of an agent's file. Each save calls describe for what
// to write, and failed if it could not.
func (d Dir) File(id string, describe func() Agent, failed func(error)) *File {
	return &File{dir: d, id: id, describe: describe, failed: failed, written: map[string]Text{}, untidy: true}
}

// SaveSoon never waits, so it may be called under a lock that describe takes.
func (f *File) SaveSoon() {
	if f.pending.CompareAndSwap(false, true) {
		go f.Save() //nolint:errcheck // failed hears of it
	}
}

// Save returns nil once the agent, as it is now, would outlast a power cut.
func (f *File) Save() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.pending.Store(false)
	if f.closed {
		return nil
	}
	a := f.describe()
	writing <- struct{}{}
	err := f.write(a)
	<-writing
	if err != nil {
		f.failed(err)
	}
	return err
}

func (f *File) write(a Agent) error {
	path := f.dir.file(f.id)
	if _, err := os.Stat(path); err != nil { // a cleaner may have been
		f.sum = [sha256.Size]byte{}
		clear(f.written)
	}
	texts := a.texts()
	for place, text := range texts {
		if err := f.writeText(place, text); err != nil {
			return err
		}
	}
	a.Version = agentVersion
	data, err := json.Marshal(a)
	if err != nil {
		return err
	}
	if sum := sha256.Sum256(data); sum != f.sum {
		if err := replace(path, data); err != nil {
			return err
		}
		f.sum = sum
	}
	f.tidy(texts)
	return nil
}

func (f *File) writeText(place string, text *Text) error {
	if len(text.Value) <= maxInline {
		return nil
	}
	// Comparing a string with itself reads none of it.
	old, known := f.written[place]
	if known && old.Value == text.Value {
		text.file = old.file
		return nil
	}
	data := []byte(text.Value)
	text.file = nameOf(data)
	if err := replace(filepath.Join(f.dir.texts(f.id), text.file), data); err != nil {
		return err
	}
	f.written[place] = *text
	f.untidy = f.untidy || known
	return nil
}

// tidy removes the files that the agent's own no longer names.
func (f *File) tidy(texts map[string]*Text) {
	named := map[string]bool{}
	for place, old := range f.written {
		if now := texts[place]; now != nil && now.file == old.file {
			named[old.file] = true
		} else {
			delete(f.written, place)
			f.untidy = true
		}
	}
	if !f.untidy {
		return
	}
	f.untidy = false
	os.Remove(f.dir.file(f.id) + behindSuffix)
	entries, _ := os.ReadDir(f.dir.texts(f.id)) // most agents have none
	for _, e := range entries {
		if !named[e.Name()] {
			os.Remove(filepath.Join(f.dir.texts(f.id), e.Name()))
		}
	}
}

func replace(path string, data []byte) error {
	if err := fault.Step("save an agent"); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return config.ReplaceFile(path, data, 0o600)
}

// NotSaved refuses what could not be saved. The outcome ends a sentence.
func NotSaved(err error, outcome string) error {
	return &wire.Error{Code: wire.CodeFailed, Retryable: true,
		Message: fmt.Sprintf("the workspace's state cannot be saved (%v), so %s; make room, and try again", err, outcome)}
}

// Close leaves the file as it is from now on.
func (f *File) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
}
