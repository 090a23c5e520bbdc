// Package bars draws the strips around the panes: the tabs, the sidebar, the status bar
// and the hint bar.
package bars

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"tiller/session/wire"
	"tiller/tui/internal/landing"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/runs"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

// SidebarWidth returns the sidebar's share of a terminal. It does not depend
// on the agents' names, so that a rename resizes nothing.
func SidebarWidth(terminal int) int {
	switch {
	case terminal < 80:
		return 0
	case terminal < 140:
		return 22
	}
	return 28
}

// SidebarLook is what the sidebar is drawn from.
type SidebarLook struct {
	Roster        *roster.Roster
	Seats         *roster.Seatings
	Runs          *runs.List
	Theme         *theme.Theme
	Focus         string
	Own           *wire.Layouts // for what is hidden
	Marks         int           // changes when the marked agents do
	Width, Height int
	Now           time.Time // to the second
}

// Sidebar lists the agents by project, in the order of their seats.
type Sidebar struct {
	look   SidebarLook
	rows   []string
	listed []item // for each row
}

// item is a project's heading, or a pane.
type item struct {
	project *roster.Project
	agent   *roster.Entry
	free    bool // it has closed, and its rows stay blank so that no other moves
	details
}

// At returns the agent on a row of the sidebar, or else the project that it is the heading of. Both may be nil.
func (s *Sidebar) At(y int) (*roster.Entry, *roster.Project) {
	if y < 0 || y >= len(s.listed) || s.listed[y].free {
		return nil, nil
	}
	return s.listed[y].agent, s.listed[y].project
}

// View draws the sidebar.
func (s *Sidebar) View(look SidebarLook, marked map[string]bool) []string {
	if look == s.look {
		return s.rows
	}
	s.look, s.rows, s.listed = look, nil, nil
	items, left := s.items()
	var end []string
	if len(left) > 0 {
		var counts roster.Tally
		for _, e := range left {
			counts.Add(e)
		}
		end = []string{text.Fit(look.Theme.Muted.Render(fmt.Sprintf("   and %d more", len(left)))+tally(look.Theme, counts, roster.Done), look.Width)}
	}
	end = append(end, look.Runs.Sidebar(look.Theme, look.Width, look.Height-len(items)-len(end), look.Now)...)
	allot(items, look.Height-len(items)-len(end))
	digits := 1
	for _, e := range look.Roster.All {
		digits = max(digits, len(strconv.Itoa(e.Number)))
	}
	height := 0 // of the rows so far, with those that they leave blank
	for _, it := range items {
		if it.agent == nil || it.agent.Beside == "" { // a shell keeps close to its agent
			s.pad(height)
		}
		rows := []string{s.heading(it.project)}
		if it.free {
			rows[0] = text.Fit(text.Spaces(digits+2)+look.Theme.Border.Render("·"), look.Width)
		} else if it.agent != nil {
			details, hasReview := s.detailRows(it.agent, it.details)
			rows = append([]string{s.row(it.agent, digits, marked[it.agent.ID], hasReview)}, details...)
		}
		s.rows, s.listed = append(s.rows, rows...), append(s.listed, slices.Repeat([]item{it}, len(rows))...)
		height += 1 + it.rows()
	}
	s.pad(height)
	s.rows, s.listed = append(s.rows, end...), append(s.listed, make([]item, len(end))...)
	s.pad(look.Height)
	return s.rows
}

func (s *Sidebar) pad(height int) {
	for len(s.rows) < height {
		s.rows, s.listed = append(s.rows, text.Spaces(s.look.Width)), append(s.listed, item{})
	}
}

// items returns what there is room for, and the panes that are left out: after the free seats, shells
// and servers, then other projects' agents, then the last. The focused one stays.
func (s *Sidebar) items() (items []item, left []*roster.Entry) {
	r := s.look.Roster
	for _, p := range r.Projects {
		items = append(items, item{project: p})
		for _, e := range s.look.Seats.Of(p).Seats {
			items = append(items, item{project: p, agent: e.Entry, free: e.Free})
			if shell := r.ShellOf(e.ID); shell != nil {
				items = append(items, item{project: p, agent: shell})
			}
		}
	}
	if len(items) > s.look.Height {
		items = slices.DeleteFunc(items, func(it item) bool { return it.free })
	}
	if len(items) <= s.look.Height {
		return items, nil
	}
	current := r.ProjectOf(s.look.Focus)
	for _, goes := range []func(item) bool{
		func(it item) bool { return it.agent != nil && (it.agent.Minor || it.agent.Beside != "") },
		func(it item) bool { return it.project != current },
		func(item) bool { return true },
	} {
		for i := len(items) - 1; i >= 0 && len(items) >= s.look.Height; i-- {
			e := items[i].agent
			if !goes(items[i]) || e != nil && e.ID == s.look.Focus {
				continue
			}
			if e != nil {
				left = append(left, e)
			}
			items = slices.Delete(items, i, i+1)
		}
	}
	return items, left
}

func (s *Sidebar) heading(p *roster.Project) string {
	if len(s.look.Roster.Projects) == 1 {
		return text.Fit(s.look.Theme.Muted.Render(" AGENTS"), s.look.Width)
	}
	name := " " + text.Cut(p.Name, s.look.Width-3) + " "
	return s.look.Theme.Bold.Render(name) + s.look.Theme.Border.Render(strings.Repeat("─", s.look.Width-text.Width(name)-1)) + " "
}

// row has a hidden pane's name in brackets. Unless a later row says how the agent's work stands, it has that in place of "done" or "idle".
func (s *Sidebar) row(e *roster.Entry, digits int, marked, hasReview bool) string {
	t := s.look.Theme
	gutter, number, name := " ", fmt.Sprintf("%*d ", digits, e.Number), text.Label(e.Name)
	if s.look.Roster.Lead(e.ID) != e.ID {
		number, name = text.Spaces(digits+1)+"└ ", "shell"
	} else if e.Number == 0 {
		number = text.Spaces(digits + 1)
	}
	if marked {
		name = "*" + name
	}
	hidden := slices.Contains(s.look.Own.Hidden, e.ID)
	if hidden {
		name = "(" + name + ")"
	}
	if e.ID == s.look.Focus {
		gutter, name = t.Accent.Render("▌"), t.Accent.Render(name)
	} else if e.Minor || hidden {
		name = t.Muted.Render(name)
	}
	_, word := e.Status()
	state, style := t.Muted.Render(fmt.Sprintf(" %3s ", e.Age(s.look.Now))), t.Of(e.Rank())
	if verdict := landing.Word(e.Review); verdict != "" && !hasReview && (e.Rank() == roster.Done || e.Rank() == roster.Idle) {
		word, style = verdict, landing.Style(e.Review, t)
	}
	left := gutter + t.Muted.Render(number) + t.Mark(e.Rank(), "") + " " + name
	if word != "" {
		word = style.Render(" " + text.Label(word))
		if text.Width(left+word+state) > s.look.Width {
			state = " " // the name says more than the time
		}
	}
	return text.Fit(left, s.look.Width-text.Width(word+state)) + word + state
}
