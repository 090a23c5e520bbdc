package inbox

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/markdown"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

// The most rows that a finished item gives to each.
const (
	taskRows = 2
	fileRows = 2
)

// HasResult reports whether an agent's item is its last turn, which must be fetched.
func HasResult(e *roster.Entry) bool {
	return e.Task != nil && e.State == wire.Done && e.Stuck == nil && e.Problem == ""
}

// result is the last turn of the selected item, and its answer as last drawn.
type result struct {
	of     *roster.Entry // as it was when the turn was asked for
	turn   *wire.Turn    // nil until it has come
	answer []string
	theme  *theme.Theme
	width  int
}

// fetchResult asks again whenever the agent changes, since a transcript is written after the screen.
func (m *Model) fetchResult() {
	e := m.current()
	if e == m.result.of {
		return
	}
	if e == nil || m.result.of == nil || key(e) != key(m.result.of) {
		m.result = result{}
	}
	m.result.of = e
	if e == nil || !HasResult(e) {
		return
	}
	m.LastTurn(e, func(turn wire.Turn) {
		if m.result.of != e {
			return
		}
		if turn.Asks && turn.Answer != nil && (m.result.turn == nil || !m.result.turn.Asks) {
			m.scrolled = len(*turn.Answer) // to the question: no text has more rows than bytes
		}
		m.result = result{of: e, turn: &turn}
	})
}

// describeSelected returns the rows for the selected item that there is room for.
func (m *Model) describeSelected(t *theme.Theme, width, room int) []string {
	e, r := m.current(), &m.result
	if r.turn == nil {
		d := describe(e, t, width)
		if e.HasMoreToRead() {
			d.warning = append(d.warning, dialog.Wrap(ReadKey+" opens the reader, for the whole of it.", t.Accent, width)...)
		}
		return m.fit(d, t, room)
	}
	if r.theme != t || r.width != width {
		r.theme, r.width, r.answer = t, width, answerRows(*r.turn, t, width)
	}
	head := summary(e, *r.turn, t, width)
	head = head[:max(0, min(len(head), room-minScrolled))]
	answer := m.fit(detail{excerpt: r.answer}, t, max(2, room-len(head)-1))
	gap := ""
	if m.scrolled > 0 {
		gap = t.Muted.Render(fmt.Sprintf("%d rows above: PageUp", m.scrolled))
	}
	return slices.Concat(head, []string{gap}, answer)
}

// Result words a finished turn where nothing scrolls. Of a long answer it has the start, or the end if that asks.
func Result(e *roster.Entry, turn wire.Turn, t *theme.Theme, width int) []string {
	answer := answerRows(turn, t, width)
	if rest := len(answer) - printedExcerpt; rest > 1 {
		note := []string{t.Muted.Render(fmt.Sprintf("… %d more rows: tiller read %s --last", rest, text.Clean(e.Name)))}
		if turn.Asks {
			answer = append(note, answer[rest:]...)
		} else {
			answer = append(answer[:printedExcerpt], note...)
		}
	}
	return append(summary(e, turn, t, width), answer...)
}

func answerRows(turn wire.Turn, t *theme.Theme, width int) []string {
	if turn.Answer == nil {
		return dialog.Wrap("It has no answer: the turn is "+turn.Outcome+".", t.Muted, width)
	}
	return markdown.Render(*turn.Answer, t, width)
}

// summary is the task, what it took, and the files that it changed.
func summary(e *roster.Entry, turn wire.Turn, t *theme.Theme, width int) []string {
	rows := atMost(taskRows, dialog.Wrap("› "+*e.Task, t.Bold, width), width)
	var facts []string
	if cost := roster.Cost(turn.Usage); cost != "" {
		facts = append(facts, cost)
	} else if u := turn.Usage; u != nil && u.InputTokens+u.OutputTokens > 0 {
		facts = append(facts, count(int(u.InputTokens+u.OutputTokens), "token"))
	}
	if turn.EndedAt != nil {
		facts = append(facts, text.Age(turn.EndedAt.Sub(turn.StartedAt)))
	}
	if turn.Calls > 0 {
		facts = append(facts, count(turn.Calls, "call"))
	}
	if turn.FailedCalls > 0 {
		facts = append(facts, fmt.Sprint(turn.FailedCalls, " failed"))
	}
	if len(turn.Files) > 0 {
		var names []string
		for _, file := range turn.Files {
			names = append(names, strings.TrimPrefix(file, filepath.Clean(e.Dir())+"/"))
		}
		facts = append(facts, "edited "+count(len(names), "file")+": "+strings.Join(names, ", "))
	}
	return append(rows, atMost(fileRows, markdown.Prose(strings.Join(facts, " · "), t.Muted, width), width)...)
}

func atMost(n int, rows []string, width int) []string {
	if len(rows) > n {
		rows = append(rows[:n-1], text.Cut(rows[n-1]+"…", width))
	}
	return rows
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
