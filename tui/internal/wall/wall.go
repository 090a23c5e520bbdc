// Package wall shows a card for each agent, for a workspace with too many for panes.
package wall

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"tiller/session/wire"
	"tiller/tui/internal/layout"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

const (
	minCardWidth, maxCardWidth = 26, 48
	// A card is its name and state, its last line and its sparkline. If there is
	// room a blank follows, and with more the line is wrapped.
	tightHeight, roomyHeight, maxHeight = 3, 4, 6
	// shortSpark is how many bars a small card keeps when it has a task to show too.
	shortSpark = 4
)

var bars = []rune("▁▂▃▅▆█")

// Model is the wall. Cards keep the order that they are given, whatever their states, and a free seat is blank.
type Model struct {
	pulses map[string]wire.Pulse

	// As last arranged.
	area                layout.Rect
	cols, width, height int
	first, perPage      int
	seats               []roster.Seat
}

// SetPulses takes the latest glance at the agents.
func (m *Model) SetPulses(pulses []wire.Pulse, r *roster.Roster) {
	if m.pulses == nil {
		m.pulses = map[string]wire.Pulse{}
	}
	maps.DeleteFunc(m.pulses, func(id string, _ wire.Pulse) bool { return r.Get(id) == nil })
	for _, p := range pulses {
		m.pulses[p.ID] = p
	}
}

// Arrange takes the widest, roomiest cards that show every agent, or else the
// page of the smallest that holds the focused one.
func (m *Model) Arrange(seats []roster.Seat, area layout.Rect, focus int) {
	m.area, m.seats = area, seats
	maxCols := max(1, area.W/minCardWidth)
	for _, m.height = range []int{roomyHeight, tightHeight} {
		for m.cols = min(max(1, area.W/maxCardWidth), maxCols); m.cols < maxCols && m.cols*(area.H/m.height) < len(seats); {
			m.cols++
		}
		if m.perPage = m.cols * max(1, area.H/m.height); m.perPage >= len(seats) {
			break
		}
	}
	if cardRows := (len(seats) + m.cols - 1) / m.cols; m.height == roomyHeight && m.perPage >= len(seats) {
		m.height = max(roomyHeight, min(area.H/max(1, cardRows), maxHeight))
	}
	m.width, m.first = area.W/m.cols, focus/m.perPage*m.perPage
}

// Page returns the number of the page on show, and how many there are.
func (m *Model) Page() (number, count int) {
	return m.first/max(1, m.perPage) + 1, (len(m.seats) + m.perPage - 1) / max(1, m.perPage)
}

// Step returns the agent that is dx cards to the right and dy below a seat, or nil. It looks past free seats.
func (m *Model) Step(from, dx, dy int) *roster.Entry {
	step := dx + dy*m.cols
	for i := from + step; i >= 0 && i < len(m.seats); i += step {
		if !m.seats[i].Free {
			return m.seats[i].Entry
		}
	}
	return nil
}

// At returns the agent whose card covers a cell, or nil.
func (m *Model) At(x, y int) *roster.Entry {
	col, row := (x-m.area.X)/m.width, (y-m.area.Y)/m.height
	i, page := row*m.cols+col, m.onPage()
	onCard := m.area.Contains(x, y) && col < m.cols && i < len(page)
	if !onCard || page[i].Free {
		return nil
	}
	return page[i].Entry
}

func (m *Model) onPage() []roster.Seat { return m.seats[m.first:min(m.first+m.perPage, len(m.seats))] }

// View draws the wall.
func (m *Model) View(t *theme.Theme, r *roster.Roster, focus string, marked map[string]bool, now time.Time) []string {
	rows := make([]string, m.area.H)
	for i, e := range m.onPage() {
		if e.Free {
			continue
		}
		for y, row := range m.card(t, e.Entry, r.ShellOf(e.ID) != nil, e.ID == r.Lead(focus), marked[e.ID], now) {
			if y += i / m.cols * m.height; y < len(rows) {
				rows[y] += text.Spaces(i%m.cols*m.width-text.Width(rows[y])) + row
			}
		}
	}
	for y, row := range rows {
		rows[y] = row + text.Spaces(m.area.W-text.Width(row))
	}
	return rows
}

func (m *Model) card(t *theme.Theme, e *roster.Entry, hasShell, focused, marked bool, now time.Time) []string {
	room, pulse := m.width-2, m.pulses[e.ID]
	edge, name := t.Of(e.Rank()).Render("▏"), t.Bold.Render(e.Title(marked))
	if focused {
		edge, name = t.Accent.Render("█"), t.Chip.Render(e.Title(marked))
	}
	if hasShell {
		name += t.Muted.Render(" + shell")
	}
	status, word := e.Status()
	if word != "" {
		status = word
	}
	state := " " + t.Mark(e.Rank(), fmt.Sprintf(" %s %s", text.Label(status), e.Age(now)))
	line, style := cmp.Or(e.Step(), pulse.Line), lipgloss.NewStyle()
	if e.StaleSince != nil {
		line, style = "its host is out of reach", t.Muted
	} else if e.HeldTill != nil {
		line = e.Countdown(now)
	} else if alert := e.Alert(); alert != "" && e.State != wire.Exited {
		line, style = alert, t.Of(e.Rank())
	}
	var spark strings.Builder
	for _, n := range pulse.Progress[max(0, len(pulse.Progress)-room):] {
		spark.WriteRune(bars[max(0, min(n, len(bars)-1))])
	}
	rows := []string{text.Fit(name, room-text.Width(state)) + state}
	lineRows, last := max(1, m.height-tightHeight), t.Muted.Render(spark.String())
	if e.Task != nil {
		rows, lineRows = append(rows, t.Muted.Render("› ")+text.Label(*e.Task)), lineRows-1
	}
	if lineRows == 0 { // the line shares the sparkline's row
		last = ansi.TruncateLeft(last, text.Width(last)-shortSpark, "")
		last = text.Fit(style.Render(text.Label(line)), room-shortSpark-1) + " " + last
	} else {
		for _, row := range flow(text.Label(line), room, lineRows) {
			rows = append(rows, style.Render(row))
		}
	}
	rows = append(rows, last)
	for i, row := range rows {
		rows[i] = edge + text.Fit(row, room) + " "
	}
	return rows
}

// flow wraps a line to exactly so many rows. The last has all that is left.
func flow(line string, width, height int) []string {
	rows := make([]string, height)
	for y := range height - 1 {
		rows[y], _, _ = strings.Cut(ansi.Wrap(line, width, ""), "\n")
		line = strings.TrimSpace(strings.TrimPrefix(line, rows[y]))
	}
	rows[height-1] = line
	return rows
}
