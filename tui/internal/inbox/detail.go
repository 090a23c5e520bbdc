package inbox

import (
	"fmt"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

const (
	// minScrolled is the fewest rows that the part which scrolls may be left with, its notice included.
	minScrolled = 3
	// printedExcerpt is how many rows of an excerpt go where nothing scrolls.
	printedExcerpt = 12
)

// detail is the rows that say what an agent needs, in the order in which they are shown.
type detail struct {
	question, subject, excerpt []string // these scroll
	warning                    []string
	options, bareOptions       []string // with their descriptions, and without
}

// Detail words what an agent needs. A command is wrapped in full, never cut.
func Detail(e *roster.Entry, t *theme.Theme, width int) []string {
	d := describe(e, t, width)
	if rest := len(d.excerpt) - printedExcerpt; rest > 1 {
		d.excerpt = append(d.excerpt[:printedExcerpt], t.Muted.Render(fmt.Sprintf("  … %d more rows", rest)))
	}
	return slices.Concat(d.question, d.subject, d.excerpt, d.warning, d.options)
}

// WholeDetail is Detail with all of the excerpt.
func WholeDetail(e *roster.Entry, t *theme.Theme, width int) []string {
	d := describe(e, t, width)
	return slices.Concat(d.question, d.subject, d.excerpt, d.warning, d.options)
}

func describe(e *roster.Entry, t *theme.Theme, width int) (d detail) {
	if e.Stuck != nil {
		d.question = dialog.Wrap(e.Stuck.Evidence, t.Error, width)
		if wasted := e.Stuck.Wasted; wasted != nil {
			d.question = append(d.question, dialog.Wrap("Since the last progress: "+wasted.String(), t.Muted, width)...)
		}
	} else if e.Problem != "" {
		d.question = dialog.Wrap(e.Problem, t.Error, width)
	}
	asked := e.Dialog
	if asked == nil {
		if status, _ := e.Status(); len(d.question) == 0 {
			d.question = dialog.Wrap(status, t.Of(e.Rank()), width)
		}
		return d
	}
	d.question = append(d.question, dialog.Wrap(asked.Question, t.Bold, width)...)
	if asked.Subject != nil {
		d.subject = quote(*asked.Subject, t.Of(roster.Waiting).Render("│ "), width, breakAnywhere)
	}
	d.excerpt = quote(asked.Excerpt, t.Muted.Render("┆ "), width, breakAtSpaces)
	if asked.Truncated {
		d.warning = dialog.Wrap("Cut off: the agent shows only a part of this.", t.Error, width)
	}
	for _, o := range asked.Options {
		d.options = append(d.options, option(o, t, width)...)
		o.Description = ""
		d.bareOptions = append(d.bareOptions, option(o, t, width)...)
	}
	if asked.MoreOptions {
		note := dialog.Wrap("Its pane does not show all the options.", t.Muted, width)
		d.options, d.bareOptions = append(d.options, note...), append(d.bareOptions, note...)
	}
	return d
}

// breakAnywhere keeps every space, which in a command may matter.
func breakAnywhere(line string, width int) string { return ansi.Hardwrap(line, width, true) }

func breakAtSpaces(line string, width int) string { return ansi.Wrap(line, width, "") }

// quote keeps a text's lines, behind a bar.
func quote(s, bar string, width int, wrap func(line string, width int) string) (rows []string) {
	for line := range strings.Lines(s) {
		line = text.Label(strings.TrimSuffix(line, "\n"))
		for row := range strings.SplitSeq(wrap(line, max(2, width-2)), "\n") {
			rows = append(rows, bar+row)
		}
	}
	return rows
}

func option(o wire.Option, t *theme.Theme, width int) (rows []string) {
	head, label := fmt.Sprintf("%d  ", o.N), o.Label
	if o.Ticked != nil && *o.Ticked {
		head += "[x] "
	} else if o.Ticked != nil {
		head += "[ ] "
	}
	if o.Meaning == "always" {
		label += " (more than this once)"
	}
	rows = dialog.Wrap(label, lipgloss.NewStyle(), width-len(head))
	if o.Description != "" {
		described := dialog.Wrap(o.Description, t.Muted, width-len(head))
		if len(rows) == 1 && len(described) == 1 && len(head)+text.Width(label+"  "+o.Description) <= width {
			rows[0] += "  " + described[0]
		} else {
			rows = append(rows, described...)
		}
	}
	for i := range rows {
		rows[i], head = head+rows[i], text.Spaces(len(head))
	}
	return rows
}

// fit returns the rows that there is room for. The options stay, and what is above them scrolls.
func (r *reading) fit(d detail, t *theme.Theme, room int) []string {
	if r.held != nil {
		d.warning = []string{t.Error.Render("You have not seen all of this. Press " + ConfirmKey + " to say yes anyway.")}
	}
	body, vital := slices.Concat(d.question, d.subject, d.excerpt), len(d.question)+len(d.subject)
	tail := slices.Concat(d.warning, d.options)
	if vital+min(len(d.excerpt), minScrolled)+len(tail) > room {
		tail = slices.Concat(d.warning, d.bareOptions)
	}
	if len(body)+len(tail) > room && room-len(tail) < minScrolled {
		body, tail = append(body, tail...), nil // too small to hold anything still
	}
	left := room - len(tail)
	top := max(0, min(r.scrolled, len(body)-left))
	end := min(len(body), top+left)
	r.scrolled, r.more = top, end < len(body)
	if r.more {
		end--
		tail = slices.Insert(tail, 0, t.Error.Render(fmt.Sprintf("%d more rows: Space", len(body)-end)))
	}
	r.step = max(1, min(scrollStep, end-top))
	r.seen = max(r.seen, end)
	r.unread = r.seen < vital
	return slices.Concat(body[top:end], tail)
}
