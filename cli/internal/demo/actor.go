// Package demo holds the scripted agents of `tiller demo`. They draw as a coding agent
// would, and tell the detector nothing. One also edits a small repository that is made for it.
package demo

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/charmbracelet/x/term"
)

const (
	spinInterval = 120 * time.Millisecond
	arrowWait    = 20 * time.Millisecond // tells Esc from an arrow key

	// The keys that are not characters.
	keyEsc   = 0x1b
	keyUp    = -1
	keyDown  = -2
	keyPaste = -3 // its start or its end
)

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

func colored(code, text string) string { return "\x1b[" + code + "m" + text + "\x1b[m" }
func dim(text string) string           { return colored("2", text) }
func bold(text string) string          { return colored("1", text) }
func red(text string) string           { return colored("31", text) }
func green(text string) string         { return colored("32", text) }
func cyan(text string) string          { return colored("36", text) }

// actor draws a transcript with a live area below it, which it keeps redrawing.
type actor struct {
	input     chan rune
	liveRows  int
	prompt    string // of this turn
	turnBegan time.Time
	restore   func()
}

func newActor() (*actor, error) {
	state, err := term.MakeRaw(os.Stdin.Fd())
	if err != nil {
		return nil, err
	}
	a := &actor{input: make(chan rune, 64), restore: func() { _ = term.Restore(os.Stdin.Fd(), state) }}
	go func() {
		defer close(a.input)
		for keys := bufio.NewReader(os.Stdin); ; {
			r, _, err := keys.ReadRune()
			if err != nil {
				return
			}
			a.input <- r
		}
	}()
	return a, nil
}

// decode finishes reading a key that began with r. Ctrl+C ends the agent.
func (a *actor) decode(r rune, open bool) rune {
	if !open || r == 'C'&0x1f {
		a.draw(nil)
		a.restore()
		os.Exit(0)
	}
	if r != keyEsc {
		return r
	}
	select {
	case <-a.input:
	case <-time.After(arrowWait):
		return keyEsc
	}
	select {
	case final := <-a.input:
		if final == '2' { // 200~ or 201~, or else Insert or a function key
			code := ""
			for c := <-a.input; c >= '0' && c <= ';'; c = <-a.input {
				code += string(c)
			}
			return map[string]rune{"00": keyPaste, "01": keyPaste}[code]
		}
		return map[rune]rune{'A': keyUp, 'B': keyDown}[final]
	case <-time.After(arrowWait):
		return 0
	}
}

func (a *actor) key() rune {
	r, open := <-a.input
	return a.decode(r, open)
}

// draw adds lines to the transcript and replaces the live area, in one frame.
// The live area does not wrap, so its height is known.
func (a *actor) draw(transcript []string, live ...string) {
	frame := "\x1b[?2026h\r" + strings.Repeat("\x1b[A", max(0, a.liveRows-1)) + "\x1b[J"
	for _, line := range transcript {
		frame += line + "\r\n"
	}
	fmt.Print(frame, "\x1b[?7l", strings.Join(live, "\r\n"), "\x1b[?7h\x1b[?2026l")
	a.liveRows = len(live)
}

// work adds lines to the transcript, then spins for a while. It reports false if interrupted.
func (a *actor) work(label string, d time.Duration, lines ...string) bool {
	fmt.Print("\x1b[?25l")
	for end := time.Now().Add(d); time.Now().Before(end); lines = nil {
		elapsed := time.Since(a.turnBegan)
		glyph := spinner[int(elapsed/spinInterval)%len(spinner)]
		a.draw(lines, "", cyan(string(glyph)+" "+label+"…")+dim(fmt.Sprintf(" (%v · esc to interrupt)", elapsed.Truncate(time.Second))))
		select {
		case r, open := <-a.input:
			if a.decode(r, open) == keyEsc {
				a.draw([]string{dim("  Interrupted. What should I do instead?")})
				return false
			}
		case <-time.After(spinInterval):
		}
	}
	return true
}

// mayRun asks for permission to run a command.
func (a *actor) mayRun(command string) bool {
	options := []string{"1. Yes", "2. No, and tell me what to do instead"}
	for selected := 0; ; {
		live := []string{"", bold("Would you like to run this command?"), "  $ " + command}
		for i, option := range options {
			if i == selected {
				live = append(live, cyan("❯ "+option))
			} else {
				live = append(live, "  "+option)
			}
		}
		a.draw(nil, append(live, dim("enter to confirm · esc to cancel"))...)
		switch a.key() {
		case keyUp, keyDown:
			selected = 1 - selected
		case '\r':
			return selected == 0
		case '1', 'y':
			return true
		case '2', 'n', keyEsc:
			return false
		}
	}
}

// listen shows the composer until a prompt is entered.
func (a *actor) listen() {
	fmt.Print("\x1b[?25h\x1b[?2004h")
	for typed, pasting := []rune{}, false; ; {
		if !pasting {
			a.draw(nil, "", bold("❯ ")+string(typed))
		}
		switch r := a.key(); {
		case r == keyPaste:
			pasting = !pasting
		case pasting && unicode.IsSpace(r):
			typed = append(typed, ' ')
		case r == '\r' && len(typed) > 0:
			a.begin(string(typed))
			return
		case r == unicode.MaxASCII && len(typed) > 0:
			typed = typed[:len(typed)-1]
		case unicode.IsPrint(r):
			typed = append(typed, r)
		}
	}
}

func (a *actor) begin(prompt string) {
	a.prompt, a.turnBegan = prompt, time.Now()
	a.draw([]string{dim("> " + prompt), ""})
}
