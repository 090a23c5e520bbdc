package client

import (
	"context"

	"tiller/session/wire"
)

// AddTasks adds to the backlog. The tasks start in the server, with or without this client.
func (c *Client) AddTasks(ctx context.Context, add wire.AddTasks) (wire.AddedTasks, error) {
	return Do(ctx, c, wire.ReqAddTasks, add)
}

// Backlog returns the tasks, and how many may run at once.
func (c *Client) Backlog(ctx context.Context) (wire.Backlog, error) {
	return Do(ctx, c, wire.ReqBacklog, wire.None{})
}

// EditTask changes a task that is queued or has failed.
func (c *Client) EditTask(ctx context.Context, edit wire.EditTask) (wire.Task, error) {
	return Do(ctx, c, wire.ReqEditTask, edit)
}

// MoveTask changes a queued task's place in the order.
func (c *Client) MoveTask(ctx context.Context, move wire.MoveTask) (wire.Backlog, error) {
	return Do(ctx, c, wire.ReqMoveTask, move)
}

// RemoveTask takes a task off the backlog. An agent that it has started stays.
func (c *Client) RemoveTask(ctx context.Context, task wire.TaskID) (wire.Task, error) {
	return Do(ctx, c, wire.ReqRemoveTask, task)
}

// RetryTask queues a task again that has failed or was discarded.
func (c *Client) RetryTask(ctx context.Context, retry wire.RetryTask) (wire.Task, error) {
	return Do(ctx, c, wire.ReqRetryTask, retry)
}

// LimitTasks sets how many tasks run at once.
func (c *Client) LimitTasks(ctx context.Context, limit wire.LimitTasks) (wire.Backlog, error) {
	return Do(ctx, c, wire.ReqLimitTasks, limit)
}
