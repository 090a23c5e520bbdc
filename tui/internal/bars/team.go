package bars

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
)

// addTeam puts each agent's branch under it, and the runs at the end, as far as there is room.
func (s *Sidebar) addTeam() {
	room := s.look.Height - len(s.rows)
	steps := s.look.Runs.Sidebar(s.look.Theme, s.look.Width, room, s.look.Now)
	room -= len(steps)
	for i := 0; i < len(s.listed); i++ {
		e := s.listed[i]
		if rows := s.changeRows(e); len(rows) <= room {
			s.rows = slices.Insert(s.rows, i+2, rows...)
			s.listed = slices.Insert(slices.Clone(s.listed), i+1, slices.Repeat([]*roster.Entry{e}, len(rows))...)
			i, room = i+len(rows), room-len(rows)
		}
	}
	s.rows = append(s.rows, steps...)
}

func (s *Sidebar) changeRows(e *roster.Entry) []string {
	if e.Changes == nil {
		return nil
	}
	t, c, lines := s.look.Theme, e.Changes, " "
	if c.Files > 0 {
		lines = t.Of(roster.Working).Render(fmt.Sprint(" +", c.Added)) + t.Of(roster.Failed).Render(fmt.Sprint(" -", c.Removed)) + " "
	}
	branch, room := text.Label(*cmp.Or(e.Branch, new(""))), s.look.Width-text.Width(lines)
	if _, last, nested := strings.Cut(branch, "/"); nested && text.Width(branch) > room-3 {
		branch = "…/" + last // its end tells it from the others
	}
	rows := []string{text.Fit("   "+t.Muted.Render(branch), room) + lines}
	if len(c.Overlaps) > 0 {
		rows = append(rows, text.Fit("   "+t.Of(roster.Waiting).Render("! overlaps "+text.Label(c.Overlaps[0].Name)), s.look.Width))
	}
	return rows
}
