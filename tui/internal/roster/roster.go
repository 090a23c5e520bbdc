// Package roster is the console's list of agents, and their order of urgency.
package roster

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"tiller/session/wire"
	"tiller/tui/internal/text"
)

// Rank is what an agent means to the operator, most urgent first.
type Rank int

// The ranks. Those up to Done need the operator.
const (
	Waiting Rank = iota
	Stuck
	Failed
	Done
	Working
	Starting
	Unknown
	Idle
	Stale // its host is out of reach
	Ended
	Ranks // how many there are
)

// Entry is an agent as the console shows it.
type Entry struct {
	wire.Agent
	Number int // in this console, which tells the hosts' apart; 0 for a shell beside an agent
}

// Rank returns the agent's urgency.
func (e *Entry) Rank() Rank {
	switch {
	case e.StaleSince != nil:
		return Stale
	case e.State == wire.Waiting:
		return Waiting
	case e.Stuck != nil:
		return Stuck
	case e.Failed(), e.Problem != "":
		return Failed
	case e.EndsInQuestion():
		return Waiting
	case e.AwaitsReview() && !e.Snoozed:
		return Done
	}
	if rank, ok := stateRanks[e.State]; ok {
		return rank
	}
	return Unknown
}

// Needy reports whether the agent needs the operator.
func (e *Entry) Needy() bool { return e.Rank() <= Done && !e.Snoozed }

var stateRanks = map[wire.State]Rank{
	wire.Done: Done, wire.Working: Working, wire.Starting: Starting, wire.Idle: Idle, wire.Exited: Ended,
}

// Title returns the agent's number and name, with a star if it is marked.
func (e *Entry) Title(marked bool) string {
	title := text.Label(e.Name)
	if e.Number > 0 {
		title = strconv.Itoa(e.Number) + " " + title
	}
	if marked {
		title += "*"
	}
	return title
}

// Countdown says when the agent's held prompt goes in.
func (e *Entry) Countdown(now time.Time) string {
	return "continues in " + max(e.HeldTill.Sub(now), 0).Round(time.Second).String()
}

// Since returns when the agent came to its rank.
func (e *Entry) Since() time.Time {
	if e.StaleSince != nil {
		return *e.StaleSince
	}
	if e.Rank() == Stuck {
		return e.Stuck.Since
	}
	return e.StateSince
}

func (e *Entry) atRest() bool { return slices.Contains([]Rank{Failed, Done, Idle, Ended}, e.Rank()) }

// Age says how long the agent has had its rank. For one at rest, seconds are not worth a repaint.
func (e *Entry) Age(now time.Time) string {
	age := now.Sub(e.Since())
	if age < time.Minute && e.atRest() {
		return "<1m"
	}
	return text.Age(age)
}

// CountsSeconds reports whether what is shown of the agent changes every second.
func (e *Entry) CountsSeconds(now time.Time) bool {
	return e.HeldTill != nil || now.Sub(e.Since()) < time.Minute && !e.atRest()
}

// Status returns the agent's state in words for a title, and in one for the sidebar.
func (e *Entry) Status() (long, short string) {
	switch {
	case e.Rank() == Stale:
		return "stale", "stale"
	case e.Rank() == Waiting && e.EndsInQuestion():
		return "done, and asks", "asks"
	case e.Rank() == Waiting:
		return "needs you", "asks"
	case e.Rank() == Stuck:
		return "stuck", cmp.Or(shortReasons[e.Stuck.Reason], "stuck")
	case e.Signal != nil:
		return "exited (" + *e.Signal + ")", strings.TrimPrefix(*e.Signal, "SIG")
	case e.ExitCode != nil:
		return fmt.Sprintf("exited (%d)", *e.ExitCode), fmt.Sprintf("exit %d", *e.ExitCode)
	case e.Problem != "":
		return "stopped short", "short"
	case e.Rank() == Done && e.AwaitsReview():
		return "not landed", "done"
	case e.State == wire.Working, e.State == wire.Starting, e.State == wire.Unknown:
		return string(e.State), ""
	}
	return string(e.State), string(e.State)
}

var shortReasons = map[string]string{
	"error_loop": "loop", "tool_loop": "loop", "output_loop": "loop", "stalled": "stall",
	"api_retry": "retry", "rate_limit": "limit", "auth": "auth", "output_flood": "flood", "message_loop": "chat",
}

// Alert returns what the operator should know about the agent, if anything.
func (e *Entry) Alert() string {
	switch {
	case e.Stuck != nil:
		return e.Stuck.Evidence
	case e.Dialog != nil && Asked(*e.Dialog) != "":
		return Asked(*e.Dialog)
	case e.Problem != "":
		return e.Problem
	case e.EndsInQuestion():
		return e.Question
	case e.Rank() <= Failed:
		long, _ := e.Status()
		return long
	}
	return ""
}

// AlertIn is Alert for a row of some width. If a question would crowd out its subject, which
// alone tells one dialog from the next, the subject goes first.
func (e *Entry) AlertIn(width int) string {
	alert, d := e.Alert(), e.Dialog
	if e.Stuck != nil || d == nil || d.Subject == nil {
		return alert
	}
	if text.Width(alert) <= width || text.Width(d.Question) <= width/3 {
		return alert
	}
	return *d.Subject + " · " + d.Question
}

// Asked puts a dialog's question and its subject on one line.
func Asked(d wire.Dialog) string {
	switch {
	case d.Subject == nil:
		return d.Question
	case strings.TrimRight(d.Question, "?:.") == d.Question && d.Question != "": // a heading, which would run into its subject
		return d.Question + ": " + *d.Subject
	}
	return d.Question + " " + *d.Subject
}

// Roster is all agents. It is never modified, so its pointer tells a change.
type Roster struct {
	Hosts    []string // the home's first
	All      []*Entry // oldest first, host by host; no pop-up, which only Get finds
	ByRank   []*Entry // those that need the operator go by longest wait
	Projects []*Project
	Tally    Tally

	position map[string]*Entry
	shells   map[string]*Entry   // by the id of the agent that each is beside
	projects map[string]*Project // by the ids of their Panes
}

// Apply returns the roster after a change.
func (r *Roster) Apply(change *wire.Roster) *Roster {
	changed := map[string]wire.Agent{}
	for _, a := range change.Changed {
		changed[a.ID] = a
	}
	next := &Roster{Hosts: r.Hosts, position: map[string]*Entry{}}
	for _, id := range change.Order {
		e := r.Get(id)
		if a, ok := changed[id]; ok {
			e = &Entry{Agent: a}
		}
		switch {
		case e == nil:
		case e.Popup != nil:
			next.position[id] = e
		default:
			next.All = append(next.All, e)
		}
	}
	next.number(r)
	for _, e := range next.All {
		next.position[e.ID] = e
	}
	next.group()
	next.ByRank = slices.Clone(next.All)
	slices.SortStableFunc(next.ByRank, func(a, b *Entry) int {
		if a.Rank() == b.Rank() && a.Rank() <= Done {
			return a.Since().Compare(b.Since())
		}
		return int(a.Rank() - b.Rank())
	})
	return next
}

// Get returns an agent by id, or nil.
func (r *Roster) Get(id string) *Entry { return r.position[id] }

// Needy returns the agents that need the operator, most urgent first.
func (r *Roster) Needy() []*Entry {
	return slices.DeleteFunc(slices.Clone(r.ByRank), func(e *Entry) bool { return !e.Needy() })
}

// Alerts returns the agents that have an alert. The stuck come first: a pane shows its own dialog, but
// nothing else says why an agent is going nowhere. A server or a script shows its errors, and follows the questions.
func (r *Roster) Alerts() []*Entry {
	var stuck, rest []*Entry
	for _, e := range r.Needy() {
		plain := e.Role != nil && *e.Role != wire.RoleAgent
		if e.Stuck != nil && !plain {
			stuck = append(stuck, e)
		} else if e.Rank() < Done {
			rest = append(rest, e)
		}
	}
	return append(stuck, rest...)
}
