package review

// This file finds where turns begin. A prompt from the queue says so itself, and its Enter waits
// for the snapshot. The operator's keys wait for nothing, so for a prompt that is typed in the
// pane the snapshot is what the last look at rest found.

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"tiller/session"
	"tiller/session/conversation"
	"tiller/session/kind"
	"tiller/session/wire"
	"tiller/session/worktree"
)

const (
	// snapshotWait is the longest that a prompt's Enter waits for its snapshot. The operator's keys for that pane wait too.
	snapshotWait = 10 * time.Second
	// turnGrace is how long after Enter a turn may show, and how long after a turn a change counts as its own.
	turnGrace = 15 * time.Second
)

// opening is where a turn may have begun.
type opening struct {
	at      time.Time
	files   worktree.Files // as they were before it; zero if that is not known
	entered bool           // by the operator's Enter
	worked  bool
}

// turns owns what is known of the latest turn.
type turns struct {
	mu       sync.Mutex
	working  bool
	resting  worktree.Files // as the last look at rest found them
	opening  *opening       // until it has a snapshot or has come to nothing
	promptAt time.Time      // of a prompt from the queue whose work has not shown yet
	activeAt time.Time      // when a turn last began or ended
}

func (n *turns) activeSince(t time.Time) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.activeAt.After(t)
}

func (n *turns) recent() bool { return n.activeSince(time.Now().Add(-turnGrace)) }

// forget keeps tiller's own change to the files from being taken for a turn.
func (n *turns) forget() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.opening = nil
}

func (n *turns) prompted() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.opening, n.promptAt, n.activeAt = nil, time.Now(), time.Now()
}

func (n *turns) entered() {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !n.working && (n.opening == nil || !n.opening.worked) {
		n.opening, n.promptAt = &opening{at: time.Now(), files: n.resting, entered: true}, time.Time{}
	}
}

// setWorking reports whether that is a change.
func (n *turns) setWorking(working bool) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	if working == n.working {
		return false
	}
	n.working, n.activeAt = working, time.Now()
	switch {
	case !working:
	case time.Since(n.promptAt) < turnGrace:
		n.promptAt = time.Time{}
	case n.opening == nil || time.Since(n.opening.at) > turnGrace:
		n.opening = &opening{at: time.Now(), files: n.resting, worked: true}
	default:
		n.opening.worked = true
	}
	return true
}

// open returns a copy of the opening.
func (n *turns) open() (o opening, found bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.opening == nil {
		return o, false
	}
	return *n.opening, true
}

// saw takes a look's files, and returns the opening that they show to have been a turn's, if any.
// Compared is the opening's time as the caller knew it, and touched says that files have changed since.
func (n *turns) saw(files worktree.Files, atRest bool, compared time.Time, touched bool) (began *opening) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if atRest {
		n.resting = files
	}
	o := n.opening
	if o == nil || !o.at.Equal(compared) {
		return nil
	}
	if !touched {
		o.files = files
	}
	if touched || o.entered && o.worked {
		n.opening, n.activeAt = nil, time.Now()
		return o
	}
	if atRest && (o.worked || time.Since(o.at) > turnGrace) {
		n.opening = nil
	}
	return nil
}

// Typed takes the keys that someone has sent to an agent. It never waits.
func (s *Service) Typed(a *session.Agent, in wire.SendInput) {
	isEnter := func(e wire.Input) bool { return e.Key != nil && e.Key.Name == "enter" }
	if !strings.ContainsAny(string(in.Data), "\r\n") && !slices.ContainsFunc(in.Input, isEnter) {
		return
	}
	if t := s.tracking(a); t != nil && !busy(a.Info()) {
		t.turns.entered()
		t.poke()
	}
}

// beforeTurn is the workspace's steer.TurnHook.
func (s *Service) beforeTurn(agentID, text string) <-chan struct{} {
	ready := make(chan struct{})
	release := sync.OnceFunc(func() { close(ready) })
	late := time.AfterFunc(snapshotWait, release)
	go func() {
		defer release()
		a, err := s.ws.Register.FindStarted(wire.Target{ID: agentID})
		if err != nil {
			return
		}
		t, err := s.trackerOf(a)
		if err != nil || !t.followed() {
			return
		}
		if isAgent(a.Info()) && kind.IsCommand(text) {
			t.turns.entered()
			return
		}
		t.snapshotForPrompt(text, func() (inTime bool) {
			defer release()
			return late.Stop()
		})
	}()
	return ready
}

// snapshotForPrompt calls captured as soon as the agent may touch its files.
func (t *tracker) snapshotForPrompt(text string, captured func() (inTime bool)) {
	ctx, cancel := context.WithTimeout(t.ctx, gitTimeout)
	defer cancel()
	at := time.Now()
	t.turns.prompted()
	t.checks.cancelUnasked()
	files, err := t.at.Capture(ctx, t.scope())
	inTime := captured()
	t.keep(ctx, files, snapshot{At: at, Prompt: conversation.Headline(text), Late: !inTime}, err)
}

// followState reports whether the agent has begun to work, or come to rest.
func (t *tracker) followState() (changed bool) {
	working := busy(t.agent.Info())
	changed = t.turns.setWorking(working)
	if changed && working && isAgent(t.agent.Info()) {
		t.checks.cancelUnasked()
	}
	return changed
}

// sawFiles keeps a snapshot if a look's files show that a turn has begun.
func (t *tracker) sawFiles(ctx context.Context, files worktree.Files, atRest bool) {
	o, found := t.turns.open()
	touched := false
	if earlier := cmp.Or(o.files.Tree, files.Head); found && earlier != "" {
		changes, _ := t.at.Changes(ctx, earlier, files.Tree) // without them, the files of now stand for those of then
		touched = slices.ContainsFunc(changes, func(c worktree.Change) bool { return t.at.TouchedSince(c.Path, o.at) })
	}
	began := t.turns.saw(files, atRest, o.at, touched)
	switch {
	case began == nil:
	case began.files.Tree == "":
		t.keep(ctx, files, snapshot{At: began.at, Late: true}, nil)
	default:
		t.keep(ctx, began.files, snapshot{At: began.at}, nil)
	}
}
