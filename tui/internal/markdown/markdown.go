// Package markdown draws an agent's Markdown as rows of a given width. Nothing in the source is
// hidden or acted on: HTML shows as text, a link shows its address, and control characters are dropped.
//
// goldmark parses, and the drawing is ours. glamour imports chroma, which reads all its lexers and
// styles when a program starts: 27 ms for every tiller command, against goldmark's 0.2 ms.
package markdown

import (
	"fmt"
	"strings"
	"sync"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	gfm "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"

	"tiller/tui/internal/syntax"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

const (
	// maxSource is the most bytes that are parsed, so that no text holds up the console. A longer one is shown as it is.
	maxSource = 128 << 10
	// maxMarks is the most quote and list marks that may begin a line. The parser's time grows with their square.
	maxMarks = 200
	// maxCells is the most that a table could have. The parser fills each short row up to the heading.
	maxCells = 50_000
	// minWidth is the room that nested lists and quotes must leave for their text.
	minWidth = 12
)

var sharedParser = sync.OnceValue(func() parser.Parser {
	return parser.New(parser.WithExtensions(extension.NewTableParser(), extension.NewStrikethroughParser(), extension.NewTaskListItemParser()))
})

// Render returns styled rows of at most width columns.
func Render(source string, t *theme.Theme, width int) []string {
	if tooCostly(source) {
		return Prose(source, lipgloss.NewStyle(), width)
	}
	d := document{source: []byte(source), theme: t}
	return d.children(sharedParser().Parse(d.source), width, true)
}

func tooCostly(source string) bool {
	lines, columns := 0, 0
	for line := range strings.Lines(source) {
		marks := len(line) - len(strings.TrimLeft(line, ">-+*.)0123456789 \t"))
		if marks > maxMarks {
			return true
		}
		lines, columns = lines+1, max(columns, strings.Count(line, "|"))
	}
	return len(source) > maxSource || lines*columns > maxCells
}

// Prose wraps text that is not Markdown at its spaces, and keeps its lines.
func Prose(s string, style lipgloss.Style, width int) []string {
	return wrap([]span{{s, &style}}, width)
}

// Verbatim keeps a text's lines and spaces, and breaks a line only where the row ends.
func Verbatim(s string, style lipgloss.Style, width int) (rows []string) {
	for line := range strings.Lines(s) {
		line = text.Label(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    "))
		for row := range strings.SplitSeq(ansi.Hardwrap(line, max(2, width), true), "\n") {
			rows = append(rows, style.Render(row))
		}
	}
	return rows
}

// maxColoured is the most bytes of a block of code that are coloured, since all of it is drawn at once.
const maxColoured = 32 << 10

// code is Verbatim in the colours of a language, which may be nil.
func code(s string, language *syntax.Language, t *theme.Theme, width int) (rows []string) {
	if language == nil || len(s) > maxColoured {
		return Verbatim(s, lipgloss.NewStyle(), width)
	}
	var lines []string
	for line := range strings.Lines(s) {
		lines = append(lines, text.Label(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")))
	}
	for i, spans := range language.Split(lines) {
		if text.Width(lines[i]) > width { // a colour would run on past the break
			rows = append(rows, Verbatim(lines[i], lipgloss.NewStyle(), width)...)
		} else {
			rows = append(rows, syntax.Render(spans, t, lipgloss.NewStyle()))
		}
	}
	return rows
}

// Indent puts first before the first row, and rest before the others, in place.
func Indent(rows []string, first, rest string) []string {
	for i := range rows {
		rows[i], first = first+rows[i], rest
	}
	return rows
}

type document struct {
	source []byte
	theme  *theme.Theme
}

func (d document) children(parent ast.Node, width int, spaced bool) (rows []string) {
	for n := range parent.Children() {
		if spaced && len(rows) > 0 {
			rows = append(rows, "")
		}
		rows = append(rows, d.block(n, width)...)
	}
	return rows
}

func (d document) block(n ast.Node, width int) []string {
	t := d.theme
	switch n := n.(type) {
	case *ast.Heading:
		marks := span{strings.Repeat("#", n.Level) + " ", &t.Muted}
		return wrap(append([]span{marks}, d.inline(n, &t.Accent)...), width)
	case *ast.CodeBlock:
		bar := t.Border.Render("│ ")
		name, _ := n.Language(d.source)
		return Indent(code(n.Value.Str(d.source), syntax.Named(name), t, width-2), bar, bar)
	case *ast.HTMLBlock:
		return Verbatim(n.Value.Str(d.source), t.Muted, width)
	case *ast.LinkReferenceDefinition:
		return Prose(fmt.Sprintf("[%s]: %s %s", n.Label.Value(d.source), n.Destination.Value(d.source), n.Title.Value(d.source)), t.Muted, width)
	case *ast.ThematicBreak:
		return []string{t.Border.Render(strings.Repeat("─", width))}
	case *ast.Blockquote:
		bar := t.Muted.Render("┆ ")
		return d.nested(n, bar, bar, width, true)
	case *ast.List:
		return d.list(n, width)
	case *gfm.Table:
		return d.table(n, width)
	}
	return wrap(d.inline(n, new(lipgloss.NewStyle())), width)
}

// nested draws a block's children behind a mark, or under it where there is no room beside it.
func (d document) nested(n ast.Node, first, rest string, width int, spaced bool) []string {
	room := width - text.Width(first)
	if room < minWidth || !n.HasChildren() {
		return append([]string{text.Cut(first, width)}, d.children(n, width, spaced)...)
	}
	return Indent(d.children(n, room, spaced), first, rest)
}

func (d document) list(list *ast.List, width int) (rows []string) {
	number, digits := list.Start, len(fmt.Sprint(list.Start+list.ChildCount()-1))
	for item := range list.Children() {
		mark := "• "
		if list.Marker == '.' || list.Marker == ')' {
			mark = fmt.Sprintf("%*d. ", digits, number)
		}
		switch status, _ := extension.TaskStatusOf(item); status {
		case extension.TaskStatusCompleted:
			mark += "[x] "
		case extension.TaskStatusActive:
			mark += "[ ] "
		}
		if !list.IsTight && len(rows) > 0 {
			rows = append(rows, "")
		}
		rows = append(rows, d.nested(item, mark, text.Spaces(text.Width(mark)), width, !list.IsTight)...)
		number++
	}
	return rows
}
