package backlog

import (
	"cmp"
	"time"

	"tiller/session/audit"
	"tiller/session/internal/launch"
	"tiller/session/internal/stamp"
	"tiller/session/internal/store"
	"tiller/session/wire"
	"tiller/session/worktree"
)

// task is what is stored of one. Its lists are never modified.
type task struct {
	ID     int             `json:"id"`
	Text   string          `json:"text"`
	State  wire.TaskState  `json:"state"`
	Why    string          `json:"why,omitempty"` // more on its state, once it has started
	After  []int           `json:"after,omitempty"`
	Now    bool            `json:"now,omitempty"` // it waits for no slot and no rate limit
	By     audit.Actor     `json:"by"`
	Source worktree.Source `json:"source"`
	// Spec has only the names of the variables that were given by name. EnvCheck tells all of their values again.
	Spec     wire.Spec   `json:"spec"`
	EnvCheck store.Check `json:"env_check"`
	Attempt  attempt     `json:"attempt,omitzero"`
	Former   []string    `json:"former,omitempty"` // its earlier agents' names, whose worktrees an undo may bring back
	AddedAt  time.Time   `json:"added_at"`
	EndedAt  time.Time   `json:"ended_at,omitzero"`

	env   *environment // nil if it went with the last server
	seen  evidence
	goOns goOns
}

// attempt is a task's latest start.
type attempt struct {
	AgentID  string         `json:"agent_id"`
	Agent    string         `json:"agent"` // its name
	Branch   string         `json:"branch"`
	At       time.Time      `json:"at"`
	Admitted bool           `json:"admitted,omitempty"`
	Trail    worktree.Trail `json:"trail,omitzero"`
	Worked   bool           `json:"worked,omitempty"`  // its agent has been seen to
	CutOff   bool           `json:"cut_off,omitempty"` // a stop or a reboot has ended its agent, which has not worked since
	Lost     bool           `json:"lost,omitempty"`    // it has landed, but its base no longer has its work
}

func (t *task) become(state wire.TaskState, why string, now time.Time) {
	if state != t.State {
		t.EndedAt = time.Time{}
		if state.Finished() || state == wire.TaskFailed {
			t.EndedAt = stamp.Of(now)
		}
	}
	t.State, t.Why = state, why
}

// settled reports whether what comes after the task may start.
func (t *task) settled() bool { return t.State == wire.TaskLanded && !t.Attempt.Lost }

func timeOrNil(at time.Time) *time.Time {
	if at.IsZero() {
		return nil
	}
	return &at
}

func (t *task) describe(w wait) wire.Task {
	out := wire.Task{
		ID: t.ID, Text: t.Text, State: t.State, Detail: wire.OrNil(cmp.Or(w.why, t.Why)), Blocked: w.blocked,
		Project: t.Source.Project, Dir: string(t.Source.Dir), Argv: launch.Argv(t.Spec), After: append([]int{}, t.After...), Check: wire.OrNil(t.Spec.Check),
		AddedAt: t.AddedAt, EndedAt: timeOrNil(t.EndedAt),
	}
	if t.State != wire.TaskQueued {
		out.Branch, out.StartedAt = wire.OrNil(t.Attempt.Branch), timeOrNil(t.Attempt.At)
	}
	if t.Attempt.Admitted {
		out.Agent, out.AgentID = new(t.Attempt.Agent), new(t.Attempt.AgentID)
	}
	return out
}
