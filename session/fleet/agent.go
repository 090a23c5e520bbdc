package fleet

import (
	"context"
	"fmt"
	"time"

	"tiller/config"
	"tiller/session/client"
	"tiller/session/wire"
)

// The methods in this file are the client's of the same names, for an agent on any host.

// Read is routed to the agent's host.
func (f *Fleet) Read(ctx context.Context, r wire.Read) (wire.Screen, error) {
	return route(ctx, f, &r, &r.Target, (*client.Client).Read, nil)
}

// LastAnswer is routed to the agent's host.
func (f *Fleet) LastAnswer(ctx context.Context, r wire.Target) (string, error) {
	return route(ctx, f, &r, &r, (*client.Client).LastAnswer, nil)
}

// Explain is routed to the agent's host.
func (f *Fleet) Explain(ctx context.Context, r wire.Target) (wire.Explanation, error) {
	return route(ctx, f, &r, &r, (*client.Client).Explain, func(m *member, e *wire.Explanation) { m.qualifyAgent(&e.Agent) })
}

// Ack is routed to the agent's host.
func (f *Fleet) Ack(ctx context.Context, r wire.Ack) (wire.Agent, error) {
	return route(ctx, f, &r, &r.Target, (*client.Client).Ack, (*member).qualifyAgent)
}

// Mute is routed to the agent's host.
func (f *Fleet) Mute(ctx context.Context, r wire.Mute) (wire.Agent, error) {
	return route(ctx, f, &r, &r.Target, (*client.Client).Mute, (*member).qualifyAgent)
}

// Reset is routed to the agent's host.
func (f *Fleet) Reset(ctx context.Context, r wire.Target) (wire.Agent, error) {
	return route(ctx, f, &r, &r, (*client.Client).Reset, (*member).qualifyAgent)
}

// Kill is routed to the agent's host.
func (f *Fleet) Kill(ctx context.Context, r wire.Target) (wire.Agent, error) {
	return route(ctx, f, &r, &r, (*client.Client).Kill, (*member).qualifyAgent)
}

// Release is routed to the agent's host.
func (f *Fleet) Release(ctx context.Context, r wire.Target) (wire.Agent, error) {
	return route(ctx, f, &r, &r, (*client.Client).Release, (*member).qualifyAgent)
}

// Restart is routed to the agent's host.
func (f *Fleet) Restart(ctx context.Context, r wire.Restart) (wire.Agent, error) {
	return route(ctx, f, &r, &r.Target, (*client.Client).Restart, (*member).qualifyAgent)
}

// Resize is routed to the agent's host.
func (f *Fleet) Resize(ctx context.Context, r wire.Resize) (wire.Agent, error) {
	return route(ctx, f, &r, &r.Target, (*client.Client).Resize, (*member).qualifyAgent)
}

// Prompt is routed to the agent's host.
func (f *Fleet) Prompt(ctx context.Context, r wire.SendPrompt) (wire.Prompt, error) {
	return route(ctx, f, &r, &r.Target, (*client.Client).Prompt, (*member).qualifyPrompt)
}

// Answer is routed to the agent's host.
func (f *Fleet) Answer(ctx context.Context, r wire.Answer) (wire.Answered, error) {
	return route(ctx, f, &r, &r.Target, (*client.Client).Answer, func(m *member, a *wire.Answered) { m.qualifyAll(&a.Name) })
}

// Interrupt is routed to the agent's host.
func (f *Fleet) Interrupt(ctx context.Context, r wire.Target) (wire.Interrupted, error) {
	return route(ctx, f, &r, &r, (*client.Client).Interrupt, func(m *member, i *wire.Interrupted) { m.qualifyAll(&i.Name) })
}

// Diff is routed to the agent's host.
func (f *Fleet) Diff(ctx context.Context, r wire.Target) (wire.Diff, error) {
	return route(ctx, f, &r, &r, (*client.Client).Diff, nil)
}

// Patch is routed to the agent's host.
func (f *Fleet) Patch(ctx context.Context, r wire.Target) (wire.Diff, error) {
	return route(ctx, f, &r, &r, (*client.Client).Patch, nil)
}

// Timeline is routed to the agent's host.
func (f *Fleet) Timeline(ctx context.Context, r wire.Target) (wire.Timeline, error) {
	return route(ctx, f, &r, &r, (*client.Client).Timeline, func(m *member, t *wire.Timeline) { m.qualifyAll(&t.ID, &t.Name) })
}

// Rewind is routed to the agent's host.
func (f *Fleet) Rewind(ctx context.Context, r wire.Rewind) (wire.Moment, error) {
	return route(ctx, f, &r, &r.Target, (*client.Client).Rewind, nil)
}

// ReadPage is routed to the agent's host.
func (f *Fleet) ReadPage(ctx context.Context, r wire.ReadPage) (wire.Page, error) {
	return route(ctx, f, &r, &r.Target, (*client.Client).ReadPage, nil)
}

// Rename takes the new name with or without the agent's host.
func (f *Fleet) Rename(ctx context.Context, r wire.Rename) (wire.Agent, error) {
	if host := HostOf(r.To); host != "" && host == HostOf(r.ID) {
		r.To = Bare(r.To)
	}
	return route(ctx, f, &r, &r.Target, (*client.Client).Rename, (*member).qualifyAgent)
}

// Spawn starts an agent on the host in its name. One on another machine gets nothing of our environment but Env.
func (f *Fleet) Spawn(ctx context.Context, spec wire.Spec) (wire.Agent, error) {
	if f.Remote(spec.Name) {
		spec.Environ = nil
	}
	target := wire.Target{Name: spec.Name}
	spec.Name = Bare(spec.Name)
	return route(ctx, f, &spec, &target, (*client.Client).Spawn, (*member).qualifyAgent)
}

// CheckName says what is wrong with the name for a new agent, if anything. After a host, it may be empty.
func (f *Fleet) CheckName(name string) error {
	switch _, err := f.memberOf(name); {
	case HostOf(name) == "":
		return config.CheckName(name)
	case err != nil:
		return fmt.Errorf("%w; as for HOST/NAME, there is %v", config.CheckName(name), err) //nolint:errorlint // its code does not apply
	case Bare(name) == "":
		return nil
	}
	return config.CheckName(Bare(name))
}

// Remote reports whether a name or id is on another machine.
func (f *Fleet) Remote(word string) bool {
	m, err := f.memberOf(word)
	return err != nil || m.remote()
}

// EditPrompt changes a prompt on the host of a name or id.
func (f *Fleet) EditPrompt(ctx context.Context, word string, r wire.EditPrompt) (wire.Prompt, error) {
	return route(ctx, f, &r, &wire.Target{Name: word}, (*client.Client).EditPrompt, (*member).qualifyPrompt)
}

func resultless[Request any](call func(*client.Client, context.Context, Request) error) func(*client.Client, context.Context, Request) (struct{}, error) {
	return func(c *client.Client, ctx context.Context, r Request) (struct{}, error) {
		return struct{}{}, call(c, ctx, r)
	}
}

// Report is routed to the agent's host.
func (f *Fleet) Report(ctx context.Context, r wire.Report) error {
	_, err := route(ctx, f, &r, &r.Target, resultless((*client.Client).Report), nil)
	return err
}

// SendInput takes Expires by our clock. It applies only to another machine,
// where input can lie in a broken link and arrive when that is mended.
func (f *Fleet) SendInput(ctx context.Context, r wire.SendInput) error {
	if m, err := f.memberOf(r.ID); err == nil && m.remote() && !r.Expires.IsZero() {
		m.mu.Lock()
		r.Expires = r.Expires.Add(m.skew)
		m.mu.Unlock()
	} else {
		r.Expires = time.Time{}
	}
	_, err := route(ctx, f, &r, &r.Target, resultless((*client.Client).SendInput), nil)
	return err
}

// Home makes a method of the client one of the home host's.
func Home[Request, Result any](f *Fleet, call func(*client.Client, context.Context, Request) (Result, error)) func(context.Context, Request) (Result, error) {
	return func(ctx context.Context, r Request) (Result, error) {
		return route(ctx, f, &r, &wire.Target{}, call, nil)
	}
}
