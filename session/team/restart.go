package team

import (
	"context"
	"fmt"
	"time"

	"tiller/config"
	"tiller/session"
	"tiller/session/audit"
	"tiller/session/internal/store"
	"tiller/session/wire"
)

const (
	// firstPause doubles with each restart in a row.
	firstPause = 250 * time.Millisecond
	// An agent that has run this long has recovered.
	recoveredAfter = time.Minute
	// maxRestarts in a row leave an agent that cannot start in the inbox, with its last words.
	maxRestarts = 5
)

// ladderName is that under which an agent keeps its restarts in a row (Times), and when the last was (EndedAt).
const ladderName = "restart"

// streak is the wait for an agent's next restart.
type streak struct {
	handled int       // the pid of the last exit that was seen
	count   int       // the restarts in a row before this one
	due     time.Time // zero unless a restart is waiting
}

func wantsRestart(a *session.Agent) bool {
	info := a.Info()
	if info.State != wire.Exited || a.Status.Life().Ended || info.Problem != "" {
		return false
	}
	succeeded := info.ExitCode != nil && *info.ExitCode == 0
	return a.Spec().Restart == config.RestartAlways || a.Spec().Restart == config.RestartOnFailure && !succeeded
}

func (t *Team) restart(ctx context.Context) {
	wake := make(chan struct{}, 1)
	defer t.ws.Follow(wake)()
	streaks := map[*session.Agent]streak{}
	for {
		var again <-chan time.Time
		last := streaks
		streaks = map[*session.Agent]streak{}
		for _, a := range t.ws.Agents() {
			if a.Spec().Restart == "" {
				continue
			}
			if streaks[a] = t.restartIfDue(a, last[a]); !streaks[a].due.IsZero() {
				again = time.After(firstPause / 2)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-wake:
		case <-again:
		}
	}
}

func (t *Team) restartIfDue(a *session.Agent, s streak) streak {
	now, info := time.Now(), a.Info()
	switch {
	case !wantsRestart(a):
		s.due = time.Time{}
	case info.ExitCode == nil && info.Signal == nil && a.Spec().Restart == config.RestartOnFailure:
		giveUp(a, "its exit status was lost with the keeper, so it may have succeeded")
	case info.PID != s.handled:
		s = streak{handled: info.PID}
		if last := a.Ladders.Get(ladderName); now.Sub(last.EndedAt) <= recoveredAfter {
			s.count = last.Times
		}
		if s.count < maxRestarts {
			s.due = now.Add(firstPause << s.count)
		} else {
			giveUp(a, fmt.Sprintf("it has exited %d times in a row, each within a minute", s.count+1))
		}
	case s.due.IsZero() || now.Before(s.due):
	case a.Ladders.Set(ladderName, store.Ladder{Times: s.count + 1, EndedAt: now}) != nil:
		s.due = now.Add(firstPause << maxRestarts) // by when there may be room
	default:
		s.due = time.Time{}
		err := a.Audit.Do(audit.Actor{By: "restart policy"}, "restart", a.Spec().Restart, func() error { return a.Restart(false) })
		if err != nil && wire.AsError(err).Code == wire.CodeRefused { // the audit log has any other outcome
			giveUp(a, err.Error())
		}
	}
	return s
}

func giveUp(a *session.Agent, why string) {
	a.Audit.Record(audit.Actor{By: "restart policy", Why: why}, "restart", "", "given up")
	a.SetProblem("it is no longer restarted: " + why)
}
