// Package server serves a workspace on its socket. It is a part of the tiller
// application, not an API; use session/client.
package server

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"tiller/config"
	"tiller/ptyio/keeper"
	"tiller/session"
	"tiller/session/backlog"
	"tiller/session/notify"
	"tiller/session/policy"
	"tiller/session/relay"
	"tiller/session/review"
	"tiller/session/team"
	"tiller/session/wire"
)

const (
	choreInterval = time.Second
	// tendChores is how many of those pass between two of the slow ones.
	tendChores = 60

	// A server with no agents and no clients exits after this long.
	idleTimeout = time.Minute
	// A throwaway server waits this long for its first client.
	firstClientTimeout = 10 * time.Second
	// farewellTimeout is how long a stopping server waits for a client to read.
	farewellTimeout = time.Second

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
	review   *review.Service
	backlog  *backlog.Backlog
	lock     *os.File
	image    *keeper.Image
	listener listener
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

// Run is the server process, as started by Connect or revived by its keeper. It
// returns when the workspace has stopped, or for the next server to take over.
func Run(paths config.Workspace, mode Mode, version string, revived bool) error {
	unix.CloseOnExec(keeper.LockFD)
	socket, err := inheritListener(keeper.ListenerFD)
	if err != nil {
		return err
	}
	s := &server{
		paths: paths, mode: mode, version: version, lock: os.NewFile(keeper.LockFD, "lock"), listener: listener{socket: socket},
		stopping: make(chan struct{}), conns: map[*conn]bool{}, lastBusy: time.Now(), image: keeper.OpenImage(paths.Binary()),
	}
	s.listener.file, _ = os.Lstat(paths.Socket()) // if it is gone, the chores make it again
	signal.Notify(make(chan os.Signal, 1), unix.SIGHUP)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, unix.SIGTERM, unix.SIGINT, handOverSignal)

	office := relay.New(paths)
	opt := session.Options{Paths: paths, Version: version, Copied: s.consoles.tell, Post: office, Keeper: keeper.Options{
		Argv: []string{paths.Binary(), Verb, string(mode), paths.ID()}, Lock: s.lock, Listener: socket, Revived: revived, Image: s.image,
	}}
	var missed []keeper.Missed
	opt.Keeper.Missed = func(m keeper.Missed) { missed = append(missed, m) }
	if mode == Throwaway {
		opt.Adjust = func(settings *config.Settings) {
			// Scripted trouble must not page anyone, or set off a policy.
			defaults := config.Defaults()
			settings.Notify, settings.Approve, settings.Policies = defaults.Notify, defaults.Approve, nil
			settings.Thresholds, settings.Worktree = defaults.Thresholds, defaults.Worktree
			settings.Thresholds.Stalled = config.Duration(demoStalled)
		}
	}
	if s.ws, err = session.Open(opt); err != nil {
		return err
	}
	for _, m := range missed {
		s.ws.Events.Warn(m.ID, m.String())
	}
	if err := s.announce(); err != nil {
		slog.Warn("writing the lock; `tiller upgrade` will not find this server", "error", err)
	}
	s.consoles.open(s.ws)
	slog.Info("started", "workspace", paths.ID(), "version", version, "pid", os.Getpid(), "revived", revived, "agents", len(s.ws.Agents()))

	notifier := notify.New(s.ws, notify.Options{Workspace: paths.ID(), Version: version, Tell: s.consoles.tell, LookedAt: s.consoles.lookingAt})
	var standing context.Context
	standing, s.endPolicies = context.WithCancel(context.Background())
	s.backlog = backlog.Open(standing, s.ws, paths.Backlog())
	go notifier.Run(standing)
	go office.Run(standing, s.ws)
	s.serving.Go(func() { policy.New(s.ws, policy.Options{Paths: paths, Notify: notifier.Say}).Run(standing) })
	watched := func() bool { return len(s.consoles.all()) > 0 }
	s.team = team.New(s.ws, team.Options{Paths: paths, Revived: revived, Watched: watched})
	s.review = review.New(standing, s.ws, review.Options{Paths: paths, Watched: watched, Unneeded: s.team.Unneeded})
	s.serving.Go(s.review.Run)
	s.serving.Go(s.backlog.Run)
	s.serving.Go(func() { s.team.Run(standing) })
	s.serving.Go(func() { s.accept(socket) })
	cause := s.doChores(signals)
	if cause == handOverSignal {
		slog.Info("handing over")
		s.ws.Remember(s.consoles.remembered())
		s.ws.HandOver()
		return nil
	}
	err = s.stop(cause != nil)
	s.hangUp()
	return err
}

// doChores returns when it is time to stop, with the signal that said so, if any.
func (s *server) doChores(signals <-chan os.Signal) os.Signal {
	ticker := time.NewTicker(choreInterval)
	defer ticker.Stop()
	var memory heap
	paceCollector(mostPercent)
	for n := 0; !s.unwanted(); n++ {
		select {
		case cause := <-signals:
			return cause
		case <-s.stopping:
			return nil
		case <-ticker.C:
		}
		memory.tend()
		s.rebind()
		_ = s.image.Restore() // it logs its failure, and whatever needs the copy names it
		s.ws.Tuning.Reload()
		s.ws.Remember(s.consoles.remembered())
		for _, a := range s.consoles.shown() {
			a.RefreshBranch()
		}
		if n%tendChores == 0 {
			go s.ws.Tend()
		}
	}
	return nil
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
		return idle > idleTimeout && len(s.ws.Agents()) == 0 && !s.team.Runner.Busy() && !s.backlog.Busy()
	}
}

// stop ends the agents and removes the workspace's files. Once it returns, a
// new server may start. With shutdown, the machine may be going down.
func (s *server) stop(shutdown bool) error {
	s.stopOnce.Do(func() {
		s.endPolicies()
		s.team.Runner.Stop()
		s.backlog.Wait()
		s.stopErr = s.ws.Stop(shutdown)
		s.ws.Remember(s.consoles.remembered())
		s.image.Close()
		s.listener.close(s.paths.Socket())
		// The lock's file stays, unless nobody will use this id again: two
		// commands that locked different files would start two servers.
		leftovers := []string{s.paths.AuthSocket(), s.paths.LaunchDir(), filepath.Dir(s.paths.Binary())}
		if s.mode == Throwaway {
			leftovers = []string{s.paths.RuntimeDir(), s.paths.StateDir()}
		}
		for _, path := range leftovers {
			if err := os.RemoveAll(path); err != nil {
				slog.Warn("tidying up", "error", err)
			}
		}
		slog.Info("stopped")
		_ = s.lock.Close()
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
		Workspace: s.paths.ID(), ServerPID: os.Getpid(), KeeperPID: s.ws.Keeper.PID(),
		Socket: s.paths.Socket(), Version: s.version,
	}
}
