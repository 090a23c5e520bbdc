package watch

import (
	"slices"
	"strings"
	"unicode/utf8"

	"tiller/detect"
	"tiller/ptyio/screen"
)

const (
	// maxScrolled is how many of the rows that scroll off between two samples are
	// read. The rest are only counted, so a flood costs no more than a fast build.
	maxScrolled = 256
	// maxJoined is the most bytes of wrapped rows that are joined into one.
	maxJoined = 2048
)

// framer turns views, and the rows that scrolled off between them, into frames.
type framer struct {
	scrolled     [maxScrolled]string // a ring
	lines, bytes int
	starts       []int  // the screen row on which each row of the last frame begins
	head         string // the start of a wrapped line whose rest is still on the screen
}

func (f *framer) scroll(text string, wrapped bool) {
	if f.head != "" {
		text, f.head = f.head+text, ""
	}
	if wrapped && continues(text) {
		f.head = text
		return
	}
	f.scrolled[f.lines%maxScrolled] = text
	f.lines++
}

// continues is false for a row that was padded or ruled out to the edge, and only seems to wrap.
func continues(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	return len(text) < maxJoined && !strings.HasSuffix(text, "  ") && (last < '─' || last > '▟')
}

func (f *framer) take(v screen.View) detect.Frame {
	frame := detect.Frame{Cols: v.Cols, Alt: v.Alt, Lines: f.lines, Bytes: f.bytes, Rows: make([]detect.Row, 0, len(v.Lines))}
	// Scrolled text is a part of a block of history, which it must not keep alive.
	for i := max(0, f.lines-maxScrolled); i < f.lines; i++ {
		frame.Scrolled = append(frame.Scrolled, detect.Row{Text: strings.Clone(f.scrolled[i%maxScrolled])})
	}
	clear(f.scrolled[:min(f.lines, maxScrolled)])
	f.lines, f.bytes, f.head = 0, 0, strings.Clone(f.head)
	var row detect.Row
	if !v.Alt {
		row.Text = f.head
	}
	f.starts = append(f.starts[:0], 0)
	for y, l := range v.Lines {
		if y == v.Cursor.Y {
			frame.Cursor = detect.Cursor{X: utf8.RuneCountInString(row.Text) + v.Cursor.X, Y: len(frame.Rows), Visible: v.Cursor.Visible}
		}
		if row.Text == "" {
			row.Red, row.Highlight = startsRed(l), highlight(l)
		}
		row.Text += l.Text
		if !l.Wrapped || v.Alt || y == len(v.Lines)-1 || !continues(row.Text) {
			row.Side = len(row.Text) - len(looseSidebar(v.Cols).cut(row.Text))
			frame.Rows, row = append(frame.Rows, row), detect.Row{}
			f.starts = append(f.starts, y+1)
		}
	}
	return frame
}

func startsRed(l *screen.Line) bool {
	text := l.Text
	for _, run := range l.Runs {
		if strings.TrimLeft(text[:run.Len], " ") != "" {
			return isRed(run.Style.FG)
		}
		text = text[run.Len:]
	}
	return false
}

func isRed(c screen.Color) bool {
	if i, ok := c.Palette(); ok {
		return slices.Contains([]int{1, 9, 124, 160, 196, 203}, int(i))
	}
	rgb, ok := c.RGB()
	r, g, b := int(rgb>>16), int(rgb>>8&0xff), int(rgb&0xff)
	reddish := r > 150 && g < r*3/5 && b < r*3/4
	orange := g-b >= 20 // which is some agents' own colour
	return ok && reddish && !orange
}

// highlight returns the text that is reversed, or on another background than most of the row.
func highlight(l *screen.Line) string {
	if !slices.ContainsFunc(l.Runs, func(r screen.Run) bool { return r.Style.BG != 0 || r.Style.Attrs&screen.Reverse != 0 }) {
		return ""
	}
	widths := make(map[screen.Color]int, 4)
	var ground screen.Color
	for _, run := range l.Runs {
		widths[run.Style.BG] += run.Len
		if widths[run.Style.BG] > widths[ground] {
			ground = run.Style.BG
		}
	}
	var words string
	text := l.Text
	for _, run := range l.Runs {
		if run.Style.Attrs&screen.Reverse != 0 || run.Style.BG != ground {
			words += text[:run.Len]
		}
		text = text[run.Len:]
	}
	return words
}
