// Package compare shows several agents' attempts at one task side by side.
package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"tiller/session/wire"
	"tiller/tui/internal/diff"
	"tiller/tui/internal/host"
	"tiller/tui/internal/landing"
	"tiller/tui/internal/overlay"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

const (
	minColumn = 26 // three fit in 80 columns
	maxFlags  = 2
)

// attempt is a column.
type attempt struct {
	*roster.Entry
	fetchedAt string // the version of the work that was last asked for
	tree      string
	lines     []diff.Line
	note      string // in place of the lines
}

// version changes when an agent's files may have.
func version(e *roster.Entry) string {
	v := fmt.Sprint(e.State == wire.Working)
	if c := e.Changes; c != nil {
		v += fmt.Sprint(c.Files, c.Added, c.Removed)
	}
	return v
}

// Model is the comparison. Set its functions, then call Start.
type Model struct {
	Fetch  func(e *roster.Entry, then func(wire.Diff, error))
	Review func(*roster.Entry)
	Act    func(landing.Verb, landing.Work)
	Keep   func(kept *roster.Entry, rest []*roster.Entry)

	attempts    []*attempt
	selected    int
	top, height int // of the diffs, which scroll together
}

// Start gives it its agents, with one selected.
func (m *Model) Start(agents []*roster.Entry, selected *roster.Entry) *Model {
	m.selected = max(0, slices.Index(agents, selected))
	for _, e := range agents {
		a := &attempt{Entry: e, note: "reading…"}
		m.attempts = append(m.attempts, a)
		m.refresh(a)
	}
	return m
}

func (m *Model) refresh(a *attempt) {
	wanted := version(a.Entry)
	if wanted == a.fetchedAt {
		return
	}
	a.fetchedAt = wanted
	m.Fetch(a.Entry, func(d wire.Diff, err error) {
		if a.fetchedAt != wanted {
			return
		}
		a.tree, a.lines, a.note = d.Tree, diff.Summary(d.Patch), "no changes"
		if err != nil {
			a.note = err.Error()
		}
	})
}

// Traits implements overlay.Overlay.
func (m *Model) Traits() overlay.Traits {
	return overlay.Traits{Shape: overlay.Page, Agent: m.attempts[m.selected].ID}
}

// Update implements overlay.Overlay.
func (m *Model) Update(msg tea.Msg) (done bool) {
	switch msg := msg.(type) {
	case *roster.Roster:
		return !m.follow(msg)
	case tea.KeyPressMsg:
		return m.press(host.Latin(msg).String())
	}
	return false
}

// follow reports whether any agent is left.
func (m *Model) follow(r *roster.Roster) bool {
	left := slices.DeleteFunc(slices.Clone(m.attempts), func(a *attempt) bool { return r.Get(a.ID) == nil })
	if len(left) == 0 {
		return false
	}
	m.attempts, m.selected = left, max(0, slices.Index(left, m.attempts[m.selected]))
	for _, a := range left {
		a.Entry = r.Get(a.ID)
		m.refresh(a)
	}
	return true
}

func (m *Model) press(key string) (done bool) {
	a, longest := m.attempts[m.selected], 0
	if verb, ok := landing.VerbOf(key); ok {
		m.Act(verb, landing.Work{Entry: a.Entry, Tree: a.tree})
	}
	var rest []*roster.Entry
	for _, other := range m.attempts {
		longest = max(longest, len(other.lines))
		if other != a {
			rest = append(rest, other.Entry)
		}
	}
	switch key {
	case "esc", "q", "ctrl+c":
		return true
	case "enter", "g":
		m.Review(a.Entry)
	case "K":
		if len(rest) > 0 {
			m.Keep(a.Entry, rest)
		}
	case "right", "l", "tab":
		m.selected = (m.selected + 1) % len(m.attempts)
	case "left", "h", "shift+tab":
		m.selected = (m.selected + len(rest)) % len(m.attempts)
	default:
		by := map[string]int{"down": 1, "j": 1, "up": -1, "k": -1, "pgdown": m.height, "space": m.height, "pgup": -m.height, "b": -m.height}[key]
		m.top = max(0, min(m.top+by, longest-m.height))
	}
	return false
}

// Content implements overlay.Overlay.
func (m *Model) Content(t *theme.Theme, width, height int) overlay.Content {
	count := max(1, min(len(m.attempts), width/minColumn))
	first := max(0, min(m.selected-count/2, len(m.attempts)-count))
	inner, room := width/count-2, height-2

	var columns [][]string
	tallest := 0
	for i, a := range m.attempts[first : first+count] {
		columns = append(columns, a.facts(t, inner, first+i == m.selected))
		tallest = max(tallest, len(columns[i]))
	}
	m.height = max(1, room-tallest-1)
	rows := make([]string, height)
	for i, column := range columns {
		column = append(column, make([]string, tallest-len(column))...)
		column = append(column, t.Border.Render(strings.Repeat("─", inner)))
		column = append(column, m.attempts[first+i].patch(t, inner, m.top, m.height)...)
		edge := t.Border.Render("│")
		if i == count-1 {
			edge = ""
		}
		for y, row := range append(column, make([]string, room)...)[:room] {
			rows[1+y] += " " + text.Fit(row, inner) + edge
		}
	}
	rows[0] = t.Chip.Render(" COMPARE ") + t.Muted.Render(fmt.Sprintf(" %d of %d", m.selected+1, len(m.attempts)))
	keys := []string{"Enter review"}
	if len(m.attempts) > 1 {
		keys = []string{"←→ choose", "K keep only this", "Enter review"}
	}
	keys = slices.Concat(keys, landing.Hints(m.attempts[m.selected].Entry), []string{"↑↓ scroll", "D discard", "Esc close"})
	rows[height-1] = " " + t.Muted.Render(text.CutKeys(strings.Join(keys, " · "), width-1))
	return overlay.Content{Rows: text.FitAll(rows, width)}
}

func (a *attempt) facts(t *theme.Theme, width int, selected bool) []string {
	name := t.Bold.Render(text.Label(a.Name))
	if selected {
		name = t.Accent.Render("▸ " + text.Label(a.Name))
	}
	status, _ := a.Status()
	size := ""
	if c := a.Changes; c != nil {
		size = fmt.Sprintf("+%d -%d, files: %d", c.Added, c.Removed, c.Files)
	}
	cost := roster.Cost(a.Usage)
	if u := a.Usage; u != nil {
		cost = strings.TrimPrefix(fmt.Sprintf("%s, %d tokens", cost, u.InputTokens+u.OutputTokens), ", ")
	}
	rows := []string{
		name + t.Muted.Render(" · "+text.Label(a.Profile)), t.Mark(a.Rank(), " "+text.Label(status)),
		size, cmp.Or(cost, t.Muted.Render("cost unknown")),
	}
	return append(rows, landing.Rows(a.Review, t, width, maxFlags)...)
}

func (a *attempt) patch(t *theme.Theme, width, top, height int) (rows []string) {
	if len(a.lines) == 0 {
		return []string{t.Muted.Render(text.Label(a.note))}
	}
	for i := top; i < min(top+height, len(a.lines)); i++ {
		rows = append(rows, a.lines[i].Brief(t, width))
	}
	return rows
}
