package backlog

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"tiller/session/wire"
)

// wait is why a queued task does not start.
type wait struct {
	why     string
	blocked bool // nothing but the operator will change that
}

// plan says what becomes of the queued tasks now.
type plan struct {
	due   []int
	waits map[int]wait
}

// schedule goes through the tasks in their order. One that must wait holds up no other.
func (f *file) schedule(now time.Time, providerOf func(wire.Spec) provider, unsaved error) plan {
	p, running := plan{waits: map[int]wait{}}, 0
	for _, t := range f.Tasks {
		if t.State == wire.TaskRunning {
			running++
		}
	}
	for _, t := range f.Tasks {
		if t.State != wire.TaskQueued {
			continue
		}
		w := f.obstacle(t)
		if w.why == "" && !t.Now && len(f.Holds) > 0 {
			w.why = heldBy(f.Holds, providerOf(t.Spec), now)
		}
		switch {
		case w.why != "":
		case unsaved != nil:
			w = wait{why: "waits until the backlog can be saved: " + unsaved.Error()}
		case t.Now || running < f.Limit:
			p.due, running = append(p.due, t.ID), running+1
			continue
		case f.Limit == 0:
			w.why = "the limit is 0; `tiller task limit N` raises it"
		default:
			w.why = "waits for a slot"
		}
		p.waits[t.ID] = w
	}
	return p
}

// obstacle says what a task waits for, other than a slot and a rate limit.
func (f *file) obstacle(t task) wait {
	var pending []string
	for _, id := range t.After {
		gone := func(what string) wait {
			return wait{fmt.Sprintf("task %d, which it comes after, %s, or change that with `tiller task edit %d --after`", id, what, t.ID), true}
		}
		switch earlier := f.task(id); {
		case earlier == nil:
			return gone("was removed; remove this one too")
		case earlier.State == wire.TaskDiscarded:
			return gone(fmt.Sprintf("was discarded; run `tiller task retry %d`", id))
		case earlier.State == wire.TaskFailed:
			return gone(fmt.Sprintf("has failed; run `tiller task retry %d`", id))
		case earlier.Attempt.Lost:
			return gone("is no longer in its base; merge it again")
		case !earlier.settled():
			pending = append(pending, strconv.Itoa(id))
		}
	}
	switch {
	case t.env == nil:
		return wait{t.environmentAdvice(), true}
	case len(pending) == 1:
		return wait{why: "waits for task " + pending[0] + " to land"}
	case len(pending) > 1:
		return wait{why: "waits for tasks " + strings.Join(pending, ", ") + " to land"}
	}
	return wait{}
}

// checkAfter says why a task cannot come after those that it names.
func (f *file) checkAfter(t task) error {
	for _, id := range t.After {
		earlier, err := f.find(id)
		switch {
		case err != nil:
			return err
		case id == t.ID:
			return wire.Errorf(wire.CodeBadRequest, "task %d cannot come after itself", id)
		case f.leadsTo(id, t.ID, map[int]bool{}):
			return wire.Errorf(wire.CodeBadRequest, "task %d comes after task %d, so neither would ever start; change that one first", id, t.ID)
		case earlier.State == wire.TaskDiscarded:
			return wire.Errorf(wire.CodeRefused, "task %d was discarded, so it will not land; run `tiller task retry %[1]d` first", id)
		case earlier.Source.Common == t.Source.Common && earlier.Source.Base != t.Source.Base:
			return wire.Errorf(wire.CodeRefused, "task %d lands on %.80q, and this one would start from %.80q without its work; add it with that --base", id, earlier.Source.Base, t.Source.Base)
		}
	}
	return nil
}

// leadsTo reports whether one task comes after another, directly or not.
func (f *file) leadsTo(from, to int, visited map[int]bool) bool {
	t := f.task(from)
	if t == nil || visited[from] {
		return false
	}
	visited[from] = true
	return slices.ContainsFunc(t.After, func(id int) bool { return id == to || f.leadsTo(id, to, visited) })
}
