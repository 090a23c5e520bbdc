// Package follow ties each pane to its agent's conversation, and reads that as it grows.
//
// A Follower sleeps until its pane shows activity, and then looks: which of the
// pane's processes is an agent, which conversation that has open, and what has been
// added to it. What it reads goes to a conversation.Log, to the workspace's
// ledger, and as steps to the detector. With no transcript, a second Log has what
// hooks and the screen have told.
//
// What it has found out is in its Known, whose lock is never held while it reads or calls out.
package follow

import (
	"context"
	"slices"
	"sync"
	"time"

	"tiller/config"
	"tiller/detect"
	"tiller/session/internal/ledger"
	"tiller/session/internal/store"
	"tiller/session/kind"
	"tiller/session/wire"
)

const (
	// pace is the least time between two looks at a busy pane.
	pace = 250 * time.Millisecond
	// lag is how long after its screen an agent may write its transcript. They take 0.4 s on a quiet machine.
	lag = 2 * time.Second
	// maxSearchPause is the longest between two searches of a busy pane's processes.
	maxSearchPause = 4 * time.Second
	// keptBytes is how much of the latest turns, and again of entries, stays in memory. The rest is read again when it is asked for.
	keptBytes = 256 << 10
)

// Pane is what a Follower needs of its agent. Only SaveSoon, which never waits, is called under the Known's lock.
type Pane interface {
	Info() *wire.Agent
	// Foreground returns the leader of the process group that has the terminal, or 0 once the pane has exited.
	Foreground() int
	// Known returns the conversation that the pane was started in, or has since been found in.
	Known() kind.Conversation
	ScreenAnswer() wire.LastAnswer
	Observe(detect.Observation)
	// Publish is for what has changed of the Summary.
	Publish(Summary)
	// Paired gives the live agent's conversation. It has no ID once that has become unknown.
	Paired(kind.Conversation)
	// Moved gives the directory in which the agent now works.
	Moved(dir string)
	SaveSoon()
}

// Summary is what is published of a conversation.
type Summary struct {
	Transcript  bool
	Task, Doing *string
	Asks        *bool
	Question    string
	Usage       *wire.Usage
}

// Workspace is what the followers of one share.
type Workspace struct {
	Ledger   *ledger.Ledger
	Settings func() *config.Settings

	mu        sync.Mutex
	followers []*Follower // replaced, never modified
}

func (w *Workspace) all() []*Follower {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.followers
}

// Follower follows one pane, through all its runs.
type Follower struct {
	Known *Known

	ws      *Workspace
	pane    Pane
	created time.Time
	alarm   *alarm
	ctx     context.Context
	stop    context.CancelFunc

	looking sync.Mutex // held for a whole look
	search  search
	place   place
	reading reading
	spent   spending
	summary Summary
}

// New returns the follower of a pane, which goes on from what was saved. It looks at nothing until Start.
func (w *Workspace) New(pane Pane, saved store.Pairing) *Follower {
	f := &Follower{ws: w, pane: pane, created: time.Now(), alarm: &alarm{woken: make(chan struct{}, 1)}}
	f.ctx, f.stop = context.WithCancel(context.Background())
	f.Known, f.spent = newKnown(saved, f.alarm, pane.SaveSoon), spending{ledger: w.Ledger}
	return f
}

// Start follows the pane until Close.
func (f *Follower) Start() {
	w := f.ws
	w.mu.Lock()
	defer w.mu.Unlock()
	w.followers = append(slices.Clone(w.followers), f)
	f.Stir()
	go f.run()
}

// Close books what the agent has spent to its end, and stops.
func (f *Follower) Close() {
	f.Refresh()
	f.stop()
	w := f.ws
	w.mu.Lock()
	defer w.mu.Unlock()
	w.followers = slices.DeleteFunc(slices.Clone(w.followers), func(other *Follower) bool { return other == f })
}

// Wake is for any activity of the pane. It never waits, and costs next to nothing.
func (f *Follower) Wake() { f.alarm.wake() }

// Stir is Wake for something that may have changed the pane's agent, its conversation or the settings.
func (f *Follower) Stir() { f.alarm.stir() }

// Refresh looks now.
func (f *Follower) Refresh() { f.look(true) }

func (f *Follower) run() {
	for {
		select {
		case <-f.alarm.woken:
			f.followActivity()
		case <-f.ctx.Done():
			return
		}
	}
}

// followActivity looks for as long as the pane is active, and until its transcript must have caught up.
func (f *Follower) followActivity() {
	activeAt := time.Now()
	for f.ctx.Err() == nil {
		last := time.Since(activeAt) > lag
		hasAgent := f.look(last)
		time.Sleep(pace)
		select {
		case <-f.alarm.woken:
			activeAt = time.Now()
		default:
			if last || !hasAgent && f.searchIsFresh(activeAt) {
				return
			}
		}
	}
}

// look brings everything up to date. It searches the pane's processes when that is due, or if it must.
func (f *Follower) look(mustSearch bool) (hasAgent bool) {
	f.looking.Lock()
	defer f.looking.Unlock()
	if f.ctx.Err() != nil {
		return false
	}
	before := f.Known.Saved()
	if f.alarm.stirred.Swap(false) {
		f.search.restart()
		f.spent.stale = true
	}
	f.read() // the last of a conversation comes before the change to the next
	if mustSearch || f.search.due() {
		f.pair()
		if f.reading.reader == nil {
			f.read()
		}
		if known, paired := f.Known.paired(); paired {
			f.pane.Paired(known)
		}
		f.reportPlace()
	}
	statuses, profile := f.Known.takeStatuses()
	for _, s := range statuses {
		f.spent.bookStatus(payerOf(f.pane.Info(), profile), s)
	}
	f.Known.endSpareTurn(f.pane.ScreenAnswer)
	f.publish()
	after := f.Known.Saved()
	if !samePairing(before, after) {
		f.pane.SaveSoon()
	}
	return after.Valid()
}

func samePairing(a, b store.Pairing) bool {
	sameLines := slices.EqualFunc(a.Lines, b.Lines, func(a, b store.Line) bool { return a.At.Equal(b.At) && a.Turn == b.Turn })
	sameProcess := a.PID == b.PID && a.Store == b.Store
	sameConversation := a.Transcript == b.Transcript && a.Tie == b.Tie && a.Window == b.Window
	return sameLines && sameProcess && sameConversation
}
