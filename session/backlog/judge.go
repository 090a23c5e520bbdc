package backlog

import (
	"cmp"
	"fmt"
	"time"

	"tiller/session/wire"
	"tiller/session/worktree"
)

// agentState is how a task's agent stands.
type agentState struct {
	present     bool // it has a pane
	id, name    string
	exited      bool
	exit        string // how, if that was a failure
	busy        bool   // it is starting, in a turn, at a dialog or about to be prompted
	working     bool
	dialog      bool
	stuck       bool
	alert       string    // the reason that it is stuck
	limitedAt   time.Time // when it stopped at a rate limit, if nobody has seen to that
	finished    bool      // a turn has ended, and nobody has looked yet
	asks        bool
	hasWork     bool
	checkFailed bool
	pull        string // the state of its pull request
	undelivered string // why its first prompt has not reached it
}

// evidence is what a task was last judged by.
type evidence struct {
	looked  bool // its worktree has been looked at by this server
	agent   agentState
	fate    worktree.Fate
	dormant bool
}

// outdatedBy reports whether the worktree may have changed in a way that matters.
func (e evidence) outdatedBy(s agentState) bool {
	return !e.looked || s != e.agent && !s.busy
}

// judge returns the state of a task that has started.
func judge(t task, e evidence) (wire.TaskState, string) {
	s, name := e.agent, t.Attempt.Agent
	switch {
	case e.fate == worktree.FateLanded:
		return wire.TaskLanded, ""
	case e.fate == worktree.FateLost:
		return wire.TaskLanded, "its base no longer has its work"
	case e.fate == worktree.FateDiscarded:
		return wire.TaskDiscarded, ""
	case s.present && !s.exited:
		return judgeLive(t, e)
	case e.fate == worktree.FateUpstream:
		return wire.TaskReview, pullAdvice(t)
	case e.dormant && !t.State.Finished():
		return t.State, "waits for `tiller resume " + name + "`"
	case e.fate == worktree.FateWork && s.present:
		return wire.TaskReview, "its agent has exited" + s.exit
	case e.fate == worktree.FateWork:
		return wire.TaskReview, fmt.Sprintf("its agent is gone; `tiller task retry %d` puts another on its work", t.ID)
	case s.present:
		return wire.TaskFailed, fmt.Sprintf("its agent has exited%s, and changed nothing; `tiller read %s` shows its last screen", s.exit, name)
	}
	return wire.TaskFailed, "its agent is gone, and changed nothing"
}

// judgeLive frees the slot once the agent has had its say, whatever comes of its check.
func judgeLive(t task, e evidence) (wire.TaskState, string) {
	s := e.agent
	hasWork := s.hasWork || e.fate == worktree.FateWork
	switch {
	case s.stuck:
		return wire.TaskRunning, "it is stuck (" + s.alert + ")"
	case s.dialog:
		return wire.TaskRunning, "it waits for an answer"
	case s.busy:
		return wire.TaskRunning, ""
	case s.undelivered != "" && !t.Attempt.Worked:
		return wire.TaskFailed, "its prompt " + s.undelivered
	case e.fate == worktree.FateUpstream || s.pull == "merged":
		return wire.TaskReview, pullAdvice(t)
	case t.Attempt.CutOff:
		return wire.TaskReview, "a stop or a reboot has cut its turn off; `tiller send " + s.name + " continue` has it go on"
	case s.asks && !hasWork:
		return wire.TaskRunning, "it asks a question"
	case s.checkFailed:
		return wire.TaskReview, "its check fails"
	case s.pull != "":
		return wire.TaskReview, "its pull request is " + s.pull
	case !hasWork:
		return wire.TaskReview, "it has changed nothing"
	}
	return wire.TaskReview, ""
}

func pullAdvice(t task) string {
	return "it is merged upstream, and lands once you pull " + cmp.Or(t.Source.Base, "its base")
}
