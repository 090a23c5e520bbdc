package session

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"tiller/config"
	"tiller/ptyio/keeper"
	"tiller/session/audit"
	"tiller/session/internal/store"
	"tiller/session/internal/term"
	"tiller/session/wire"
)

// An upgrade waits this long for a prompt that is being typed.
const (
	handOverLimit = 15 * time.Second
	handOverPoll  = 25 * time.Millisecond
)

// takeOver takes up the agents that the keeper has held since the last server.
func (w *Workspace) takeOver(held []*keeper.Child) {
	w.saved.Sweep()
	if len(held) == 0 {
		sweepRuntime(w.opt.Paths)
	}
	var group sync.WaitGroup
	slots := make(chan struct{}, runtime.NumCPU())
	for _, child := range held {
		var note launchNote
		if err := json.Unmarshal(child.Note, &note); err != nil {
			slog.Error("an agent cannot be taken over, and runs on unseen", "pid", child.PID, "error", err)
			continue
		}
		saved, forgetful := w.lastSaved(child, note.Agent)
		a := w.newAgent(saved, note.Agent.Spec, w.opt.Post.Open(saved.ID, saved.Name, note.Agent.Mailbox), forgetful)
		if child.Drained {
			w.opt.Post.Ended(a.id)
		}
		slots <- struct{}{}
		group.Go(func() {
			t := term.Recover(child, note.Start, saved, a.termOptions())
			a.term.Store(t)
			t.Announce()
			w.list(a)
			a.Driver.Start(false)
			a.Follower.Start()
			if !child.Drained {
				go a.follow(t, child)
			}
			go a.RefreshBranch()
			<-slots
		})
	}
	group.Wait()
	w.Register.numberRest()
	for _, a := range w.Agents() {
		life := a.Status.Life()
		if killed := life.Ending == store.Kill && life.Gone(); life.Ending != "" && !killed {
			go finishEnding(a, life.Ending)
		} else if spent(a) {
			go a.closeIfSpent()
		}
	}
}

// lastSaved returns the file of an agent that the keeper holds, with what the keeper's note knows better.
func (w *Workspace) lastSaved(child *keeper.Child, note store.Agent) (saved store.Agent, forgetful bool) {
	saved, err := w.saved.Load(child.ID)
	if err != nil {
		w.saved.SetAside(child.ID)
		w.Events.Warn(child.ID, fmt.Sprintf("%s goes on, but prompts that were queued for it may be lost: its file could not be read (%v)", note.Name, err))
		saved = note
	}
	if saved.Run.PID != child.PID { // the last server had only just started it
		saved.Run, saved.Conversation, saved.Restarts = note.Run, note.Conversation, note.Restarts
		saved.Run.TurnRow = -1
	}
	saved.FollowsAuth = saved.FollowsAuth || note.FollowsAuth
	saved.Driven = saved.Driven || err != nil // who has typed there is not known
	return saved, err != nil || saved.Behind
}

// sweepRuntime removes what agents left in the runtime folder when both the server and the keeper died.
func sweepRuntime(paths config.Workspace) {
	dir := paths.RuntimeDir()
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		id, _, _ := strings.Cut(e.Name(), ".")
		if path := filepath.Join(dir, e.Name()); path == paths.Ring(id) || path == paths.Journal(id) {
			_ = os.RemoveAll(path) // it is only litter
		}
	}
}

// HandOver readies the workspace for the next server: nothing is half typed and
// all is on the disk. The process must then exit, as every agent stays locked.
func (w *Workspace) HandOver() {
	w.Register.hold()
	agents, done := w.Agents(), make(chan struct{})
	var group sync.WaitGroup
	for _, a := range agents {
		group.Go(func() {
			a.life.Lock()
			a.Driver.Halt()
			for !a.Term().Drained() && a.Info().State != wire.Exited {
				time.Sleep(handOverPoll)
			}
			a.Term().SyncRecording()
			_ = a.file.Save() // the last one is safe to go on from
		})
	}
	go func() {
		group.Wait()
		w.steering.Settling.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(handOverLimit):
	}
}

// finishEnding does what the last server had begun.
func finishEnding(a *Agent, ending store.Ending) {
	by := audit.Actor{By: "tiller", Why: "the last server had begun to"}
	_ = a.Audit.Do(by, string(ending), "", func() error { // the log has the outcome
		switch {
		case ending == store.Kill:
			return a.Kill()
		case ending.Restarts():
			return a.Restart(ending == store.RestartFresh)
		}
		return a.remove(ending)
	})
}
