package policy

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"tiller/config"
	"tiller/session"
	"tiller/session/audit"
	"tiller/session/internal/steer"
	"tiller/session/internal/store"
)

const (
	runTimeout = 5 * time.Minute
	// stagger parts the agents that continue, so that they do not hit the limit again together.
	stagger = 10 * time.Second
	// resetMargin allows for an agent's rounding of the time, and for clocks that differ.
	resetMargin = 2 * time.Second
	// minPatience is the least time that a policy's prompt may wait in the queue.
	minPatience = 30 * time.Second
)

// job is one step on one agent.
type job struct {
	engine              *Engine
	agent               *session.Agent
	step                config.Step
	actor               audit.Actor
	condition, evidence string
}

// run leaves every outcome in the audit log, so it returns none.
func (j job) run(ctx context.Context) {
	a := j.agent
	switch j.step.Do {
	case config.DoNotify:
		j.engine.opt.Notify(a, cmp.Or(j.step.Text, j.condition), j.evidence)
		a.Audit.Record(j.actor, j.step.Do, j.step.Text, "ok")
	case config.DoNudge:
		// An agent that is going round in circles would never come to its queue.
		j.prompt(j.step.Text, steer.Terms{Interrupt: a.Info().Stuck != nil})
	case config.DoInterrupt:
		_, _ = a.Driver.Interrupt(j.actor)
	case config.DoRestart:
		_ = a.Audit.Do(j.actor, j.step.Do, "", func() error {
			if err := a.CheckUnnamed("restart"); err != nil {
				return err
			}
			return a.Restart(false)
		})
	case config.DoRun:
		_ = a.Audit.Do(j.actor, j.step.Do, strings.Join(j.step.Command, " "), func() error { return j.command(ctx) })
	}
}

// prompt expires with the step's cooldown, after which its reason may be stale.
func (j job) prompt(text string, order steer.Terms) (steer.Ticket, bool) {
	order.Actor, order.AgentOnly = j.actor, true
	order.Expires = cmp.Or(order.NotBefore, time.Now()).Add(max(time.Duration(j.step.Cooldown), minPatience))
	ticket, err := j.agent.Queue.Enqueue(text, order)
	if err != nil {
		j.agent.Audit.Record(j.actor, "send", text, "failed: "+err.Error())
	}
	return ticket, err == nil
}

// command gives what came from the agent as variables, so none of it is ever run.
func (j job) command(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, runTimeout)
	defer cancel()
	info, paths := j.agent.Info(), j.engine.opt.Paths
	cmd := exec.CommandContext(ctx, j.step.Command[0], j.step.Command[1:]...)
	cmd.Dir, cmd.SysProcAttr = info.Dir(), &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.Env = append(os.Environ(), config.EnvWorkspace+"="+paths.ID(), config.EnvBinary+"="+paths.Binary(),
		"TILLER_NAMES="+info.Name, "TILLER_EVENT="+j.condition, "TILLER_EVIDENCE="+j.evidence)
	return cmd.Run()
}

// resume queues a prompt for when the agent's limit lifts.
func (e *Engine) resume(l store.Ladder, j job) store.Ladder {
	now := time.Now()
	at := now.Add(time.Duration(j.step.Cooldown))
	evidence, _ := j.agent.Term().Explain()
	if stated := evidence.ResetsAt; stated != nil {
		if reset, ok := LiftsAt(*stated, now); ok {
			at = reset
		}
	}
	if gap := at.Sub(e.resumeAt); gap < stagger && gap > -maxQueueing {
		at = e.resumeAt.Add(stagger)
	}
	e.resumeAt, l.ReadyAt = at, at.Add(time.Duration(j.step.Cooldown))
	if ticket, ok := j.prompt(cmp.Or(j.step.Text, "continue"), steer.Terms{NotBefore: at}); ok {
		l.Prompt = ticket.Receipt().ID
	}
	return l
}

// maxQueueing is how far back an agent's turn to continue may be put: further
// than this, the agents ahead of it wait for a different limit.
const maxQueueing = 15 * time.Minute
