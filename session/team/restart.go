package team

import (
	"context"
	"fmt"
	"time"

	"tiller/config"
	"tiller/session"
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

// streak is an agent's recent restarts.
type streak struct {
	count   int
	lastAt  time.Time
	handled int       // the pid of the last exit that was seen
	due     time.Time // zero unless a restart is waiting
}

func wantsRestart(a *session.Agent) bool {
	info, policy := a.Info(), a.Spec().Restart
	failed := info.ExitCode == nil || *info.ExitCode != 0
	return info.State == wire.Exited && (policy == config.RestartAlways || policy == config.RestartOnFailure && failed) &&
		!a.EndedOnPurpose() && info.Problem == "" // which outlasts a crash, as a streak does not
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
	now, pid := time.Now(), a.Info().PID
	switch {
	case !wantsRestart(a):
		s.due = time.Time{}
	case pid != s.handled:
		if s.handled = pid; now.Sub(s.lastAt) > recoveredAfter {
			s.count = 0
		}
		if s.count < maxRestarts {
			s.due = now.Add(firstPause << s.count)
		} else {
			why := fmt.Sprintf("it has exited %d times in a row, each within a minute", s.count+1)
			a.Record(session.Actor{By: "restart policy", Why: why}, "restart", "", "given up")
			a.SetProblem("it is no longer restarted: " + why)
		}
	case !s.due.IsZero() && now.After(s.due):
		s.count, s.lastAt, s.due = s.count+1, now, time.Time{}
		_ = a.Audited(session.Actor{By: "restart policy"}, "restart", a.Spec().Restart, a.Restart) // the audit log has the outcome
	}
	return s
}
