package session

import (
	"fmt"
	"os"
	"time"

	"tiller/ptyio"
	"tiller/session/audit"
	"tiller/session/internal/launch"
	"tiller/session/internal/status"
	"tiller/session/internal/steer"
	"tiller/session/internal/store"
	"tiller/session/rights"
	"tiller/session/wire"
)

func treeOf(agentID string) ptyio.Tree {
	return ptyio.Tree{Marker: launch.Marker(agentID), Shared: rights.SharedDaemon}
}

// intend saves why the agent is about to be ended. It and end need a.life.
func (a *Agent) intend(ending store.Ending) error {
	if ending != store.Remove {
		a.Follower.Refresh() // only a live process tells which conversation it is in
	}
	a.Status.SetEnding(ending)
	if ending == store.Stop {
		a.Queue.Park()
	}
	return a.file.Save()
}

// end ends the agent's process tree and waits for its last output.
func (a *Agent) end() error {
	tree := treeOf(a.id)
	if a.Status.MarkEnded() {
		tree.Leader = a.Info().PID
	}
	if err := tree.End(); err != nil {
		return err
	}
	<-a.Term().Done()
	return nil
}

// Kill ends the agent and keeps its pane.
func (a *Agent) Kill() error {
	a.life.Lock()
	defer a.life.Unlock()
	if a.Info().State == wire.Exited {
		return a.Status.Exited()
	}
	_ = a.intend(store.Kill) // a full disk is no reason to leave it running
	return a.end()
}

// Restart ends the agent if it runs, and starts its command again, in the same conversation unless fresh.
func (a *Agent) Restart(fresh bool) error {
	a.life.Lock()
	defer a.life.Unlock()
	if a.removed {
		return wire.Errorf(wire.CodeNotFound, "%s has been removed", a.Info().Name)
	}
	err := a.restart(fresh)
	if err != nil && a.Status.Life().Ending.Restarts() {
		a.Status.SetEnding("")
	}
	return err
}

func (a *Agent) restart(fresh bool) error {
	w, info, ending := a.ws, a.Info(), store.Restart
	if fresh {
		ending = store.RestartFresh
	}
	w.Tuning.Reload()
	// An agent that could not be started again is better left running.
	if _, err := a.command.Resolve(info.Name, info.Argv, "", w.Tuning.Settings()); err != nil {
		return err
	}
	a.Follower.Refresh()
	if err := a.lastRun().checkAgain(w.Agents(), "restart", fresh, info.State != wire.Exited); err != nil {
		return err
	}
	unprompted := neverRan(a.Status.Life(), a.Term())
	if err := a.intend(ending); err != nil {
		return store.NotSaved(err, info.Name+" was not restarted")
	}
	if err := a.end(); err != nil {
		return err
	}
	a.Status.CountRestart()
	next, last := a.lastRun().planNext(fresh), a.Term().Read(false)
	if unprompted {
		next = firstPlan(info.Argv)
	}
	next.cols, next.rows, next.start = last.Cols, last.Rows, a.Term().Recorded()
	if box := a.command.Mailbox; box.Root != "" {
		w.opt.Post.Open(a.id, info.Name, box)
	}
	err := a.start(next)
	if err != nil {
		w.opt.Post.Ended(a.id)
	} else if len(next.Notes) > 0 {
		w.Events.Warn(a.id, info.Name+": "+next.comeback().Note)
	}
	return err
}

// Restarted reports whether the agent has ever been restarted. It waits for a restart that is under way.
func (a *Agent) Restarted() bool {
	a.life.Lock()
	defer a.life.Unlock()
	return a.Status.Life().Restarts > 0
}

// Remove ends the agent and takes it out of the workspace. Its recording stays.
// The shell beside it closes too, or stands free if it is busy.
func (a *Agent) Remove() error { return a.Close(audit.Actor{}, false) }

func (a *Agent) remove(ending store.Ending) error {
	a.life.Lock()
	defer a.life.Unlock()
	if a.removed {
		return nil
	}
	_ = a.intend(ending) // the save after its end tells of a full disk
	if err := a.end(); err != nil {
		return err
	}
	return a.drop(ending)
}

// drop takes an agent whose run is over out of the workspace. It needs a.life.
func (a *Agent) drop(ending store.Ending) error {
	a.removed = true
	a.Follower.Close()
	w, unsaved := a.ws, a.closeFile(ending)
	w.Keeper.Drop(a.id)
	w.opt.Post.Close(a.id)
	w.Events.Forget(a.id)
	_ = os.RemoveAll(w.opt.Paths.Journal(a.id)) // the next empty start sweeps up
	w.unlist(a)
	w.Events.Publish(wire.Event{Kind: wire.KindReleased, ID: a.id, Name: a.Info().Name})
	return unsaved
}

// closeFile leaves what a resume needs, or nothing.
func (a *Agent) closeFile(ending store.Ending) error {
	if ending != store.Stop {
		a.file.Close()
		return a.ws.saved.Delete(a.id)
	}
	defer a.file.Close()
	if err := a.file.Save(); err != nil {
		return fmt.Errorf("%s has ended, but its last state could not be saved (%w); `tiller resume` brings it back with its prompts, as it was last saved", a.Info().Name, err)
	}
	return nil
}

// endingAtStop keeps for a resume what has not finished.
func endingAtStop(life status.Life, shutdown bool) store.Ending {
	unfinished := !life.Gone() || life.Info.Queued > 0 || life.Ending == store.Stop
	endedByShutdown := shutdown && !life.Ended && time.Since(life.Info.StateSince) < steer.ShutdownTime
	givenUp := life.Ending == store.Kill || life.Ending == store.Remove
	if givenUp || life.Info.Popup != nil || !unfinished && !endedByShutdown {
		return store.Remove
	}
	return store.Stop
}
