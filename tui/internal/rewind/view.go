package rewind

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"tiller/session/wire"
	"tiller/tui/internal/overlay"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

const keys = "←→ 1s · Space play · a A alert · ↑↓ state · PgUp PgDn 1m · , . step · Esc back"

// Traits implements overlay.Overlay. A border would cost the screen its last columns.
func (m *Model) Traits() overlay.Traits {
	if m.playing {
		return overlay.Traits{Shape: overlay.Full, Beat: beat}
	}
	return overlay.Traits{Shape: overlay.Full}
}

// Content implements overlay.Overlay.
func (m *Model) Content(t *theme.Theme, width, height int) overlay.Content {
	foot := t.Muted.Render(" " + text.CutKeys(keys, width-1))
	if m.problem != "" {
		foot = t.Error.Render(" " + text.Label(m.problem))
	}
	bottom := text.FitAll([]string{m.track(t, width), m.heading(t), foot}, width)
	return overlay.Content{Rows: append(m.screen(width, height-len(bottom)), bottom...)}
}

// screen crops a tall screen to the line that was searched for, or else to its last text.
func (m *Model) screen(width, height int) []string {
	lines := m.moment.Lines
	last := len(lines) - 1
	for last > 0 && strings.TrimSpace(lines[last].Text()) == "" {
		last--
	}
	found := -1
	for y, row := range lines {
		shown := strings.TrimSpace(row.Text())
		if m.line != "" && (shown == m.line || row.Wrapped && shown != "" && strings.HasPrefix(m.line, shown)) {
			found = y
		}
	}
	top := max(0, last-height+1)
	if found >= 0 {
		top = min(top, max(0, found-height/2))
	}
	rows := slices.Repeat([]string{text.Spaces(width)}, height)
	for y := top; y < min(top+height, len(lines)); y++ {
		selected := 0
		if y == found {
			selected = width
		}
		rows[y-top] = m.Painter.Row(lines[y], width, 0, selected)
	}
	return rows
}

func entryOf(mark wire.Mark) *roster.Entry {
	e := &roster.Entry{Agent: wire.Agent{State: mark.State}}
	if mark.Stuck != "" {
		e.Stuck = &wire.Stuck{Reason: mark.Stuck}
	}
	return e
}

// track draws the whole recording on one row, each cell as the most urgent state in it.
func (m *Model) track(t *theme.Theme, width int) string {
	span := max(m.timeline.End.Sub(m.timeline.Start), time.Millisecond)
	cell := func(at time.Time) int {
		return max(0, min(int(float64(at.Sub(m.timeline.Start))/float64(span)*float64(width)), width-1))
	}
	var b strings.Builder
	marks, rank := m.timeline.Marks, roster.Starting
	for x := range width {
		urgent := roster.Ranks
		for ; len(marks) > 0 && cell(marks[0].At) <= x; marks = marks[1:] {
			rank = entryOf(marks[0]).Rank()
			urgent = min(urgent, rank)
		}
		switch {
		case x == cell(m.want.At):
			b.WriteString(t.Accent.Render("█"))
		case urgent <= roster.Done:
			b.WriteString(t.Mark(urgent, ""))
		case rank == roster.Working || rank <= roster.Stuck:
			b.WriteString(t.Of(rank).Render("━"))
		default:
			b.WriteString(t.Border.Render("─"))
		}
	}
	return b.String()
}

func (m *Model) heading(t *theme.Theme) string {
	at, layout := m.want.At.Local(), "15:04:05.0"
	if at.Format(time.DateOnly) != time.Now().Format(time.DateOnly) {
		layout = "Jan 02 " + layout
	}
	heading := t.Chip.Render(" "+map[bool]string{false: "rewind", true: "playing"}[m.playing]+" ") + " " + t.Bold.Render(text.Label(m.timeline.Name)) +
		"  " + at.Format(layout) + t.Muted.Render("  "+text.Age(time.Since(at))+" ago  ")
	for _, mark := range slices.Backward(m.timeline.Marks) {
		if !mark.At.After(at) {
			e := entryOf(mark)
			status, _ := e.Status()
			return heading + t.Mark(e.Rank(), " "+text.Label(status)) + " " + text.Label(cmp.Or(mark.Text, mark.Stuck))
		}
	}
	return heading
}
