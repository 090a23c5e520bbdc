// Package policy acts on agents by the operator's standing orders, with or
// without a console. It is a part of the tiller application, not an API.
package policy

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"tiller/config"
	"tiller/session"
	"tiller/session/audit"
	"tiller/session/internal/store"
	"tiller/session/wire"
)

const (
	// lookInterval is how often cooldowns are checked while there are policies.
	lookInterval = 500 * time.Millisecond
	// unsavedPause is how long a step that could not be saved waits for its next try.
	unsavedPause = 2 * time.Second
)

// Options configure an Engine.
type Options struct {
	Paths  config.Workspace
	Notify func(a *session.Agent, title, evidence string)
}

// Engine follows a workspace.
type Engine struct {
	ws  *session.Workspace
	opt Options

	busy     map[ladderKey]chan struct{} // closed when the last step has finished
	judged   map[string]int              // each agent's last dialog that was considered for approval
	resumeAt time.Time                   // when the last agent was told to continue
	running  sync.WaitGroup
}

type ladderKey struct{ policy, agentID string }

// New returns an engine, which does nothing until it is Run.
func New(ws *session.Workspace, opt Options) *Engine { return &Engine{ws: ws, opt: opt} }

// Run applies the policies until the context ends.
func (e *Engine) Run(ctx context.Context) {
	defer e.running.Wait()
	wake := make(chan struct{}, 1)
	defer e.ws.Follow(wake)()
	for {
		settings := e.ws.Tuning.Settings()
		e.look(ctx, settings)
		var again <-chan time.Time
		if len(settings.Policies) > 0 {
			again = time.After(lookInterval)
		}
		select {
		case <-ctx.Done():
			return
		case <-wake:
		case <-again:
		}
	}
}

func (e *Engine) look(ctx context.Context, settings *config.Settings) {
	busy, judged := map[ladderKey]chan struct{}{}, map[string]int{}
	for _, a := range e.ws.Agents() {
		info := a.Info()
		if judged[info.ID] = e.judged[info.ID]; info.Dialog != nil && info.Dialog.ID != judged[info.ID] &&
			len(settings.Approve.Allow) > 0 && covers(settings.Approve.Agents, info) {
			judged[info.ID] = info.Dialog.ID
			e.running.Go(func() { approve(a, settings.Approve.Allow) })
		}
		for _, p := range settings.Policies {
			if covers(p.Agents, info) {
				key := ladderKey{p.Name, info.ID}
				busy[key] = e.climb(ctx, p, a, e.busy[key])
			}
		}
	}
	e.busy, e.judged = busy, judged
}

func covers(selector string, a *wire.Agent) bool {
	return a.Popup == nil && slices.ContainsFunc(strings.Split(selector, ","), func(term string) bool {
		return term == "all" || term == a.Name || a.Project != nil && term == "project:"+*a.Project
	})
}

func holds(condition string, a *wire.Agent) bool {
	switch kind, word, _ := strings.Cut(condition, ":"); {
	case kind == "state" && word == config.OnFailed:
		return a.Failed()
	case kind == "state":
		return a.State == wire.State(word) || a.State == wire.Done && wire.State(word) == wire.Idle
	case a.Stuck == nil:
		return false
	case kind == "stuck":
		return word == "any" || word == a.Stuck.Reason
	default:
		return a.Stuck.Class != nil && word == *a.Stuck.Class
	}
}

// advance returns the ladder as it is now, and whether its next step is due.
func advance(l store.Ladder, p config.Policy, holds bool, now time.Time) (_ store.Ladder, due bool) {
	switch {
	case !holds && !l.Since.IsZero():
		l.Since, l.EndedAt, l.Prompt = time.Time{}, now, 0
	case holds && l.Since.IsZero():
		l.Since = now
		if now.Sub(l.EndedAt) > time.Duration(p.Forget) {
			l.Step, l.Times = 0, 0
		}
	}
	waited := !now.Before(l.ReadyAt) && now.Sub(l.Since) >= time.Duration(p.After)
	return l, holds && l.Step < len(p.Steps) && waited
}

// taken returns the ladder after its next step.
func taken(l store.Ladder, p config.Policy, now time.Time) store.Ladder {
	step := p.Steps[l.Step]
	l.Times++
	if l.Times >= step.Max {
		l.Step, l.Times = l.Step+1, 0
	}
	l.ReadyAt = now.Add(time.Duration(step.Cooldown))
	return l
}

// climb takes the next step, if the condition holds and the time has come. It returns what is busy now.
func (e *Engine) climb(ctx context.Context, p config.Policy, a *session.Agent, busy chan struct{}) chan struct{} {
	now, info, name := time.Now(), a.Info(), "policy "+p.Name
	at := slices.IndexFunc(p.On, func(condition string) bool { return holds(condition, info) })
	old := a.Ladders.Get(name)
	// What the operator has ended, or put off, is theirs.
	l, due := advance(old, p, at >= 0 && !info.Snoozed && !a.Status.Life().Ended, now)
	if l.Prompt != old.Prompt {
		_, _ = e.ws.EditPrompt(wire.EditPrompt{ID: old.Prompt, Cancel: true}, audit.Actor{By: name}) // or it has gone in
	}
	if !due || !finished(busy) {
		if l != old {
			_ = a.Ladders.Set(name, l) // the last one that was saved has every step that was taken
		}
		return busy
	}

	job := job{engine: e, agent: a, step: p.Steps[l.Step], condition: p.On[at]}
	job.actor = audit.Actor{By: name, Why: fmt.Sprintf("%s, step %d", p.On[at], l.Step+1)}
	if info.Stuck != nil {
		job.evidence = info.Stuck.Evidence
		job.actor.Why += ": " + job.evidence
	}
	// A step is saved as taken before it is, so that no crash can make that twice. Only a word to the operator may be repeated.
	next := taken(l, p, now)
	if err := a.Ladders.Set(name, next); err != nil && job.step.Do != config.DoNotify {
		l.ReadyAt = now.Add(unsavedPause)
		_ = a.Ladders.Set(name, l)
		return busy
	}
	if job.step.Do == config.DoContinue {
		_ = a.Ladders.Set(name, e.resume(next, job))
		return busy
	}
	busy = make(chan struct{})
	e.running.Go(func() {
		defer close(busy)
		job.run(ctx)
	})
	return busy
}

func finished(busy chan struct{}) bool {
	select {
	case <-busy:
		return true
	default:
		return busy == nil
	}
}
