// Package relay gives each agent Agent Relay's control socket and outbox. It is
// a part of the tiller application, not an API.
//
// Whatever arrives by either becomes a request to the workspace, with the rights
// of whoever sent it, and is typed through the agent's guarded queue.
package relay

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"tiller/config"
	"tiller/session"
	"tiller/session/wire"
)

const (
	// tendInterval is how soon a socket or folder that a cleaner took is made again.
	tendInterval = 2 * time.Second
	// staleRounds is how many of those pass between two looks for forgotten files.
	staleRounds = 5
)

// Office keeps a workspace's mailboxes. It is a session.Post.
type Office struct {
	paths config.Workspace
	ws    *session.Workspace
	ready chan struct{} // closed once ws is set

	placing sync.Mutex // held while paths are made or removed

	mu    sync.Mutex
	boxes map[string]*mailbox // by agent id
}

// mailbox is one agent's socket and outbox.
type mailbox struct {
	office  *Office
	agentID string
	place   config.Mailbox
	outbox  outbox

	// Guarded by the office's placing.
	running   bool
	socket    *socket         // nil while the agent does not run, or the path is taken
	visits    context.Context // ends with the mailbox
	endVisits context.CancelFunc
}

// New returns an office that hands out mailboxes at once, and serves them once it is Run.
func New(paths config.Workspace) *Office {
	return &Office{paths: paths, ready: make(chan struct{}), boxes: map[string]*mailbox{}}
}

func (o *Office) box(agentID string) *mailbox {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.boxes[agentID]
}

func (o *Office) all() []*mailbox {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Collect(maps.Values(o.boxes))
}

// Open implements session.Post.
func (o *Office) Open(agentID, name string, had config.Mailbox) config.Mailbox {
	o.placing.Lock()
	defer o.placing.Unlock()
	b := o.box(agentID)
	switch {
	case b != nil:
	case had.Root != "": // the agent knows these paths, so no other will do
		b = &mailbox{office: o, agentID: agentID, place: had}
	default:
		if b = o.claim(agentID, name); b == nil {
			return config.Mailbox{}
		}
	}
	b.running = true
	if err := b.mend(); err != nil {
		slog.Warn("opening a mailbox", "agent", name, "error", err)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.boxes[agentID] = b
	return b.place
}

// claim takes the best place that is free.
func (o *Office) claim(agentID, name string) (b *mailbox) {
	var trouble error
	for _, place := range o.paths.Mailboxes(name, agentID) {
		if slices.ContainsFunc(o.all(), func(other *mailbox) bool { return other.place == place }) {
			continue // an agent that has been renamed keeps its paths
		}
		b = &mailbox{office: o, agentID: agentID, place: place, running: true}
		err := b.mend()
		if err == nil {
			break
		}
		if b.vacate(); trouble == nil {
			trouble = err
		}
		b = nil
	}
	if trouble != nil {
		outcome := "it has none"
		if b != nil {
			outcome = "its socket is " + b.socketPath()
		}
		go func() {
			<-o.ready
			o.ws.Events.Warn(agentID, fmt.Sprintf("%s cannot have the usual socket and outbox, as %v; %s", name, trouble, outcome))
		}()
	}
	return b
}

func (b *mailbox) socketPath() string { return filepath.Join(b.place.Root, b.place.Socket) }

func (b *mailbox) outboxPath() string { return filepath.Join(b.place.Root, b.place.Outbox) }

// mend makes whatever is missing. It needs the office's placing.
func (b *mailbox) mend() error {
	socketGone := b.running && (b.socket == nil || !sameFile(b.socketPath(), b.socket.file))
	outboxGone := !b.outbox.isAt(b.outboxPath())
	if !socketGone && !outboxGone {
		return nil
	}
	err := b.office.paths.Prepare()
	if err == nil && socketGone {
		err = b.bind()
	}
	if err == nil && outboxGone {
		var dir *os.Root
		if dir, err = openFolder(b.place, b.place.Outbox); err == nil {
			b.outbox.moveTo(dir)
		}
	}
	return err
}

// vacate leaves only an outbox that has files in it. It needs the office's placing.
func (b *mailbox) vacate() {
	b.unbind(true)
	if b.outbox.isAt(b.outboxPath()) {
		removeEmpty(b.place, b.place.Outbox)
		removeEmpty(b.place, filepath.Dir(b.place.Socket))
	}
	b.outbox.moveTo(nil)
}

// Ended implements session.Post.
func (o *Office) Ended(agentID string) {
	o.placing.Lock()
	defer o.placing.Unlock()
	if b := o.box(agentID); b != nil {
		b.running = false
		b.unbind(false)
	}
}

// Close implements session.Post.
func (o *Office) Close(agentID string) {
	o.placing.Lock()
	defer o.placing.Unlock()
	if b := o.box(agentID); b != nil {
		b.vacate()
		o.mu.Lock()
		defer o.mu.Unlock()
		delete(o.boxes, agentID)
	}
}

// Marked implements session.Post.
func (o *Office) Marked(agentID, marker string, replayed bool) {
	if b := o.box(agentID); b != nil {
		b.mark(marker, replayed)
	}
}

// Run serves the mailboxes, and looks after them until the context ends.
func (o *Office) Run(ctx context.Context, ws *session.Workspace) {
	o.ws = ws
	close(o.ready)
	ticker := time.NewTicker(tendInterval)
	defer ticker.Stop()
	for round := 1; ; round++ {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		for _, b := range o.all() {
			if o.tend(b); round%staleRounds == 0 {
				b.reportStale()
			}
		}
	}
}

func (o *Office) tend(b *mailbox) {
	o.placing.Lock()
	defer o.placing.Unlock()
	if o.box(b.agentID) == b {
		_ = b.mend() // Open has told of it, and the next round tries again
	}
}

// agent waits out a start, in which the mailbox is there a moment before its agent.
func (b *mailbox) agent() (*session.Agent, error) {
	<-b.office.ready
	return b.office.ws.Register.FindStarted(wire.Target{ID: b.agentID})
}
