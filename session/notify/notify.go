// Package notify tells the operator that an agent needs them: once for each
// episode, and once for the same error on many agents. It is a part of the
// tiller application, not an API.
package notify

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"tiller/config"
	"tiller/session"
	"tiller/session/internal/launch"
	"tiller/session/internal/stamp"
	"tiller/session/wire"
)

const (
	// gatherTime lets an outage reach the other agents, and a policy answer a
	// dialog, before anyone is told.
	gatherTime = time.Second
	// sameErrorTime is how long an error that was told of is not news on another agent.
	sameErrorTime = 5 * time.Minute
	maxNamed      = 3

	onPolicy = "policy"
)

// Note is one notification, and the body of a webhook.
type Note struct {
	Version   int          `json:"v"`
	TS        time.Time    `json:"ts"`
	Workspace string       `json:"workspace"`
	Event     string       `json:"event"` // waiting, stuck, failed, done or policy
	Agents    []string     `json:"agents"`
	Program   string       `json:"program"` // that the first of the agents runs
	Title     string       `json:"title"`
	Evidence  string       `json:"evidence"`
	Reason    *string      `json:"reason"`
	Class     *string      `json:"class"`
	Wasted    *wire.Wasted `json:"wasted"` // by the first of the agents

	agentID string
	episode string // the same for as long as the agent needs the same thing
	group   string // the same for the same error on any agent; empty if it is no error
	command string // that the evidence is about, if any
	// outline is as much of the evidence as is safe without recognising a secret.
	outline string
}

// body is the evidence and what has been wasted, for a person.
func (n Note) body() string {
	if n.Wasted == nil {
		return n.Evidence
	}
	return strings.TrimSpace(n.Evidence + " (wasted " + n.Wasted.String() + ")")
}

// Options configure a Notifier.
type Options struct {
	Workspace string
	Version   string
	Tell      func(wire.Event)          // reaches the consoles, and must not block
	LookedAt  func(agentID string) bool // the operator is watching that pane
}

// Notifier follows a workspace.
type Notifier struct {
	ws    *session.Workspace
	opt   Options
	sinks *sinks

	told   map[string]string    // each agent's last episode
	groups map[string]groupNews // errors that were told of
}

type groupNews struct {
	at      time.Time
	agentID string
}

// New returns a notifier, which does nothing until it is Run.
func New(ws *session.Workspace, opt Options) *Notifier {
	n := &Notifier{ws: ws, opt: opt, sinks: newSinks(opt), told: map[string]string{}, groups: map[string]groupNews{}}
	for _, note := range n.news() { // the last server has told of these
		n.told[note.agentID] = note.episode
	}
	return n
}

// Run notifies until the context ends.
func (n *Notifier) Run(ctx context.Context) {
	wake := make(chan struct{}, 1)
	defer n.ws.Follow(wake)()
	for {
		select {
		case <-ctx.Done():
			return
		case <-wake:
		}
		if n.forgetEnded(); len(n.news()) == 0 {
			continue
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(gatherTime):
		}
		n.tell(n.news())
	}
}

// forgetEnded lets an agent's next episode be news, even if it looks like the last.
func (n *Notifier) forgetEnded() {
	told := map[string]string{}
	for _, a := range n.ws.Agents() {
		if note, ok := describe(a.Info()); ok && n.told[a.ID()] == note.episode {
			told[a.ID()] = note.episode
		}
	}
	n.told = told
}

func (n *Notifier) news() (notes []Note) {
	for _, a := range n.ws.Agents() {
		if note, ok := describe(a.Info()); ok && n.told[a.ID()] != note.episode {
			notes = append(notes, note)
		}
	}
	return notes
}

func (n *Notifier) tell(news []Note) {
	settings := n.ws.Tuning.Settings().Notify
	for group, told := range n.groups {
		if time.Since(told.at) > sameErrorTime {
			delete(n.groups, group)
		}
	}
	var notes []Note
	for _, note := range news {
		n.told[note.agentID] = note.episode
		a, err := n.ws.Find(wire.Target{ID: note.agentID})
		if err != nil || a.Info().Muted || !slices.Contains(settings.On, note.Event) || n.opt.LookedAt(note.agentID) {
			continue
		}
		same := slices.IndexFunc(notes, func(other Note) bool { return note.group != "" && other.group == note.group })
		told, known := n.groups[note.group]
		switch {
		case same >= 0:
			notes[same].Agents = append(notes[same].Agents, note.Agents...)
		case !known || told.agentID == note.agentID:
			note.Evidence = n.mask(a, note.Evidence)
			if notes = append(notes, note); note.group != "" {
				n.groups[note.group] = groupNews{time.Now(), note.agentID}
			}
		}
	}
	for _, note := range notes {
		n.send(settings, note)
	}
}

func (n *Notifier) mask(a *session.Agent, text string) string {
	return maskSecrets(text, launch.Given(*a.Spec(), n.ws.Tuning.Settings().Env))
}

func (n *Notifier) send(settings config.Notify, note Note) {
	names := strings.Join(note.Agents[:min(len(note.Agents), maxNamed)], ", ")
	if more := len(note.Agents) - maxNamed; more > 0 {
		names += fmt.Sprintf(" and %d more", more)
	}
	note.Version, note.TS, note.Workspace = 1, stamp.Now(), n.opt.Workspace
	note.Title = names + ": " + note.Title
	n.sinks.send(settings, note)
}

// Say notifies of an agent on a policy's behalf. It is safe to call from any goroutine.
func (n *Notifier) Say(a *session.Agent, title, evidence string) {
	if info := a.Info(); !info.Muted {
		n.send(n.ws.Tuning.Settings().Notify, Note{
			Event: onPolicy, Agents: []string{info.Name}, Program: programOf(info.Argv), Title: title, Evidence: n.mask(a, evidence), agentID: info.ID,
		})
	}
}

// describe returns the notification that an agent's status calls for, if any.
func describe(a *wire.Agent) (Note, bool) {
	note := Note{Agents: []string{a.Name}, Program: programOf(a.Argv), agentID: a.ID}
	switch {
	case a.Snoozed:
		return note, false
	case a.Dialog != nil && a.Stuck == nil:
		note.Event, note.Title, note.Evidence = config.OnWaiting, "needs you", a.Dialog.Question
		if note.episode = fmt.Sprint("dialog ", a.Dialog.ID); a.Dialog.Subject != nil {
			note.Evidence += " " + *a.Dialog.Subject
			note.command = *a.Dialog.Subject
		}
	case a.Stuck != nil:
		s := a.Stuck
		note.Event, note.Title, note.Evidence = config.OnStuck, "stuck ("+s.Reason+")", s.Evidence
		note.Reason, note.Class, note.episode = &s.Reason, s.Class, "stuck"
		note.Wasted = s.Wasted
		if quoted, ok := strings.CutPrefix(s.Evidence, "`"); ok {
			note.command, _, _ = strings.Cut(quoted, "`")
		}
		if slices.Contains([]string{"api_retry", "rate_limit", "auth"}, s.Reason) {
			note.group = s.Reason // each agent has its own words for one outage
		} else if s.Class != nil {
			note.group = *s.Class + shapeOf(s.Evidence)
		}
	case a.Problem != "" && a.State == wire.Exited:
		note.Event, note.Title, note.Evidence, note.episode = config.OnFailed, "failed", a.Problem, fmt.Sprint("exit ", a.PID)
	case a.Problem != "":
		note.Event, note.Title, note.Evidence, note.episode = config.OnFailed, "stopped short", a.Problem, a.Problem
	case a.Failed():
		note.Event, note.Title, note.episode = config.OnFailed, "failed", fmt.Sprint("exit ", a.PID)
		if a.Signal != nil {
			note.Evidence = "ended by " + *a.Signal
		} else {
			note.Evidence = fmt.Sprint("exited with code ", *a.ExitCode)
		}
		note.outline = note.Evidence // these words are ours
	case a.State == wire.Done:
		note.Event, note.Title, note.episode = config.OnDone, "done", fmt.Sprint("done ", a.StateSince)
	default:
		return note, false
	}
	return note, true
}

var varying = regexp.MustCompile(`\b[0-9a-f]*\d[\w.:-]*`)

// shapeOf masks the counts, times and ids in evidence.
func shapeOf(evidence string) string { return varying.ReplaceAllString(evidence, "#") }
