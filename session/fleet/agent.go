package fleet

import (
	"context"
	"fmt"
	"time"

	"tiller/config"
	"tiller/session/client"
	"tiller/session/wire"
)

// addressed is a pointer to a payload that embeds a wire.Target.
type addressed[Payload any] interface {
	*Payload
	Agent() wire.Target
	SetAgent(wire.Target)
}

// Do makes a request about an agent on that agent's host. The methods below are for those that need more.
func Do[Payload, Result any, P addressed[Payload]](ctx context.Context, f *Fleet, request wire.Request[Payload, Result], payload Payload) (Result, error) {
	agent := P(&payload).Agent()
	P(&payload).SetAgent(bareTarget(agent))
	return route(ctx, f, agent, func(c *client.Client) (Result, error) { return client.Do(ctx, c, request, payload) })
}

// Bind returns [Do] for one request, to be called later.
func Bind[Payload, Result any, P addressed[Payload]](f *Fleet, request wire.Request[Payload, Result]) func(context.Context, Payload) (Result, error) {
	return func(ctx context.Context, payload Payload) (Result, error) {
		return Do[Payload, Result, P](ctx, f, request, payload)
	}
}

func bareTarget(t wire.Target) wire.Target { return wire.Target{ID: Bare(t.ID), Name: Bare(t.Name)} }

// Prompt is the client's, which keeps a prompt from being typed twice or late.
func (f *Fleet) Prompt(ctx context.Context, r wire.SendPrompt) (wire.Prompt, error) {
	agent := r.Target
	r.Target = bareTarget(agent)
	return route(ctx, f, agent, func(c *client.Client) (wire.Prompt, error) { return c.Prompt(ctx, r) })
}

// Rename takes the new name with or without the agent's host.
func (f *Fleet) Rename(ctx context.Context, r wire.Rename) (wire.Agent, error) {
	if host := HostOf(r.To); host != "" && host == HostOf(r.ID) {
		r.To = Bare(r.To)
	}
	return Do(ctx, f, wire.ReqRename, r)
}

// Spawn starts an agent on the host in its name. One on another machine gets nothing of our environment but Env.
func (f *Fleet) Spawn(ctx context.Context, spec wire.Spec) (wire.Agent, error) {
	return f.SpawnIn(ctx, "", spec)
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
	return route(ctx, f, wire.Target{Name: word}, func(c *client.Client) (wire.Prompt, error) { return c.EditPrompt(ctx, r) })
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
	_, err := Do(ctx, f, wire.ReqInput, r)
	return err
}

// Home makes a method of the client one of the home host's.
func Home[Request, Result any](f *Fleet, call func(*client.Client, context.Context, Request) (Result, error)) func(context.Context, Request) (Result, error) {
	return func(ctx context.Context, r Request) (Result, error) {
		return route(ctx, f, wire.Target{}, func(c *client.Client) (Result, error) { return call(c, ctx, r) })
	}
}
