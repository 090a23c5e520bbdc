package reader

import (
	"regexp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"tiller/tui/internal/dialog"
	"tiller/tui/internal/text"
)

// search is the last one made.
type search struct {
	query     string
	pattern   *regexp.Regexp
	direction int // 1 is down, -1 up
	found     *block
	row       int // of that block
}

// emphasis is in an entry's source, but not in what the operator sees and searches for.
var emphasis = strings.NewReplacer("*", "", "`", "", "\n", " ")

func (m *Model) askQuery(key string) {
	m.query.Ask(key)
	m.search.direction = 1
	if key == "?" {
		m.search.direction = -1
	}
}

func (m *Model) searchFor(msg tea.Msg) {
	query, entered := m.query.Update(msg)
	if !entered {
		return
	}
	if query != "" {
		m.search = search{query: query, pattern: dialog.Pattern(query), direction: m.search.direction}
	}
	m.find(m.search.direction)
}

// find goes to the next match, round the end if need be. It draws only a block whose source matches.
func (m *Model) find(direction int) {
	p, s := &m.port, &m.search
	if s.pattern == nil {
		m.note = "/ searches, and n goes to the next match"
		return
	}
	from := p.current()
	if from == nil {
		return
	}
	n := len(p.blocks)
	for i := 0; i <= n; i++ {
		at := p.selected + i*direction
		if (at < 0 || at >= n) && m.pages.earlier {
			m.note, m.resume = "searching earlier entries…", func() {
				m.note = ""
				m.find(direction)
			}
			m.fetchEarlier()
			return
		}
		at = (at + n) % n
		for _, row := range m.matchingRows(at, direction) {
			passed := i == 0 && s.found == from && (row-s.row)*direction <= 0
			if !passed {
				s.found, s.row = p.blocks[at], row
				p.reveal(place{at, row})
				return
			}
		}
	}
	m.note = "no match for " + s.query
}

// matchingRows returns a block's in the order of the search. A call that has any is unfolded.
func (m *Model) matchingRows(at, direction int) (found []int) {
	p, s := &m.port, &m.search
	b := p.blocks[at]
	source := b.source()
	if c := b.part.Call; c != nil {
		source = c.Title + "\n" + source
	}
	if !s.pattern.MatchString(source) && (b.part.Call != nil || !s.pattern.MatchString(emphasis.Replace(source))) {
		return nil
	}
	if b.part.Call != nil && !p.isOpen(at) {
		b.toggled, p.following = !b.toggled, false
	}
	rows := p.rows(at)
	for y := range rows {
		if s.startsIn(rows[y:]) {
			found = append(found, y)
		}
	}
	if found == nil { // it is in the markup, or in a word that a row's end has broken
		found = []int{min(1, len(rows)-1)}
	}
	if direction < 0 {
		slices.Reverse(found)
	}
	return found
}

// startsIn reports whether a match begins in the first of some rows. It may go on in the second.
func (s *search) startsIn(rows []string) bool {
	first := strings.TrimRight(ansi.Strip(rows[0]), " ")
	both := first
	if len(rows) > 1 {
		both += " " + strings.TrimSpace(ansi.Strip(rows[1]))
	}
	match := s.pattern.FindStringIndex(both)
	return match != nil && match[0] < len(first)
}

// highlight marks the matches in a row.
func (s *search) highlight(row string) string { return text.Highlight(row, s.pattern) }
