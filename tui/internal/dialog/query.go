package dialog

import (
	"regexp"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
)

// Query is the field in which a search is typed, in place of a view's keys. The zero value is closed.
type Query struct{ field *textinput.Model }

// Ask opens it, empty.
func (q *Query) Ask(prompt string) { q.field = new(NewField(prompt)) }

// Open reports whether it has the keyboard.
func (q *Query) Open() bool { return q.field != nil }

// Update takes a key or a paste while it is open. Enter closes it and gives its text, which may be empty.
func (q *Query) Update(msg tea.Msg) (text string, entered bool) {
	text, entered = q.field.Value(), keyOf(msg) == "enter"
	if entered || cancels(msg) {
		q.field = nil
	} else {
		*q.field, _ = q.field.Update(msg)
	}
	return text, entered
}

// View draws it while it is open.
func (q *Query) View(width int) string { return ViewField(q.field, width) }

// Pattern matches a query's text. One in lower case matches either case.
func Pattern(query string) *regexp.Regexp {
	if query == strings.ToLower(query) {
		return regexp.MustCompile("(?i)" + regexp.QuoteMeta(query))
	}
	return regexp.MustCompile(regexp.QuoteMeta(query))
}
