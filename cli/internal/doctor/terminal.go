package doctor

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/term"
)

// The size that the console is laid out for. It works in less, showing less.
const fullCols, fullRows = 80, 24

// Terminal examines the operator's terminal, and asks it if there is one.
func Terminal(ctx context.Context) []Check {
	surroundings := append([]Check{locale()}, enclosing(ctx)...)
	tty := openTerminal()
	if tty == nil {
		return append([]Check{Found(Note, "terminal", "not asked, as there is none or it is shared with another command").
			FixBy("run `tiller doctor` by itself in the terminal that you use (over ssh, add -t)")}, surroundings...)
	}
	defer tty.Close()
	return slices.Concat(abilities(tty), []Check{size(tty)}, surroundings)
}

func abilities(tty *os.File) []Check {
	kind := os.Getenv("TERM")
	if kind == "" || kind == "dumb" {
		return []Check{Found(Warning, "terminal", "TERM is %q, which has no colours and no cursor movement", kind).
			FixBy("use a full terminal, and `export TERM=xterm-256color` if it does not set TERM")}
	}
	replies, err := ask(tty)
	if err != nil {
		return []Check{Found(Warning, "terminal", "TERM=%s, but %v, so its abilities are unknown", kind, err).
			FixBy("try again if the link is slow; otherwise use a terminal that is compatible with xterm"), colors(tty, false)}
	}
	name := "TERM=" + kind
	if m := nameReply.in(replies); m != nil {
		name = string(m[1]) + ", " + name
	}
	checks := []Check{Found(OK, "terminal", "%s", name), colors(tty, colorReply.in(replies) != nil)}
	for _, a := range []struct {
		name, protocol string
		reply          reply
		without        string
	}{
		{"keyboard", "the kitty keyboard protocol", kittyReply, "Shift+Enter may reach an agent as Enter"},
		{"redraws", "synchronized output (mode 2026)", syncReply, "a large redraw may flicker"},
		{"widths", "grapheme widths (mode 2027)", graphemesReply, "a joined emoji is drawn as its first part"},
	} {
		if a.reply.in(replies) != nil {
			checks = append(checks, Found(OK, a.name, "has %s", a.protocol))
		} else {
			checks = append(checks, Found(Note, a.name, "lacks %s: %s", a.protocol, a.without).
				FixBy("if that matters, turn it on in the terminal's settings, or use one that has it"))
		}
	}
	return checks
}

// colors goes by the same detection as the console, which does not ask.
func colors(tty *os.File, readBack bool) Check {
	const name = "colour"
	switch profile := colorprofile.Detect(tty, os.Environ()); {
	case profile == colorprofile.TrueColor:
		return Found(OK, name, "true colour")
	case profile < colorprofile.ANSI:
		return Found(Note, name, "none, as NO_COLOR is set").FixBy("for colours, `unset NO_COLOR`")
	case readBack:
		return Found(Warning, name, "the terminal has true colour, but the environment does not say so, and agents' colours are rounded").
			FixBy("`export COLORTERM=truecolor` in your shell's profile")
	case profile == colorprofile.ANSI:
		return Found(Warning, name, "only 16 colours").FixBy("`export TERM=xterm-256color`, if the terminal has that many")
	}
	return Found(Note, name, "256 colours, to which agents' colours are rounded").FixBy("`export COLORTERM=truecolor`, if the terminal has true colour")
}

func size(tty *os.File) Check {
	switch cols, rows, err := term.GetSize(tty.Fd()); {
	case err != nil || cols == 0 || rows == 0:
		return Found(Warning, "size", "the terminal does not report its size").FixBy("set it, as with `stty cols %d rows %d`", fullCols, fullRows)
	case cols < fullCols || rows < fullRows:
		return Found(Warning, "size", "%dx%d, which leaves agents little room", cols, rows).FixBy("make the window at least %dx%d", fullCols, fullRows)
	default:
		return Found(OK, "size", "%dx%d", cols, rows)
	}
}

func locale() Check {
	variable := "LANG"
	for _, stronger := range []string{"LC_CTYPE", "LC_ALL"} {
		if os.Getenv(stronger) != "" {
			variable = stronger
		}
	}
	value := os.Getenv(variable)
	if strings.Contains(strings.ReplaceAll(strings.ToLower(value), "-", ""), "utf8") {
		return Found(OK, "locale", "%s=%s", variable, value)
	}
	return Found(Warning, "locale", "%s is %s, not a UTF-8 locale, so programs in panes may garble text", variable, cmp.Or(value, "unset")).
		FixBy("`export %s=C.UTF-8`, or another UTF-8 locale from `locale -a`", variable)
}
