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
	"tiller/session/wire"
)

// lookInterval is how often cooldowns are checked while there are policies.
const lookInterval = 500 * time.Millisecond

// Options configure an Engine.
type Options struct {
	Paths  config.Workspace
	Notify func(a *session.Agent, title, evidence string)
}

// Engine follows a workspace.
type Engine struct {
	ws  *session.Workspace
	opt Options

	ladders  map[ladderKey]*ladder
	judged   map[string]int // each agent's last dialog that was considered for approval
	resumeAt time.Time      // when the last agent was told to continue
	running  sync.WaitGroup
}

type ladderKey struct{ policy, agentID string }

// ladder is how far one policy has gone with one agent. It outlasts an
// episode, because a nudge ends the episode whether or not it has helped.
type ladder struct {
	since, lastHeld time.Time // of the condition; since is zero while it does not hold
	step, times     int
	readyAt         time.Time
	busy            chan struct{} // closed when the last step has finished
	withdraw        func()        // cancels a prompt that waits for a limit to lift
}

// New returns an engine, which does nothing until it is Run.
func New(ws *session.Workspace, opt Options) *Engine { return &Engine{ws: ws, opt: opt} }

// Run applies the policies until the context ends.
func (e *Engine) Run(ctx context.Context) {
	defer e.running.Wait()
	wake := make(chan struct{}, 1)
	defer e.ws.Follow(wake)()
	for {
		settings := e.ws.Settings()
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
	ladders, judged := map[ladderKey]*ladder{}, map[string]int{}
	for _, a := range e.ws.Agents() {
		info := a.Info()
		if judged[info.ID] = e.judged[info.ID]; info.Dialog != nil && info.Dialog.ID != judged[info.ID] &&
			len(settings.Approve.Allow) > 0 && covers(settings.Approve.Agents, info) {
			judged[info.ID] = info.Dialog.ID
			e.running.Go(func() { approve(a, settings.Approve.Allow) })
		}
		for _, p := range settings.Policies {
			if key := (ladderKey{p.Name, info.ID}); covers(p.Agents, info) {
				if ladders[key] = e.ladders[key]; ladders[key] == nil {
					ladders[key] = &ladder{}
				}
				e.climb(ctx, ladders[key], p, a)
			}
		}
	}
	e.ladders, e.judged = ladders, judged
}

func covers(selector string, a *wire.Agent) bool {
	return slices.ContainsFunc(strings.Split(selector, ","), func(term string) bool {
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

// climb takes the next step, if the condition holds and the time has come.
func (e *Engine) climb(ctx context.Context, l *ladder, p config.Policy, a *session.Agent) {
	now, info := time.Now(), a.Info()
	at := slices.IndexFunc(p.On, func(condition string) bool { return holds(condition, info) })
	// What the operator has ended, or put off, is theirs.
	if at < 0 || info.Snoozed || a.EndedOnPurpose() {
		if l.since = (time.Time{}); l.withdraw != nil {
			l.withdraw()
			l.withdraw = nil
		}
		return
	}
	if l.since.IsZero() {
		if l.since = now; now.Sub(l.lastHeld) > time.Duration(p.Forget) {
			l.step, l.times = 0, 0
		}
	}
	l.lastHeld = now
	if l.step >= len(p.Steps) || now.Before(l.readyAt) || now.Sub(l.since) < time.Duration(p.After) || !finished(l.busy) {
		return
	}

	step := p.Steps[l.step]
	job := job{engine: e, agent: a, step: step, condition: p.On[at]}
	job.actor = session.Actor{By: "policy " + p.Name, Why: fmt.Sprintf("%s, step %d", p.On[at], l.step+1)}
	if info.Stuck != nil {
		job.evidence = info.Stuck.Evidence
		job.actor.Why += ": " + job.evidence
	}
	if l.times++; l.times >= step.Max {
		l.step, l.times = l.step+1, 0
	}
	if l.readyAt = now.Add(time.Duration(step.Cooldown)); step.Do == config.DoContinue {
		e.resume(l, job)
		return
	}
	busy := make(chan struct{})
	l.busy = busy
	e.running.Go(func() {
		defer close(busy)
		job.run(ctx)
	})
}

func finished(busy chan struct{}) bool {
	select {
	case <-busy:
		return true
	default:
		return busy == nil
	}
}
