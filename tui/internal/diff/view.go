package diff

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"tiller/session/wire"
	"tiller/tui/internal/landing"
	"tiller/tui/internal/overlay"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/syntax"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

const (
	// From this width, the files are listed beside the diff and not above it.
	wide      = 110
	listWidth = 30
	chrome    = 3 // two rows of heading, and the keys
	indent    = 8 // of a comment, with its bar
)

// Content implements overlay.Overlay.
func (m *Model) Content(t *theme.Theme, width, height int) overlay.Content {
	room, beside := width, width >= wide && len(m.files) > 1
	if beside {
		room -= listWidth
	}
	m.height = max(1, height-chrome)
	if m.width != room-indent-1 || m.listed == beside {
		m.width, m.listed = room-indent-1, !beside
		m.lay()
	}
	m.moveTo(m.cursor)

	body := make([]string, m.height)
	for y := range min(m.height, len(m.rows)-m.top) {
		body[y] = m.drawRow(m.top+y, t, room)
	}
	if len(m.files) == 0 && len(m.rows) < m.height {
		body[len(m.rows)] = " Nothing has changed against " + text.Label(m.base) + "."
	}
	if beside {
		for y, entry := range m.drawList(t) {
			body[y] = entry + t.Border.Render("│") + body[y]
		}
	}
	keys := " " + t.Muted.Render(text.CutKeys(strings.Join(m.hints(), " · "), width-1))
	if m.query.Open() {
		keys = " " + m.query.View(width-1)
	}
	rows := slices.Concat(m.heading(t, width), body, []string{keys})
	return overlay.Content{Rows: text.FitAll(rows[:height], width)}
}

func (m *Model) heading(t *theme.Theme, width int) []string {
	tab := func(label string, on bool) string {
		if on {
			return t.Accent.Render("[" + label + "]")
		}
		return t.Muted.Render(" " + label + " ")
	}
	turn, plus, minus := "turn", 0, 0
	if m.scope.Turn > 0 {
		turn = fmt.Sprint("turn ", m.scope.Turn)
	}
	for _, f := range m.files {
		plus, minus = plus+f.added, minus+f.removed
	}
	tabs := " " + tab("whole", m.scope.Turn == 0 && !m.scope.Unseen) + tab("new", m.scope.Unseen) + tab(turn, m.scope.Turn > 0) + " "
	title := t.Chip.Render(" REVIEW ") + t.Bold.Render(text.Label(fmt.Sprintf(" %s against %s: +%d -%d", m.agent.Name, m.base, plus, minus)))

	verdict := " " + landing.Verdict(m.agent, t)
	if m.outdated && m.scope.Turn == 0 {
		verdict = t.Of(roster.Waiting).Render(" it has worked since: r reloads ·") + verdict
	}
	place := ""
	if r := m.here(); r.file != nil {
		place = t.Muted.Render(fmt.Sprintf(" %s %d/%d ", cutLeft(text.Label(r.file.path), width/3), slices.Index(m.files, r.file)+1, len(m.files)))
	}
	return []string{text.Fit(title, width-text.Width(tabs)) + tabs, text.Fit(verdict, width-text.Width(place)) + place}
}

// cutLeft keeps the end of a path, which tells it from the others.
func cutLeft(path string, width int) string {
	if over := text.Width(path) - width; over > 0 {
		return ansi.TruncateLeft(path, over+1, "…")
	}
	return path
}

func (f *file) counts() string { return fmt.Sprintf("+%d -%d", f.added, f.removed) }

// drawList returns the list beside the diff, a row for each of the body's.
func (m *Model) drawList(t *theme.Theme) []string {
	rows, current := make([]string, m.height), slices.Index(m.files, m.here().file)
	top := max(0, min(current-m.height/2, len(m.files)-m.height))
	for y := range min(m.height, len(m.files)-top) {
		f := m.files[top+y]
		counts := " " + f.counts() + " "
		room := listWidth - 2 - len(counts)
		name := text.Fit(cutLeft(text.Label(f.path), room), room)
		if top+y == current {
			name = t.Accent.Render("▸" + name)
		} else {
			name = " " + name
		}
		rows[y] = name + t.Muted.Render(counts)
	}
	return text.FitAll(rows, listWidth-1)
}

func (m *Model) drawRow(at int, t *theme.Theme, width int) string {
	r, gutter, body := m.rows[at], " ", ""
	first, last := m.span()
	if at == m.cursor {
		gutter = t.Accent.Render("▸")
	} else if at >= first && at <= last {
		gutter = t.Accent.Render("▌")
	}
	switch r.kind {
	case warningRow:
		body = t.Of(roster.Waiting).Bold(false).Render("! " + r.text)
	case listRow:
		body = t.Muted.Render(fmt.Sprintf("%11s ", r.file.counts())) + text.Label(r.file.path)
	case fileRow:
		notes := strings.Join(append([]string{r.file.counts()}, r.file.notes...), ", ")
		body = t.Bold.Render(m.highlight(text.Label(r.file.path))) + " " + t.Muted.Render(text.Label(notes)) + " "
		body = t.Border.Render("── ") + body + t.Border.Render(strings.Repeat("─", max(0, width-4-text.Width(body))))
	case commentRow:
		style := t.Of(roster.Waiting).Bold(false)
		if r.comment.Status == wire.Delivered {
			style = t.Muted
		}
		body = text.Spaces(indent-3) + style.Render("┃ "+m.highlight(r.text))
	case lineRow:
		body = m.drawLine(r, t, at >= first && at <= last)
	}
	return gutter + body
}

func (m *Model) drawLine(r row, t *theme.Theme, chosen bool) string {
	l, digits := &r.file.lines[r.line], max(3, len(strconv.Itoa(r.file.lastNumber)))
	if !l.isCode() {
		return text.Spaces(2*digits+2) + t.Muted.Render(m.highlight(shown(l.text)))
	}
	number := func(n int) string {
		if n == 0 {
			return text.Spaces(digits)
		}
		return fmt.Sprintf("%*d", digits, n)
	}
	style, sign := l.style(t), " "
	margin := style
	switch l.kind {
	case added:
		sign = "+"
	case removed:
		sign = "-"
	default:
		margin = t.Muted
	}
	code := style.Render(shown(l.code())) // a removed line is all in one colour, so that it is never taken for the new code
	if l.kind != removed {
		code = syntax.Render(r.file.spansOf(r.line), t, style)
	}
	return margin.Reverse(chosen).Render(number(l.old)+" "+number(l.new)) + " " + style.Bold(true).Render(sign) + " " + ansi.TruncateLeft(m.highlight(code), m.left, "")
}

func (m *Model) highlight(row string) string { return text.Highlight(row, m.pattern) }

// hints has first what matters most now, since the last ones are cut.
func (m *Model) hints() []string {
	const help = "? keys, Esc close"
	switch {
	case m.from >= 0:
		return []string{"↑↓ select", "c comment", "y copy", "Esc cancel"}
	case m.pattern != nil:
		return slices.Concat([]string{"n N match", "c comment"}, landing.Hints(m.agent), []string{"v select", "Esc end the search"})
	case m.svc.ReadOnly:
		return []string{"n p file", "Tab whole, new, turn", "/ search", help}
	case m.here().comment != nil:
		return slices.Concat([]string{"c edit", "x delete"}, landing.Hints(m.agent), []string{help})
	case m.scope.Turn > 0:
		return []string{"[ ] other turns", "R roll back to before it", "c comment", "Tab whole", help}
	}
	return slices.Concat([]string{"c comment"}, landing.Hints(m.agent), []string{"Tab new, turn", "n p file", "v select", "/ search", help})
}

func helpRows(t *theme.Theme, _ int) (rows []string) {
	for _, key := range [][2]string{
		{"↑↓ Space b", "move; g and G go to the ends, ← → sideways"},
		{"n p F", "the next file; the previous; pick one"},
		{"Tab", "the whole branch, what is new since you last looked, a turn"},
		{"[ ] r", "an earlier turn; a later one; reload"},
		{"/", "search; then n and N go from match to match"},
		{"v y", "select lines; copy"},
		{"c x", "comment, or edit a comment; delete it"},
		{"S", "send the comments as one prompt"},
		{"O", "the check's output, and the things to look at"},
		{"H", "hand a failed check or a conflict back to the agent"},
		{"L", "land, or open a pull request"},
		{"D R U", "discard; roll back; undo. Each asks first"},
	} {
		rows = append(rows, t.Accent.Render(text.Fit(key[0], 12))+key[1])
	}
	return rows
}
