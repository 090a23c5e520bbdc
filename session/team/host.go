package team

import (
	"context"
	"errors"
	"log/slog"
	"strconv"
	"strings"

	"tiller/session"
	"tiller/session/audit"
	"tiller/session/internal/steer"
	"tiller/session/wire"
	"tiller/session/workflow"
)

// host is the workspace as a workflow.Host.
type host struct{ *Team }

func (h host) Start(spec wire.Spec) (workflow.Pane, error) {
	for base, n := spec.Name, 2; ; n++ {
		a, err := h.ws.Spawn(audit.Actor{By: "script"}, spec)
		if refused, ok := errors.AsType[*wire.Error](err); !ok || refused.Code != wire.CodeExists {
			return pane{a, h.Team}, err
		}
		spec.Name = base + "-" + strconv.Itoa(n)
	}
}

func (h host) Find(id, tag string) workflow.Pane {
	for _, a := range h.ws.Agents() {
		if job := a.Spec().Job; a.ID() == id || id == "" && job != nil && job.Tag == tag {
			return pane{a, h.Team}
		}
	}
	return nil
}

func (h host) Follow(wake chan<- struct{}) (stop func()) { return h.ws.Follow(wake) }

func (h host) Changed(run wire.Run, step *wire.Step) {
	if step == nil {
		h.ws.Events.Publish(wire.Event{Kind: wire.KindRun, RunID: run.ID, Run: &run})
	} else {
		h.ws.Events.Publish(wire.Event{Kind: wire.KindStep, RunID: run.ID, Step: step})
	}
}

// pane is an agent as a workflow.Pane.
type pane struct {
	*session.Agent
	team *Team
}

func (p pane) actor() audit.Actor {
	return audit.Actor{By: "workflow " + p.Spec().Project, Why: "it is one of its steps"}
}

func (p pane) Prompt(key, text string) (workflow.Ticket, error) {
	return p.Queue.Enqueue(text, steer.Terms{Actor: p.actor(), Key: key, NoShell: true, Awaited: true})
}

func (p pane) LastAnswer() string   { return p.Follower.LastAnswer(context.Background()).Text }
func (p pane) EndedOnPurpose() bool { return p.Status.Life().Ended }

// LastLine finds the row that the wall shows, and the rest of its line if that has wrapped.
func (p pane) LastLine() string {
	last, _ := p.Term().Pulse()
	whole, line := last, ""
	for _, row := range p.Term().Read(false).Lines {
		if line += row.Text(); row.Wrapped {
			continue
		}
		if line != row.Text() && last != "" && strings.Contains(row.Text(), last) {
			whole = strings.TrimSpace(line)
		}
		line = ""
	}
	return whole
}

func (p pane) End(keep bool) {
	var err error
	if !keep {
		err = p.Remove()
	} else if p.Info().State != wire.Exited {
		err = p.Audit.Do(p.actor(), "kill", "", p.Kill)
	}
	if err != nil {
		slog.Warn("ending the pane of a step", "agent", p.ID(), "error", err)
	}
}
