package backlog

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"tiller/detect"
	"tiller/session"
	"tiller/session/audit"
	"tiller/session/internal/launch"
	"tiller/session/internal/store"
	"tiller/session/policy"
	"tiller/session/tasktext"
	"tiller/session/wire"
	"tiller/session/worktree"
)

const (
	// setUpTimeout frees the slot of a set-up that hangs. It is longer than any install or first build.
	setUpTimeout = time.Hour
	// unstatedHold is how long a rate limit is believed that does not say when it lifts.
	unstatedHold = 10 * time.Minute
	// goOnPatience keeps the word to go on from waiting behind a draft, and then following the operator's own prompt.
	goOnPatience = 30 * time.Second
)

// Open returns the backlog of a workspace that has its agents back, and that no client has reached yet.
func Open(ctx context.Context, ws *session.Workspace, path string) *Backlog {
	b := open(ctx, workspace{ws}, path, time.Now)
	context.AfterFunc(ctx, ws.Follow(b.book.wake))
	return b
}

// workspace is the real host.
type workspace struct{ *session.Workspace }

func (w workspace) checkSpec(ctx context.Context, by audit.Actor, spec wire.Spec, base string, waiting int) (worktree.Source, error) {
	if err := w.CheckTask(by, spec, waiting); err != nil {
		return worktree.Source{}, err
	}
	return worktree.FindSource(ctx, spec, base, w.Tuning.Settings())
}

func (w workspace) name(ctx context.Context, t task, reserved []string) string {
	for _, a := range w.Agents() {
		reserved = append(reserved, a.Info().Name)
	}
	for _, r := range w.Register.Resumables() {
		reserved = append(reserved, r.Name)
	}
	taken := func(name string) bool {
		return slices.Contains(reserved, name) || worktree.HasBranch(ctx, string(t.Source.Dir), worktree.BranchPrefix+name)
	}
	if t.Spec.Name == "" {
		return tasktext.Name(t.Text, taken)
	}
	return tasktext.Free(t.Spec.Name, taken)
}

func (w workspace) prepare(ctx context.Context, t task, spec *wire.Spec, again bool) (worktree.Trail, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, setUpTimeout, fmt.Errorf("it was stopped after %v", setUpTimeout))
	defer cancel()
	w.Tuning.Reload()
	return t.Source.Branch(ctx, spec, worktree.Branching{
		Branch: t.Attempt.Branch, Again: again, Kept: t.Attempt.Admitted, Settings: w.Tuning.Settings(), Run: w.Errand(t.Attempt.AgentID),
		Warn: func(text string) { w.warn(fmt.Sprintf("task %d: %s", t.ID, text)) },
	})
}

func (w workspace) spawn(t task, spec wire.Spec, admit func() error) error {
	by := t.By
	by.Why, by.Dir = fmt.Sprint("it is task ", t.ID), string(spec.Cwd) // where it may spawn was checked when it was added
	return w.SpawnTask(by, spec, t.Attempt.AgentID, admit)
}

func (w workspace) agent(id string) (wire.Agent, error) {
	a, err := w.Find(wire.Target{ID: id})
	if err != nil {
		return wire.Agent{}, err
	}
	return *a.Info(), nil
}

func (w workspace) unborn(agentID string) bool {
	saved, dormant := w.Register.Dormant(agentID)
	return dormant && saved.Run.PID == 0 && len(saved.Queue) > 0 && len(saved.Settled) == 0
}

func (w workspace) forget(agentID string) { w.Register.DropUnborn(agentID) }

func (w workspace) dormant(agentID string) bool {
	_, dormant := w.Register.Dormant(agentID)
	return dormant
}

func (w workspace) goOn(t task) {
	const text = "continue"
	a := w.agentOf(t)
	if a == nil {
		return
	}
	by := audit.Actor{By: "backlog", Why: fmt.Sprintf("the rate limit that stopped task %d has lifted", t.ID)}
	if _, err := a.Queue.Enqueue(text, store.Terms{Actor: by, AgentOnly: true, Expires: time.Now().Add(goOnPatience)}); err != nil {
		a.Audit.Record(by, "send", text, "failed: "+err.Error())
	}
}

// agentOf also finds one that was put on the task's work under the same name, as after an undo.
func (w workspace) agentOf(t task) *session.Agent {
	var heir *session.Agent
	for _, a := range w.Agents() {
		if a.ID() == t.Attempt.AgentID {
			return a
		}
		if info := a.Info(); info.Name == t.Attempt.Agent && t.Attempt.Trail.Holds(info.Cwd) {
			heir = a
		}
	}
	return heir
}

func (w workspace) agentState(t task) agentState {
	a := w.agentOf(t)
	if a == nil {
		return agentState{}
	}
	life := a.Status.Life()
	info := life.Info
	atRest := info.State == wire.Idle || info.State == wire.Done
	s := agentState{
		present: true, id: info.ID, name: info.Name, exited: life.Gone() && life.Ending != store.Stop,
		working: info.State == wire.Working, dialog: info.State == wire.Waiting, finished: info.State == wire.Done,
		asks: info.Asks != nil && *info.Asks, stuck: info.Stuck != nil, undelivered: undelivered(a),
	}
	s.busy = !s.exited && (!atRest || life.Busy || info.Queued > 0)
	if s.stuck {
		s.alert = info.Stuck.Reason
	}
	if s.alert == string(detect.RateLimit) && !s.busy && !s.exited && !info.Snoozed {
		s.limitedAt = info.Stuck.DetectedAt
	}
	if info.Failed() && info.ExitCode != nil {
		s.exit = fmt.Sprint(" with status ", *info.ExitCode)
	}
	if r := info.Review; r != nil {
		s.hasWork, s.checkFailed = true, r.Check != nil && *r.Check == wire.CheckFailed
		if r.PullRequest != nil {
			s.pull = r.PullRequest.State
		}
	}
	return s
}

// undelivered says what became of a task's prompt that has not reached the agent and never will.
func undelivered(a *session.Agent) string {
	ticket, found := a.Queue.WithKey(session.TaskKey)
	if !found {
		return ""
	}
	receipt := ticket.Receipt()
	if slices.Contains([]wire.Delivery{wire.Queued, wire.Delivering, wire.Delivered}, receipt.Status) {
		return ""
	}
	how := "is " + string(receipt.Status)
	if receipt.Reason != nil {
		how += ": " + *receipt.Reason
	}
	return how
}

func (w workspace) follow(ctx context.Context, trail worktree.Trail) (worktree.Trail, worktree.Fate, error) {
	return trail.Follow(ctx)
}

func (w workspace) provider(spec wire.Spec) provider {
	return providerOf(cmp.Or(spec.Profile, detect.Recognise(launch.Argv(spec)).Name), spec)
}

func providerOf(profile string, spec wire.Spec) provider {
	if profile == "generic" || profile == wire.RoleShell {
		profile = ""
	}
	return provider{Profile: profile, Program: string(spec.CLI)}
}

func (w workspace) limits() (holds []hold) {
	for _, a := range w.Agents() {
		info := a.Info()
		if !info.TakesProse() { // a test that prints "429" says nothing of a model's provider
			continue
		}
		h := hold{Provider: providerOf(info.Profile, *a.Spec()), AgentID: info.ID, Agent: info.Name}
		for _, l := range a.Follower.Known.Limits(info.Name) {
			if l.UsedPercent >= 100 && l.ResetsAt != nil && l.ResetsAt.After(h.Until) {
				h.Until, h.Stated = l.ResetsAt.UTC(), true
			}
		}
		limited := info.Stuck != nil && info.Stuck.Reason == string(detect.RateLimit)
		if limited && !h.Stated {
			h.Until, h.Stated = liftOf(a, info)
		}
		if limited || h.Stated {
			holds = append(holds, h)
		}
	}
	return holds
}

// liftOf says when the limit that an agent is stuck on lifts. One that is still trying will tell by itself.
func liftOf(a *session.Agent, info *wire.Agent) (at time.Time, stated bool) {
	if info.State == wire.Working {
		return at, false
	}
	met := info.Stuck.DetectedAt
	if e, _ := a.Term().Explain(); e.ResetsAt != nil {
		if at, ok := policy.LiftsAt(*e.ResetsAt, met.Local()); ok {
			return at.UTC(), true
		}
	}
	return met.Add(unstatedHold), false
}

func (w workspace) environments() []environment {
	all := []environment{{inherited: wire.Convert[wire.Bytes](os.Environ())}}
	for _, a := range w.Agents() {
		all = append(all, environment{a.Spec().Environ, a.Spec().Env})
	}
	return all
}

func (w workspace) publish(counts wire.TaskCounts) {
	w.Events.Publish(wire.Event{Kind: wire.KindBacklog, Tasks: &counts})
}

func (w workspace) warn(text string) { w.Events.Warn("", text) }

func (w workspace) record(by audit.Actor, t task, action, outcome string) {
	entry := audit.Entry{AgentID: t.Attempt.AgentID, Name: t.Attempt.Agent, Action: "task " + action, By: by.By, Detail: t.Text, Outcome: outcome}
	entry.Why = cmp.Or(by.Why, fmt.Sprint("it is task ", t.ID))
	w.Audit.Add(entry)
}
