package server

import (
	"cmp"
	"fmt"
	"time"

	"tiller/detect"
	"tiller/session"
	"tiller/session/audit"
	"tiller/session/internal/steer"
	"tiller/session/internal/term"
	"tiller/session/relay"
	"tiller/session/rights"
	"tiller/session/wire"
)

var agentHandlers = []handler{
	quick(wire.Request[wire.None, status](wire.ReqStatus), (*conn).status), // with more fields for Agent Relay's clients
	quick(wire.ReqMetrics, measure),
	quick(wire.ReqPing, func(*conn, wire.None) (wire.Pong, error) { return wire.Pong{Now: time.Now().UTC()}, nil }),
	slow(wire.ReqLog, func(c *conn, read wire.ReadLog) (wire.Interventions, error) {
		entries, err := audit.Read(c.server.paths.Audit())
		return wire.Interventions{Entries: audit.Select(entries, read.Names)}, err
	}),
	slow(wire.ReqStop, func(c *conn, _ wire.None) (*wire.None, error) { return nil, c.server.stop(false) }),
	quick(wire.ReqSpawn, (*conn).spawn),
	slow(wire.ReqPlace, (*conn).place),
	replying(wire.ReqList, (*conn).list),
	slow(wire.ReqWait, func(c *conn, wait wire.Wait) (wire.Waited, error) {
		met, err := session.Wait(c.ctx, c.server.ws.Roster, wait)
		return wire.Waited{Agents: met}, err
	}),
	quick(wire.ReqPulses, func(c *conn, _ wire.None) (wire.Pulses, error) {
		list := wire.Pulses{Pulses: []wire.Pulse{}}
		for _, a := range c.server.ws.Agents() {
			line, progress := a.Term().Pulse()
			list.Pulses = append(list.Pulses, wire.Pulse{ID: a.ID(), Line: line, Progress: progress})
		}
		return list, nil
	}),

	slow(wire.ReqRead, onAgent(func(_ *conn, a *session.Agent, read wire.Read) (wire.Screen, error) {
		return a.Term().Read(read.History), nil
	})),
	slow(wire.ReqLastAnswer, onAgent(func(c *conn, a *session.Agent, _ wire.Target) (wire.LastAnswer, error) {
		return a.Follower.LastAnswer(c.ctx), nil
	})),
	slow(wire.ReqExplain, onAgent(func(c *conn, a *session.Agent, _ wire.Target) (wire.Explanation, error) {
		c.server.ws.Tuning.Reload()
		return explain(a, c.server.ws.Tuning), nil
	})),
	quick(wire.ReqReport, byRight(rights.Manage, func(_ *conn, a *session.Agent, report wire.Report) (*wire.None, error) {
		return nil, takeReport(a, report)
	})),
	replying(wire.ReqInput, typeInput),

	// A prompt takes its place in the queue at once, and is slow only to finish.
	replying(wire.ReqPrompt, func(c *conn, p wire.SendPrompt, reply func(wire.Prompt, error)) {
		finish, err := onAgent((*conn).prompt)(c, p)
		if err != nil {
			reply(wire.Prompt{}, err)
			return
		}
		c.aside(func() { reply(finish()) })
	}),
	quick(wire.ReqMessage, func(c *conn, m wire.Message) (wire.Sent, error) {
		return relay.Send(c.server.ws, c.by(), m, "")
	}),
	quick(wire.ReqQueue, func(c *conn, _ wire.None) (wire.Prompts, error) {
		return wire.Prompts{Prompts: c.server.ws.Prompts()}, nil
	}),
	slow(wire.ReqEditPrompt, func(c *conn, edit wire.EditPrompt) (wire.Prompt, error) {
		return c.server.ws.EditPrompt(edit, c.by())
	}),
	slow(wire.ReqAnswer, byRight(rights.Answer, func(c *conn, a *session.Agent, answer wire.Answer) (wire.Answered, error) {
		return a.Driver.Answer(answer, c.by())
	})),
	slow(wire.ReqInterrupt, onAgent(func(c *conn, a *session.Agent, _ wire.Target) (wire.Interrupted, error) {
		return a.Driver.Interrupt(c.by())
	})),

	quick(wire.ReqReset, audited("reset", rights.Manage, func(_ *conn, a *session.Agent, _ wire.Target) error { return a.Status.Named(a.Term().Reset()) })),
	slow(wire.ReqKill, audited("kill", rights.Manage, func(_ *conn, a *session.Agent, _ wire.Target) error { return a.Kill() })),
	slow(wire.ReqRestart, audited("restart", rights.Manage, func(_ *conn, a *session.Agent, r wire.Restart) error {
		if r.Swept {
			if err := a.CheckUnnamed("restart"); err != nil {
				return err
			}
		}
		return a.Restart(r.Fresh)
	})),
	slow(wire.ReqClose, audited("rm", rights.Manage, func(c *conn, a *session.Agent, r wire.Close) error {
		if c.by().Agent != "" { // what the operator runs is not an agent's to end, nor to wait for
			return a.Remove()
		}
		if !r.EndShell {
			if err := session.ShellsOf(c.server.ws.Roster, a, false).CheckIdle(c.by()); err != nil {
				return fmt.Errorf("%s was not removed: %w", a.Info().Name, err)
			}
		}
		return a.Close(c.by(), r.EndShell)
	})),
	quick(wire.ReqRename, audited("rename", rights.Manage, func(c *conn, a *session.Agent, r wire.Rename) error {
		return c.server.ws.Register.Rename(a, r.To)
	})),
	// An agent must not be able to hide its own alert.
	quick(wire.ReqAck, audited("ack", rights.Oversee, func(_ *conn, a *session.Agent, ack wire.Ack) error {
		acknowledge(a, time.Duration(ack.ForMS)*time.Millisecond)
		return nil
	})),
	quick(wire.ReqMute, byRight(rights.Oversee, func(c *conn, a *session.Agent, mute wire.Mute) (wire.Agent, error) {
		a.Status.SetMuted(!mute.Off)
		a.Audit.Record(c.by(), map[bool]string{false: "mute", true: "unmute"}[mute.Off], "", "ok")
		return *a.Info(), nil
	})),
	quick(wire.ReqJoin, byRight(rights.Manage, func(_ *conn, a *session.Agent, ch wire.Channels) (*wire.None, error) {
		return nil, a.Status.SetChannels(ch.Channels, true)
	})),
	quick(wire.ReqLeave, byRight(rights.Manage, func(_ *conn, a *session.Agent, ch wire.Channels) (*wire.None, error) {
		return nil, a.Status.SetChannels(ch.Channels, false)
	})),
	quick(wire.ReqResize, byRight(rights.Manage, (*conn).resize)),

	slow(wire.ReqDormant, func(c *conn, _ wire.None) (wire.Resumables, error) {
		return wire.Resumables{Agents: c.server.ws.Register.Resumables()}, nil
	}),
	slow(wire.ReqResume, func(c *conn, resume wire.Resume) (wire.Resumed, error) {
		resume.Environ = c.environ(resume.Environ)
		revivals, err := c.server.ws.Resume(resume, c.by())
		if err == nil && !resume.Forget {
			c.server.backlog.Resume(resume.Environ)
		}
		c.server.backlog.Refresh()
		return wire.Resumed{Agents: revivals}, err
	}),
	slow(wire.ReqTimeline, func(c *conn, t wire.Target) (wire.Timeline, error) { return c.server.ws.Recordings.Timeline(t) }),
	slow(wire.ReqRewind, func(c *conn, r wire.Rewind) (wire.Moment, error) { return c.server.ws.Recordings.Moment(r) }),
	slow(wire.ReqPage, func(c *conn, r wire.ReadPage) (wire.Page, error) { return c.server.ws.Recordings.Page(r) }),
	slow(wire.ReqSearch, func(c *conn, s wire.Search) (wire.Matches, error) { return c.server.ws.Recordings.Search(c.ctx, s) }),

	gated(quick(wire.ReqSubscribe, (*conn).subscribe)),
	gated(quick(wire.ReqUnsubscribe, (*conn).unsubscribe)),
	quick(wire.ReqDefaults, (*conn).setDefaults),
	quick(wire.ReqShutdown, (*conn).shutdown),
	quick(wire.ReqAttach, (*conn).attach),
	quick(wire.ReqShowView, func(c *conn, view wire.View) (*wire.None, error) {
		if c.console == nil {
			return nil, badRequest("send %q before %q", wire.TypeAttach, wire.TypeShowView)
		}
		problem := view.Own.Check()
		if problem != nil {
			view.Own = nil
		}
		c.console.show(view)
		if problem != nil {
			return nil, badRequest("the layout was not kept: %v", problem)
		}
		return nil, nil
	}),
}

// complete gives a spec the connection's directory and variables.
func (c *conn) complete(spec wire.Spec) wire.Spec {
	if c.by().Confined { // a variable can make any program run any other
		spec.Environ, spec.Env = nil, nil
	}
	spec.Beside, spec.Popup, spec.Transient = "", nil, false
	spec.Environ, spec.Cwd = c.environ(spec.Environ), c.directory(string(spec.Cwd))
	return spec
}

func (c *conn) spawn(spawn wire.Spawn) (wire.Agent, error) {
	spec := c.complete(spawn.Agent)
	spec.Prompt = cmp.Or(spec.Prompt, spawn.InitialTask)
	a, err := c.server.ws.Spawn(c.by(), spec)
	if err != nil {
		return wire.Agent{}, err
	}
	c.spawned = append(c.spawned, a.ID())
	return c.dress(*a.Info())[0], nil
}

// resize is the one change that a read-only console can ask for.
func (c *conn) resize(a *session.Agent, r wire.Resize) (wire.Agent, error) {
	if c.defaults.ReadOnly && c.console == nil {
		return wire.Agent{}, errReadOnly
	}
	if err := session.CheckSize(r.Cols, r.Rows); err != nil {
		return wire.Agent{}, err
	}
	a.Term().Resize(r.Cols, r.Rows)
	return *a.Info(), nil
}

// input logs a script's keys, but not what they were: it may be a password.
// typeInput answers a console a little later, so that the echo does not wait behind the reply.
func typeInput(c *conn, in wire.SendInput, reply func(*wire.None, error)) {
	_, err := byRight(rights.Keys, (*conn).input)(c, in)
	if err != nil || c.console == nil {
		reply(nil, err)
		return
	}
	time.AfterFunc(term.EchoTime, func() { reply(nil, nil) })
}

func (c *conn) input(a *session.Agent, in wire.SendInput) (*wire.None, error) {
	if !in.Expires.IsZero() && time.Now().After(in.Expires) {
		return nil, &wire.Error{Code: wire.CodeRefused, Message: "that was too long on its way, and was not typed"}
	}
	// Raw keys can end an agent, and go on at its shell.
	if err := a.Driver.NoteTypist(c.by(), detect.RoleShell); err != nil {
		return nil, err
	}
	c.server.review.Typed(a, in)
	if c.console == nil {
		return nil, a.Audit.Do(c.by(), "keys", "", func() error { return a.Status.Named(a.Term().Send(in)) })
	}
	c.console.claim(a)
	return nil, a.Status.Named(a.Term().Send(in))
}

func (c *conn) prompt(a *session.Agent, p wire.SendPrompt) (func() (wire.Prompt, error), error) {
	if err := steer.CheckUntil(p.Until); err != nil {
		return nil, err
	}
	order := steer.Terms{Actor: c.by(), Awaited: p.Until != "", Interrupt: p.Interrupt, Priority: p.Priority, Key: p.Key, Again: p.Again, NoShell: p.NoShell, AgentOnly: p.AgentOnly}
	order.Expires = p.Expires
	if p.Expires.IsZero() && p.TimeoutMS > 0 {
		order.Expires = time.Now().Add(time.Duration(p.TimeoutMS) * time.Millisecond)
	}
	ticket, err := a.Queue.Place(p.Text, order)
	return func() (wire.Prompt, error) {
		if err := ticket.Keep(); err != nil {
			return wire.Prompt{}, err
		}
		receipt := ticket.Await(c.ctx, p.Until)
		if p.Until != "" && receipt.Status == wire.Queued && receipt.Reason != nil { // the wait was cut short
			return receipt, wire.Errorf(wire.CodeRefused, "prompt %d for %s is still queued, and waits for %s", receipt.ID, receipt.Name, *receipt.Reason)
		}
		return receipt, nil
	}, err
}
