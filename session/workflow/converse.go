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

const (
	// steadyRest is how long an agent must look idle when no prompt's turn vouches
	// for it: it also looks so for a moment after a prompt, and after a dialog.
	steadyRest = 2 * time.Second
	// doubtTime is how long an agent that may not have got its task has to show that it did.
	doubtTime = 4 * time.Second
)

var errNotTaken = errors.New("the agent did not take its prompt")

// converse gives an interactive agent its task, and returns once it has stopped
// and its work is verified, or it has been given up on.
func (t *task) converse(ctx context.Context, spec pane) error {
	spec.title = "" // it is the agent's own command
	work, err := t.prompt()
	if err != nil {
		return err
	}
	pane, err := t.open(ctx, spec, func() ([]string, error) {
		return t.flow.agentOf(t.step).interactiveCommand(string(t.Request.Cwd)), nil
	})
	for p := t.progress; err == nil; {
		prompt := work
		if p.Nudges > 0 {
			prompt = fmt.Sprintf("You have stopped, but the task is not complete: %s. Please finish it.", p.Hint)
		}
		done := false
		if p.Given <= p.Nudges {
			done, err = t.give(ctx, pane, prompt)
		}
		if err == nil && !done {
			err = t.awaitRest(ctx, pane)
		}
		if err != nil || pane.Restarted() {
			return cmp.Or(err, errDismissed)
		}
		err = t.judge(pane, prompt)
		if _, ok := errors.AsType[*unverified](err); !ok || hasExited(pane.Info()) {
			return err
		}
		err = t.linger(ctx, pane, err)
	}
	return err
}

// give queues a prompt, and reports whether its turn has then run to a clean end.
// By its key, a prompt that the last server queued is not queued again.
func (t *task) give(ctx context.Context, pane Pane, prompt string) (done bool, err error) {
	p := t.progress
	if err := t.awaitSaved(ctx); err != nil {
		return false, err
	}
	ticket, err := pane.Prompt(fmt.Sprintf("workflow %d", p.Nudges), prompt)
	if err != nil {
		return false, err
	}
	switch receipt := ticket.Await(ctx, wire.UntilDelivered); {
	case ctx.Err() != nil:
		return false, context.Cause(ctx)
	case pane.EndedOnPurpose():
		return false, errDismissed
	case receipt.Status == wire.Uncertain && p.Nudges == 0:
		// Were it only in the composer, the agent's rest would pass for the end of the work.
		if took, err := t.await(ctx, pane, doubtTime, func(a *wire.Agent) bool { return a.State != wire.Idle && a.State != wire.Unknown }); !took {
			return false, cmp.Or(err, errNotTaken)
		}
	case receipt.Status != wire.Delivered && receipt.Status != wire.Uncertain:
		return false, fmt.Errorf("its prompt was not delivered (%s): %.200s", *cmp.Or(receipt.Reason, new(string(receipt.Status))), pane.LastLine())
	}
	t.update(func() { p.Given = p.Nudges + 1 })
	receipt := ticket.Await(ctx, wire.UntilDone)
	return receipt.Turn != nil && *receipt.Turn == string(wire.Done), context.Cause(ctx)
}

// awaitRest waits until the agent has exited or come to rest.
func (t *task) awaitRest(ctx context.Context, pane Pane) error {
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
	output, err := t.outputSoFar(t.progress.Name)
	if err != nil {
		return err
	}
	if answer := withoutEcho(pane.LastAnswer(), prompt); !strings.HasSuffix(output, answer) {
		output = strings.TrimPrefix(output+"\n\n"+answer, "\n\n")
	}
	if err := t.keepOutput(output); err != nil {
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
func (t *task) linger(ctx context.Context, pane Pane, short error) error {
	p, n, patience := t.progress, t.flow.nudge, t.flow.grace
	detail, nudge := short.Error(), n != nil && p.Nudges < n.most
	if nudge {
		patience, detail = n.after, fmt.Sprintf("%v; nudging it in %s", short, brief(n.after))
	} else if n != nil {
		patience, detail = n.escalateAfter, fmt.Sprintf("%v; send it a prompt within %s, or the attempt fails", short, brief(n.escalateAfter))
		pane.SetProblem(detail)
		defer pane.SetProblem("")
	}
	t.update(func() { p.Detail, p.NeedsYou, p.Check = &detail, n != nil && !nudge, jobRef{} })
	since := pane.Info().StateSince
	moved, err := t.await(ctx, pane, patience, func(a *wire.Agent) bool {
		return a.Queued > 0 || a.State != wire.Idle && a.State != wire.Done && !a.StateSince.Equal(since)
	})
	t.update(func() {
		if p.Detail == &detail {
			p.Detail, p.NeedsYou = nil, false
		}
		if nudge && !moved && err == nil {
			p.Nudges, p.Hint = p.Nudges+1, hintOf(short)
		}
	})
	if moved || nudge {
		return err
	}
	return cmp.Or(err, short)
}

// brief writes 2m for 2m0s.
func brief(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}
