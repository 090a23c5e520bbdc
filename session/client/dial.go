package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"syscall"
	"time"

	"tiller/config"
)

const (
	// rebindLimit is how long a running workspace may be without its socket.
	rebindLimit = 10 * time.Second
	rebindPoll  = 10 * time.Millisecond
)

// Transport opens a stream to a workspace's server, such as the standard input
// and output of `tiller serve --stdio`. A client calls it again whenever it has
// lost its server, and ends if that fails.
type Transport func(context.Context) (io.ReadWriteCloser, error)

// Untrusted marks a Transport's stream as one from another machine. Text that comes
// on it loses its control characters, other than line feeds and tabs, so that it
// cannot act on a terminal. Raw output and patches stay exact.
type Untrusted interface{ Untrusted() }

// Dial connects to a workspace on this machine. The empty id selects it as the
// tiller command would. Dial starts no server.
func Dial(ctx context.Context, workspace string) (*Client, error) {
	c, err := Connect(ctx, Local(workspace))
	if errors.Is(err, errSilent) {
		err = explainSilence(workspace, err)
	}
	return c, err
}

// explainSilence names the missing file for want of which the keeper can start no server.
func explainSilence(workspace string, silence error) error {
	w, err := config.SelectWorkspace(workspace)
	if err != nil {
		return silence
	}
	if _, err := os.Stat(w.Binary()); !errors.Is(err, fs.ErrNotExist) {
		return silence
	}
	return fmt.Errorf("no server answers, and %s is missing; %s says why it could not be made again, and `tiller upgrade` makes it", w.Binary(), w.Log())
}

// Local is the Transport of Dial.
func Local(workspace string) Transport {
	return func(ctx context.Context) (io.ReadWriteCloser, error) {
		w, err := config.SelectWorkspace(workspace)
		if err != nil {
			return nil, err
		}
		for start := time.Now(); ctx.Err() == nil; time.Sleep(rebindPoll) {
			var conn net.Conn
			if err = w.CheckRuntimeDir(); err == nil {
				conn, err = new(net.Dialer).DialContext(ctx, "unix", w.Socket())
			}
			if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ECONNREFUSED) && !errors.Is(err, syscall.EAGAIN) {
				return conn, err
			}
			switch holder, held := w.Holder(); {
			case !held:
				return nil, ErrNoServer
			case holder.Socket != "" && holder.Socket != w.Socket():
				return nil, fmt.Errorf("workspace %s is running at %s; set %s as it was then, or choose another workspace", w.ID(), holder.Socket, config.EnvTempDir)
			case time.Since(start) > rebindLimit:
				return nil, fmt.Errorf("workspace %s is running, but %s does not answer; see %s", w.ID(), w.Socket(), w.Log())
			}
		}
		return nil, ctx.Err()
	}
}
