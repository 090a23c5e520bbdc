package client

import (
	"context"

	"tiller/session/wire"
)

// Status describes the workspace.
func (c *Client) Status(ctx context.Context) (wire.Status, error) {
	return call[wire.Status](ctx, c, wire.TypeStatus, struct{}{})
}

// List returns the agents that match, oldest first.
func (c *Client) List(ctx context.Context, list wire.List) ([]wire.Agent, error) {
	result, err := call[wire.Agents](ctx, c, wire.TypeList, list)
	return result.Agents, err
}

// Spawn starts an agent.
func (c *Client) Spawn(ctx context.Context, spec wire.Spec) (wire.Agent, error) {
	return call[wire.Agent](ctx, c, wire.TypeSpawn, wire.Spawn{Agent: spec})
}

// SendInput types at an agent, whatever it is showing. It returns once the
// input is queued.
func (c *Client) SendInput(ctx context.Context, input wire.SendInput) error {
	_, err := exchange(ctx, c, wire.TypeInput, input)
	return err
}

// Read returns an agent's screen, also after it has exited.
func (c *Client) Read(ctx context.Context, read wire.Read) (wire.Screen, error) {
	return call[wire.Screen](ctx, c, wire.TypeRead, read)
}

// Wait blocks until a condition holds, and returns the agents that it holds for.
func (c *Client) Wait(ctx context.Context, wait wire.Wait) ([]wire.Met, error) {
	result, err := call[wire.Waited](ctx, c, wire.TypeWait, wait)
	return result.Agents, err
}

// Explain returns the evidence for an agent's state.
func (c *Client) Explain(ctx context.Context, agent wire.Target) (wire.Explanation, error) {
	return call[wire.Explanation](ctx, c, wire.TypeExplain, agent)
}

// Report passes on what an agent says of its own status.
func (c *Client) Report(ctx context.Context, report wire.Report) error {
	_, err := exchange(ctx, c, wire.TypeReport, report)
	return err
}

// Ack dismisses or snoozes an agent's alert.
func (c *Client) Ack(ctx context.Context, ack wire.Ack) (wire.Agent, error) {
	return call[wire.Agent](ctx, c, wire.TypeAck, ack)
}

// Rename gives an agent a new name.
func (c *Client) Rename(ctx context.Context, rename wire.Rename) (wire.Agent, error) {
	return call[wire.Agent](ctx, c, wire.TypeRename, rename)
}

// Reset puts an agent's terminal back in its default modes, keeping its text.
func (c *Client) Reset(ctx context.Context, agent wire.Target) (wire.Agent, error) {
	return call[wire.Agent](ctx, c, wire.TypeReset, agent)
}

// Kill ends an agent's processes and keeps its pane.
func (c *Client) Kill(ctx context.Context, agent wire.Target) (wire.Agent, error) {
	return call[wire.Agent](ctx, c, wire.TypeKill, agent)
}

// Restart ends an agent if it runs, and starts its command again.
func (c *Client) Restart(ctx context.Context, agent wire.Target) (wire.Agent, error) {
	return call[wire.Agent](ctx, c, wire.TypeRestart, agent)
}

// Release ends an agent's processes and removes its pane.
func (c *Client) Release(ctx context.Context, agent wire.Target) (wire.Agent, error) {
	return call[wire.Agent](ctx, c, wire.TypeRelease, agent)
}

// Stop ends every agent, and then the server.
func (c *Client) Stop(ctx context.Context) error {
	_, err := exchange(ctx, c, wire.TypeStop, struct{}{})
	return err
}

// Attach starts the flow of Events, and returns the last console's arrangement.
func (c *Client) Attach(ctx context.Context, attach wire.Attach) (wire.Arrangement, error) {
	return call[wire.Arrangement](ctx, c, wire.TypeAttach, attach)
}

// Show tells the server which panes an attached client shows, and at what size.
func (c *Client) Show(ctx context.Context, view wire.View) error {
	_, err := exchange(ctx, c, wire.TypeShowView, view)
	return err
}

// Prompt queues text for an agent, to be typed when it is safe.
func (c *Client) Prompt(ctx context.Context, prompt wire.SendPrompt) (wire.Prompt, error) {
	return call[wire.Prompt](ctx, c, wire.TypePrompt, prompt)
}

// Queue returns the prompts that are not yet delivered.
func (c *Client) Queue(ctx context.Context) ([]wire.Prompt, error) {
	result, err := call[wire.Prompts](ctx, c, wire.TypeQueue, struct{}{})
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
	result, err := call[wire.LastAnswer](ctx, c, wire.TypeLastAnswer, agent)
	return result.Text, err
}

// Mute turns an agent's notifications off or on.
func (c *Client) Mute(ctx context.Context, mute wire.Mute) (wire.Agent, error) {
	return call[wire.Agent](ctx, c, wire.TypeMute, mute)
}

// Pulses returns every agent's last line and recent progress.
func (c *Client) Pulses(ctx context.Context) ([]wire.Pulse, error) {
	result, err := call[wire.Pulses](ctx, c, wire.TypePulses, struct{}{})
	return result.Pulses, err
}
