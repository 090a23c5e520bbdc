package markdown

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/yuin/goldmark/v2/ast"
	gfm "github.com/yuin/goldmark/v2/extension/ast"

	"tiller/tui/internal/text"
)

const columnGap = " │ "

// table draws a grid if every row fits, and else each row as a list of its cells under their headings.
func (d document) table(table *gfm.Table, width int) []string {
	heads := d.cells(table.FirstChild(), &d.theme.Bold)
	var body [][][]span
	if rows := table.FirstChild().NextSibling(); rows != nil {
		for row := range rows.Children() {
			body = append(body, d.cells(row, new(lipgloss.NewStyle())))
		}
	}
	if grid, fits := d.grid(slices.Insert(slices.Clone(body), 0, heads), width); fits {
		return grid
	}
	if len(body) == 0 {
		body = append(body, make([][]span, len(heads)))
	}
	var rows []string
	for _, cells := range body {
		rows = append(rows, "")
		for i, cell := range cells[:min(len(cells), len(heads))] {
			labelled := slices.Concat(heads[i], []span{{": ", &d.theme.Muted}}, cell)
			rows = append(rows, Indent(wrap(labelled, width-2), "", "  ")...)
		}
	}
	return rows[1:]
}

func (d document) cells(row ast.Node, style *lipgloss.Style) (cells [][]span) {
	for cell := range row.Children() {
		cells = append(cells, d.inline(cell, style))
	}
	return cells
}

func (d document) grid(table [][][]span, width int) (rows []string, fits bool) {
	widths, drawn := make([]int, len(table[0])), make([][]string, len(table))
	for y, cells := range table {
		drawn[y] = make([]string, len(widths))
		for x, cell := range cells[:min(len(cells), len(widths))] {
			drawn[y][x] = strings.Join(wrap(cell, width), " ")
			widths[x] = max(widths[x], text.Width(drawn[y][x]))
		}
	}
	var rules []string
	for _, w := range widths {
		rules = append(rules, strings.Repeat("─", w))
	}
	rule := strings.Join(rules, "─┼─")
	if text.Width(rule) > width {
		return nil, false
	}
	for _, cells := range drawn {
		for x, cell := range cells {
			cells[x] = text.Fit(cell, widths[x])
		}
		rows = append(rows, strings.Join(cells, d.theme.Border.Render(columnGap)))
	}
	return slices.Insert(rows, 1, d.theme.Border.Render(rule)), true
}
