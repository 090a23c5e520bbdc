package scroll

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"tiller/tui/internal/dialog"
	"tiller/tui/internal/text"
)

func (m *Model) openPrompt(key string) {
	m.prompt.Ask(key)
	m.backward = key == "?"
}

func (m *Model) updatePrompt(msg tea.Msg) {
	if query, entered := m.prompt.Update(msg); entered {
		m.query = cmp.Or(query, m.query)
		m.search(m.backward)
	}
}

// search goes to the next match, round the end if need be.
func (m *Model) search(backward bool) {
	if m.query == "" {
		return
	}
	matches := m.matches(dialog.Pattern(m.query))
	if m.found, m.missed = nil, len(matches) == 0; m.missed {
		return
	}
	if backward {
		slices.Reverse(matches)
	}
	next := slices.IndexFunc(matches, func(s span) bool {
		return s.from != m.cursor && s.from.before(m.cursor) == backward
	})
	m.found = &matches[max(next, 0)]
	if y := m.found.from.y; y < m.top || y >= m.top+m.height {
		m.top = max(0, min(y-m.height/2, m.lastTop()))
	}
	m.moveTo(m.found.from)
}

// matches finds a pattern in every line, across its wrapped rows.
func (m *Model) matches(pattern *regexp.Regexp) (found []span) {
	for y := 0; y < len(m.rows); {
		first, last := m.line(y)
		y = last + 1
		var quick strings.Builder
		for _, row := range m.rows[first:y] {
			quick.WriteString(row.Text())
		}
		if !pattern.MatchString(quick.String()) {
			continue
		}
		var line []byte
		var at []position // of each byte
		for y := first; y <= last; y++ {
			for c := range text.Cells(m.rows[y]) {
				line = append(line, c.Text...)
				at = append(at, slices.Repeat([]position{{c.X, y}}, len(c.Text))...)
			}
		}
		for _, match := range pattern.FindAllIndex(line, -1) {
			found = append(found, span{at[match[0]], at[match[1]-1]})
		}
	}
	return found
}
