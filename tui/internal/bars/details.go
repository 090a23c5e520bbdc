package bars

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"tiller/tui/internal/landing"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
)

const indent = "   "

// details is how many rows of each kind an agent has under it. They go by what lasts
// of it, and are blank while there is nothing to say, so that no change of state moves a row.
type details struct{ activity, branch, notes int }

func (d details) rows() int { return d.activity + d.branch + d.notes }

// allot shares out the spare rows, the most telling kind first.
func allot(items []item, room int) {
	activity := func(i *item) (*int, bool) { return &i.activity, !i.agent.Minor || i.agent.Task != nil }
	branch := func(i *item) (*int, bool) { return &i.branch, i.hasOwnWork() }
	notes := func(i *item) (*int, bool) { return &i.notes, i.branch > 0 || i.agent.Review != nil && !i.agent.Minor }
	for _, kind := range []func(*item) (rows *int, wanted bool){activity, branch, notes, activity, notes} {
		for i := range items {
			if items[i].agent == nil || items[i].agent.Beside != "" {
				continue
			}
			if rows, wanted := kind(&items[i]); wanted && room > 0 {
				*rows++
				room--
			}
		}
	}
}

// hasOwnWork is false for a shell or a server that only shares an agent's checkout.
func (i *item) hasOwnWork() bool {
	e := i.agent
	if !e.Minor {
		return e.Changes != nil || e.InWorktree()
	}
	sharer := func(other *roster.Entry) bool { return !other.Minor && other.Dir() == e.Dir() }
	overlaps := e.Changes != nil && len(e.Changes.Overlaps) > 0
	return (e.InWorktree() || overlaps) && !slices.ContainsFunc(i.project.Panes, sharer)
}

// detailRows also reports whether they say how the agent's work stands.
func (s *Sidebar) detailRows(e *roster.Entry, d details) (rows []string, hasReview bool) {
	t, width := s.look.Theme, s.look.Width-len(indent)
	rows = s.activityRows(e, d.activity)
	if d.branch > 0 && e.Changes != nil {
		rows = append(rows, s.branchRow(e, width))
	}
	all := d.rows()
	if e.Changes != nil && len(e.Changes.Overlaps) > 0 && len(rows) < all {
		rows = append(rows, t.Of(roster.Waiting).Render("! overlaps "+text.Label(e.Changes.Overlaps[0].Name)))
	}
	review := reviewLines(text.Label(e.Review.Summary()), width)
	for _, line := range review[:min(len(review), all-len(rows))] {
		rows, hasReview = append(rows, landing.Style(e.Review, t).Render(line)), true
	}
	for i, row := range rows {
		rows[i] = indent + text.Fit(row, width)
	}
	return rows, hasReview
}

// activityRows has the agent's task and step, or with room for one, the one that says more.
func (s *Sidebar) activityRows(e *roster.Entry, room int) []string {
	if e.Task == nil || room == 0 {
		return nil
	}
	width := s.look.Width - len(indent) - 1
	task, step := text.Cut(text.Label(*e.Task), width), s.look.Theme.Muted.Render(text.Cut(text.Label(cmp.Or(e.Step(), "…")), width))
	switch {
	case room > 1:
		return []string{task, step}
	case e.Step() != "" && (e.Dialog != nil || e.Rank() == roster.Working):
		return []string{step}
	}
	return []string{task}
}

func (s *Sidebar) branchRow(e *roster.Entry, width int) string {
	t, c, lines := s.look.Theme, e.Changes, " "
	if c.Files > 0 {
		lines = t.Of(roster.Working).Render(fmt.Sprint(" +", c.Added)) + t.Of(roster.Failed).Render(fmt.Sprint(" -", c.Removed)) + " "
	}
	branch, room := text.Label(*cmp.Or(e.Branch, new(""))), width-text.Width(lines)
	if _, last, nested := strings.Cut(branch, "/"); nested && text.Width(branch) > room {
		branch = "…/" + last // its end tells it from the others
	}
	return text.Fit(t.Muted.Render(branch), room) + lines
}

// reviewLines breaks a summary at its commas if it can.
func reviewLines(summary string, width int) (lines []string) {
	if summary == "" {
		return nil
	}
	for _, line := range text.WrapItems(strings.Split(summary, ", "), ", ", width) {
		lines = append(lines, strings.Split(ansi.Wrap(line, width, "/"), "\n")...)
	}
	return lines
}
