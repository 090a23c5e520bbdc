package server

import (
	"cmp"
	"fmt"
	"time"

	"tiller/session"
	"tiller/session/audit"
	"tiller/session/internal/steer"
	"tiller/session/relay"
	"tiller/session/rights"
	"tiller/session/wire"
)

var handlers = map[wire.Type]handler{
	wire.TypeStatus:  quick((*conn).status).that(looks),
	wire.TypeMetrics: quick(measure).that(looks),
	wire.TypePing:    quick(func(*conn, none) (wire.Pong, error) { return wire.Pong{Now: time.Now().UTC()}, nil }).that(looks),
	wire.TypeLog: slow(func(c *conn, read wire.ReadLog) (wire.Interventions, error) {
		entries, err := audit.Read(c.server.paths.Audit())
		return wire.Interventions{Entries: audit.Select(entries, read.Names)}, err
	}).that(looks),
	wire.TypeStop:  slow(func(c *conn, _ none) (*none, error) { return nil, c.server.stop(false) }),
	wire.TypeSpawn: quick((*conn).spawn).that(acts),
	wire.TypeList: quick(func(c *conn, list wire.List) (wire.Agents, error) {
		agents, err := c.server.ws.Select(list)
		return wire.Agents{Agents: c.dress(agents...)}, err
	}).that(looks),
	wire.TypeWait: slow(func(c *conn, wait wire.Wait) (wire.Waited, error) {
		met, err := c.server.ws.Wait(c.ctx, wait)
		return wire.Waited{Agents: met}, err
	}).that(looks),
	wire.TypePulses: quick(func(c *conn, _ none) (wire.Pulses, error) {
		list := wire.Pulses{Pulses: []wire.Pulse{}}
		for _, a := range c.server.ws.Agents() {
			line, progress := a.Term().Pulse()
			list.Pulses = append(list.Pulses, wire.Pulse{ID: a.ID(), Line: line, Progress: progress})
		}
		return list, nil
	}).that(looks),

	wire.TypeRead: slow(onAgent(func(_ *conn, a *session.Agent, read wire.Read) (wire.Screen, error) {
		return a.Term().Read(read.History), nil
	})).that(looks),
	wire.TypeLastAnswer: slow(onAgent(func(_ *conn, a *session.Agent, _ wire.Target) (wire.LastAnswer, error) {
		return wire.LastAnswer{Text: a.Term().LastAnswer()}, nil
	})).that(looks),
	wire.TypeExplain: quick(onAgent(func(c *conn, a *session.Agent, _ wire.Target) (wire.Explanation, error) {
		c.server.ws.Tuning.Reload()
		return a.Explain(), nil
	})).that(looks),
	wire.TypeReport: quick(byRight(rights.Manage, func(_ *conn, a *session.Agent, report wire.Report) (*none, error) {
		return nil, a.Report(report)
	})).that(acts),
	wire.TypeInput: quick(byRight(rights.Keys, (*conn).input)).that(acts),

	wire.TypePrompt: inTurn(onAgent((*conn).prompt)).that(acts),
	wire.TypeMessage: quick(func(c *conn, m wire.Message) (wire.Sent, error) {
		return relay.Send(c.server.ws, c.by(), m, "")
	}).that(acts),
	wire.TypeQueue: quick(func(c *conn, _ none) (wire.Prompts, error) {
		return wire.Prompts{Prompts: c.server.ws.Prompts()}, nil
	}).that(looks),
	wire.TypeEditPrompt: slow(func(c *conn, edit wire.EditPrompt) (wire.Prompt, error) {
		return c.server.ws.EditPrompt(edit, c.by())
	}).that(acts),
	wire.TypeAnswer: slow(byRight(rights.Answer, func(c *conn, a *session.Agent, answer wire.Answer) (wire.Answered, error) {
		return a.Driver.Answer(answer, c.by())
	})).that(acts),
	wire.TypeInterrupt: slow(onAgent(func(c *conn, a *session.Agent, _ wire.Target) (wire.Interrupted, error) {
		return a.Driver.Interrupt(c.by())
	})).that(acts),

	wire.TypeReset: quick(audited("reset", rights.Manage, func(_ *conn, a *session.Agent, _ wire.Target) error { return a.Status.Named(a.Term().Reset()) })).that(acts),
	wire.TypeKill:  slow(audited("kill", rights.Manage, func(_ *conn, a *session.Agent, _ wire.Target) error { return a.Kill() })).that(acts),
	wire.TypeRestart: slow(audited("restart", rights.Manage, func(_ *conn, a *session.Agent, r wire.Restart) error {
		return a.Restart(r.Fresh)
	})).that(acts),
	wire.TypeRelease: slow(audited("rm", rights.Manage, func(_ *conn, a *session.Agent, _ wire.Target) error {
		return a.Remove()
	})).that(acts),
	wire.TypeRename: quick(audited("rename", rights.Manage, func(c *conn, a *session.Agent, r wire.Rename) error {
		return c.server.ws.Rename(a, r.To)
	})).that(acts),
	// An agent must not be able to hide its own alert.
	wire.TypeAck: quick(audited("ack", rights.Oversee, func(_ *conn, a *session.Agent, ack wire.Ack) error {
		a.Ack(time.Duration(ack.ForMS) * time.Millisecond)
		return nil
	})).that(acts),
	wire.TypeMute: quick(byRight(rights.Oversee, func(c *conn, a *session.Agent, mute wire.Mute) (*wire.Agent, error) {
		a.Status.SetMuted(!mute.Off)
		a.Audit.Record(c.by(), map[bool]string{false: "mute", true: "unmute"}[mute.Off], "", "ok")
		return a.Info(), nil
	})).that(acts),
	wire.TypeJoin: quick(byRight(rights.Manage, func(_ *conn, a *session.Agent, ch wire.Channels) (*none, error) {
		return nil, a.Status.SetChannels(ch.Channels, true)
	})).that(acts),
	wire.TypeLeave: quick(byRight(rights.Manage, func(_ *conn, a *session.Agent, ch wire.Channels) (*none, error) {
		return nil, a.Status.SetChannels(ch.Channels, false)
	})).that(acts),
	wire.TypeResize: quick(byRight(rights.Manage, (*conn).resize)).that(looks),

	wire.TypeDormant: slow(func(c *conn, _ none) (wire.Resumables, error) {
		return wire.Resumables{Agents: c.server.ws.Resumables()}, nil
	}).that(looks),
	wire.TypeResume: slow(func(c *conn, resume wire.Resume) (wire.Resumed, error) {
		resume.Environ = c.environ(resume.Environ)
		revivals, err := c.server.ws.Resume(resume, c.by())
		return wire.Resumed{Agents: revivals}, err
	}),
	wire.TypeTimeline: slow(func(c *conn, t wire.Target) (wire.Timeline, error) { return c.server.ws.Recordings.Timeline(t) }).that(looks),
	wire.TypeRewind:   slow(func(c *conn, r wire.Rewind) (wire.Moment, error) { return c.server.ws.Recordings.Moment(r) }).that(looks),
	wire.TypePage:     slow(func(c *conn, r wire.ReadPage) (wire.Page, error) { return c.server.ws.Recordings.Page(r) }).that(looks),
	wire.TypeSearch:   slow(func(c *conn, s wire.Search) (wire.Matches, error) { return c.server.ws.Recordings.Search(c.ctx, s) }).that(looks),

	wire.TypeSubscribe:   gated(quick((*conn).subscribe)).that(looks),
	wire.TypeUnsubscribe: gated(quick((*conn).unsubscribe)).that(looks),
	wire.TypeDefaults:    quick((*conn).setDefaults).that(looks),
	wire.TypeShutdown:    quick((*conn).shutdown).that(looks),
	wire.TypeAttach:      quick((*conn).attach).that(looks),
	wire.TypeShowView: quick(func(c *conn, view wire.View) (*none, error) {
		if c.console == nil {
			return nil, badRequest("send %q before %q", wire.TypeAttach, wire.TypeShowView)
		}
		c.console.show(view)
		return nil, nil
	}).that(looks),
}

func (c *conn) spawn(spawn wire.Spawn) (*wire.Agent, error) {
	spec, by := spawn.Agent, c.by()
	if by.Confined { // a variable can make any program run any other
		spec.Environ, spec.Env = nil, nil
	}
	spec.Environ, spec.Cwd, spec.Prompt = c.environ(spec.Environ), c.directory(string(spec.Cwd)), cmp.Or(spec.Prompt, spawn.InitialTask)
	a, err := c.server.ws.Spawn(by, spec)
	if err != nil {
		return nil, err
	}
	c.spawned = append(c.spawned, a.ID())
	return &c.dress(*a.Info())[0], nil
}

// resize is the one change that a read-only console can ask for.
func (c *conn) resize(a *session.Agent, r wire.Resize) (*wire.Agent, error) {
	if c.defaults.ReadOnly && c.console == nil {
		return nil, errReadOnly
	}
	if err := session.CheckSize(r.Cols, r.Rows); err != nil {
		return nil, err
	}
	a.Term().Resize(r.Cols, r.Rows)
	return a.Info(), nil
}

// input logs a script's keys, but not what they were: it may be a password.
func (c *conn) input(a *session.Agent, in wire.SendInput) (*none, error) {
	if !in.Expires.IsZero() && time.Now().After(in.Expires) {
		return nil, &wire.Error{Code: wire.CodeRefused, Message: "that was too long on its way, and was not typed"}
	}
	if c.console == nil {
		return nil, a.Audit.Do(c.by(), "keys", "", func() error { return a.Status.Named(a.Term().Send(in)) })
	}
	c.console.claim(a)
	return nil, a.Status.Named(a.Term().Send(in))
}

func (c *conn) prompt(a *session.Agent, p wire.SendPrompt) (func() (wire.Prompt, error), error) {
	if p.Until != "" && p.Until != wire.UntilDelivered && p.Until != wire.UntilDone {
		return nil, badRequest("cannot wait for %.80q; wait for %q or %q", p.Until, wire.UntilDelivered, wire.UntilDone)
	}
	order := steer.Terms{Actor: c.by(), Awaited: p.Until != "", Interrupt: p.Interrupt, Priority: p.Priority, Key: p.Key, Again: p.Again, NoShell: p.NoShell}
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
			return receipt, &wire.Error{Code: wire.CodeRefused, Message: fmt.Sprintf("prompt %d for %s is still queued, and waits for %s", receipt.ID, receipt.Name, *receipt.Reason)}
		}
		return receipt, nil
	}, err
}
