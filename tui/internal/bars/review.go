package bars

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"tiller/tui/internal/landing"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
)

// addReviews puts under each agent how its work stands. Where there is no room, its own row has a word for that.
func (s *Sidebar) addReviews(marked map[string]bool) {
	for _, e := range slices.Compact(slices.Clone(s.listed)) {
		var rows []string
		for _, line := range reviewLines(text.Label(e.Review.Summary()), s.look.Width-3) {
			rows = append(rows, text.Fit("   "+landing.Style(e.Review, s.look.Theme).Render(line), s.look.Width))
		}
		at := slices.Index(s.listed, e) + 1
		if len(s.rows)+len(rows) > s.look.Height {
			s.rows[at] = s.row(e, marked[e.ID], landing.Word(e.Review))
			continue
		}
		for at < len(s.listed) && s.listed[at] == e {
			at++
		}
		s.rows = slices.Insert(s.rows, at+1, rows...)
		s.listed = slices.Insert(slices.Clone(s.listed), at, slices.Repeat([]*roster.Entry{e}, len(rows))...)
	}
}

// reviewLines breaks a summary at its commas if it can.
func reviewLines(summary string, width int) (lines []string) {
	if summary == "" {
		return nil
	}
	for part := range strings.SplitSeq(summary, ", ") {
		if last := len(lines) - 1; last >= 0 && text.Width(lines[last]+", "+part) <= width {
			lines[last] += ", " + part
		} else {
			lines = append(lines, strings.Split(ansi.Wrap(part, width, "/"), "\n")...)
		}
	}
	return lines
}
