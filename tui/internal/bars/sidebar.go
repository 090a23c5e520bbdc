// Package bars draws the strips around the panes: the sidebar, the status bar
// and the hint bar.
package bars

import (
	"fmt"
	"slices"
	"time"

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
	Runs          *runs.List
	Theme         *theme.Theme
	Focus         string
	Marks         int // changes when the marked agents do
	Width, Height int
	Now           time.Time // to the second
}

// Sidebar lists the agents by who needs the operator.
type Sidebar struct {
	look   SidebarLook
	rows   []string
	listed []*roster.Entry
}

// At returns the agent on a row of the terminal, or nil.
func (s *Sidebar) At(y int) *roster.Entry {
	if y < 1 || y > len(s.listed) {
		return nil
	}
	return s.listed[y-1]
}

// View draws the sidebar.
func (s *Sidebar) View(look SidebarLook, marked map[string]bool) []string {
	if look == s.look {
		return s.rows
	}
	s.look, s.listed = look, look.Roster.ByRank
	if room := look.Height - 1; len(s.listed) > room {
		s.listed = slices.Clone(s.listed[:room-1])
		if focused := look.Roster.Get(look.Focus); focused != nil && !slices.Contains(s.listed, focused) {
			s.listed[len(s.listed)-1] = focused
		}
	}
	s.rows = []string{text.Fit(look.Theme.Muted.Render(" AGENTS"), look.Width)}
	for _, e := range s.listed {
		s.rows = append(s.rows, s.row(e, marked[e.ID], ""))
	}
	if more := len(look.Roster.All) - len(s.listed); more > 0 {
		s.rows = append(s.rows, text.Fit(look.Theme.Muted.Render(fmt.Sprintf("   and %d more", more)), look.Width))
	}
	s.addTeam()
	s.addReviews(marked)
	s.addActivity()
	for len(s.rows) < look.Height {
		s.rows = append(s.rows, text.Spaces(look.Width))
	}
	return s.rows
}

// row has the verdict, if one is given, in place of "done" or "idle".
func (s *Sidebar) row(e *roster.Entry, marked bool, verdict string) string {
	t := s.look.Theme
	gutter, name := " ", text.Label(e.Name)
	if marked {
		name = "*" + name
	}
	if e.ID == s.look.Focus {
		gutter, name = t.Accent.Render("▌"), t.Accent.Render(name)
	}
	_, word := e.Status()
	state := t.Muted.Render(fmt.Sprintf(" %3s ", e.Age(s.look.Now)))
	style := t.Of(e.Rank())
	if verdict != "" && (e.Rank() == roster.Done || e.Rank() == roster.Idle) {
		word, style = verdict, landing.Style(e.Review, t)
	}
	if word != "" {
		state = style.Render(" "+text.Label(word)) + state
	}
	return text.Fit(gutter+t.Mark(e.Rank(), "")+" "+name, s.look.Width-text.Width(state)) + state
}
