package detect

import (
	"strings"
	"time"
)

// Line says whether a program that has no composer is seen to wait for a line.
type Line uint8

// The states of a line.
const (
	LineUnseen    Line = iota // nothing shows that it does
	LineDraft                 // it does, and the line is not seen to be empty
	LineContinued             // a shell waits for the rest of a command
	LineEmpty
)

const (
	// echoLag is how long a key may take to show, over a slow link.
	echoLag = 3 * time.Second
	// rightPromptGap is the least room between a line and a second prompt at the right edge.
	rightPromptGap = 8
)

// cursorText returns the cursor's row, without a second prompt at its right edge.
func (p *page) cursorText() string {
	if len(p.rows) == 0 {
		return ""
	}
	cells := []rune(strings.TrimRight(p.rows[p.Cursor.Y].Raw, " "))
	if x := p.Cursor.X; x < len(cells) && len(cells) >= p.Cols-rightPromptGap && strings.HasPrefix(string(cells[x:]), strings.Repeat(" ", rightPromptGap)) {
		cells = cells[:x]
	}
	return strings.TrimRight(string(cells), " \u00a0")
}

// afterText reports whether the cursor stands at the end of its row's text, or after it.
func (p *page) afterText(text string) (at, after bool) {
	length := len([]rune(text))
	return p.Cursor.X >= length, p.Cursor.X > length
}

// readsLines reports whether the foreground could be at a prompt. A shell
// in line mode that is not known to read is running something.
func (d *Detector) readsLines() bool {
	f := d.foreground
	return f.Raw || f.Reading || f.Blind || d.reader.named == meansRelay
}

// atOwnPrompt reports whether the cursor's row is the prompt of a shell or an interpreter, with nothing after it.
func (d *Detector) atOwnPrompt(text string) bool {
	r, p := &d.reader, &d.screen.page
	atEnd, spaced := p.afterText(text)
	if text == "" || !atEnd || !d.readsLines() || d.profile.agent() {
		return false
	}
	switch {
	case text == r.Prompt:
		return true
	case r.Prompt != "" && strings.HasPrefix(text, r.Prompt+" ") && (r.Touched || d.profile.matches(rulePrompt, r.Prompt)):
		return false // a command that happens to end like a prompt
	case d.profile.matches(ruleShellPrompt, text):
		return true
	case r.Touched, endsInQuestion(text), d.continues(text):
		return false
	}
	shaped, known := d.profile.matches(rulePrompt, text), d.profile.name == shellProfile
	edits := p.Pastes || d.signals.promptAt != never // as line editors do, and programs that ask do not
	switch {
	case known:
		return (spaced || shaped) && (edits || !r.Entered && r.Prompt == "") || shaped && d.foreground.Raw
	case d.pinnedRole == RoleShell:
		return spaced || shaped
	case r.named == meansRelay:
		return (spaced || shaped) && edits
	case r.named == string(RoleShell):
		return shaped && !r.Entered
	}
	// An interpreter that nobody knows shows at most a word and a sign, and has said nothing that it could be asking about.
	return shaped && !r.Entered && len(r.outputOf(p)) == 1 && !strings.ContainsAny(text, " ?")
}

// continues reports whether a row is the prompt for the rest of a command.
func (d *Detector) continues(text string) bool {
	return d.reader.Entered && text != d.reader.Prompt && d.profile.matches(ruleContinuation, text)
}

func (d *Detector) lineOf(text string, atPrompt, drafting bool) Line {
	r, p, f := &d.reader, &d.screen.page, d.foreground
	var empty bool
	switch {
	case atPrompt:
		empty = !r.Touched || p.text(p.Cursor.Y+1, min(p.Cursor.Y+2, len(p.rows))) == 0
	case r.role == RoleShell && d.continues(text) && d.readsLines():
		return LineContinued
	case r.role == RoleShell && (drafting || r.Touched) && d.readsLines():
		return LineDraft
	case r.role == RoleShell:
		return LineUnseen
	case r.role == RoleAgent && (d.screen.input.kind == linePrompt || d.screen.input.kind == openLine):
		empty = !r.Touched || d.profile.matches(rulePrompt, text) && !strings.Contains(strings.TrimSpace(text), " ")
	case d.profile.agent() && p.Pastes:
		return LineUnseen // it has a composer, and drops what is typed while that is away
	case !d.takesLines() || p.Alt && r.named != meansFilter:
		return LineUnseen
	case r.Touched: // in line mode the terminal itself shows what is typed, and takes back what is erased
		empty = f.Echoes && text == "" && p.Cursor.X == 0
	default:
		empty = r.role == RoleAgent || r.named == meansFilter || !r.printed(p) || r.Filters && text == ""
		if !empty {
			return LineUnseen
		}
	}
	if !empty || d.inputAt > d.screen.drawnAt && r.role == RoleShell && d.within(d.inputAt, echoLag) {
		return LineDraft
	}
	return LineEmpty
}

// takesLines reports whether a program without a prompt is known to read.
func (d *Detector) takesLines() bool {
	r, f := &d.reader, d.foreground
	// No shell would get what the pane's own program leaves unread.
	takesKeys := f.Raw && !f.Command && !f.Sleeping
	return r.named != meansRelay && (f.Reading || f.Polling || takesKeys || r.named == meansFilter && f.Blind)
}
