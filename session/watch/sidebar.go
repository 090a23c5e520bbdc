package watch

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"tiller/ptyio/screen"
)

// sidebar is the text that starts at or beyond a column, after a gap of blanks.
// How sure one must be of it depends on what the rest is read for: paintedSidebar
// is for dialogs and drafts, columnSidebar for answers, looseSidebar for progress.
type sidebar struct{ edge, gap int }

var noSidebar = sidebar{edge: math.MaxInt}

// minEdge is the first column at which a sidebar may start.
func minEdge(cols int) int { return cols*3/5 + 1 }

// cut returns a row without its part of the sidebar.
func (s sidebar) cut(text string) string {
	gap := strings.Repeat(" ", s.gap)
	// A column takes a byte at least, so most rows are ruled out without being measured.
	if len(text) <= s.edge || !strings.Contains(text[max(0, s.edge-s.gap):], gap) {
		return text
	}
	left := leftOf(text, s.edge)
	if s.gap == 0 {
		return left
	}
	from := len(strings.TrimRight(left, " "))
	main, side, found := strings.Cut(text[from:], gap)
	if !found || !strings.ContainsFunc(side, isWord) {
		return text
	}
	return text[:from+len(main)]
}

// narrowSymbols are punctuation, arrows, boxes, shapes and braille that take one column each.
var narrowSymbols = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: '‐', Hi: '‧', Stride: 1}, {Lo: '‰', Hi: '›', Stride: 1}, {Lo: '←', Hi: '⋿', Stride: 1}, {Lo: '─', Hi: '◼', Stride: 1}, {Lo: '⠀', Hi: '⣿', Stride: 1},
}}

// leftOf returns the text before a column. Measuring graphemes would be a third
// of a sample's cost, so Latin letters and narrow symbols are only counted.
func leftOf(text string, column int) string {
	x := 0
	for at, r := range text {
		if r >= '\u0300' && !unicode.Is(narrowSymbols, r) {
			return ansi.Truncate(text, column, "")
		}
		if x == column {
			return text[:at]
		}
		x++
	}
	return text
}

// looseSidebar also takes in toasts and hints that stand far to the right on a single row.
func looseSidebar(cols int) sidebar { return sidebar{edge: minEdge(cols), gap: 6} }

// columnSidebar finds a column that has rows to itself, and that no row runs into, unlike a table's.
func columnSidebar(texts []string, cols int) sidebar {
	const minRows, margin = 3, 2
	edge, alone := cols, 0
	for _, text := range texts {
		if rest := strings.TrimLeft(text, " "); rest != "" && len(text)-len(rest) >= minEdge(cols) {
			edge, alone = min(edge, len(text)-len(rest)), alone+1
		}
	}
	runsIn := func(text string) bool { return strings.TrimSpace(ansi.Cut(text, edge-margin, edge)) != "" }
	if alone < minRows || slices.ContainsFunc(texts, runsIn) {
		return noSidebar
	}
	return sidebar{edge: edge}
}

// paintedSidebar goes only by a background down the whole screen, so that a
// command padded with spaces cannot hide its end in it.
func paintedSidebar(v screen.View) sidebar {
	edge, ground := lastGround(v.Lines[0])
	if !v.Alt || edge < minEdge(v.Cols) || v.Cursor.Visible && v.Cursor.X >= edge {
		return noSidebar
	}
	for _, l := range v.Lines {
		if !turnsTo(l, ground, edge) {
			return noSidebar
		}
	}
	return sidebar{edge: edge}
}

// view is the screen without a painted sidebar, whose words would run into those of a dialog.
func (w *Watch) view() screen.View {
	v := w.screen.View()
	side := paintedSidebar(v)
	if side == noSidebar {
		return v
	}
	v.Lines = slices.Clone(v.Lines)
	for y, l := range v.Lines {
		end, runs := 0, 0
		for kept := len(side.cut(l.Text)); end < kept; runs++ {
			end += l.Runs[runs].Len
		}
		v.Lines[y] = &screen.Line{Text: l.Text[:end], Runs: l.Runs[:runs]}
	}
	return v
}

// lastGround returns the background that a row ends on, and the column where that begins.
func lastGround(l *screen.Line) (from int, ground screen.Color) {
	if len(l.Runs) == 0 || l.Runs[len(l.Runs)-1].Style.BG == 0 {
		return 0, 0
	}
	x := 0
	for text, style := range l.Spans() {
		if style.BG != ground {
			from, ground = x, style.BG
		}
		x += ansi.StringWidth(text)
	}
	return from, ground
}

// turnsTo reports whether a row's background changes to ground at just this column.
func turnsTo(l *screen.Line, ground screen.Color, column int) bool {
	x, before := 0, ground
	for text, style := range l.Spans() {
		if x == column {
			return style.BG == ground && before != ground
		}
		x, before = x+ansi.StringWidth(text), style.BG
	}
	return false
}
