package steer

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"tiller/detect"
	"tiller/session/internal/term"
	"tiller/session/kind"
	"tiller/session/wire"
)

const (
	// pasteGap is the least time between a paste and Enter. Agents take an
	// Enter that follows sooner for a part of the paste: Codex for up to 300 ms.
	pasteGap = 300 * time.Millisecond
	// echoQuiet is how long the input must look the same before Enter.
	echoQuiet = 200 * time.Millisecond
	// lineQuiet is the same for a program that takes plain lines.
	lineQuiet = 40 * time.Millisecond
	// echoLimit is how long a composer may take to show a paste, and readLimit
	// how long a program may take to read one.
	echoLimit = 5 * time.Second
	readLimit = 30 * time.Second

	// nextLineLimit is how long one line of several may keep a program busy. The operator's keys are held meanwhile.
	nextLineLimit = 10 * time.Second

	confirmLimit = 5 * time.Second
	// An Enter that only made a new line is followed by another after this long, so many times.
	enterRetry = 1500 * time.Millisecond
	maxEnters  = 3
	// tallQuiet is how long a composer must be gone for a long text to have made it too tall to be known for one.
	tallQuiet = 2 * time.Second

	notReading = "the agent is not reading its input"
)

// delivery is the typing of one prompt.
type delivery struct {
	keyboard
	first  term.Snapshot // at which its first piece was typed
	turn   term.Turn
	pieces []term.Keys     // what to type before each Enter
	ready  <-chan struct{} // see TurnHook
}

// piecesOf returns a prompt as it is typed. With own, it is the operator's.
func piecesOf(text string, own bool, s term.Snapshot) (pieces []term.Keys, err error) {
	entry := func(text string) string {
		if s.Role != detect.RoleAgent {
			return text
		}
		return kind.Finished(kind.Prose(text, own))
	}
	if s.LineLimit == 0 && !s.Pastes {
		text = strings.ReplaceAll(text, "\t", "    ") // Tab would complete a word
	}
	for line := range strings.SplitSeq(text, "\n") {
		line = entry(line)
		if s.LineLimit > 0 && len(line) > s.LineLimit {
			return nil, fmt.Errorf("the program reads whole lines, which the system cuts at %d bytes, and the prompt has one of %d", s.LineLimit, len(line))
		}
		pieces = append(pieces, term.Keys{Text: line})
	}
	switch {
	case s.Pastes:
		return []term.Keys{{Paste: entry(text)}}, nil
	case composing(s): // where a line feed is a new line, not Enter
		return []term.Keys{{Text: entry(text)}}, nil
	}
	return pieces, nil
}

// complete goes on after the first piece, which may not have fitted.
func (d *delivery) complete(fitted bool) (wire.Delivery, string) {
	var entered term.Snapshot
	partly := func(problem string, lines int) (wire.Delivery, string) {
		return wire.Uncertain, fmt.Sprintf("%s; %d of its %d lines were entered", problem, lines, len(d.pieces))
	}
	for i, piece := range d.pieces {
		// One line may open a question that the next would answer.
		if i > 0 {
			if problem := d.typeNextLine(piece); problem != "" {
				return partly(problem, i)
			}
		}
		problem := notReading
		if fitted {
			entered, problem = d.typeWhenStill(d.enter())
		}
		if problem == "" {
			continue
		}
		if i > 0 {
			return partly(problem, i)
		}
		return wire.Failed, problem + "; Enter was not pressed, and the text may still be in its input"
	}
	if !d.confirm(entered) {
		return wire.Uncertain, "Enter was pressed, but the agent gave no sign of having taken the prompt"
	}
	return wire.Delivered, ""
}

func (d *delivery) enter() term.Keys { return term.Keys{Press: enter.Press, Turn: &d.turn} }

// inputArea describes the part of the screen that typing changes.
func inputArea(s term.Snapshot) string {
	if composing(s) {
		return fmt.Sprint(s.Input.Top, s.Input.Bottom, s.Draft)
	}
	return fmt.Sprint(s.Row, s.Screen.Cursor.X, s.Screen.Lines[s.Screen.Cursor.Y].Text)
}

// danger says why no key may go now.
func (d *delivery) danger(s term.Snapshot) string {
	switch {
	case s.Exited:
		return "the agent exited"
	case s.Asking:
		return "a dialog opened"
	case s.Input.Shell && !d.first.Input.Shell, s.Role == detect.RoleShell && d.first.Role != detect.RoleShell:
		return "the program quit and left a shell"
	case s.Input.Mode != "":
		return "the agent went into " + s.Input.Mode
	}
	return ""
}

// typeNextLine waits until the program asks for it, as it must not be typed ahead of a command that runs.
func (d *delivery) typeNextLine(keys term.Keys) (problem string) {
	var since time.Duration // from when it has been seen to wait
	waits := func(s term.Snapshot) bool {
		open := s.Input.Line == detect.LineEmpty || s.Input.Line == detect.LineContinued
		if s.Unread || !open || since == 0 {
			since = s.Now
		}
		return s.Now-since >= lineQuiet
	}
	_, problem = d.typeWhen(nextLineLimit, waits, keys, func(term.Snapshot) string { return "the program did not come back for the next line" })
	return problem
}

// typeWhen types once ready holds, unless there is danger first. If the time is up, late says why it should not.
func (d *delivery) typeWhen(limit time.Duration, ready test, keys term.Keys, late func(term.Snapshot) string) (at term.Snapshot, problem string) {
	// A frame that is half drawn can look like another mode, so that danger gets time to pass.
	over := func(s term.Snapshot) bool { return s.Input.Mode == "" && (ready(s) || d.danger(s) != "") }
	fitted := d.awaitThen(limit, over, func(s term.Snapshot, held bool) term.Keys {
		at, problem = s, d.danger(s)
		if problem == "" && !held {
			problem = late(s)
		}
		if problem != "" {
			return term.Keys{}
		}
		return keys
	})
	if !fitted {
		problem = notReading
	}
	return at, problem
}

// typeWhenStill types once the program has read what came before and its screen is still.
func (d *delivery) typeWhenStill(keys term.Keys) (at term.Snapshot, problem string) {
	at, read := d.await(readLimit, func(s term.Snapshot) bool { return !s.Unread })
	if !read {
		return at, cmp.Or(d.danger(at), notReading)
	}
	gap, quiet := pasteGap, echoQuiet
	if at.LineLimit > 0 {
		gap, quiet = 0, lineQuiet
	}
	typed, changed, last := at.Now, at.Now, ""
	follow := func(s term.Snapshot) {
		if area := inputArea(s); area != last {
			changed, last = s.Now, area
		}
	}
	if !d.hookIsDone() {
		d.await(readLimit, func(s term.Snapshot) bool {
			follow(s)
			return d.hookIsDone() || d.danger(s) != "" && s.Input.Mode == ""
		})
	}
	ready := func(s term.Snapshot) bool {
		follow(s)
		shown := !composing(d.first) || s.Draft != "" || !composing(s) && s.Now-changed > tallQuiet
		still := s.Now-typed >= gap && s.Now-changed >= quiet && !s.MidFrame
		return shown && still
	}
	return d.typeWhen(echoLimit, ready, keys, func(s term.Snapshot) string {
		if !composing(d.first) && s.Now-changed < quiet {
			return "the screen did not settle"
		}
		return ""
	})
}

func (d *delivery) hookIsDone() bool {
	select {
	case <-d.ready:
		return true
	default:
		return d.ready == nil
	}
}

// confirm reports whether the program took the prompt, whose Enter was pressed at a snapshot.
func (d *delivery) confirm(before term.Snapshot) (taken bool) {
	for n, again := 1, true; again; n++ {
		known := func(s term.Snapshot) bool { return d.taken(before, s) || madeNewLine(before, s) }
		d.awaitThen(confirmLimit, known, func(s term.Snapshot, _ bool) term.Keys {
			taken = d.taken(before, s)
			again = !taken && madeNewLine(before, s) && n < maxEnters
			if !again {
				return term.Keys{}
			}
			before = s
			return d.enter()
		})
	}
	return taken
}

func (d *delivery) taken(before, s term.Snapshot) bool {
	answered := s.OutputAt > before.Now
	switch {
	case s.Unread:
		return false
	case s.Input.Mode != "" && s.Draft != "" && s.Draft == before.Draft:
		return s.Hooked
	case d.danger(s) != "", s.Hooked:
		return true
	case !composing(d.first):
		return answered || s.Reading
	case s.Draft != "" || !answered:
		return false
	}
	// If the text never showed, only a turn that began after Enter is a sign.
	working := s.State == detect.Working
	if showed := before.Draft != "" || !composing(before); showed {
		return composing(s) || working
	}
	return working && before.State != detect.Working
}

func madeNewLine(before, s term.Snapshot) bool {
	moved := s.Draft != "" && s.Draft == before.Draft && inputArea(s) != inputArea(before)
	return moved && !s.Unread && s.State != detect.Working && s.Now-before.Now > enterRetry
}
