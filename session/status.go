package session

import (
	"cmp"
	"path/filepath"
	"reflect"
	"time"

	"tiller/detect"
	"tiller/session/internal/repo"
	"tiller/session/kind"
	"tiller/session/wire"
)

// The lower-case methods in this file need a.mu.

func (a *Agent) observe(r *run, o detect.Observation) {
	r.observe(o)
	a.judge(r)
}

// judge brings the verdict up to date.
func (a *Agent) judge(r *run) {
	held := r.watch.Screen().Hold() != 0
	verdict := r.watch.Advance(r.now())
	if held && r.watch.Screen().Hold() == 0 {
		a.painted.wake()
	}
	if !reflect.DeepEqual(verdict, r.verdict) {
		r.mark(verdict)
		r.verdict = verdict
		a.publish()
	}
	footing := r.watch.InputState()
	tenant := r.tenant
	if r.noteTenant(footing); r.tenant != tenant {
		a.file.SaveSoon()
	}
	r.pulse.note(footing.ProgressAt)
	a.followTurn(r)
	r.keyframeIfDue()
	if verdict.WantsHooks && !r.hinted {
		r.hinted = true
		a.ws.hintHooks(a.id, verdict.Profile)
	}
	a.schedule(r)
}

// schedule arms the timer for the detector's next work. An idle agent has none.
func (a *Agent) schedule(r *run) {
	due, ok := r.watch.Due()
	if !ok || r.exit != nil || r.timerDue != 0 && r.timerDue <= due {
		return
	}
	r.timerDue = max(due, 1)
	if r.timer != nil {
		r.timer.Reset(due - r.now())
		return
	}
	r.timer = time.AfterFunc(due-r.now(), func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		if r.timerDue = 0; r.exit == nil {
			a.judge(r)
		}
	})
}

// publish replaces the agent's Info, if it has changed.
func (a *Agent) publish() {
	r, v := a.run, a.run.verdict
	if v.State == detect.Working {
		r.problem = ""
	}
	info := &wire.Agent{
		ID: a.id, Name: a.name, Project: orNil(a.project), Profile: v.Profile,
		Argv: a.argv(), Cwd: string(a.spec.Cwd), Branch: orNil(a.branch), PID: r.child.PID,
		State: wire.State(v.State), StateSince: r.wallClock(v.Since),
		Stuck: r.stuckOf(v.Stuck), Dialog: r.dialogOf(v.Dialog), Signals: append([]string{}, v.Signals...),
		Queued: len(a.queue), Muted: a.muted, Origin: a.spec.Origin, Changes: a.changes,
		Parent: a.parent, Channels: a.channels, Job: a.spec.Job, Problem: r.problem,
	}
	if box := a.mailbox; box.Root != "" {
		info.Socket, info.Outbox = new(filepath.Join(box.Root, box.Socket)), new(filepath.Join(box.Root, box.Outbox))
	}
	if r.exit != nil {
		info.ExitCode, info.Signal = r.exit.Code, orNil(r.exit.Signal)
	} else if info.Stuck == nil {
		info.Stuck = a.chatter.Flag
	}
	// An agent that was ended by request has not failed, whatever it took.
	if info.Snoozed = a.snooze != nil && a.snooze.Need == need(info) || r.ended && info.Failed() && r.problem == ""; info.Dialog != nil {
		a.dialogs = info.Dialog.ID
	}
	if len(a.queue) > 0 {
		if p := a.queue[0]; p.NotBefore.After(time.Now()) {
			info.HeldTill = new(p.NotBefore.UTC().Truncate(time.Second))
		}
		info.WaitsFor = a.queue[0].reason
	}
	if !reflect.DeepEqual(info, a.info.Load()) {
		a.announce(a.info.Swap(info), info)
		a.file.SaveSoon()
		a.ws.changes.wake()
		a.stirred.wake()
	}
}

func orNil[T ~string](text T) *string {
	if text == "" {
		return nil
	}
	return new(string(text))
}

func (r *run) stuckOf(s *detect.Stuck) *wire.Stuck {
	if s == nil {
		return nil
	}
	return &wire.Stuck{
		Reason: string(s.Reason), Class: orNil(s.Class), Evidence: s.Evidence,
		Since: r.wallClock(s.Since), DetectedAt: r.wallClock(s.DetectedAt),
	}
}

func (r *run) dialogOf(d *detect.Dialog) *wire.Dialog {
	out := DialogOf(d)
	if out != nil {
		out.ID += r.dialogBase
	}
	return out
}

// DialogOf converts a dialog for the wire.
func DialogOf(d *detect.Dialog) *wire.Dialog {
	if d == nil {
		return nil
	}
	out := &wire.Dialog{
		ID: d.ID, Kind: d.Kind, Question: d.Question, Subject: orNil(d.Subject),
		Truncated: d.Truncated, Options: []wire.Option{},
	}
	for _, o := range d.Options {
		out.Options = append(out.Options, wire.Option{N: o.N, Label: o.Label, Meaning: string(o.Meaning)})
	}
	return out
}

// tell gives an observation to a live agent's detector.
func (a *Agent) tell(o detect.Observation) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.run.exit != nil {
		return a.exitedError()
	}
	a.observe(a.run, o)
	a.run.recorder.Flush() // unlike output, it is not in the ring
	a.probeSoon(a.run)
	return nil
}

// Seen notes that the operator has looked at the agent.
func (a *Agent) Seen() {
	_ = a.tell(detect.Seen{}) // one that has exited is not waiting to be seen
}

// Report takes the agent's own word on its status.
func (a *Agent) Report(report wire.Report) error {
	if report.Hook != nil {
		return a.reportHook(report.Hook)
	}
	o, err := observationOf(report)
	if err != nil {
		return refusal(wire.CodeBadRequest, "%v", err)
	}
	return a.tell(o)
}

func (a *Agent) reportHook(payload []byte) error {
	hook, err := kind.ParseHook(payload)
	if err != nil {
		return refusal(wire.CodeBadRequest, "%v", err)
	}
	a.mu.Lock()
	a.run.noteHook(hook)
	a.noteConversation(hook)
	a.mu.Unlock()
	return a.tell(hook.Step)
}

func observationOf(report wire.Report) (detect.Observation, error) {
	var stateErr, classErr error
	o := detect.Report{Message: report.Message}
	if report.State != "" {
		o.State, stateErr = detect.ParseState(report.State)
	}
	if report.Class != "" {
		o.Class, classErr = detect.ParseClass(report.Class)
	}
	return o, cmp.Or(stateErr, classErr)
}

// Explain returns the evidence for the agent's state.
func (a *Agent) Explain() wire.Explanation {
	a.mu.Lock()
	defer a.mu.Unlock()
	r := a.run
	if r.exit == nil {
		a.judge(r)
	}
	v := r.verdict
	e := wire.Explanation{Agent: *a.Info(), Why: v.Why, Ended: r.stuckOf(v.Ended), Notes: []string{}}
	if v.Stuck != nil {
		e.ResetsAt = orNil(v.Stuck.Resets)
	}
	if v.WantsHooks {
		e.Notes = append(e.Notes, hooksHint(v.Profile))
	}
	if problem := a.ws.Problem(); problem != "" {
		e.Notes = append(e.Notes, problem)
	}
	return e
}

// RefreshBranch looks up the agent's project and branch again.
func (a *Agent) RefreshBranch() {
	project, branch := repo.Describe(string(a.spec.Cwd))
	project = cmp.Or(a.spec.Project, project)
	if info := a.Info(); reflect.DeepEqual(info.Project, orNil(project)) && reflect.DeepEqual(info.Branch, orNil(branch)) {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.project, a.branch = project, branch
	a.publish()
}
