package client

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"time"

	"tiller/session/wire"
)

// inputPatience is how late keys may still be typed. After longer, the screen may show something else.
const inputPatience = time.Second

// Status describes the workspace.
func (c *Client) Status(ctx context.Context) (wire.Status, error) {
	return ask[wire.Status](ctx, c, wire.TypeStatus, none{})
}

// List returns the agents that match, oldest first.
func (c *Client) List(ctx context.Context, list wire.List) ([]wire.Agent, error) {
	result, err := ask[wire.Agents](ctx, c, wire.TypeList, list)
	return result.Agents, err
}

// Spawn starts an agent.
func (c *Client) Spawn(ctx context.Context, spec wire.Spec) (wire.Agent, error) {
	return call[wire.Agent](ctx, c, wire.TypeSpawn, wire.Spawn{Agent: spec})
}

// SendInput types at an agent, whatever it is showing. It returns once the
// input is queued.
func (c *Client) SendInput(ctx context.Context, input wire.SendInput) error {
	_, err := c.exchange(ctx, wire.TypeInput, manner{patience: inputPatience}, func() json.RawMessage { return encode(input) })
	return err
}

// Read returns an agent's screen, also after it has exited.
func (c *Client) Read(ctx context.Context, read wire.Read) (wire.Screen, error) {
	return ask[wire.Screen](ctx, c, wire.TypeRead, read)
}

// Wait blocks until a condition holds, and returns the agents that it holds for.
func (c *Client) Wait(ctx context.Context, wait wire.Wait) ([]wire.Met, error) {
	b := budgetOf(wait.TimeoutMS)
	var result wire.Waited
	err := Within(ctx, b.limit, func(ctx context.Context) (err error) {
		result, err = decode[wire.Waited](c.exchange(ctx, wire.TypeWait, manner{repeat: true}, func() json.RawMessage {
			wait.TimeoutMS = b.leftMS()
			return encode(wait)
		}))
		return err
	})
	return result.Agents, err
}

// Explain returns the evidence for an agent's state.
func (c *Client) Explain(ctx context.Context, agent wire.Target) (wire.Explanation, error) {
	return ask[wire.Explanation](ctx, c, wire.TypeExplain, agent)
}

// Report passes on what an agent says of its own status.
func (c *Client) Report(ctx context.Context, report wire.Report) error {
	if report.Hook != nil && !json.Valid(report.Hook) {
		return errors.New("the hook's payload is not JSON")
	}
	_, err := call[none](ctx, c, wire.TypeReport, report)
	return err
}

// Ack dismisses or snoozes an agent's alert.
func (c *Client) Ack(ctx context.Context, ack wire.Ack) (wire.Agent, error) {
	return ask[wire.Agent](ctx, c, wire.TypeAck, ack)
}

// Rename gives an agent a new name.
func (c *Client) Rename(ctx context.Context, rename wire.Rename) (wire.Agent, error) {
	return ask[wire.Agent](ctx, c, wire.TypeRename, rename)
}

// Reset puts an agent's terminal back in its default modes, keeping its text.
func (c *Client) Reset(ctx context.Context, agent wire.Target) (wire.Agent, error) {
	return ask[wire.Agent](ctx, c, wire.TypeReset, agent)
}

// Kill ends an agent's processes and keeps its pane.
func (c *Client) Kill(ctx context.Context, agent wire.Target) (wire.Agent, error) {
	return call[wire.Agent](ctx, c, wire.TypeKill, agent)
}

// Restart ends an agent if it runs, and starts its command again.
func (c *Client) Restart(ctx context.Context, restart wire.Restart) (wire.Agent, error) {
	return call[wire.Agent](ctx, c, wire.TypeRestart, restart)
}

// Release ends an agent's processes and removes its pane.
func (c *Client) Release(ctx context.Context, agent wire.Target) (wire.Agent, error) {
	return call[wire.Agent](ctx, c, wire.TypeRelease, agent)
}

// Stop ends every agent, and then the server.
func (c *Client) Stop(ctx context.Context) error {
	_, err := call[none](ctx, c, wire.TypeStop, none{})
	return err
}

// SetDefaults fills in what later Specs leave out, and can limit what this client may do.
func (c *Client) SetDefaults(ctx context.Context, defaults wire.Defaults) error {
	_, err := set[none](ctx, c, wire.TypeDefaults, manner{repeat: true}, defaults)
	return err
}

// Attach makes this client a console, and starts the flow of Events.
func (c *Client) Attach(ctx context.Context, attach wire.Attach) (wire.Attached, error) {
	return set[wire.Attached](ctx, c, wire.TypeAttach, manner{repeat: true}, attach)
}

// Resize gives an agent's terminal a size, until a console gives it another.
func (c *Client) Resize(ctx context.Context, resize wire.Resize) (wire.Agent, error) {
	return ask[wire.Agent](ctx, c, wire.TypeResize, resize)
}

// Show tells the server which panes an attached client shows, and at what size.
func (c *Client) Show(ctx context.Context, view wire.View) error {
	_, err := set[none](ctx, c, wire.TypeShowView, manner{repeat: true, patience: inputPatience}, view)
	return err
}

// Prompt queues text for an agent, to be typed when it is safe. With a timeout,
// it is not typed after that, however late the request reaches the server.
func (c *Client) Prompt(ctx context.Context, prompt wire.SendPrompt) (receipt wire.Prompt, err error) {
	if prompt.Key == "" {
		prompt.Key = rand.Text()
	}
	b := budgetOf(prompt.TimeoutMS)
	err = Within(ctx, b.limit, func(ctx context.Context) (err error) {
		if b.limit > 0 && prompt.Expires.IsZero() {
			prompt.Expires, err = c.deadline(ctx, b)
			if err != nil {
				return err
			}
		}
		receipt, err = decode[wire.Prompt](c.exchange(ctx, wire.TypePrompt, manner{repeat: true}, func() json.RawMessage {
			prompt.TimeoutMS = b.leftMS()
			payload := encode(prompt)
			prompt.Again = true
			return payload
		}))
		return err
	})
	return receipt, err
}

// Message queues text for an agent, a channel or everyone, headed by its sender's name.
func (c *Client) Message(ctx context.Context, message wire.Message) (wire.Sent, error) {
	return call[wire.Sent](ctx, c, wire.TypeMessage, message)
}

// Queue returns the prompts that are not yet delivered.
func (c *Client) Queue(ctx context.Context) ([]wire.Prompt, error) {
	result, err := ask[wire.Prompts](ctx, c, wire.TypeQueue, none{})
	return result.Prompts, err
}

// EditPrompt changes or cancels a queued prompt.
func (c *Client) EditPrompt(ctx context.Context, edit wire.EditPrompt) (wire.Prompt, error) {
	return call[wire.Prompt](ctx, c, wire.TypeEditPrompt, edit)
}

// Answer answers the dialog that an agent shows.
func (c *Client) Answer(ctx context.Context, answer wire.Answer) (wire.Answered, error) {
	return call[wire.Answered](ctx, c, wire.TypeAnswer, answer)
}

// Interrupt stops an agent's turn with its own keys.
func (c *Client) Interrupt(ctx context.Context, agent wire.Target) (wire.Interrupted, error) {
	return call[wire.Interrupted](ctx, c, wire.TypeInterrupt, agent)
}

// LastAnswer returns what an agent said in its last finished turn.
func (c *Client) LastAnswer(ctx context.Context, agent wire.Target) (string, error) {
	result, err := ask[wire.LastAnswer](ctx, c, wire.TypeLastAnswer, agent)
	return result.Text, err
}

// Mute turns an agent's notifications off or on.
func (c *Client) Mute(ctx context.Context, mute wire.Mute) (wire.Agent, error) {
	return ask[wire.Agent](ctx, c, wire.TypeMute, mute)
}

// Pulses returns every agent's last line and recent progress.
func (c *Client) Pulses(ctx context.Context) ([]wire.Pulse, error) {
	result, err := ask[wire.Pulses](ctx, c, wire.TypePulses, none{})
	return result.Pulses, err
}

// Interventions returns the audit log of the agents that have, or have had, some names. With none it returns all.
func (c *Client) Interventions(ctx context.Context, names []string) ([]wire.Intervention, error) {
	result, err := ask[wire.Interventions](ctx, c, wire.TypeLog, wire.ReadLog{Names: names})
	return result.Entries, err
}

// Ping returns the time by the server's clock.
func (c *Client) Ping(ctx context.Context) (time.Time, error) {
	result, err := ask[wire.Pong](ctx, c, wire.TypePing, none{})
	return result.Now, err
}
