package watch

import (
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"tiller/detect"
	"tiller/ptyio/screen"
)

const (
	// maxAnswerRows is how far back in the history an answer is looked for.
	maxAnswerRows = 5000
	// longAnswerRows is how many rows of history make an answer too large to keep as text.
	longAnswerRows = 500
	// echoKey is how many characters of a prompt identify its echo.
	echoKey = 24
)

// InputState describes the screen as it was last sampled.
func (w *Watch) InputState() detect.InputState { return w.detector.InputState() }

// composer returns the screen rows of the agent's input area, as a half-open range.
func (w *Watch) composer(v screen.View) (top, end int, ok bool) {
	in, starts := w.InputState(), w.frames.starts
	if !in.Composer || in.Bottom+1 >= len(starts) || starts[in.Bottom+1] > len(v.Lines) {
		return len(v.Lines), len(v.Lines), false
	}
	return starts[in.Top], starts[in.Bottom+1], true
}

// Draft returns the text that stands in the agent's composer, leaving out the
// placeholders and suggestions that it draws there itself. Call AdvanceNow first.
func (w *Watch) Draft() string {
	v := w.view()
	top, end, _ := w.composer(v)
	var draft []string
	glyph := false
	for y := top; y < end; y++ {
		all := w.detector.Words(v.Lines[y].Text)
		// With no glyph to open it, the box may hold a status row under the cursor.
		glyph = glyph || all.Prompt
		if !glyph && v.Cursor.Visible && v.Cursor.Y >= top && y > v.Cursor.Y {
			break
		}
		text := w.detector.Words(withoutGhosts(v.Lines[y])).Text
		if all.Prompt {
			text = strings.TrimPrefix(text, strings.TrimSpace(strings.TrimSuffix(all.Text, all.Body)))
		}
		// Braille dots may be scattered over a start screen as decoration.
		text = strings.TrimFunc(text, func(r rune) bool {
			return unicode.IsSpace(r) || unicode.Is(unicode.Braille, r) || strings.ContainsRune("█▋▊▉▌", r)
		})
		if text != "" && !all.Placeholder {
			draft = append(draft, text)
		}
	}
	return strings.Join(draft, "\n")
}

// withoutGhosts blanks dim and grey text, and a cursor drawn over its first letter.
func withoutGhosts(l *screen.Line) string {
	var texts []string
	var ghosts []bool
	cursor := false
	for text, style := range l.Spans() {
		ghost := style.Attrs&screen.Dim != 0 || isGrey(style.FG)
		if cursor && ghost && strings.TrimSpace(text) != "" {
			ghosts[len(ghosts)-1] = true
		}
		cursor = style.Attrs&screen.Reverse != 0 && len([]rune(text)) == 1
		texts, ghosts = append(texts, text), append(ghosts, ghost)
	}
	for i, ghost := range ghosts {
		if ghost {
			texts[i] = " "
		}
	}
	return strings.Join(texts, "")
}

// isGrey holds for the middle greys, which nobody uses for what the user typed.
func isGrey(c screen.Color) bool {
	if i, ok := c.Palette(); ok {
		return i == 8 || i >= 239 && i <= 247
	}
	rgb, ok := c.RGB()
	r, g, b := rgb>>16, rgb>>8&0xff, rgb&0xff
	return ok && max(r, g, b)-min(r, g, b) <= 32 && min(r, g, b) >= 80 && max(r, g, b) <= 180
}

// LastLine returns the last row above the input area that says something.
func (w *Watch) LastLine() string {
	v := w.view()
	top, _, _ := w.composer(v)
	for y, l := range slices.Backward(v.Lines[:top]) {
		words := w.detector.Words(l.Text)
		if !words.Furniture && strings.ContainsFunc(words.Body, isWord) && (y == 0 || !wrapsFurniture(w.detector.Words(v.Lines[y-1].Text), words)) {
			return words.Body
		}
	}
	return ""
}

// wrapsFurniture reports whether a row is the rest of an indented hint, such as a tip in a narrow pane.
func wrapsFurniture(above, row detect.Words) bool {
	return above.Furniture && above.Indent > 0 && row.Indent > above.Indent && row.Body == row.Text
}

func isWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// Row returns the cursor's row, counted from the first that the screen ever had.
func (w *Watch) Row() int { return w.scrolled + w.screen.View().Cursor.Y }

// Answer returns what the program said after a prompt, without the furniture
// of its screen. The prompt, which may be unknown, was submitted on row from.
// It may be partial if its start is not in sight.
func (w *Watch) Answer(prompt string, from int) (answer string, partial bool) {
	v := w.view()
	top, _, composed := w.composer(v)
	if !composed {
		read, partial := w.plainAnswer(v, from)
		return read(), partial
	}
	var lines []*screen.Line
	if !v.Alt {
		lines = lastRows(w.screen.History(), maxAnswerRows)
	}
	var rows []detect.Words
	texts := joinWrapped(append(lines, v.Lines[:top]...))
	side := noSidebar
	if v.Alt {
		side = columnSidebar(texts, v.Cols)
	}
	for _, text := range texts {
		rows = append(rows, w.detector.Words(side.cut(text)))
	}
	rows, echoed := afterEcho(rows, prompt)
	remark, opened := lastRemark(withoutFurniture(rows, v.Cols))
	answer = dedent(remark)
	return answer, answer != "" && !echoed && !opened
}

// withoutFurniture also drops the rest of a hint that has wrapped, and the
// notices that agents set against the right edge between the answer and the composer.
func withoutFurniture(rows []detect.Words, cols int) (said []detect.Words) {
	for i, r := range rows {
		if !r.Furniture && (i == 0 || !wrapsFurniture(rows[i-1], r)) {
			said = append(said, r)
		}
	}
	for len(said) > 0 && isNoticeOrBlank(said[len(said)-1], cols) {
		said = said[:len(said)-1]
	}
	return said
}

func isNoticeOrBlank(r detect.Words, cols int) bool {
	const padding = 4 // columns that an agent may leave free
	return r.Text == "" || r.Indent > cols/4 && r.Indent+ansi.StringWidth(r.Text) >= cols-padding
}

func lastRows(h screen.Rows, n int) (lines []*screen.Line) {
	for i := max(0, h.Len()-n); i < h.Len(); i++ {
		lines = append(lines, h.Line(i))
	}
	return lines
}

// plainAnswer is for a program that only adds rows, of which the cursor's is its next prompt.
func (w *Watch) plainAnswer(v screen.View, from int) (read func() string, partial bool) {
	end, first := v.Cursor.Y, from+1-w.scrolled // first is negative in the history
	if !w.InputState().Prompt {
		end++
	}
	var history screen.Rows
	if !v.Alt {
		history = w.screen.History()
	}
	return func() string {
		lines := append(lastRows(history, min(-first, maxAnswerRows)), v.Lines[max(0, min(first, end)):end]...)
		return strings.Trim(strings.Join(joinWrapped(lines), "\n"), "\n")
	}, v.Alt || -first > min(history.Len(), maxAnswerRows)
}

// LongAnswer returns nil unless the answer is a plain program's and long. Then
// it returns a way to read it later, which shares the history's memory.
func (w *Watch) LongAnswer(from int) (read func() string, partial bool) {
	v := w.view()
	if _, _, composed := w.composer(v); composed || v.Alt || w.scrolled-from < longAnswerRows {
		return nil, false
	}
	w.screen.Rest() // or it would keep the rows as they were before they were compressed
	return w.plainAnswer(v, from)
}

// lastRemark returns the end of a turn that is tool calls and remarks, and whether the mark that opens it is there.
func lastRemark(rows []detect.Words) (remark []detect.Words, opened bool) {
	for i, r := range slices.Backward(rows) {
		if r.Bullet && r.Indent == 0 {
			rows[i].Indent, rows[i].Text = len([]rune(r.Text))-len([]rune(r.Body)), r.Body
			return rows[i:], true
		}
	}
	// With no bullets it follows the last call. A quotation or table in it is boxed too, but stands further in.
	margin := marginOf(rows)
	for i, r := range slices.Backward(rows) {
		if r.Text != "" && r.Indent == margin && (r.Boxed || r.Call) {
			rest := rows[i+1:]
			if at := slices.IndexFunc(rest, func(r detect.Words) bool { return r.Text != "" && !r.Boxed }); at >= 0 {
				return rest[at:], false
			}
			break
		}
	}
	return rows, false
}

func joinWrapped(lines []*screen.Line) (texts []string) {
	text := ""
	for i, l := range lines {
		text += l.Text
		if !l.Wrapped || !continues(text) || i == len(lines)-1 {
			texts, text = append(texts, strings.TrimRight(text, " ")), ""
		}
	}
	return texts
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }

// afterEcho drops everything up to the end of the prompt as the agent repeated it. It is sure only of a prompt that it knows, or that has its glyph.
func afterEcho(rows []detect.Words, prompt string) (after []detect.Words, sure bool) {
	first, _, _ := strings.Cut(strings.TrimSpace(prompt), "\n")
	key := []rune(squeeze(first))
	key = key[:min(len(key), echoKey)]
	echo := func(r detect.Words) bool {
		return !r.Bullet && (r.Prompt || r.Boxed) && strings.HasPrefix(squeeze(r.Body), string(key))
	}
	known := len(key) > 0 && slices.ContainsFunc(rows, echo)
	if !known {
		echo = func(r detect.Words) bool { return r.Prompt && r.Indent <= 1 || r.Boxed }
	}
	for i, r := range slices.Backward(rows) {
		if !echo(r) {
			continue
		}
		rest, found := strings.CutPrefix(squeeze(prompt), squeeze(r.Body))
		for i++; found && rest != "" && i < len(rows); i++ {
			rest, found = strings.CutPrefix(rest, squeeze(rows[i].Text))
			if !found {
				break
			}
		}
		return rows[i:], known || r.Prompt
	}
	return rows, false
}

func marginOf(rows []detect.Words) int {
	margin := screen.MaxCols
	for _, r := range rows {
		if r.Text != "" {
			margin = min(margin, r.Indent)
		}
	}
	return margin
}

func dedent(rows []detect.Words) string {
	margin := marginOf(rows)
	var b strings.Builder
	for _, r := range rows {
		if r.Text != "" {
			b.WriteString(strings.Repeat(" ", r.Indent-margin) + r.Text)
		}
		b.WriteByte('\n')
	}
	return strings.Trim(b.String(), "\n")
}
