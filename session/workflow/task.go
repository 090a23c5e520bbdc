package workflow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"tiller/session/kind"
	"tiller/session/wire"
	"tiller/session/workflow/job"
	"tiller/session/worktree"
)

// maxFalseStarts is how often an attempt whose agent never took its task is made again, and not counted.
const maxFalseStarts = 2

// task is a step being run.
type task struct {
	*run
	step     *step
	progress *stepState

	dir      string
	watching sync.WaitGroup
}

// perform makes attempts until one passes or there may be no more.
func (t *task) perform(ctx context.Context) {
	p := t.progress
	for p.Outcome == nil {
		if p.AttemptAt.IsZero() {
			t.endJob(p.Job, false)
			t.endJob(p.Check, false)
			t.update(func() {
				p.Attempt, p.AttemptAt, p.Job, p.Check = p.Attempt+1, time.Now(), t.newJob(), jobRef{}
				p.Given, p.Nudges, p.Detail, p.ExitCode = 0, 0, nil, nil
			})
		}
		limited, cancel := withLimit(ctx, p.AttemptAt, t.flow.timeoutOf(t.step))
		err := t.attempt(limited)
		cancel()
		t.watching.Wait()
		switch pane := t.find(p.Job); {
		case ctx.Err() == nil && pane != nil && pane.Restarted(): // which asks for the step to start over
			t.update(func() { p.Attempt, p.AttemptAt, p.NeedsYou = p.Attempt-1, time.Time{}, false })
		case ctx.Err() == nil && errors.Is(err, errNotTaken) && p.FalseStarts < maxFalseStarts:
			t.update(func() { p.Attempt, p.AttemptAt, p.FalseStarts = p.Attempt-1, time.Time{}, p.FalseStarts+1 })
		case err == nil || ctx.Err() != nil || !t.mayRetry(err):
			t.decide(err)
		default:
			t.update(func() {
				p.AttemptAt, p.Hint, p.Detail, p.NeedsYou = time.Time{}, hintOf(err), new(err.Error()+"; trying again"), false
			})
			select {
			case <-time.After(t.flow.retryDelay):
			case <-ctx.Done():
				t.decide(err)
			}
		}
	}
	t.finish()
}

func (t *task) mayRetry(err error) bool {
	return t.progress.Attempt < t.progress.Attempts && !errors.Is(err, errDismissed) && !errors.Is(err, errLost)
}

// decide saves how the step ends before its panes are ended, which the next server could take for the operator's doing.
func (t *task) decide(err error) {
	o := outcome{State: wire.ProgressCompleted}
	switch code := t.progress.ExitCode; {
	case err == nil && code != nil && *code != 0:
		o.Detail = fmt.Sprintf("exit status %d, which it allows", *code)
	case err == nil:
	case t.life.Err() != nil:
		o.State = wire.ProgressCancelled
	default:
		o = outcome{State: wire.ProgressFailed, Detail: err.Error(), Dismissed: errors.Is(err, errDismissed), TimedOut: errors.Is(err, errTimeout)}
	}
	t.update(func() { t.progress.Outcome = &o })
	_ = t.awaitSaved(t.life) // a run that is halted must end all the same
}

// finish keeps the panes that someone may want to read: an agent's, and one that did not pass.
func (t *task) finish() {
	p, o := t.progress, t.progress.Outcome
	t.endJob(p.Check, false)
	// An agent that has failed and is idle may be asked what happened.
	if o.State != wire.ProgressFailed || o.TimedOut {
		t.endJob(p.Job, o.State != wire.ProgressCompleted || t.step.kind == typeAgent)
	}
	if o.State == wire.ProgressFailed && !o.Dismissed {
		t.showFailure(o.Detail)
	}
	t.update(func() {
		p.State, p.Detail, p.NeedsYou, p.EndedAt, p.Outcome = o.State, wire.OrNil(o.Detail), false, now(), nil
	})
}

// showFailure puts the step in the inbox. One that could not even start gets a pane for that.
func (t *task) showFailure(detail string) {
	p := t.progress
	if p.Job.AgentID == "" {
		_, _ = t.execute(t.life, t.pane(string(t.Request.Cwd)), func() (job.Order, error) { // the run's status has the failure anyway
			return job.Order{Title: detail, Argv: []wire.Bytes{"/bin/sh", "-c", "exit 1"}}, nil
		})
	}
	if pane := t.find(p.Job); pane != nil {
		pane.SetProblem(fmt.Sprintf("its step of run %d failed: %s", t.ID, detail))
	}
}

func (t *task) pane(dir string) pane {
	return pane{ref: &t.progress.Job, name: t.progress.Name, title: t.flow.Describe(t.progress.Name), dir: dir}
}

func (t *task) attempt(ctx context.Context) (err error) {
	if t.dir, err = t.directory(); err != nil {
		return err
	}
	p := t.pane(t.dir)
	p.opened = func(p Pane) { t.watching.Go(func() { t.watch(ctx, p) }) }
	var e exited
	prompt := ""
	switch {
	case t.step.kind == typeWorktree:
		e, err = t.execute(ctx, p, t.worktreeOrder)
	case t.step.kind == typeCommand:
		e, err = t.shell(ctx, p, t.step.command, "")
	case t.flow.oneShot(t.step):
		prompt, err = t.prompt()
		if err != nil {
			return err
		}
		e, err = t.execute(ctx, p, func() (job.Order, error) {
			a := t.flow.agentOf(t.step)
			argv, input, err := a.oneShotCommand(string(t.Request.Cwd), prompt)
			return job.Order{Title: a.cli.value + ": " + firstLine(prompt), Argv: wire.Convert[wire.Bytes](argv), Input: wire.Bytes(input)}, err
		})
	default:
		return t.converse(ctx, p)
	}
	output := string(e.Output)
	if t.step.kind == typeAgent {
		output = plainText(output)
	}
	switch {
	case e.V == 0 || !t.step.keepsOutput():
	case err == nil:
		err = t.keepOutput(output)
	default:
		_ = t.saveOutput(t.progress.Job, output) // it is only for the operator to read, and the step's own failure says more
	}
	if err != nil {
		return err
	}
	t.update(func() { t.progress.ExitCode = &e.Code })
	if e.Code != 0 && t.step.verify.kind != verifyExit && (t.step.kind != typeCommand || t.step.failOnError) {
		return e.failure()
	}
	return t.verify(withoutEcho(output, prompt), e)
}

// watch mirrors in the step what its pane needs of the operator.
func (t *task) watch(ctx context.Context, p Pane) {
	last := ""
	_, _ = t.await(ctx, p, forever, func(a *wire.Agent) bool { // it ends with the attempt
		need := ""
		switch {
		case a.Dialog != nil:
			need = strings.TrimSpace("it asks: " + a.Dialog.Question + " " + *cmp.Or(a.Dialog.Subject, new("")))
		case a.Stuck != nil:
			need = "it is stuck: " + a.Stuck.Evidence
		}
		// The evidence counts up, which is no news.
		if key, _, _ := strings.Cut(need, " is stuck: "); key != last {
			last = key
			t.update(func() { t.progress.Detail, t.progress.NeedsYou = wire.OrNil(need), need != "" })
		}
		return false
	})
}

// prompt is the task, and then what the agent should know besides.
func (t *task) prompt() (string, error) {
	a := t.flow.agentOf(t.step)
	work, workErr := t.fill(t.step.task)
	standing, standingErr := t.fill(a.task)
	role, roleErr := t.fill(a.role)
	if err := cmp.Or(workErr, standingErr, roleErr); err != nil {
		return "", err
	}
	parts := []string{strings.TrimSpace(work)}
	for _, extra := range [][2]string{
		{"", standing}, {"Your role: ", role}, {"An earlier attempt at this task failed: ", t.progress.Hint},
	} {
		if extra[1] != "" {
			parts = append(parts, extra[0]+extra[1])
		}
	}
	// Only a slash command that the file itself begins with is the operator's.
	own := strings.HasPrefix(strings.TrimSpace(t.step.task.value), "/")
	return kind.Prose(plainText(strings.Join(parts, "\n\n")), own), nil
}

// worktreeOrder has tiller itself make the step's worktree, so that its set-up shows in the pane.
func (t *task) worktreeOrder() (order job.Order, err error) {
	s := t.step
	branch, branchErr := t.fill(s.branch)
	base, baseErr := t.fill(s.baseBranch)
	if err := cmp.Or(branchErr, baseErr); err != nil {
		return order, err
	}
	req := worktree.Request{Dir: t.dir, Branch: branch, Existing: !s.createBranch}
	req.Base = base
	if s.path.line != 0 {
		if req.Path, err = t.path(s.path); err != nil {
			return order, err
		}
	}
	input, err := json.Marshal(req)
	return job.Order{Title: "worktree on " + req.Branch, Argv: []wire.Bytes{wire.Bytes(t.paths.Binary()), worktree.Verb}, Input: wire.Bytes(input)}, err
}
