package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"tiller/config"
	"tiller/session/client"
)

const (
	// formats is config.Holder's Formats. Raise it with the version of any stored format.
	formats = 2

	// handOverSignal asks a server to make way. It works whatever protocol that one speaks.
	handOverSignal = unix.SIGUSR1
	upgradeTimeout = time.Minute
)

// announce writes in the lock who holds it.
func (s *server) announce() error {
	data, err := json.Marshal(config.Holder{Version: 1, PID: os.Getpid(), Socket: s.paths.Socket(), Release: s.version, Formats: formats})
	if err == nil {
		_, err = s.lock.WriteAt(data, 0)
	}
	return errors.Join(err, s.lock.Truncate(int64(len(data))))
}

// Upgrade swaps a workspace's server and keeper for this binary. It returns who served it before.
func Upgrade(ctx context.Context, w config.Workspace) (old config.Holder, err error) {
	ctx, cancel := context.WithTimeout(ctx, upgradeTimeout)
	defer cancel()
	// A server that is there has written the lock. One of another protocol says so, and is there too.
	c, err := client.Dial(ctx, w.ID())
	if errors.Is(err, client.ErrNoServer) {
		return old, err
	} else if err == nil {
		c.Close()
	}
	old, _ = w.Holder()
	switch {
	case old.PID == 0:
		return old, errors.Join(fmt.Errorf("%s does not name a server; see %s", w.Lock(), w.Log()), err)
	case old.Formats > formats:
		return old, fmt.Errorf("the server is tiller %s, which stores what this older one cannot read; nothing was changed, and %s is that tiller", old.Release, w.Binary())
	}
	if err := pin(w.Binary()); err != nil {
		return old, fmt.Errorf("copying tiller to %s: %w; the old server goes on", w.Binary(), err)
	}
	if err := unix.Kill(old.PID, handOverSignal); err != nil && !errors.Is(err, unix.ESRCH) {
		return old, err
	}
	for ; ctx.Err() == nil; time.Sleep(startPoll) {
		if now, held := w.Holder(); !held {
			break
		} else if now.PID != old.PID && now.PID != 0 {
			return old, nil
		}
	}
	return old, fmt.Errorf("no new server has taken over; see %s", w.Log())
}
