package client

import (
	"context"

	"tiller/session/wire"
)

// StartRun starts a workflow. The run goes on in the server, with or without this client.
func (c *Client) StartRun(ctx context.Context, start wire.StartRun) (wire.Run, error) {
	return Do(ctx, c, wire.ReqStartRun, start)
}

// ResumeRun goes on with a run that failed or was cancelled.
func (c *Client) ResumeRun(ctx context.Context, resume wire.ResumeRun) (wire.Run, error) {
	return Do(ctx, c, wire.ReqResumeRun, resume)
}

// CancelRun ends a run, and returns once its steps have stopped.
func (c *Client) CancelRun(ctx context.Context, run wire.RunID) (wire.Run, error) {
	return Do(ctx, c, wire.ReqCancelRun, run)
}

// Runs returns runs of workflows, oldest first.
func (c *Client) Runs(ctx context.Context, list wire.ListRuns) ([]wire.Run, error) {
	result, err := Do(ctx, c, wire.ReqRuns, list)
	return result.Runs, err
}

// StepOutput returns what a step of a run has given.
func (c *Client) StepOutput(ctx context.Context, read wire.ReadStep) (wire.StepOutput, error) {
	return Do(ctx, c, wire.ReqStepOutput, read)
}

// Diff returns what has changed in an agent's git checkout.
func (c *Client) Diff(ctx context.Context, agent wire.Target) (wire.Diff, error) {
	return Do(ctx, c, wire.ReqDiff, wire.ReadDiff{Target: agent})
}

// Patch is Diff with a patch that git can apply: it has binary files, and is never cut short.
func (c *Client) Patch(ctx context.Context, agent wire.Target) (wire.Diff, error) {
	return Do(ctx, c, wire.ReqDiff, wire.ReadDiff{Target: agent, Whole: true})
}

// RemoveWorktree removes a worktree that tiller made, unless it holds work or is in use.
func (c *Client) RemoveWorktree(ctx context.Context, remove wire.RemoveWorktree) error {
	_, err := Do(ctx, c, wire.ReqRemoveWorktree, remove)
	return err
}

// RemoveWorktrees removes those that it can, as one step for Undo, and says why it kept the others.
func (c *Client) RemoveWorktrees(ctx context.Context, remove wire.RemoveWorktrees) ([]wire.Removal, error) {
	result, err := Do(ctx, c, wire.ReqRemoveWorktrees, remove)
	return result.Worktrees, err
}

// UndoSteps returns what can be taken back, newest first.
func (c *Client) UndoSteps(ctx context.Context, list wire.ListUndo) ([]wire.UndoStep, error) {
	result, err := Do(ctx, c, wire.ReqListUndo, list)
	return result.Steps, err
}

// Undo takes back a step, and returns it.
func (c *Client) Undo(ctx context.Context, undo wire.Undo) (wire.UndoStep, error) {
	return Do(ctx, c, wire.ReqUndo, undo)
}

// PurgeUndo frees the space that steps hold, after which they cannot be taken back.
func (c *Client) PurgeUndo(ctx context.Context, purge wire.PurgeUndo) error {
	_, err := Do(ctx, c, wire.ReqPurgeUndo, purge)
	return err
}
