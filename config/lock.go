package config

import (
	"encoding/json"
	"errors"
	"os"
	"syscall"
)

// Holder is what a server writes in the workspace's lock.
type Holder struct {
	Version int    `json:"v"`
	PID     int    `json:"pid"`
	Socket  string `json:"socket"`
	Release string `json:"release"` // of tiller
	// Formats counts the releases that have changed a stored format. A tiller
	// that knows fewer must not take the workspace over.
	Formats int `json:"formats"`
}

// Holder reports whether a server, or its keeper, holds the workspace's lock.
// The Holder is empty while a server is only starting.
func (w Workspace) Holder() (h Holder, held bool) {
	f, err := os.Open(w.Lock())
	if err != nil {
		return h, false
	}
	defer f.Close()
	if !errors.Is(syscall.Flock(int(f.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		return h, false
	}
	if json.NewDecoder(f).Decode(&h) != nil {
		h = Holder{}
	}
	return h, true
}
