package watch

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"tiller/ptyio/screen"
)

// view is the screen without a panel down its right side, whose words would run into those of a dialog.
// Only its background tells a panel: a command padded with spaces must not be able to hide its end.
func (w *Watch) view() screen.View {
	v := w.screen.View()
	if !v.Alt {
		return v
	}
	edge, ground := lastGround(v.Lines[0])
	if ground == 0 || edge <= v.Cols*3/5 || v.Cursor.Visible && v.Cursor.X >= edge {
		return v
	}
	lines := make([]*screen.Line, len(v.Lines))
	for y, l := range v.Lines {
		if lines[y] = leftOf(l, edge, ground); lines[y] == nil {
			return v
		}
	}
	v.Lines = lines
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

// leftOf returns a row up to a column, or nil unless the background turns to ground just there.
func leftOf(l *screen.Line, edge int, ground screen.Color) *screen.Line {
	x, end := 0, 0
	for i, run := range l.Runs {
		if x == edge && run.Style.BG == ground && l.Runs[i-1].Style.BG != ground {
			return &screen.Line{Text: l.Text[:end], Runs: l.Runs[:i]}
		}
		x, end = x+ansi.StringWidth(l.Text[end:end+run.Len]), end+run.Len
	}
	return nil
}

// withoutSidebar is for one with no background. It cuts off a column on the right that
// has rows to itself, and that no row runs into.
func withoutSidebar(texts []string, cols int) []string {
	const minRows = 3
	edge, alone := cols, 0
	for _, text := range texts {
		if rest := strings.TrimLeft(text, " "); rest != "" && len(text)-len(rest) > cols*3/5 {
			edge, alone = min(edge, len(text)-len(rest)), alone+1
		}
	}
	if alone < minRows || slices.ContainsFunc(texts, func(text string) bool { return strings.TrimSpace(ansi.Cut(text, edge-2, edge)) != "" }) {
		return texts
	}
	for i, text := range texts {
		texts[i] = strings.TrimRight(ansi.Truncate(text, edge, ""), " ")
	}
	return texts
}
