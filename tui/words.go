package tui

import (
	"fmt"
	"strings"
	"time"

	"tiller/config"
	"tiller/session/wire"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

// This file words things for the command line as the console does.

// maxCommandWidth keeps a long script from swamping a listing.
const maxCommandWidth = 40

// Styled returns a row with its styles as escape sequences, and no others.
func Styled(row wire.Row) string { return text.Styled(row) }

// Clean makes untrusted text inert: one line, with no control characters.
func Clean(s string) string { return text.Clean(s) }

// Table returns the styled cells of a listing, the headings first.
func Table(agents []wire.Agent, now time.Time) [][]string {
	t := theme.New(config.ThemeAuto)
	rows := [][]string{{"NAME", "STATE", "FOR", "COMMAND", "DIRECTORY", "ALERT"}}
	for _, a := range agents {
		e := roster.Entry{Agent: a}
		state, alert, place := string(a.State), e.Alert(), text.Path(a.Cwd)
		if a.State == wire.Exited {
			state, _ = e.Status()
			alert = ""
		} else if a.Stuck != nil {
			alert = "stuck, " + a.Stuck.Reason + ": " + alert
		}
		if a.Branch != nil {
			place += " (" + *a.Branch + ")"
		}
		style := t.Of(e.Rank())
		rows = append(rows, []string{
			Clean(a.Name), style.Render(Clean(state)), text.Age(now.Sub(a.StateSince)),
			text.Cut(Clean(strings.Join(a.Argv, " ")), maxCommandWidth), Clean(place), style.Render(Clean(alert)),
		})
	}
	return rows
}

// Fact is one line of an explanation. Its text is clean.
type Fact struct{ Label, Text string }

// Facts puts an explanation in words, for the console and the command line alike.
func Facts(e wire.Explanation, now time.Time) (facts []Fact) {
	add := func(label, format string, args ...any) {
		facts = append(facts, Fact{label, text.Clean(fmt.Sprintf(format, args...))})
	}
	add("state", "%s for %s: %s", e.State, text.Age(now.Sub(e.StateSince)), e.Why)
	if s := e.Stuck; s != nil {
		add("stuck", "%s for %s: %s", s.Reason, text.Age(now.Sub(s.Since)), s.Evidence)
		if s.Class != nil {
			add("class", "%s", *s.Class)
		}
	}
	if e.ResetsAt != nil {
		add("resets", "%s", *e.ResetsAt)
	}
	if e.Ended != nil {
		add("earlier", "the last turn ended in a loop: %s", e.Ended.Evidence)
	}
	if d := e.Dialog; d != nil {
		add("asks", "%s (%s)", d.Question, d.Kind)
		if d.Subject != nil {
			add("about", "%s", *d.Subject)
		}
		for _, o := range d.Options {
			add("", "%d. %s", o.N, o.Label)
		}
	}
	add("profile", "%s, from %s", e.Profile, strings.Join(e.Signals, " and "))
	for _, note := range e.Notes {
		add("note", "%s", note)
	}
	return facts
}
