package bars

import (
	"slices"
	"strconv"
	"strings"

	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

const (
	// A project's name is cut to the longest of these widths at which all tabs fit.
	maxTabName, minTabName = 28, 8
	// edgeWidth is kept for what stands for the tabs that do not fit, such as "‹12 ◆".
	edgeWidth = 6
)

// TabsLook is what the tabs are drawn from.
type TabsLook struct {
	Roster  *roster.Roster
	Theme   *theme.Theme
	Current *roster.Project
	Notes   Notes
	Width   int
}

// Tabs is the top row: the projects, the backlog and today's spending.
type Tabs struct {
	look  TabsLook
	row   string
	tabs  []tab
	notes bool
}

type tab struct {
	label   string
	project *roster.Project
}

// At returns the project whose tab covers a column, or nil.
func (b *Tabs) At(x int) *roster.Project {
	for _, tab := range b.tabs {
		if x -= text.Width(tab.label) + 1; x < 0 {
			return tab.project
		}
	}
	return nil
}

// HasNotes reports whether there was room for the backlog and the spending.
func (b *Tabs) HasNotes() bool { return b.notes }

// View draws the tabs.
func (b *Tabs) View(look TabsLook) string {
	if look == b.look {
		return b.row
	}
	b.look = look
	for width := maxTabName; width >= minTabName; width-- {
		if b.tabs = b.all(width); text.Width(b.join()) <= look.Width {
			break
		}
	}
	if text.Width(b.join()) > look.Width {
		b.scroll()
	}
	notes, _ := look.Notes.words(look.Theme)
	notes += " "
	if b.notes = text.Width(b.join()+notes) < look.Width; !b.notes {
		notes = ""
	}
	b.row = text.Fit(b.join(), look.Width-text.Width(notes)) + notes
	return b.row
}

func (b *Tabs) join() string {
	var labels []string
	for _, tab := range b.tabs {
		labels = append(labels, tab.label)
	}
	return strings.Join(labels, b.look.Theme.Border.Render("│"))
}

// all has the current project in brackets, so that it shows without colour.
func (b *Tabs) all(nameWidth int) (tabs []tab) {
	t := b.look.Theme
	for _, p := range b.look.Roster.Projects {
		name, counts := text.Cut(p.Name, nameWidth), tally(t, p.Tally, roster.Working)
		label := " " + name + counts + " "
		if p == b.look.Current {
			label = t.Accent.Render("[") + t.Chip.Render(name) + counts + t.Accent.Render("]")
		}
		tabs = append(tabs, tab{label, p})
	}
	return tabs
}

// scroll keeps the tabs around the current one. Each end stands for the rest, and leads to the nearest of them.
func (b *Tabs) scroll() {
	all, projects := b.tabs, b.look.Roster.Projects
	first := max(0, slices.Index(projects, b.look.Current))
	end, room := first+1, b.look.Width-2*edgeWidth-text.Width(all[first].label)-2
	takes := func(i int) bool {
		fits := i >= 0 && i < len(all) && text.Width(all[i].label) < room
		if fits {
			room -= text.Width(all[i].label) + 1
		}
		return fits
	}
	for grew := true; grew; {
		if grew = takes(end); grew {
			end++
		}
		if takes(first - 1) {
			first, grew = first-1, true
		}
	}
	b.tabs = slices.Clone(all[first:end])
	if first > 0 {
		b.tabs = slices.Insert(b.tabs, 0, tab{b.edge("‹", projects[:first]), projects[first-1]})
	}
	if end < len(all) {
		b.tabs = append(b.tabs, tab{b.edge("›", projects[end:]), projects[end]})
	}
}

// edge counts projects, with the mark of their most urgent agent if it needs the operator.
func (b *Tabs) edge(arrow string, projects []*roster.Project) string {
	label := b.look.Theme.Muted.Render(arrow + strconv.Itoa(len(projects)))
	for rank := range roster.Done + 1 {
		if slices.ContainsFunc(projects, func(p *roster.Project) bool { return p.Tally[rank] > 0 }) {
			return label + " " + b.look.Theme.Mark(rank, "")
		}
	}
	return label
}

// tally words the counts of the ranks up to the last, each after a blank.
func tally(t *theme.Theme, counts roster.Tally, last roster.Rank) (words string) {
	for rank, n := range counts[:last+1] {
		if n > 0 {
			words += " " + t.Mark(roster.Rank(rank), strconv.Itoa(n))
		}
	}
	return words
}
