// Package actor is a stand-in coding agent with the habits that make real ones
// hard to type at. The test binary runs as one when its first argument is Verb.
//
// A prompt is answered after a moment's work, unless it starts with "ask",
// "choose", "loop", "hang", "limit" or "crash". What it is given goes to
// NAME.log: a line for each prompt, and for each key at a dialog.
package actor

import (
	"bufio"
	"flag"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/charmbracelet/x/term"
)

// Verb makes the test binary an actor.
const Verb = "actor"

const (
	// burst is how long after other input an Enter counts as a new line.
	burst = 150 * time.Millisecond
	frame = 100 * time.Millisecond

	esc, up, down, paste = "\x1b", "\x1b[A", "\x1b[B", "\x1b[200~"
)

type actor struct {
	keys       chan string
	log        *os.File
	transcript []string
	draft      string
	ghost      string
	script     string
	permission string // a command that it asks about before its next ordinary turn
	noEnter    bool   // Enter does nothing
	ambush     bool   // the next paste opens a dialog
	deaf       time.Duration
}

// Main plays the agent until it is ended.
func Main(args []string) { play(args, (*actor).turn) }

func play(args []string, turn func(a *actor, prompt string)) {
	a := &actor{keys: make(chan string, 1<<16)}
	flags := flag.NewFlagSet(Verb, flag.ExitOnError)
	delay := flags.Duration("delay", 0, "start late, and discard what was typed meanwhile")
	first := flags.String("first", "", "a prompt to begin with")
	flags.StringVar(&a.ghost, "ghost", "", "a dim suggestion in the empty composer")
	flags.StringVar(&a.script, "script", "", "a shell script that reads each ordinary prompt and prints the answer")
	flags.StringVar(&a.permission, "permission", "", "a command to ask about in the first ordinary turn")
	flags.BoolVar(&a.ambush, "ambush", false, "open a dialog on the first paste")
	flags.DurationVar(&a.deaf, "deaf", 0, "how long a new dialog drops keys")
	flags.BoolVar(&a.noEnter, "no-enter", false, "ignore Enter in the composer")
	count := flags.String("count", "", "be a plain program that prints numbered lines: asked, or endless")
	_ = flags.Parse(args) // it exits on an error

	var err error
	if a.log, err = os.OpenFile(os.Getenv("TILLER_AGENT")+".log", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
		panic(err)
	}
	if *count != "" {
		a.count(*count == "endless")
		return
	}
	time.Sleep(*delay)
	state, err := term.MakeRaw(0)
	if err != nil {
		panic(err)
	}
	go a.read()
	if *delay > 0 {
		for time.Sleep(frame); len(a.keys) > 0; {
			<-a.keys
		}
	}
	fmt.Print("\x1b[?1049h\x1b[?2004h")
	for prompt := *first; prompt != "/exit"; prompt = a.compose() {
		if prompt != "" {
			turn(a, prompt)
		}
	}
	fmt.Print("\x1b[?1049l\x1b[?2004l")
	_ = term.Restore(0, state)
}

// read splits the input into keys, with a whole paste as one.
func (a *actor) read() {
	for in := bufio.NewReader(os.Stdin); ; {
		r, _, err := in.ReadRune()
		if err != nil {
			os.Exit(0)
		}
		key := string(r)
		for more := key == esc && in.Buffered() > 0; more; {
			b, _ := in.ReadByte()
			if key += string([]byte{b}); strings.HasPrefix(key, paste) {
				more = !strings.HasSuffix(key, "\x1b[201~")
			} else {
				more = b == '[' || b < '@'
			}
		}
		a.keys <- key
	}
}

func (a *actor) note(kind, text string) { _, _ = fmt.Fprintf(a.log, "%s %q\n", kind, text) }

func (a *actor) draw(live ...string) {
	_, height, _ := term.GetSize(0)
	rows := append(append([]string{}, a.transcript...), live...)
	fmt.Print("\x1b[?2026h\x1b[?7l\x1b[H\x1b[2J", strings.Join(rows[max(0, len(rows)-height):], "\r\n"), "\x1b[?25l\x1b[?2026l")
}

func (a *actor) composer(status string) {
	rule, rows := strings.Repeat("─", 50), strings.Split(a.draft, "\n")
	switch {
	case len(rows) > 5 || len(a.draft) > 400:
		rows = []string{fmt.Sprintf("[Pasted %d bytes]", len(strings.TrimSpace(a.draft)))}
	case a.draft == "":
		rows = []string{"\x1b[2m" + a.ghost + "\x1b[m"}
	}
	a.draw(strings.Split("\n"+status+"\n"+rule+"\n❯ "+strings.Join(rows, "\n  ")+"\n"+rule+"\n  ? for shortcuts", "\n")...)
}

func (a *actor) compose() (prompt string) {
	for last := (time.Time{}); ; last = time.Now() {
		a.composer("")
		switch key := <-a.keys; {
		case key == "\r" && a.noEnter:
		case key == "\r" && time.Since(last) < burst, key == "\n":
			a.draft += "\n"
		case key == "\r":
			prompt, a.draft = a.draft, ""
			a.note("prompt", prompt)
			return prompt
		case key == "\x15":
			a.draft = a.draft[:strings.LastIndex(a.draft, "\n")+1]
		case key == "\x7f":
			a.draft = a.draft[:max(0, len(a.draft)-1)]
		case strings.HasPrefix(key, paste):
			if a.draft += strings.TrimSuffix(key[len(paste):], "\x1b[201~"); a.ambush {
				a.ambush = false
				a.ask("rm -rf /important")
			}
		case key >= " ":
			a.draft += key
		default:
			a.note("control", key)
		}
	}
}

// work spins for a time, and reports false if it is interrupted.
func (a *actor) work(d time.Duration) bool {
	for start := time.Now(); time.Since(start) < d; {
		glyph := []rune("⠋⠙⠹⠸⠼⠴")[time.Since(start)/frame%6]
		a.composer(fmt.Sprintf("%c Working… (%ds · esc to interrupt)", glyph, time.Since(start)/time.Second))
		select {
		case key := <-a.keys:
			if a.note("while-working", key); key == esc {
				return false
			}
		case <-time.After(frame):
		}
	}
	return true
}

func (a *actor) say(lines ...string) { a.transcript = append(append(a.transcript, lines...), "") }

func (a *actor) turn(prompt string) {
	first, _, _ := strings.Cut(prompt, "\n")
	verb, rest, _ := strings.Cut(first, " ")
	a.say("> " + first[:min(len(first), 60)])
	if verb != "hang" && !a.work(5*frame) {
		return
	}
	switch verb {
	case "ask":
		a.ask(rest)
	case "choose":
		a.menu("Which database should I use?", nil, "Postgres", "SQLite", "Type something else")
	case "hang":
		a.work(time.Hour)
		a.draft = prompt // as Claude Code does
	case "loop":
		for a.work(10 * frame) {
			a.say("● Run go test ./cart", "  └ --- FAIL: TestTotal: no access with token="+rest)
		}
	case "limit":
		a.say("■ You've hit your usage limit. Try again in " + rest + ".")
	case "crash":
		os.Exit(3)
	default:
		if a.permission != "" {
			a.ask(a.permission)
			a.permission = ""
		}
		a.say("● Read notes.md", "  └ 12 lines")
		if a.script != "" {
			a.perform(prompt)
			return
		}
		a.say(fmt.Sprintf("● You said %d bytes.", len(prompt)), "  That is all.")
	}
}

func (a *actor) ask(command string) {
	a.menu("Would you like to run this command?", []string{"  $ " + command}, "Yes, and switch to auto mode", "Yes", "No")
}

func (a *actor) menu(question string, about []string, options ...string) {
	for selected, words, opened := 0, "", time.Now(); ; {
		rows := append([]string{"", question}, about...)
		for i, option := range options {
			pointer := "  "
			if i == selected {
				pointer, option = "❯ ", option+words
			}
			rows = append(rows, fmt.Sprintf("%s%d. %s", pointer, i+1, option))
		}
		a.draw(append(rows, "enter to confirm · esc to cancel")...)
		switch key := <-a.keys; {
		case time.Since(opened) < a.deaf:
			a.note("dropped", key)
		case key == up || key == down:
			selected = max(0, min(selected+int(key[2]-'A')*2-1, len(options)-1))
		case strings.HasPrefix(key, paste) && strings.HasPrefix(options[selected], "Type"):
			words = ": " + strings.TrimSuffix(key[len(paste):], "\x1b[201~")
		case key == "\r" || len(key) == 1 && key[0] > '0' && int(key[0]-'0') <= len(options):
			if key != "\r" {
				selected = int(key[0] - '1')
			}
			a.note("chose", options[selected]+words)
			a.say("● You chose: " + options[selected])
			return
		default:
			a.note("at-dialog", key)
		}
	}
}
