package tui

import (
	"fmt"
	"strings"
	"time"

	"charm.land/lipgloss/v2"

	"tiller/session/wire"
	"tiller/tui/internal/inbox"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
)

// This file words things for the command line as the console does.

// maxCommandWidth keeps a long script from swamping a listing.
const maxCommandWidth = 40

// Styled returns a row with its styles as escape sequences, and no others.
func Styled(row wire.Row) string { return text.Styled(row) }

// Command words a command for a listing.
func Command(argv ...string) string {
	return text.Cut(text.Clean(strings.Join(argv, " ")), maxCommandWidth)
}

// Table returns the styled cells of a listing, the headings first.
func Table(agents []wire.Agent, now time.Time) [][]string {
	t := autoTheme
	rows := [][]string{{"NAME", "STATE", "FOR", "COMMAND", "DIRECTORY", "ALERT"}}
	for _, a := range agents {
		e := roster.Entry{Agent: a}
		state, alert, place := string(a.State), e.Alert(), text.Place(a.Dir())
		if a.State == wire.Exited {
			state, _ = e.Status()
			alert = a.Problem
		} else if a.Stuck != nil {
			alert = "stuck, " + a.Stuck.Reason + ": " + alert
		}
		if alert == "" {
			alert = strings.Trim(a.Review.Summary()+"; "+e.Overlaps(), "; ")
		}
		if a.Branch != nil {
			place += " (" + *a.Branch + ")"
		}
		style, command := t.Of(e.Rank()), strings.Join(a.Argv, " ")
		if a.Job != nil && a.Job.Title != "" {
			command = a.Job.Title
		}
		rows = append(rows, []string{
			text.Clean(a.Name), styled(style, state), text.Age(now.Sub(a.StateSince)),
			Command(command), text.Clean(place), styled(style, alert),
		})
	}
	return rows
}

// styled spares a listing the cost of rendering its many empty cells.
func styled(style lipgloss.Style, cell string) string {
	if cell == "" {
		return ""
	}
	return style.Render(text.Clean(cell))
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
		if s.Wasted != nil {
			add("wasted", "%s", s.Wasted)
		}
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
		if d.Truncated {
			add("cut off", "a part of what it asks is not on its screen")
		}
		for _, o := range d.Options {
			add("", "%d. %s", o.N, o.Label)
		}
	}
	add("profile", "%s, from %s", e.Profile, strings.Join(e.Signals, " and "))
	if c := e.Conversation; c != nil {
		add("conversation", "%s, %s", c.ID, c.Why)
		if c.Path != nil {
			add("transcript", "%s", *c.Path)
		}
	}
	if e.Usage.NearlyFull() {
		add("context", "nearly full: %d of %d tokens", *e.Usage.ContextTokens, *e.Usage.ContextWindow)
	}
	for _, note := range e.Notes {
		add("note", "%s", note)
	}
	return facts
}

// inboxWidth is where the command line's inbox wraps a long text.
const inboxWidth = 100

// Needy returns the agents that need the operator, most urgent first.
func Needy(agents []wire.Agent) []wire.Agent {
	all, needy := wire.Roster{Changed: agents}, []wire.Agent{}
	for _, a := range agents {
		all.Order = append(all.Order, a.ID)
	}
	for _, e := range new(roster.Roster).Apply(&all).Needy() {
		needy = append(needy, e.Agent)
	}
	return needy
}

// Inbox returns styled lines that describe agents. lastTurn is asked about those that have finished, and may return nil.
func Inbox(needy []wire.Agent, lastTurn func(id string) *wire.Turn, now time.Time) (lines []string) {
	t := autoTheme
	for _, a := range needy {
		e := &roster.Entry{Agent: a}
		status, _ := e.Status()
		heading := fmt.Sprintf(" %s: %s for %s", e.Name, status, text.Age(now.Sub(e.Since())))
		if e.Dialog != nil {
			heading += fmt.Sprintf(" (%s, dialog %d)", e.Dialog.Kind, e.Dialog.ID)
		}
		if summary := e.Review.Summary(); summary != "" {
			heading += ": " + summary
		}
		lines = append(lines, t.Mark(e.Rank(), text.Clean(heading)))
		var rows []string
		if inbox.HasResult(e) {
			if turn := lastTurn(e.ID); turn != nil {
				rows = inbox.Result(e, *turn, t, inboxWidth)
			}
		} else if e.Rank() <= roster.Stuck || e.Problem != "" {
			rows = inbox.Detail(e, t, inboxWidth)
		}
		for _, row := range rows {
			lines = append(lines, "  "+row)
		}
	}
	return lines
}

// Receipt words what became of a prompt.
func Receipt(p wire.Prompt) string {
	line := fmt.Sprintf("%s: %s", p.Name, p.Status)
	switch {
	case p.Status == wire.Queued && p.Reason != nil:
		line += fmt.Sprintf(" as %d, waiting for %s", p.ID, *p.Reason)
	case p.Reason != nil:
		line += ": " + *p.Reason
	case p.Turn != nil:
		line += map[string]string{
			"done": ", and its turn is done", "waiting": ", and now a dialog needs you", "stuck": ", and now it is stuck",
			"exited": ", and then it exited", "timeout": ", but its turn did not end in time",
		}[*p.Turn]
	}
	return text.Clean(line)
}

// Answered words what was answered.
func Answered(a wire.Answered, verdict wire.Verdict) string {
	line := a.Name + ": " + map[wire.Verdict]string{wire.Approve: "approved", wire.Deny: "denied", wire.Choose: "answered", wire.Write: "answered"}[verdict]
	if a.Option != nil && a.Option.Ticked != nil && verdict == wire.Choose {
		return text.Clean(ticked(a))
	}
	line += " " + roster.Asked(a.Dialog)
	if a.Option != nil && verdict != wire.Write {
		line += " → " + a.Option.Label
	}
	if !a.Confirmed {
		line += " (the dialog has not closed yet)"
	}
	return text.Clean(line)
}

// ticked words an answer that changed a tick box. The option is as it was before.
func ticked(a wire.Answered) string {
	verb := "ticked"
	if *a.Option.Ticked {
		verb = "cleared"
	}
	if !a.Confirmed {
		return fmt.Sprintf("%s: %s was to be %s, but its box has not changed", a.Name, a.Option.Label, verb)
	}
	return fmt.Sprintf("%s: %s %s", a.Name, verb, a.Option.Label)
}

// Interrupted words what came of an interrupt.
func Interrupted(i wire.Interrupted) string {
	switch {
	case !i.Typed:
		return text.Clean(i.Name) + ": not working, so nothing was typed"
	case !i.Confirmed:
		return text.Clean(i.Name) + ": its interrupt keys were typed, but it is still working"
	}
	return text.Clean(i.Name) + ": interrupted"
}
