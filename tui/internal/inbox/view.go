package inbox

import (
	"cmp"
	"fmt"
	"time"

	"tiller/session/wire"
	"tiller/tui/internal/landing"
	"tiller/tui/internal/layout"
	"tiller/tui/internal/overlay"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

const (
	scrollStep = 5
	maxName    = 20
	listShare  = 3 // the list gets a third of the height at most
	minPreview = 6
)

// Content implements overlay.Overlay. The selected agent's live screen gets what room is left.
func (m *Model) Content(t *theme.Theme, width, height int) overlay.Content {
	e := m.current()
	rows := []string{t.Chip.Render(" INBOX ") + t.Muted.Render(fmt.Sprintf(" %d of %d", min(m.selected+1, len(m.items)), len(m.items)))}
	keys := text.WrapKeys(m.keysFor(e), width-1)
	room := height - len(keys)
	if e == nil {
		rows = append(rows, "", " Nobody needs you.")
	} else {
		rows = append(append(rows, m.list(t, width, max(1, height/listShare), time.Now())...), "")
		for _, row := range reviewRows(e, t, width-2) {
			rows = append(rows, " "+row)
		}
		for _, row := range m.describeSelected(t, width-2, max(2, room-len(rows))) {
			rows = append(rows, " "+row)
		}
	}
	rows = text.FitAll(rows, width)
	if left := room - len(rows); e != nil && left >= minPreview {
		rows = append(rows, m.Preview(e, layout.Rect{W: width, H: left})...)
	}
	for len(rows) < room {
		rows = append(rows, text.Spaces(width))
	}
	for _, row := range keys {
		rows = append(rows, text.Fit(" "+t.Muted.Render(row), width))
	}
	return overlay.Content{Rows: rows[:height], KeyRows: len(keys)}
}

func (m *Model) list(t *theme.Theme, width, room int, now time.Time) (rows []string) {
	nameWidth := 0
	for _, e := range m.items {
		nameWidth = min(max(nameWidth, text.Width(e.Name)), maxName)
	}
	top := max(0, min(m.selected-room/2, len(m.items)-room))
	for i, e := range m.items[top:min(top+room, len(m.items))] {
		gutter, name := " ", text.Fit(text.Label(e.Name), nameWidth)
		if top+i == m.selected {
			gutter, name = t.Accent.Render("▸"), t.Accent.Render(name)
		}
		_, word := e.Status()
		head := fmt.Sprintf("%s%s %s %s %s  ", gutter, t.Mark(e.Rank(), ""), name,
			t.Of(e.Rank()).Render(text.Fit(text.Label(word), 6)), t.Muted.Render(fmt.Sprintf("%3s", text.Age(now.Sub(e.Since())))))
		rows = append(rows, head+cmp.Or(text.Label(e.AlertIn(width-text.Width(head))), landing.Verdict(e, t)))
	}
	return rows
}

func (m *Model) keysFor(e *roster.Entry) (keys []string) {
	switch {
	case e == nil:
		return []string{"Esc close"}
	case m.ReadOnly:
		return []string{ReadKey + " read", "Enter go", "Esc close"}
	case m.answering():
		return []string{"answering…", "Enter go", "Esc close"}
	case m.held != nil:
		return []string{ConfirmKey + " say yes unseen", ReadKey + " read it whole", "Enter go", "any other key: not yet"}
	case e.Dialog != nil:
		keys = AnswerKeys(e.Dialog, "n")
	case e.State == wire.Working:
		keys = append(keys, "i interrupt", "s interrupt and reply", "x dismiss")
	case e.State == wire.Exited:
		keys = append(keys, "x dismiss")
	default:
		keys = append(keys, "s reply", "x dismiss")
	}
	if NudgeFor(e) != "" {
		keys = append([]string{nudgeKey + " nudge"}, keys...)
	}
	keys = append(m.workHints(e), keys...)
	return append(keys, "z snooze", ReadKey+" read", "Enter go", "Esc close")
}

// AnswerKeys returns the hints for answering a dialog.
func AnswerKeys(d *wire.Dialog, denyKey string) (keys []string) {
	if d.Kind == "permission" && len(d.Options) > 0 {
		keys = append(keys, "y approve once")
	}
	keys = append(keys, denyKey+" deny")
	if options := d.Options; len(options) == 1 {
		keys = append(keys, fmt.Sprintf("%d pick", options[0].N))
	} else if len(options) > 1 {
		keys = append(keys, fmt.Sprintf("%d-%d pick", options[0].N, min(options[len(options)-1].N, 9)))
	}
	return append(keys, "s reply")
}
