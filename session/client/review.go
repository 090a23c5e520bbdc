package client

import (
	"context"

	"tiller/session/wire"
)

// Review returns whether an agent's work is ready to land, with the evidence.
func (c *Client) Review(ctx context.Context, agent wire.Target) (wire.ReviewReport, error) {
	return Do(ctx, c, wire.ReqReview, agent)
}

// Check runs an agent's check, and returns its review once that has ended. A check that fails is no error.
func (c *Client) Check(ctx context.Context, agent wire.Target) (wire.ReviewReport, error) {
	return Do(ctx, c, wire.ReqCheck, agent)
}

// ReadDiff is Diff, and can also give one turn's changes or those that are unseen.
func (c *Client) ReadDiff(ctx context.Context, read wire.ReadDiff) (wire.Diff, error) {
	return Do(ctx, c, wire.ReqDiff, read)
}

// MarkSeen records that the operator has read a diff.
func (c *Client) MarkSeen(ctx context.Context, seen wire.MarkSeen) error {
	_, err := Do(ctx, c, wire.ReqMarkSeen, seen)
	return err
}

// Snapshots returns the turns that an agent can be rolled back to.
func (c *Client) Snapshots(ctx context.Context, agent wire.Target) (wire.Snapshots, error) {
	return Do(ctx, c, wire.ReqSnapshots, agent)
}

// Comments returns those on an agent's work, oldest first.
func (c *Client) Comments(ctx context.Context, agent wire.Target) ([]wire.Comment, error) {
	result, err := Do(ctx, c, wire.ReqComments, agent)
	return result.Comments, err
}

// AddComment stores a draft.
func (c *Client) AddComment(ctx context.Context, add wire.AddComment) (wire.Comment, error) {
	return Do(ctx, c, wire.ReqAddComment, add)
}

// EditComment changes or deletes a comment, and returns them all.
func (c *Client) EditComment(ctx context.Context, edit wire.EditComment) ([]wire.Comment, error) {
	result, err := Do(ctx, c, wire.ReqEditComment, edit)
	return result.Comments, err
}

// SendComments queues every draft as one prompt, and returns its receipt.
func (c *Client) SendComments(ctx context.Context, send wire.SendComments) (wire.Prompt, error) {
	return Do(ctx, c, wire.ReqSendComments, send)
}

// HandBack prompts an agent with its conflicts or its failed check, and returns the receipt.
func (c *Client) HandBack(ctx context.Context, hand wire.HandBack) (wire.Prompt, error) {
	return Do(ctx, c, wire.ReqHandBack, hand)
}

// Land merges an agent's work into its base. After [ErrInterrupted], UndoSteps tells whether it has.
func (c *Client) Land(ctx context.Context, land wire.Land) (wire.Landed, error) {
	return Do(ctx, c, wire.ReqLand, land)
}

// Discard ends an agent and puts its worktree away, as a step for Undo.
func (c *Client) Discard(ctx context.Context, agent wire.Target) (wire.UndoStep, error) {
	return Do(ctx, c, wire.ReqDiscard, wire.Close{Target: agent})
}

// Rollback puts an agent's files back as they were before a turn, as a step for Undo.
func (c *Client) Rollback(ctx context.Context, back wire.Rollback) (wire.UndoStep, error) {
	return Do(ctx, c, wire.ReqRollback, back)
}
