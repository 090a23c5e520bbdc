package client

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"time"

	"tiller/session/wire"
)

// Status describes the workspace.
func (c *Client) Status(ctx context.Context) (wire.Status, error) {
	return Do(ctx, c, wire.ReqStatus, wire.None{})
}

// List returns the agents that match, oldest first.
func (c *Client) List(ctx context.Context, list wire.List) ([]wire.Agent, error) {
	result, err := Do(ctx, c, wire.ReqList, list)
	return result.Agents, err
}

// Spawn starts an agent.
func (c *Client) Spawn(ctx context.Context, spec wire.Spec) (wire.Agent, error) {
	return Do(ctx, c, wire.ReqSpawn, wire.Spawn{Agent: spec})
}

// SendInput types at an agent, whatever it is showing. It returns once the
// input is queued.
func (c *Client) SendInput(ctx context.Context, input wire.SendInput) error {
	_, err := Do(ctx, c, wire.ReqInput, input)
	return err
}

// Read returns an agent's screen, also after it has exited.
func (c *Client) Read(ctx context.Context, read wire.Read) (wire.Screen, error) {
	return Do(ctx, c, wire.ReqRead, read)
}

// Wait blocks until a condition holds, and returns the agents that it holds for.
func (c *Client) Wait(ctx context.Context, wait wire.Wait) ([]wire.Met, error) {
	b := budgetOf(wait.TimeoutMS)
	var result wire.Waited
	err := Within(ctx, b.limit, func(ctx context.Context) (err error) {
		result, err = send(ctx, c, wire.ReqWait, func() wire.Wait {
			wait.TimeoutMS = b.leftMS()
			return wait
		})
		return err
	})
	return result.Agents, err
}

// Explain returns the evidence for an agent's state.
func (c *Client) Explain(ctx context.Context, agent wire.Target) (wire.Explanation, error) {
	return Do(ctx, c, wire.ReqExplain, agent)
}

// Report passes on what an agent says of its own status.
func (c *Client) Report(ctx context.Context, report wire.Report) error {
	if report.Hook != nil && !json.Valid(report.Hook) {
		return errors.New("the hook's payload is not JSON")
	}
	_, err := Do(ctx, c, wire.ReqReport, report)
	return err
}

// Ack dismisses or snoozes an agent's alert.
func (c *Client) Ack(ctx context.Context, ack wire.Ack) (wire.Agent, error) {
	return Do(ctx, c, wire.ReqAck, ack)
}

// Rename gives an agent a new name.
func (c *Client) Rename(ctx context.Context, rename wire.Rename) (wire.Agent, error) {
	return Do(ctx, c, wire.ReqRename, rename)
}

// Reset puts an agent's terminal back in its default modes, keeping its text.
func (c *Client) Reset(ctx context.Context, agent wire.Target) (wire.Agent, error) {
	return Do(ctx, c, wire.ReqReset, agent)
}

// Kill ends an agent's processes and keeps its pane.
func (c *Client) Kill(ctx context.Context, agent wire.Target) (wire.Agent, error) {
	return Do(ctx, c, wire.ReqKill, agent)
}

// Restart ends an agent if it runs, and starts its command again.
func (c *Client) Restart(ctx context.Context, restart wire.Restart) (wire.Agent, error) {
	return Do(ctx, c, wire.ReqRestart, restart)
}

// Release ends an agent's processes and removes its pane.
func (c *Client) Release(ctx context.Context, agent wire.Target) (wire.Agent, error) {
	return Do(ctx, c, wire.ReqRelease, agent)
}

// Stop ends every agent, and then the server.
func (c *Client) Stop(ctx context.Context) error {
	_, err := Do(ctx, c, wire.ReqStop, wire.None{})
	return err
}

// SetDefaults fills in what later Specs leave out, and can limit what this client may do.
func (c *Client) SetDefaults(ctx context.Context, defaults wire.Defaults) error {
	_, err := Do(ctx, c, wire.ReqDefaults, defaults)
	return err
}

// Attach makes this client a console, and starts the flow of Events.
func (c *Client) Attach(ctx context.Context, attach wire.Attach) (wire.Attached, error) {
	return Do(ctx, c, wire.ReqAttach, attach)
}

// Resize gives an agent's terminal a size, until a console gives it another.
func (c *Client) Resize(ctx context.Context, resize wire.Resize) (wire.Agent, error) {
	return Do(ctx, c, wire.ReqResize, resize)
}

// Show tells the server which panes an attached client shows, and at what size.
func (c *Client) Show(ctx context.Context, view wire.View) error {
	_, err := Do(ctx, c, wire.ReqShowView, view)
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
		keyed := wire.ReqPrompt
		keyed.Repeat = wire.Repeatable
		receipt, err = send(ctx, c, keyed, func() wire.SendPrompt {
			next := prompt
			next.TimeoutMS = b.leftMS()
			prompt.Again = true
			return next
		})
		return err
	})
	return receipt, err
}

// Message queues text for an agent, a channel or everyone, headed by its sender's name.
func (c *Client) Message(ctx context.Context, message wire.Message) (wire.Sent, error) {
	return Do(ctx, c, wire.ReqMessage, message)
}

// Queue returns the prompts that are not yet delivered.
func (c *Client) Queue(ctx context.Context) ([]wire.Prompt, error) {
	result, err := Do(ctx, c, wire.ReqQueue, wire.None{})
	return result.Prompts, err
}

// EditPrompt changes or cancels a queued prompt.
func (c *Client) EditPrompt(ctx context.Context, edit wire.EditPrompt) (wire.Prompt, error) {
	return Do(ctx, c, wire.ReqEditPrompt, edit)
}

// Answer answers the dialog that an agent shows.
func (c *Client) Answer(ctx context.Context, answer wire.Answer) (wire.Answered, error) {
	return Do(ctx, c, wire.ReqAnswer, answer)
}

// Interrupt stops an agent's turn with its own keys.
func (c *Client) Interrupt(ctx context.Context, agent wire.Target) (wire.Interrupted, error) {
	return Do(ctx, c, wire.ReqInterrupt, agent)
}

// LastAnswer returns what an agent said in its last finished turn.
func (c *Client) LastAnswer(ctx context.Context, agent wire.Target) (string, error) {
	result, err := Do(ctx, c, wire.ReqLastAnswer, agent)
	return result.Text, err
}

// Mute turns an agent's notifications off or on.
func (c *Client) Mute(ctx context.Context, mute wire.Mute) (wire.Agent, error) {
	return Do(ctx, c, wire.ReqMute, mute)
}

// Pulses returns every agent's last line and recent progress.
func (c *Client) Pulses(ctx context.Context) ([]wire.Pulse, error) {
	result, err := Do(ctx, c, wire.ReqPulses, wire.None{})
	return result.Pulses, err
}

// Interventions returns the audit log of the agents that have, or have had, some names. With none it returns all.
func (c *Client) Interventions(ctx context.Context, names []string) ([]wire.Intervention, error) {
	result, err := Do(ctx, c, wire.ReqLog, wire.ReadLog{Names: names})
	return result.Entries, err
}

// Ping returns the time by the server's clock.
func (c *Client) Ping(ctx context.Context) (time.Time, error) {
	result, err := Do(ctx, c, wire.ReqPing, wire.None{})
	return result.Now, err
}
