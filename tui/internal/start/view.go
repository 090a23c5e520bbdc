package start

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"tiller/config"
	"tiller/session/tasktext"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/overlay"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

const (
	labelWidth = 12
	// The task and the help each have a fixed share, so that the fields stay put while one types.
	maxTaskRows = 6
	maxHelpRows = 5
)

// Content implements overlay.Overlay.
func (f *form) Content(t *theme.Theme, width, height int) overlay.Content {
	fields, news := f.fieldRows(t, width), f.news(t, width)
	free := height - len(fields) - 2 // two blank rows
	taskRows := max(1, min(maxTaskRows, free/2, free-len(news)))
	helpRows := max(min(maxHelpRows, free-taskRows), len(news))

	f.task.Placeholder = "What should the agent do?"
	if f.way == inBacklog {
		f.task.Placeholder = "Type a task, or paste a list of them."
	}
	if f.task.Blur(); f.current == taskField && f.busy == "" && !f.spent {
		f.task.Focus()
	}
	rows := f.task.Rows(width, taskRows)
	f.task.Focus()

	below := slices.Concat(news, f.help(t, width, helpRows-len(news)), make([]string, helpRows))[:helpRows]
	if free < taskRows+helpRows { // what went wrong must show, whatever else is cut off
		return overlay.Content{Title: "New task", Keys: f.keys(), Rows: slices.Concat(rows, news, fields)}
	}
	return overlay.Content{Title: "New task", Keys: f.keys(), Rows: slices.Concat(rows, []string{""}, fields, []string{""}, below)}
}

func (f *form) keys() string {
	verb := "start"
	switch n := len(f.texts()); {
	case f.spent:
		return "Esc close"
	case f.busy != "":
		return "Esc leave it to go on"
	case f.way == inBacklog && n > 1:
		verb = fmt.Sprintf("add %d tasks", n)
	case f.way == inBacklog:
		verb = "add"
	}
	return "Enter " + verb + " · Tab next field · Esc close"
}

// news is what has just happened.
func (f *form) news(t *theme.Theme, width int) (rows []string) {
	const most = 8 // rows of an error, which may quote a command's output
	switch {
	case f.problem != "":
		rows = dialog.Wrap(f.problem, t.Error, width)
		if len(rows) > most {
			rows = slices.Concat(rows[:most/2], []string{t.Error.Render("…")}, rows[len(rows)-most/2+1:])
		}
	case f.busy != "":
		rows = dialog.Wrap(f.busy, t.Accent, width)
	}
	if f.kept {
		rows = append(rows, dialog.Wrap("You left this here; C-l clears it.", t.Accent, width)...)
	}
	return rows
}

func (f *form) fieldRows(t *theme.Theme, width int) (rows []string) {
	room := width - labelWidth
	add := func(at field, label, value string) {
		if f.current == at && label != "" {
			label = t.Accent.Render("▸ " + label)
		} else {
			label = t.Muted.Render("  " + label)
		}
		rows = append(rows, text.Fit(label, labelWidth)+value)
	}
	line := func(at field, c *combo, value string) string {
		if f.current != at || c.picked != "" && c.typed() != "" {
			return cutStart(text.Label(value), room)
		}
		c.field.Placeholder = cutStart(text.Label(value), room-1)
		return dialog.ViewField(&c.field, room)
	}
	if len(f.desk.Hosts) > 1 {
		add(hostField, "Host", text.Label(cmp.Or(f.target(), config.LocalHost)))
	}
	add(agentField, "Agent", line(agentField, &f.agent, f.agent.value(f.commands())))
	add(dirField, "Directory", line(dirField, &f.dir, f.dir.value(f.directories())))

	texts := f.texts()
	name := f.agentName(strings.Join(texts, "\n"))
	if f.way == inBacklog && len(texts) != 1 {
		name = cmp.Or(f.typedName(), "from each task")
	}
	if f.name.Placeholder = text.Label(name); f.current == nameField {
		add(nameField, "Name", dialog.ViewField(&f.name, room))
	} else {
		add(nameField, "Name", f.name.Placeholder)
	}
	add(fieldCount, "Branch", f.branch(t, name, len(texts)))

	label := "Start"
	for w, words := range [wayCount]string{inWorktree: "now, in a new worktree", inBacklog: "later, from the backlog", inPlace: "now, in the directory"} {
		switch {
		case way(w) == f.actualWay():
			add(wayField, label, "(•) "+words)
		case way(w) == inWorktree && f.survey.place.NoWorktree != "":
			add(wayField, label, t.Muted.Render("(-) "+words))
		default:
			add(wayField, label, t.Muted.Render("( ) "+words))
		}
		label = ""
	}
	return rows
}

func (f *form) branch(t *theme.Theme, name string, tasks int) string {
	place := f.survey.place
	switch {
	case place.Base == "":
		return t.Muted.Render("none")
	case f.actualWay() == inPlace:
		return t.Muted.Render("the one that is checked out")
	case tasks == 0:
		return t.Muted.Render("named from the task")
	case tasks > 1:
		name = "…"
	}
	return text.Label(place.Prefix+name) + t.Muted.Render(" from "+text.Label(place.Base))
}

// cutStart keeps the end of a path, which tells it from the others.
func cutStart(s string, width int) string {
	if over := text.Width(s) - width; over > 0 {
		return ansi.TruncateLeft(s, over+1, "…")
	}
	return s
}

// help fills the room under the fields with what the current one offers.
func (f *form) help(t *theme.Theme, width, room int) []string {
	if f.busy != "" || f.spent {
		return nil
	}
	hints := func(hints ...string) (rows []string) {
		for _, row := range text.WrapKeys(hints, width) {
			rows = append(rows, t.Muted.Render(row))
		}
		return rows
	}
	list := func(offers []string, chosen string, keys []string) (rows []string) {
		fit := max(0, room-len(keys))
		top := max(0, slices.Index(offers, chosen)+1-fit)
		for _, offer := range offers[top:min(top+fit, len(offers))] {
			rows = append(rows, dialog.Option(t, cutStart(text.Label(offer), width-2), offer == chosen))
		}
		if rest := len(offers) - top - len(rows); rest > 0 && len(rows) > 0 {
			rows[len(rows)-1] += t.Muted.Render(fmt.Sprintf("  ↓ %d more", rest))
		}
		return append(rows, keys...)
	}
	switch f.current {
	case hostField:
		return hints("←→ another host")
	case agentField:
		return list(f.commands(), f.agent.value(f.commands()), hints("↑↓ choose", "→ edit", "or type a command"))
	case dirField:
		return list(f.directories(), f.dir.value(f.directories()), append(f.whyNoWorktree(t, width), hints("↑↓ choose", "→ edit", "Tab complete")...))
	case nameField:
		return hints("Of the agent and its branch.")
	case wayField:
		return append(f.remark(t, width), hints("↑↓ choose")...)
	}
	return append(f.remark(t, width), hints("C-j new line", "C-t how to start", "C-r earlier conversation")...)
}

func (f *form) whyNoWorktree(t *theme.Theme, width int) []string {
	if why := f.survey.place.NoWorktree; why != "" {
		return dialog.Wrap("No worktree: "+why+".", t.Bold, width)
	}
	return nil
}

// remark says what Enter would do that the fields do not show.
func (f *form) remark(t *theme.Theme, width int) []string {
	place, items := f.survey.place, tasktext.Split(f.text())
	switch {
	case place.Problem != "" && f.surveyed():
		return dialog.Wrap(place.Problem, t.Error, width)
	case place.NoWorktree != "":
		return f.whyNoWorktree(t, width)
	case len(items) > 1 && f.way == inBacklog:
		return dialog.Wrap(fmt.Sprintf("This list becomes %d tasks.", len(items)), t.Accent, width)
	case len(items) > 1:
		return dialog.Wrap(fmt.Sprintf("One agent gets this whole list. In the backlog it becomes %d tasks.", len(items)), t.Bold, width)
	case f.way == inBacklog && strings.Contains(f.text(), "\n"):
		return dialog.Wrap("This is one task. In a list, each begins with - or a number.", t.Bold, width)
	case f.text() == "" && f.way != inBacklog:
		return dialog.Wrap("With no task, Enter starts the program in the directory itself.", t.Muted, width)
	}
	return nil
}
