package tui

import (
	"fmt"

	"tiller/session/wire"
)

// queuedTasks is how many tasks wait in the hosts' backlogs.
type queuedTasks struct {
	byHost map[string]wire.TaskCounts
	words  string
}

func (q *queuedTasks) note(counts *wire.TaskCounts) {
	if counts == nil {
		return
	}
	if q.byHost == nil {
		q.byHost = map[string]wire.TaskCounts{}
	}
	q.byHost[counts.Host] = *counts
	queued, blocked := 0, 0
	for _, c := range q.byHost {
		queued, blocked = queued+c.Queued, blocked+c.Blocked
	}
	switch {
	case blocked > 0:
		q.words = fmt.Sprintf("%d queued, %d blocked", queued, blocked)
	case queued > 0:
		q.words = fmt.Sprint(queued, " queued")
	default:
		q.words = ""
	}
}
