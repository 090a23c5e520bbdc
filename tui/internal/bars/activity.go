package bars

import (
	"cmp"
	"slices"

	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
)

// addActivity puts each agent's task and step under it. Where there is not room for both, it has the one that says more.
func (s *Sidebar) addActivity() {
	agents := slices.DeleteFunc(slices.Compact(slices.Clone(s.listed)), func(e *roster.Entry) bool { return e.Task == nil })
	room := s.look.Height - len(s.rows)
	both := room >= 2*len(agents)
	for _, e := range agents[:max(0, min(len(agents), room))] {
		task, step := text.Label(*e.Task), s.look.Theme.Muted.Render(text.Label(cmp.Or(e.Step(), "…")))
		lines := []string{task}
		if both {
			lines = append(lines, step) // even if there is none, so that the rows below stay put
		} else if e.Step() != "" && (e.Dialog != nil || e.Rank() == roster.Working) {
			lines[0] = step
		}
		at := slices.Index(s.listed, e) + 1
		for i, line := range lines {
			s.rows = slices.Insert(s.rows, at+i+1, "   "+text.Fit(line, s.look.Width-4)+" ")
		}
		s.listed = slices.Insert(slices.Clone(s.listed), at, slices.Repeat([]*roster.Entry{e}, len(lines))...)
	}
}
