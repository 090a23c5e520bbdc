package session

import (
	"fmt"
	"strings"
	"time"

	"tiller/detect"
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

	confirmLimit = 5 * time.Second
	// An Enter that only made a new line is followed by another after this long, so many times.
	enterRetry = 1500 * time.Millisecond
	maxEnters  = 3
)

var enter = wire.Key{Name: "enter"}

// delivery is the typing of one prompt. Its methods need the agent's mu.
type delivery struct {
	agent *Agent
	run   *run
	first sight // on which it was begun
}

// deliver types a prompt into an agent that has no obstacle, and submits it.
func (a *Agent) deliver(r *run, s sight, p *prompt) (wire.Delivery, string) {
	defer a.holdKeys(r)()
	d := delivery{a, r, s}
	pieces, err := d.pieces(p.Text)
	if err != nil {
		return wire.Failed, err.Error()
	}
	for i, piece := range pieces {
		problem := "the agent is not reading its input"
		if a.press(r, piece) {
			s, problem = d.settle()
		}
		if problem != "" && !d.first.Composer {
			r.typing.draft += len(piece) // or the next prompt would finish its line
		}
		switch {
		case problem != "" && i == 0:
			return wire.Failed, problem + "; Enter was not pressed, and the text may still be in its input"
		case problem != "":
			return wire.Uncertain, fmt.Sprintf("%s; %d of its %d lines were entered", problem, i, len(pieces))
		}
		if i == 0 {
			r.turn = turn{id: p.id, text: p.Text, row: r.watch.Row(), toAgent: d.first.Agent}
		}
		if i == len(pieces)-1 {
			break
		}
		// One line may open a question that the next would answer.
		a.press(r, nil, enter)
		if s, problem = d.settle(); problem != "" {
			return wire.Uncertain, fmt.Sprintf("%s; %d of its %d lines were entered", problem, i+1, len(pieces))
		}
	}
	r.turn.prompt, r.turn.began = p, r.now()
	if !d.submit(s) {
		r.turn.prompt = nil
		return wire.Uncertain, "Enter was pressed, but the agent gave no sign of having taken the prompt"
	}
	return wire.Delivered, ""
}

// pieces returns what to type before each Enter.
func (d *delivery) pieces(text string) (pieces [][]byte, err error) {
	screen, limit := d.run.watch.Screen(), d.run.child.PTY.LineLimit()
	paste := screen.EncodePaste(text)
	bracketed := len(paste) > len(text)
	if limit == 0 && !bracketed {
		text = strings.ReplaceAll(text, "\t", "    ") // Tab would complete a word
	}
	for line := range strings.SplitSeq(text, "\n") {
		if limit > 0 && len(line) > limit {
			return nil, fmt.Errorf("the program reads whole lines, which the system cuts at %d bytes, and the prompt has one of %d", limit, len(line))
		}
		pieces = append(pieces, []byte(line))
	}
	switch {
	case bracketed:
		return [][]byte{paste}, nil
	case d.first.Composer: // where a line feed is a new line, not Enter
		return [][]byte{[]byte(text)}, nil
	}
	return pieces, nil
}

// look is the part of the screen that typing changes.
func (d *delivery) look(s sight) string {
	v := d.run.watch.Screen().View()
	if s.Composer {
		return fmt.Sprint(s.Top, s.Bottom, s.draft)
	}
	return fmt.Sprint(d.run.watch.Row(), v.Cursor.X, v.Lines[v.Cursor.Y].Text)
}

// danger says why no Enter may go now.
func (d *delivery) danger(s sight) string {
	switch {
	case d.run.exit != nil:
		return "the agent exited"
	case s.InputState.Dialog:
		return "a dialog opened"
	case s.Shell && !d.first.Shell:
		return "the program quit and left a shell"
	}
	return ""
}

// settle waits until the program has read what was typed and its screen is still.
func (d *delivery) settle() (s sight, problem string) {
	r := d.run
	if s, ok := d.agent.await(r, readLimit, func(sight) bool { return r.input.empty() }); !ok {
		if problem = d.danger(s); problem == "" {
			problem = "the agent is not reading its input"
		}
		return s, problem
	}
	gap, quiet := pasteGap, echoQuiet
	if r.child.PTY.LineLimit() > 0 {
		gap, quiet = 0, lineQuiet
	}
	typed, changed, last := r.now(), r.now(), ""
	s, still := d.agent.await(r, echoLimit, func(s sight) bool {
		if look := d.look(s); look != last {
			changed, last = r.now(), look
		}
		// A long text may make a composer too tall to be known for one.
		shown := !d.first.Composer || s.draft != "" || !s.Composer && r.now()-changed > 2*time.Second
		return d.danger(s) != "" || shown && r.now()-typed >= gap && r.now()-changed >= quiet && r.watch.Screen().Hold() == 0
	})
	if problem = d.danger(s); problem == "" && !still && !d.first.Composer && r.now()-changed < quiet {
		problem = "the screen did not settle"
	}
	return s, problem
}

// submit presses Enter, and reports whether the program took the prompt.
func (d *delivery) submit(before sight) bool {
	r := d.run
	for n := 1; ; n++ {
		pressed, look := r.now(), d.look(before)
		d.agent.press(r, nil, enter)
		unsent := false
		s, ok := d.agent.await(r, confirmLimit, func(s sight) bool {
			switch {
			case !r.input.empty():
				return false
			case r.exit != nil, s.Shell && !d.first.Shell, s.InputState.Dialog, r.turn.hooked:
				return true
			case !d.first.Composer:
				return r.outputAt > pressed || r.probe.foreground.Reading
			case s.draft == "":
				// If the text never showed, only a turn that began after Enter is a sign.
				showed := before.draft != "" || !before.Composer
				return r.outputAt > pressed && (s.Composer && showed || s.State == detect.Working && (showed || before.State != detect.Working))
			}
			unsent = s.draft == before.draft && d.look(s) != look && s.State != detect.Working && r.now()-pressed > enterRetry
			return unsent
		})
		if !unsent || n == maxEnters || d.danger(s) != "" {
			return ok && !unsent
		}
		before = s
	}
}
