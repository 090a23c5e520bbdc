package term

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"tiller/detect"
	"tiller/session/wire"
)

// maxTypedLine is how much of a line that is being typed is remembered, in bytes.
const maxTypedLine = 256 << 10

// Line is one that has been entered, outside any dialog.
type Line struct {
	Prompt int // its id, if it came through the queue
	// Texts are what it may have been. The operator's is known from their keys, which
	// miss edits with the cursor, and from the composer, which may not have caught up.
	Texts   []string
	ToAgent bool
}

// typedLine is the operator's keys since their last Enter.
type typedLine []byte

// follow returns the line that some input enters, if it does.
func (l *typedLine) follow(in wire.SendInput) (line string, entered bool) {
	keys := func(text string) {
		for _, r := range text {
			switch {
			case r == '\r' || r == '\n':
				line, entered, *l = string(*l), true, nil
			case r == interrupt || r == killLine:
				*l = nil
			case r == 0x7f:
				_, size := utf8.DecodeLastRune(*l)
				*l = (*l)[:len(*l)-size]
			case !unicode.IsControl(r):
				l.add(string(r))
			}
		}
	}
	keys(string(in.Data))
	for _, event := range in.Input {
		switch k := event.Key; {
		case k == nil:
			l.add(string(event.Paste))
		case k.Name == "enter" && k.Mods == wire.Mods{}:
			keys("\r")
		case k.Ctrl && (k.Name == "c" || k.Name == "u"):
			*l = nil
		case k.Name == "backspace":
			keys("\x7f")
		case k.Ctrl || k.Alt:
		case k.Text != "":
			l.add(k.Text)
		case utf8.RuneCountInString(k.Name) == 1:
			l.add(k.Name)
		case k.Name == "space":
			l.add(" ")
		}
	}
	return line, entered
}

func (l *typedLine) add(text string) {
	if len(*l)+len(text) <= maxTypedLine {
		*l = append(*l, text...)
	}
}

// noteLine tells the listener of a line that the operator enters at a program's rest.
func (t *Term) noteLine(in wire.SendInput) {
	input := t.watch.InputState()
	if input.Dialog {
		t.line = nil
		return
	}
	typed, entered := t.line.follow(in)
	if !entered || t.verdict.State == detect.Working && input.Composer {
		return
	}
	texts := slices.DeleteFunc([]string{strings.TrimSpace(typed), t.watch.Draft()}, func(text string) bool { return text == "" })
	if len(texts) > 0 {
		t.listener.Entered(Line{Texts: texts, ToAgent: t.verdict.Role == detect.RoleAgent})
	}
}

// Foreground returns the leader of the process group that has the terminal, or 0 once the run has ended.
func (t *Term) Foreground() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.exit != nil {
		return 0
	}
	return t.child.PTY.Foreground()
}
