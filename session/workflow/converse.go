package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"tiller/session/wire"
)

// steadyRest is how long an agent must look idle when no prompt's turn vouches
// for it: it also looks so for a moment after a prompt, and after a dialog.
const steadyRest = 2 * time.Second

// converse gives an interactive agent its task, and returns once it has stopped
// and its work is verified, or it has been given up on.
func (t *task) converse(ctx context.Context, spec pane) error {
	pane, err := t.open(ctx, spec, func() ([]string, error) {
		return t.flow.agentOf(t.step).interactiveCommand(string(t.Request.Cwd)), nil
	})
	if err != nil {
		return err
	}
	p, prompt := t.progress, t.prompt()
	// After a crash between queueing and saving, only the agent can tell whether it has the prompt.
	info := pane.Info()
	send := p.Prompt == "" || p.Prompt == promptQueueing && info.Queued == 0 && (info.State == wire.Starting || info.State == wire.Idle)
	for {
		if err := t.turn(ctx, pane, prompt, send); err != nil {
			return err
		}
		err := t.judge(pane, prompt)
		if _, ok := errors.AsType[*unverified](err); !ok || hasExited(pane.Info()) {
			return err
		}
		if send, err = t.linger(ctx, pane, err); err != nil {
			return err
		}
		if send {
			prompt = fmt.Sprintf("You have stopped, but the task is not complete: %s. Please finish it.", p.Hint)
		}
	}
}

// turn sends a prompt if asked to, and waits until the agent has exited or come to rest.
func (t *task) turn(ctx context.Context, pane Pane, prompt string, send bool) error {
	if send {
		t.update(func() { t.progress.Prompt = cmp.Or(t.progress.Prompt, promptQueueing) })
		await, err := pane.Prompt(prompt)
		if err != nil {
			return err
		}
		t.update(func() { t.progress.Prompt = promptQueued })
		switch receipt := await(ctx); {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case pane.EndedOnPurpose():
			return errDismissed
		case receipt.Status != wire.Delivered && receipt.Status != wire.Uncertain:
			return fmt.Errorf("its prompt was not delivered (%s): %.200s", *cmp.Or(receipt.Reason, new(string(receipt.Status))), pane.LastLine())
		case receipt.Turn != nil && *receipt.Turn == string(wire.Done):
			return nil
		}
	}
	failed := false // it has stopped on an error, which dismissing the alert does not mend
	over := func(a *wire.Agent) bool {
		failed = a.Stuck != nil || failed && a.State != wire.Working
		return hasExited(a) || !failed && a.Queued == 0 && (a.State == wire.Idle || a.State == wire.Done)
	}
	for {
		if _, err := t.await(ctx, pane, forever, over); err != nil || hasExited(pane.Info()) {
			return err
		}
		if moved, err := t.await(ctx, pane, steadyRest, func(a *wire.Agent) bool { return !over(a) }); !moved {
			return err
		}
	}
}

// judge adds the last answer to the step's output, and verifies that: the answer to a nudge may be only a word.
func (t *task) judge(pane Pane, prompt string) error {
	output := t.output(t.progress.Name)
	if answer := withoutEcho(pane.LastAnswer(), prompt); !strings.HasSuffix(output, answer) {
		output = strings.TrimPrefix(output+"\n\n"+answer, "\n\n")
	}
	if err := t.saveOutput(t.progress.Job, output); err != nil {
		return err
	}
	var e exited
	switch info := pane.Info(); {
	case !hasExited(info):
	case pane.EndedOnPurpose():
		return errDismissed
	case info.ExitCode == nil:
		return fmt.Errorf("the agent was ended by %s", *cmp.Or(info.Signal, new("something unknown")))
	default:
		e.Code, e.lastLine = *info.ExitCode, pane.LastLine()
		t.update(func() { t.progress.ExitCode = info.ExitCode })
	}
	if e.Code != 0 && t.step.verify.kind != verifyExit {
		return e.failure()
	}
	return t.verify(output, e)
}

// linger waits for an agent that has stopped short to go on, by itself or because
// the operator has spoken to it. If it does not, it is nudged or given up on.
func (t *task) linger(ctx context.Context, pane Pane, short error) (nudge bool, err error) {
	p, n, patience := t.progress, t.flow.nudge, t.flow.grace
	detail, escalate := short.Error(), false
	if n != nil {
		if nudge = p.Nudges < n.most; nudge {
			patience, detail = n.after, fmt.Sprintf("%v; nudging it in %v", short, n.after)
		} else {
			patience, detail, escalate = n.escalateAfter, fmt.Sprintf("%v; prompt %s within %v, or the attempt fails", short, pane.Info().Name, n.escalateAfter), true
			pane.Notify("step "+p.Name+" of "+t.flow.Name+" has stopped short", detail)
		}
	}
	t.update(func() { p.Detail, p.NeedsYou = &detail, escalate })
	since := pane.Info().StateSince
	moved, err := t.await(ctx, pane, patience, func(a *wire.Agent) bool {
		return a.Queued > 0 || a.State != wire.Idle && a.State != wire.Done && !a.StateSince.Equal(since)
	})
	if err == nil && !moved && !nudge {
		err = short
	}
	nudge = nudge && !moved
	t.update(func() {
		if p.Detail == &detail {
			p.Detail, p.NeedsYou = nil, false
		}
		if nudge {
			p.Nudges, p.Hint = p.Nudges+1, hintOf(short)
		}
	})
	return nudge, err
}
