package detect

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"tiller/detect/internal/line"
)

// Role says what the foreground program does with a line of text.
type Role string

// The roles.
const (
	RoleAgent   Role = "agent"   // it takes prose
	RoleShell   Role = "shell"   // it runs lines: a shell or an interpreter, however it was reached
	RoleProgram Role = "program" // anything else
)

// What a rule of the kind "program" can say of a program's name, beside the roles agent and shell.
const (
	meansFilter = "filter" // it reads lines, and asks nothing
	meansRelay  = "relay"  // it passes keys on to a terminal that cannot be seen from here
)

// meansPager marks a prompt that only offers more to read.
const meansPager = "pager"

var programMeanings = []string{string(RoleAgent), string(RoleShell), meansFilter, meansRelay}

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
	// maxContext is how many rows before a program's question are its subject.
	maxContext = 12
)

// reader is what has been learnt of whoever reads the terminal. It survives a trip through JSON.
type reader struct {
	Prompt   string `json:"prompt,omitempty"`   // a shell's, as last seen before an empty line
	Touched  bool   `json:"touched,omitempty"`  // there have been keys since the last Enter
	Scrolled int    `json:"scrolled,omitempty"` // rows that have left the screen
	Output   int    `json:"output,omitempty"`   // the row under that Enter's, counted from the first ever

	// Of the foreground program.
	Entered  bool `json:"entered,omitempty"`  // it has been given a line
	Filters  bool `json:"filters,omitempty"`  // it read before it printed, so what it prints are answers
	Composes bool `json:"composes,omitempty"` // it has shown an agent's composer

	named    string // what the rules say of its name
	role     Role
	line     Line
	question *sighting
	askedRow int
}

func (r *reader) see(f Frame) {
	r.Scrolled += f.Lines
	if f.Cleared || r.Scrolled+f.Cursor.Y < r.Output-1 {
		r.Output = r.Scrolled
	}
}

func (r *reader) typed(in Input, p *page) {
	if r.line == LineEmpty && r.role == RoleProgram {
		r.Filters = r.Filters || !r.printed(p)
	}
	r.Touched = !in.Fresh
	if in.Fresh {
		r.Entered, r.Output, r.question = true, r.Scrolled+p.Cursor.Y+1, nil
	}
}

// printed reports whether anything stands on the screen that came after the last Enter.
func (r *reader) printed(p *page) bool { return len(r.outputOf(p)) > 0 }

func (r *reader) outputOf(p *page) []*row {
	from := max(0, r.Output-r.Scrolled)
	return p.rows[min(from, p.end):p.end]
}

// nameOf says what a command's name tells. An interpreter with a script to run is only a program.
func (d *Detector) nameOf(f Foreground) string {
	if f.Child != "" && d.profile.means(ruleProgram, f.Child) == meansFilter {
		return meansFilter
	}
	named := d.profile.means(ruleProgram, d.rules.commands.Find(f.Argv).File)
	if named == string(RoleShell) && slices.ContainsFunc(f.Argv, func(arg string) bool { return arg == "-c" || arg == "-e" || arg == "--eval" }) {
		return ""
	}
	return named
}

// updateReader decides the role, the state of the line, and whether a plain program is asking.
func (d *Detector) updateReader() {
	r, s := &d.reader, &d.screen
	if s.dialog != nil && s.dialog.plain {
		s.dialog = nil
	}
	text := s.page.cursorText()
	r.Composes = r.Composes || s.agentComposer()
	inComposer := s.input.kind == composerBox && r.Composes && d.profile.name != shellProfile
	atPrompt := !inComposer && s.dialog == nil && d.atOwnPrompt(text)
	if atPrompt {
		r.Composes = false
	}
	drafting := r.Prompt != "" && strings.HasPrefix(text, r.Prompt+" ")
	r.role = d.roleOf(atPrompt || drafting && d.readsLines() || r.role == RoleShell && d.continues(text))

	if s.dialog != nil {
		r.question = nil
	}
	r.line = d.lineOf(text, atPrompt, drafting)
	if r.line == LineEmpty && atPrompt {
		r.Prompt = text
	}
	if s.dialog == nil && d.asks(text) {
		s.dialog, r.line = r.question, LineUnseen
	}
}

func (d *Detector) roleOf(promptsLikeShell bool) Role {
	switch r := &d.reader; {
	case d.profile.name == shellProfile: // whatever is pinned: the agent has quit, or is yet to be started
		return RoleShell
	case d.pinnedRole != "":
		return d.pinnedRole
	case d.profile.agent(), r.named == string(RoleAgent), r.Composes:
		return RoleAgent
	case r.named == string(RoleShell), promptsLikeShell:
		return RoleShell
	}
	return RoleProgram
}

// agentComposer tells an agent's input area from a shell's prompt under a rule or above a status bar.
func (s *screenReader) agentComposer() bool {
	p, in := &s.page, s.input
	if in.kind != composerBox {
		return false
	}
	enclosed := p.isRule(in.top) && p.isRule(in.bottom) || p.rows[in.top].Depth > 0
	return enclosed || s.showsWork || slices.ContainsFunc(p.rows[in.top:max(in.top, p.end)], func(r *row) bool {
		return r.is(ruleComposer) || r.is(ruleIgnore) || r.is(ruleInterrupt)
	})
}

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

func endsInQuestion(text string) bool {
	return strings.ContainsFunc(lastRune(text), func(r rune) bool { return strings.ContainsRune("?:？：؟", r) })
}

func lastRune(text string) string {
	runes := []rune(text)
	return string(runes[max(0, len(runes)-1):])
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
	return r.named != meansRelay && (f.Reading || r.named == meansFilter && f.Blind || f.Raw && !f.Command && !f.Sleeping)
}

// asks reports whether a program has printed something and waits for a reply, and keeps its question.
func (d *Detector) asks(text string) bool {
	r, s, f := &d.reader, &d.screen, d.foreground
	p, cursorRow := &s.page, r.Scrolled+s.page.Cursor.Y
	// A reply that is being typed is no new question.
	if r.question != nil && r.Touched && cursorRow == r.askedRow && !f.Sleeping {
		return true
	}
	r.question = nil
	if r.role == RoleAgent || p.Alt || r.Touched || !r.printed(p) || s.busy() != nil {
		return false
	}
	at := p.end - 1
	settle, waits := d.waitsForReply(text, p.rows[at])
	if !waits || d.within(s.drawnAt, settle) || d.within(d.inputAt, settle) {
		return false
	}
	r.question, r.askedRow = &sighting{top: at, firm: true, plain: true}, cursorRow
	p.describeLine(r.question, at)
	var context []string
	output := r.outputOf(p)
	for _, above := range output[max(0, len(output)-1-maxContext) : len(output)-1] {
		if above.Text != "" {
			context = append(context, line.Clean(above.Text, maxQuestion))
		}
	}
	if !strings.ContainsFunc(r.question.Question, unicode.IsLetter) {
		r.question.Question = line.Clean(strings.Join(append(context[max(0, len(context)-1):], p.rows[at].Text), " "), maxQuestion)
	}
	r.question.Subject, r.question.Truncated = strings.Join(context, "\n"), len(output)-1 > maxContext || r.Output < r.Scrolled
	return true
}

// waitsForReply also returns how long the screen must have been still.
func (d *Detector) waitsForReply(text string, last *row) (settle time.Duration, waits bool) {
	r, f, p := &d.reader, d.foreground, &d.screen.page
	atEnd, _ := p.afterText(text)
	open := text != "" && atEnd && p.Cursor.Y == p.end-1
	prompts := open && (endsInQuestion(text) || d.profile.matches(rulePrompt, text))
	switch {
	case r.role == RoleShell: // a command of its own, such as read, but not its line editor
		return promptSettle, open && r.line == LineUnseen && (f.Reading && !f.Raw || endsInQuestion(text) && d.readsLines())
	case r.named == meansFilter:
		return promptSettle, open && endsInQuestion(text) && !f.Raw
	case f.Sleeping, d.signals.promptAt != never:
		return 0, false
	case d.profile.means(rulePrompt, text) == meansPager, d.profile.matches(ruleShellPrompt, text):
		return 0, false
	case r.named == meansRelay: // which is always reading
		return openLineSettle, prompts
	case f.Reading && open:
		return promptSettle, true
	case f.Reading && r.Filters:
		return promptSettle, endsInQuestion(last.Text) && !d.echoesInput()
	case f.Reading:
		return promptSettle, !d.serving()
	}
	return openLineSettle, prompts || open && f.Raw && p.Cursor.Visible
}

// echoesInput reports whether all that a program has printed is the line that it was given.
func (d *Detector) echoesInput() bool {
	p := &d.screen.page
	return p.end > 1 && p.rows[p.end-1].Text == p.rows[p.end-2].Text
}
