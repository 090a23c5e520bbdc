package markdown

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/v2/ast"
	gfm "github.com/yuin/goldmark/v2/extension/ast"

	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
)

// span is text in one style. It is as the agent wrote it, with its entities decoded, until wrap makes it safe.
type span struct {
	text  string
	style *lipgloss.Style
}

func (d document) inline(parent ast.Node, style *lipgloss.Style) (spans []span) {
	for n := range parent.Children() {
		switch n := n.(type) {
		case *ast.Text:
			spans = append(spans, span{n.Value.Value(d.source), style})
			if n.SoftLineBreak() || n.HardLineBreak() { // a model breaks a line where it means to
				spans = append(spans, span{"\n", style})
			}
		case *ast.CodeSpan:
			spans = append(spans, span{n.Value.Value(d.source), new(d.theme.Of(roster.Done).Inherit(*style))})
		case *ast.RawHTML:
			spans = append(spans, span{n.Value.Value(d.source), style})
		case *ast.AutoLink:
			spans = append(spans, span{n.Label.Value(d.source), style})
		case *ast.Link:
			spans = append(spans, d.link(n, n.Destination.Value(d.source), n.Title.Value(d.source), style)...)
		case *ast.Image:
			spans = append(spans, d.link(n, n.Destination.Value(d.source), n.Title.Value(d.source), style)...)
		case *ast.Emphasis:
			spans = append(spans, d.inline(n, new(style.Italic(true)))...)
		case *ast.Strong:
			spans = append(spans, d.inline(n, new(style.Bold(true)))...)
		case *gfm.Strikethrough: // with its marks, since a terminal that cannot strike would turn its meaning round
			spans = append(append(append(spans, span{"~~", style}), d.inline(n, style)...), span{"~~", style})
		default:
			spans = append(spans, d.inline(n, style)...)
		}
	}
	return spans
}

// link is never one that the terminal would open: its words could say one place and lead to another.
func (d document) link(n ast.Node, address, title string, style *lipgloss.Style) []span {
	words := d.inline(n, style)
	if len(words) == 1 && words[0].text == address && title == "" {
		return words
	}
	return append(words, span{" (" + strings.TrimSpace(address+" "+title) + ")", &d.theme.Muted})
}

// wrap breaks spans into rows at their spaces and line feeds. A word longer than a row is broken where the row ends.
func wrap(spans []span, width int) []string {
	w := wrapper{width: max(2, width)}
	for _, s := range spans {
		for line := range strings.Lines(s.text) {
			line, ends := strings.CutSuffix(line, "\n")
			for piece := range strings.SplitAfterSeq(text.Label(line), " ") {
				w.word = append(w.word, span{piece, s.style})
				if strings.HasSuffix(piece, " ") {
					w.endWord()
				}
			}
			if ends {
				w.endWord()
				w.endRow()
			}
		}
	}
	w.endWord()
	if len(w.row) > 0 {
		w.endRow()
	}
	return w.rows
}

type wrapper struct {
	width     int
	rows      []string
	row, word []span // a word may change its style on the way
	used      int    // columns of the row
}

func (w *wrapper) endWord() {
	length := 0
	for _, s := range w.word {
		length += text.Width(strings.TrimSuffix(s.text, " "))
	}
	if w.used > 0 && length > 0 && w.used+length > w.width {
		w.endRow()
	}
	for _, s := range w.word {
		for rest := s.text; rest != ""; {
			piece := rest
			if length > w.width {
				var cells int
				piece, cells = ansi.FirstGraphemeCluster(rest, ansi.GraphemeWidth)
				if piece != " " && w.used+cells > w.width {
					w.endRow()
				}
			}
			w.put(piece, s.style)
			rest = rest[len(piece):]
		}
	}
	w.word = w.word[:0]
}

func (w *wrapper) put(piece string, style *lipgloss.Style) {
	cells := text.Width(piece)
	if cells == 0 || w.used > w.width { // it would not show: only spaces come after a full row
		return
	}
	w.used += cells
	if last := len(w.row) - 1; last >= 0 && w.row[last].style == style {
		w.row[last].text += piece
	} else {
		w.row = append(w.row, span{piece, style})
	}
}

func (w *wrapper) endRow() {
	var b strings.Builder
	for _, s := range w.row {
		b.WriteString(s.style.Render(s.text))
	}
	row := b.String()
	if w.used > w.width { // by the spaces after its last word
		row = ansi.Truncate(row, w.width, "")
	}
	w.rows, w.row, w.used = append(w.rows, row), w.row[:0], 0
}
