package reader

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/inbox"
	"tiller/tui/internal/overlay"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

// Content implements overlay.Overlay.
func (m *Model) Content(t *theme.Theme, width, height int) overlay.Content {
	p, now := &m.port, time.Now()
	notes, keys := m.notes(t, width), m.keyRows(t, width)
	notes = notes[:min(len(notes), height/4)]
	keys = keys[max(0, len(keys)-max(1, height/4)):]
	if r := m.request; r != nil && p.look.width != width-2 {
		r.seen = 0 // they were other rows
	}
	// One row is the heading, and one says where the view is.
	p.look, p.screenTop, p.height = look{t, width - 2}, 1+len(notes), max(1, height-len(notes)-len(keys)-2)
	p.settle()
	m.noteSight(now)
	rows := slices.Concat([]string{m.heading(t, width, now)}, notes, m.body(t), []string{" " + m.position(t, width-1)}, keys)
	return overlay.Content{Rows: text.FitAll(rows[:height], width), KeyRows: len(keys)}
}

func (m *Model) heading(t *theme.Theme, width int, now time.Time) string {
	e := m.agent
	status, _ := e.Status()
	state := " " + t.Mark(e.Rank(), " "+text.Label(status)+" "+e.Age(now)) + " "
	title := t.Chip.Render(" READER ") + " " + t.Bold.Render(text.Label(e.Name)) + "  " + t.Muted.Render(text.Label(m.pages.title))
	return text.Fit(title, width-text.Width(state)) + state
}

// notes say what is missing from the conversation.
func (m *Model) notes(t *theme.Theme, width int) (rows []string) {
	var note string
	switch p := m.pages; {
	case p.problem != nil:
		note = "Not up to date: " + p.problem.Error()
	case p.source != wire.SourceTranscript:
		note = fmt.Sprintf("No transcript: this is only from its %s. %s", p.source, m.opt.Elsewhere)
	case p.full:
		note = "Earlier entries are left out; `tiller turns` has their prompts and answers."
	case len(m.port.blocks) == 0:
		note = "Nothing has been said yet."
	default:
		return nil
	}
	for _, row := range dialog.Wrap(note, t.Of(roster.Waiting), width-2) {
		rows = append(rows, " "+row)
	}
	return rows
}

func (m *Model) body(t *theme.Theme) (rows []string) {
	p := &m.port
	for at := p.top; at.block < len(p.blocks) && len(rows) < p.height; at = p.moved(at, 1) {
		row, gutter := p.rows(at.block)[at.row], " "
		if at.block == p.selected && (at.row > 0 || row != "") {
			gutter = t.Accent.Render("▌")
		}
		rows = append(rows, gutter+m.search.highlight(row))
	}
	return append(rows, make([]string, p.height-len(rows))...)
}

func (m *Model) noteSight(now time.Time) {
	p, r := &m.port, m.request
	if r == nil {
		return
	}
	last, bottom := len(p.blocks)-1, p.bottom()
	if bottom.compare(place{last, 1}) < 0 {
		r.shownAt = time.Time{}
		return
	}
	all := len(p.rows(last))
	top, end := 0, all
	if p.top.block == last {
		top = p.top.row
	}
	if bottom.block == last {
		end = bottom.row + 1
	}
	r.noteSight(top, end, all, now)
}

// position is the row above the keys: the search being typed, a note, or what lies below the view.
func (m *Model) position(t *theme.Theme, width int) string {
	p, r := &m.port, m.request
	switch {
	case m.query.Open():
		return m.query.View(width - 1)
	case m.note != "":
		return t.Accent.Render(text.Label(m.note))
	case r != nil && r.held != nil:
		return t.Error.Render("Not all seen. " + inbox.ConfirmKey + " says yes anyway.")
	case m.pages.fetchingEarlier:
		return t.Muted.Render("reading earlier entries…")
	case p.following:
		return t.Border.Render(strings.Repeat("─", max(0, width-1)))
	case r != nil && p.bottom().block == len(p.blocks)-1:
		return t.Error.Render(fmt.Sprintf("%d more rows: Space", len(p.rows(len(p.blocks)-1))-p.bottom().row-1))
	case r != nil:
		return t.Mark(roster.Waiting, " it asks something below")
	}
	entries := m.entries()
	return t.Muted.Render(fmt.Sprintf("entry %d of %d · G goes to the end", entries[p.selected].part.N, entries[len(entries)-1].part.N))
}

// keyRows do not change with what is typed or selected, so that the view keeps its height.
func (m *Model) keyRows(t *theme.Theme, width int) (rows []string) {
	var keys []string
	if r := m.request; r != nil && !m.opt.ReadOnly {
		keys = inbox.AnswerKeys(r.agent.Dialog, "d")
	} else if !m.opt.ReadOnly && m.agent.State != wire.Exited {
		keys = []string{"s reply"}
	}
	keys = append(keys, "←→ select", "Enter unfold", "a all", "/ ? search", "c copy", "Esc close")
	for _, row := range text.WrapKeys(keys, width-1) {
		rows = append(rows, " "+t.Muted.Render(row))
	}
	return rows
}
