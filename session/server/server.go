// Package server serves a workspace on its socket. It is a part of the tiller
// application, not an API; use session/client.
package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"tiller/config"
	"tiller/session"
	"tiller/session/notify"
	"tiller/session/policy"
	"tiller/session/team"
	"tiller/session/wire"
)

const (
	choreInterval = time.Second

	// A server with no agents and no clients exits after this long.
	idleTimeout = time.Minute
	// A throwaway server waits this long for its first client.
	firstClientTimeout = 10 * time.Second
	// farewellTimeout is how long a stopping server waits for a client to read.
	farewellTimeout = time.Second
	// acceptPause follows a failed accept, such as when descriptors run out.
	acceptPause = 100 * time.Millisecond

	// demoStalled replaces the stalled threshold in a throwaway workspace, so
	// that the demo shows a hung agent without a wait of minutes.
	demoStalled = 20 * time.Second
)

type server struct {
	paths    config.Workspace
	mode     Mode
	version  string
	ws       *session.Workspace
	team     *team.Team
	listener net.Listener
	consoles consoles

	endPolicies context.CancelFunc // and notifications
	stopOnce    sync.Once
	stopErr     error
	stopping    chan struct{} // closed once the agents have ended
	serving     sync.WaitGroup

	mu       sync.Mutex
	conns    map[*conn]bool
	lastBusy time.Time
	visited  bool
}

// Run is the server process, as started by Connect. It returns when the workspace has stopped.
func Run(paths config.Workspace, mode Mode, version string) error {
	unix.CloseOnExec(lockFD)
	socket := os.NewFile(listenerFD, "listener")
	listener, err := net.FileListener(socket)
	if err = errors.Join(err, socket.Close()); err != nil {
		return err
	}
	s := &server{
		paths: paths, mode: mode, version: version, listener: listener,
		stopping: make(chan struct{}), conns: map[*conn]bool{}, lastBusy: time.Now(),
	}
	opt := session.Options{Paths: paths, Version: version, Tell: s.consoles.tell}
	if mode == Throwaway {
		opt.Adjust = func(settings *config.Settings) {
			// Scripted trouble must not page anyone, or set off a policy.
			defaults := config.Defaults()
			settings.Notify, settings.Approve, settings.Policies = defaults.Notify, defaults.Approve, nil
			settings.Thresholds = defaults.Thresholds
			settings.Thresholds.Stalled = config.Duration(demoStalled)
		}
	}
	if s.ws, err = session.Open(opt); err != nil {
		return err
	}
	slog.Info("started", "workspace", paths.ID(), "version", version, "pid", os.Getpid())

	signal.Notify(make(chan os.Signal, 1), unix.SIGHUP)
	ctx, cancel := signal.NotifyContext(context.Background(), unix.SIGTERM, unix.SIGINT)
	defer cancel()
	notifier := notify.New(s.ws, notify.Options{Workspace: paths.ID(), Version: version, Tell: s.consoles.tell, LookedAt: s.consoles.lookingAt})
	var standing context.Context
	standing, s.endPolicies = context.WithCancel(context.Background())
	go notifier.Run(standing)
	s.serving.Go(func() { policy.New(s.ws, policy.Options{Paths: paths, Notify: notifier.Say}).Run(standing) })
	s.team = team.New(s.ws, team.Options{Paths: paths, Tell: s.consoles.tell, Notify: notifier.Say, Watched: func() bool { return len(s.consoles.all()) > 0 }})
	s.serving.Go(func() { s.team.Run(standing) })
	s.serving.Go(s.accept)
	s.doChores(ctx)
	err = s.stop()
	s.hangUp()
	return err
}

func (s *server) accept() {
	for {
		socket, err := s.listener.Accept()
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

// doChores returns when it is time to stop.
func (s *server) doChores(ctx context.Context) {
	ticker := time.NewTicker(choreInterval)
	defer ticker.Stop()
	for !s.unwanted() {
		select {
		case <-ctx.Done():
			return
		case <-s.stopping:
			return
		case <-ticker.C:
		}
		s.ws.Reload()
		for _, a := range s.consoles.shown() {
			a.RefreshBranch()
		}
	}
}

func (s *server) unwanted() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch idle := time.Since(s.lastBusy); {
	case len(s.conns) > 0:
		return false
	case s.mode == Throwaway:
		return s.visited || idle > firstClientTimeout
	default:
		return idle > idleTimeout && len(s.ws.Agents()) == 0 && !s.team.Runner.Busy()
	}
}

// stop ends the agents and removes the workspace's files. Once it returns, a
// new server may start.
func (s *server) stop() error {
	s.stopOnce.Do(func() {
		s.endPolicies()
		s.team.Runner.Stop()
		s.stopErr = s.ws.Stop()
		_ = s.listener.Close()
		// The lock's file stays, unless nobody will use this id again: two
		// commands that locked different files would start two servers.
		leftovers := []string{s.paths.Socket(), s.paths.AuthSocket(), s.paths.LaunchDir(), filepath.Dir(s.paths.Binary())}
		if s.mode == Throwaway {
			leftovers = []string{s.paths.RuntimeDir(), s.paths.StateDir()}
		}
		for _, path := range leftovers {
			if err := os.RemoveAll(path); err != nil {
				slog.Warn("tidying up", "error", err)
			}
		}
		slog.Info("stopped")
		_ = unix.Close(lockFD)
		close(s.stopping)
	})
	return s.stopErr
}

// hangUp lets each connection send what it owes, and waits for it to end.
func (s *server) hangUp() {
	done := make(chan struct{})
	go func() {
		s.serving.Wait()
		close(done)
	}()
	s.mu.Lock()
	for c := range s.conns {
		_ = c.socket.SetReadDeadline(time.Now())
	}
	s.mu.Unlock()
	select {
	case <-done:
	case <-time.After(farewellTimeout):
	}
}

func (s *server) status() wire.Status {
	return wire.Status{
		Workspace: s.paths.ID(), ServerPID: os.Getpid(), KeeperPID: s.ws.KeeperPID(),
		Socket: s.paths.Socket(), Version: s.version,
	}
}
