package reader

import (
	"strings"

	"charm.land/lipgloss/v2"

	"tiller/session/wire"
	"tiller/tui/internal/markdown"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

// PartScreen is the kind of an entry that holds a pane's screen, for an agent of which nothing else is known.
const PartScreen = "screen"

type look struct {
	theme *theme.Theme
	width int
}

type blockLook struct {
	look
	open, tight bool
}

// block is an entry, or else a request, and its rows as last drawn.
type block struct {
	part    wire.Part
	request *request
	toggled bool

	rows  []string
	drawn blockLook
}

func (b *block) mayChange() bool {
	return b.part.Kind == PartScreen || b.part.Call != nil && b.part.Call.Outcome == "running"
}

// source is what a search looks through, and a copy takes.
func (b *block) source() string {
	switch c := b.part.Call; {
	case b.request != nil:
		return b.request.source()
	case c != nil:
		return strings.TrimSpace(c.Input + "\n" + c.Output)
	}
	return b.part.Text
}

func (b *block) size() int {
	if c := b.part.Call; c != nil {
		return len(c.Input) + len(c.Output)
	}
	return len(b.part.Text)
}

// draw returns at least one row.
func (b *block) draw(l blockLook) []string {
	if b.rows != nil && b.drawn == l {
		return b.rows
	}
	b.rows, b.drawn = nil, l
	if !l.tight {
		b.rows = []string{""}
	}
	b.rows = append(b.rows, b.body(l)...)
	return b.rows
}

func (b *block) body(l blockLook) []string {
	t := l.theme
	switch {
	case b.request != nil:
		return b.request.draw(l.look)
	case b.part.Call != nil:
		return callRows(b.part.Call, l)
	case b.part.Kind == wire.PartPrompt:
		return markdown.Indent(markdown.Prose(b.part.Text, t.Bold, l.width-2), t.Accent.Render("› "), "  ")
	case b.part.Kind == wire.PartText:
		return markdown.Render(b.part.Text, t, l.width)
	case b.part.Kind == PartScreen:
		return markdown.Verbatim(b.part.Text, lipgloss.NewStyle(), l.width)
	}
	return markdown.Indent(markdown.Prose(b.part.Text, t.Muted, l.width-2), t.Muted.Render("! "), "  ")
}

var outcomeRanks = map[string]roster.Rank{"running": roster.Working, "done": roster.Done, "failed": roster.Failed, "interrupted": roster.Ended}

func callRows(c *wire.Call, l blockLook) []string {
	t, fold := l.theme, "▸ "
	if l.open {
		fold = "▾ "
	}
	rank, known := outcomeRanks[c.Outcome]
	if !known {
		rank = roster.Unknown
	}
	rows := []string{text.Cut(t.Muted.Render(fold)+t.Mark(rank, "")+" "+t.Muted.Render(text.Label(c.Title)), l.width)}
	if !l.open {
		return rows
	}
	bar := t.Border.Render("  ┆ ")
	rows = append(rows, markdown.Indent(inputRows(c, look{t, l.width - 2}), "  ", "  ")...)
	return append(rows, markdown.Indent(markdown.Verbatim(c.Output, t.Muted, l.width-4), bar, bar)...)
}

// inputRows draws all that a call was given. Only a plan is Markdown.
func inputRows(c *wire.Call, l look) (rows []string) {
	if c.Class == "plan" {
		return markdown.Render(c.Input, l.theme, l.width)
	}
	for line := range strings.Lines(c.Input) {
		style := lipgloss.NewStyle()
		if c.Class == "edit" && line[0] == '+' {
			style = l.theme.Of(roster.Working)
		} else if c.Class == "edit" && line[0] == '-' {
			style = l.theme.Of(roster.Failed)
		}
		// A row that only goes on with a line has no bar, so that a command's lines can be told apart.
		rows = append(rows, markdown.Indent(markdown.Verbatim(line, style, l.width-2), l.theme.Border.Render("│ "), "  ")...)
	}
	return rows
}
