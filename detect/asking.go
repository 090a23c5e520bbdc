package detect

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"tiller/detect/internal/line"
)

// maxContext is how many rows before a program's question are its subject.
const maxContext = 12

func endsInQuestion(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	return strings.ContainsRune("?:？：؟", last)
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
		return promptSettle, (endsInQuestion(last.Text) || last.is(ruleReply)) && !d.echoesInput()
	case f.Reading:
		return promptSettle, !d.serving()
	}
	return openLineSettle, prompts || open && (f.Raw || f.Polling) && p.Cursor.Visible
}

// echoesInput reports whether all that a program has printed is the line that it was given.
func (d *Detector) echoesInput() bool {
	p := &d.screen.page
	return p.end > 1 && p.rows[p.end-1].Text == p.rows[p.end-2].Text
}
