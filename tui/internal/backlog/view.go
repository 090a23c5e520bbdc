package backlog

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"charm.land/lipgloss/v2"

	"tiller/config"
	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/overlay"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

const (
	stateWidth = 9
	maxColumn  = 22 // of a project's or an agent's name
	// A narrower page leaves the project, the agent and the reason to the selected task's details.
	projectFrom, agentFrom, reasonFrom = 60, 76, 120
	detailShare                        = 3 // the details get a third of the height at least
)

// stateWords finish "it is".
var stateWords = map[wire.TaskState]string{
	wire.TaskQueued: "queued", wire.TaskRunning: "running", wire.TaskReview: "in review",
	wire.TaskLanded: "landed", wire.TaskDiscarded: "discarded", wire.TaskFailed: "failed",
}

// status gives a task the mark of an agent that means the same to the operator, and a word.
func (m *Model) status(t wire.Task) (roster.Rank, string) {
	e := m.agentOf(t)
	switch {
	case t.Blocked:
		return roster.Stuck, "blocked"
	case underWay(t) && e != nil && e.Rank() == roster.Waiting:
		return roster.Waiting, "needs you"
	case underWay(t) && e != nil && e.Rank() == roster.Stuck:
		return roster.Stuck, "stuck"
	}
	rank, known := map[wire.TaskState]roster.Rank{
		wire.TaskQueued: roster.Idle, wire.TaskRunning: roster.Working, wire.TaskReview: roster.Done,
		wire.TaskLanded: roster.Ended, wire.TaskDiscarded: roster.Ended, wire.TaskFailed: roster.Failed,
	}[t.State]
	if !known {
		rank = roster.Unknown
	}
	return rank, text.Label(string(t.State))
}

// reason is why a task waits or failed, or how its agent is doing.
func (m *Model) reason(t wire.Task) string {
	switch e := m.agentOf(t); {
	case e != nil && underWay(t) && e.Alert() != "":
		return e.Alert()
	case t.Detail != nil:
		return *t.Detail
	case e == nil || !underWay(t):
		return ""
	case t.State == wire.TaskReview:
		return e.Review.Summary()
	default:
		return *cmp.Or(e.Doing, new(""))
	}
}

func (m *Model) agentName(t wire.Task) string {
	if e := m.agentOf(t); e != nil {
		return e.Name
	}
	return *cmp.Or(t.Agent, new(""))
}

// Content implements overlay.Overlay.
func (m *Model) Content(t *theme.Theme, width, height int) overlay.Content {
	task, selected := m.find(m.selected)
	keys := text.WrapKeys(m.keys(task, selected), width-1)
	rows, room := m.heading(t, width), max(0, height-len(keys))
	indented := func(more []string) {
		for _, row := range more {
			rows = append(rows, " "+row)
		}
	}
	if m.problem != "" {
		indented(dialog.Wrap(m.problem, t.Error, width-2))
	}
	if selected {
		rows = append(rows, m.table(t, width, max(1, room-len(rows)-room/detailShare-1))...)
		rows = append(rows, t.Border.Render(strings.Repeat("─", width)))
		indented(m.details(task, t, width-2))
	} else if m.loaded {
		rows = append(rows, "")
		indented(dialog.Wrap("No tasks. Press a and type one, or paste a list. Each gets a fresh agent in a worktree of its own.", lipgloss.NewStyle(), width-2))
	}
	rows = append(rows, make([]string, room)...)[:room]
	for _, row := range keys {
		rows = append(rows, " "+t.Muted.Render(row))
	}
	return overlay.Content{Rows: text.FitAll(rows[:height], width), KeyRows: len(keys)}
}

func (m *Model) heading(t *theme.Theme, width int) []string {
	title := t.Chip.Render(" BACKLOG ")
	if len(m.Hosts) > 1 {
		title += " " + t.Bold.Render(text.Label(cmp.Or(m.host, config.LocalHost)))
	}
	if !m.loaded {
		return []string{title}
	}
	counts := map[wire.TaskState]int{}
	for _, task := range m.tasks {
		counts[task.State]++
	}
	parts := []string{fmt.Sprintf("%d running, limit %d", counts[wire.TaskRunning], m.limit)}
	if m.limit == 0 {
		parts[0] += " (paused)"
	}
	for _, state := range []wire.TaskState{wire.TaskQueued, wire.TaskReview, wire.TaskFailed, wire.TaskLanded} {
		if counts[state] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[state], stateWords[state]))
		}
	}
	rows := text.WrapKeys(parts, width-text.Width(title)-1)
	for i, row := range rows {
		rows[i], title = title+" "+t.Muted.Render(row), text.Spaces(text.Width(title))
	}
	return rows
}

func (m *Model) table(t *theme.Theme, width, room int) (rows []string) {
	var idWidth, projectWidth, agentWidth int
	for _, task := range m.tasks {
		idWidth = max(idWidth, len(strconv.Itoa(task.ID)))
		projectWidth = min(max(projectWidth, text.Width(task.Project)), maxColumn, width/8)
		agentWidth = min(max(agentWidth, text.Width(m.agentName(task))), maxColumn, width/5)
	}
	top := max(0, min(m.index()-room/2, len(m.tasks)-room))
	for _, task := range m.tasks[top:min(top+room, len(m.tasks))] {
		rank, word := m.status(task)
		gutter, style := " ", lipgloss.NewStyle()
		if task.ID == m.selected {
			gutter, style = t.Accent.Render("▸"), t.Accent
		} else if task.State.Finished() {
			style = t.Muted
		}
		left, right := fmt.Sprintf("%s%*d %s ", gutter, idWidth, task.ID, t.Mark(rank, " "+text.Fit(word, stateWidth))), ""
		if width >= projectFrom {
			left += t.Muted.Render(text.Fit(text.Label(task.Project), projectWidth)) + "  "
		}
		if width >= agentFrom && agentWidth > 0 {
			right += "  " + text.Fit(text.Label(m.agentName(task)), agentWidth)
		}
		if width >= reasonFrom {
			right += "  " + text.Fit(text.Label(m.reason(task)), width/3)
		}
		words := text.Label(task.Text[:min(len(task.Text), width*len("𝄞"))]) // no more can show
		if len(task.After) > 0 && task.State == wire.TaskQueued {
			words = "(after " + numbers(task.After) + ") " + words
		}
		rows = append(rows, left+style.Render(text.Fit(words, width-text.Width(left+right)))+t.Muted.Render(right))
	}
	return rows
}

// details has the reason first, as a long text may not fit.
func (m *Model) details(task wire.Task, t *theme.Theme, width int) (rows []string) {
	const most = 8 << 10 // bytes of the text; more than a page holds
	if rank, _ := m.status(task); m.reason(task) != "" {
		rows = dialog.Wrap(m.reason(task), t.Of(rank), width)
	}
	facts := []string{task.Project, m.agentName(task), *cmp.Or(task.Branch, new("")), strings.Join(task.Argv, " ")}
	if len(task.After) > 0 {
		facts = append(facts, "after "+numbers(task.After))
	}
	if task.Check != nil {
		facts = append(facts, "check: "+*task.Check)
	}
	for _, row := range text.WrapKeys(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), width) {
		rows = append(rows, t.Muted.Render(text.Label(row)))
	}
	for line := range strings.SplitSeq(task.Text[:min(len(task.Text), most)], "\n") {
		rows = append(rows, dialog.Wrap(line, lipgloss.NewStyle(), width)...)
	}
	return rows
}

// keys lists only those that would do something.
func (m *Model) keys(t wire.Task, selected bool) (keys []string) {
	add := func(holds bool, hints ...string) {
		if holds {
			keys = append(keys, hints...)
		}
	}
	writes, hasAgent := !m.Services.ReadOnly, m.agentOf(t) != nil
	stops := hasAgent && underWay(t)
	add(writes, "a add")
	add(hasAgent, "Enter go", "g review")
	add(writes && hasAgent && t.State == wire.TaskReview, "L land")
	add(writes && retriable(t), "r retry")
	add(writes && m.unattended(t), "r new agent on its work")
	add(writes && editable(t), "e edit", "w after")
	add(writes && t.State == wire.TaskQueued, "J K move")
	add(writes && stops, "x discard")
	add(writes && selected && !stops, "x remove")
	add(writes, "+ - limit")
	add(len(m.Hosts) > 1, "Tab next host")
	return append(keys, "Esc close")
}
