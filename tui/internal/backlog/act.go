package backlog

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/service"
	"tiller/tui/internal/text"
)

// quoteWidth is enough of a task to know it by in a question.
const quoteWidth = 200

func editable(t wire.Task) bool { return t.State == wire.TaskQueued || retriable(t) }

func retriable(t wire.Task) bool {
	return t.State == wire.TaskFailed || t.State == wire.TaskDiscarded || t.Blocked
}

// unattended reports whether a task has work to review but no agent, as after an undo.
func (m *Model) unattended(t wire.Task) bool {
	return t.State == wire.TaskReview && m.agentOf(t) == nil
}

func underWay(t wire.Task) bool { return t.State == wire.TaskRunning || t.State == wire.TaskReview }

// act does what a key asks for, to the task as it was shown.
func (m *Model) act(key string, t wire.Task) (done bool) {
	svc, agent := m.Services, m.agentOf(t)
	cannot := func(what string) {
		svc.Notices.Inform(fmt.Sprintf("task %d is %s, so it %s", t.ID, stateWords[t.State], what))
	}
	switch key {
	case "enter", "g", "O", "L", "D":
		switch {
		case m.unattended(t):
			svc.Notices.Inform(fmt.Sprintf("the agent of task %d is gone; r puts another on its work", t.ID))
		case agent == nil:
			cannot("has no agent")
		case key == "enter":
			m.GoTo(agent.ID)
			return true
		default:
			m.Work(key, agent)
		}
	case "e", "w":
		switch {
		case !editable(t):
			cannot("cannot be changed")
		case key == "e":
			m.edit(t)
		default:
			m.chooseAfter(t)
		}
	case "K", "shift+up", "J", "shift+down":
		if t.State == wire.TaskQueued {
			m.move(t, key == "K" || key == "shift+up")
		} else {
			cannot("has no place in the queue")
		}
	case "r":
		if retriable(t) || m.unattended(t) {
			service.Submit(svc, m.server.Retry, wire.RetryTask{ID: t.ID}, svc.Notices.Complain, m.replace)
		} else {
			cannot("cannot be tried again")
		}
	case "x":
		if agent != nil && underWay(t) {
			m.Work("D", agent)
		} else {
			m.remove(t)
		}
	}
	return false
}

// replace shows a task as a reply has it, ahead of the event.
func (l *list) replace(t wire.Task) {
	if at := slices.IndexFunc(l.tasks, func(old wire.Task) bool { return old.ID == t.ID }); at >= 0 {
		l.tasks[at] = t
	}
}

func (m *Model) changeLimit(by int) {
	if svc := m.Services; m.loaded && m.limit+by >= 0 {
		service.Submit(svc, m.server.Limit, wire.LimitTasks{Limit: m.limit + by}, svc.Notices.Complain, m.adopt)
	}
}

// adopt takes a reply that has the whole backlog. The next key builds on it, so a fetch from before must not replace it.
func (l *list) adopt(b wire.Backlog) {
	l.set(b)
	l.overtaken = l.fetching
}

// move swaps a task with the queued one next to it.
func (m *Model) move(t wire.Task, up bool) {
	queued := slices.DeleteFunc(slices.Clone(m.tasks), func(t wire.Task) bool { return t.State != wire.TaskQueued })
	at := slices.IndexFunc(queued, func(other wire.Task) bool { return other.ID == t.ID })
	move := wire.MoveTask{ID: t.ID}
	switch {
	case up && at == 0, !up && at == len(queued)-1:
		return
	case up:
		move.Before = queued[at-1].ID
	case at+2 < len(queued):
		move.Before = queued[at+2].ID
	}
	service.Submit(m.Services, m.server.Move, move, m.Services.Notices.Complain, m.adopt)
}

// edit comes back to a composer that was closed with changes in it.
func (m *Model) edit(t wire.Task) {
	svc, l := m.Services, m.list
	if left, ok := l.edits[t.ID]; ok && left.Edited() {
		svc.Overlays.Open(left)
		return
	}
	composer := &dialog.Composer{Title: fmt.Sprint("Edit task ", t.ID), Verb: "save"}
	composer.Submit = func(words string) {
		service.Submit(svc, l.server.Edit, wire.EditTask{ID: t.ID, Text: &words}, composer.Reject, func(t wire.Task) {
			svc.Overlays.Close(composer)
			delete(l.edits, t.ID)
			l.replace(t)
		})
	}
	l.edits[t.ID] = composer
	svc.Overlays.Open(composer.Start(t.Text))
}

// chooseAfter adds one task to those that must land first, or takes one out.
func (m *Model) chooseAfter(t wire.Task) {
	svc, l := m.Services, m.list
	var choices []dialog.Choice
	offer := func(box string, id int, after []int) {
		other, _ := l.find(id)
		choices = append(choices, dialog.Choice{Name: box + strconv.Itoa(id), Search: other.Text, Detail: text.Label(other.Text), Pick: func() {
			service.Submit(svc, l.server.Edit, wire.EditTask{ID: t.ID, After: &after}, svc.Notices.Complain, l.replace)
		}})
	}
	for i, id := range t.After {
		offer("[x] ", id, slices.Delete(slices.Clone(t.After), i, i+1))
	}
	for _, other := range l.tasks {
		if other.ID != t.ID && !other.State.Finished() && !slices.Contains(t.After, other.ID) {
			offer("[ ] ", other.ID, append(slices.Clone(t.After), other.ID))
		}
	}
	if len(choices) == 0 {
		svc.Notices.Inform("there is no other task to wait for")
		return
	}
	svc.Overlays.Open(dialog.NewPicker(fmt.Sprintf("Start task %d after these land", t.ID), choices))
}

// remove asks first, unless the task has landed: its text is then of no more use.
func (m *Model) remove(t wire.Task) {
	svc, l := m.Services, m.list
	remove := func() {
		if now, listed := l.find(t.ID); listed && now.State != t.State {
			svc.Notices.Inform(fmt.Sprintf("task %d is %s by now, and was left as it is", t.ID, stateWords[now.State]))
			return
		}
		service.Submit(svc, l.server.Remove, wire.TaskID{ID: t.ID}, svc.Notices.Complain, func(wire.Task) {
			svc.Notices.Inform(fmt.Sprint("removed task ", t.ID))
			m.fetch(l)
		})
	}
	if t.State == wire.TaskLanded {
		remove()
		return
	}
	question := "“" + text.Cut(text.Clean(t.Text), quoteWidth) + "” goes from the backlog for good."
	if t.Branch != nil && !t.State.Finished() {
		question += " Its agent and its worktree stay, if it has any."
	}
	var waiting []int
	for _, other := range l.tasks {
		if other.State == wire.TaskQueued && slices.Contains(other.After, t.ID) {
			waiting = append(waiting, other.ID)
		}
	}
	if len(waiting) > 0 {
		question += " Waiting for it: " + numbers(waiting) + "."
	}
	svc.Overlays.Open(&dialog.Confirm{Title: fmt.Sprintf("Remove task %d?", t.ID), Question: question, Yes: remove})
}

func numbers(ids []int) string {
	var words []string
	for _, id := range ids {
		words = append(words, strconv.Itoa(id))
	}
	return strings.Join(words, ", ")
}
