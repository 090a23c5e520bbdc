package server

import (
	"cmp"

	"tiller/session/rights"
	"tiller/session/wire"
)

var backlogHandlers = []handler{
	slow(wire.ReqAddTasks, (*conn).addTasks),
	slow(wire.ReqBacklog, func(c *conn, _ wire.None) (wire.Backlog, error) { return c.server.backlog.List() }),
	slow(wire.ReqEditTask, func(c *conn, edit wire.EditTask) (wire.Task, error) {
		return c.server.backlog.Edit(c.ctx, c.by(), edit)
	}),
	slow(wire.ReqMoveTask, func(c *conn, move wire.MoveTask) (wire.Backlog, error) { return c.server.backlog.Move(c.by(), move) }),
	slow(wire.ReqRemoveTask, func(c *conn, task wire.TaskID) (wire.Task, error) {
		return c.server.backlog.Remove(c.by(), task.ID, c.server.ws.Rights.Check(c.by(), rights.Oversee, nil) == nil)
	}),
	slow(wire.ReqRetryTask, func(c *conn, retry wire.RetryTask) (wire.Task, error) {
		spec := c.complete(wire.Spec{Environ: retry.Environ, Env: retry.Env})
		retry.Environ, retry.Env = spec.Environ, spec.Env
		return c.server.backlog.Retry(c.ctx, c.by(), retry)
	}),
	slow(wire.ReqLimitTasks, func(c *conn, limit wire.LimitTasks) (wire.Backlog, error) {
		return c.server.backlog.SetLimit(c.by(), limit.Limit)
	}),
}

func (c *conn) addTasks(add wire.AddTasks) (wire.AddedTasks, error) {
	add.Agent = c.complete(add.Agent)
	if add.Like != "" {
		if by := c.by(); by.Agent != "" || by.Confined {
			return wire.AddedTasks{}, wire.Errorf(wire.CodeForbidden, "only the operator may start an agent with another's variables; leave out `like`")
		}
		model, err := c.server.ws.Find(wire.Target{ID: add.Like})
		if err != nil {
			return wire.AddedTasks{}, err
		}
		spec, like := &add.Agent, model.Spec()
		spec.Environ, spec.Env, spec.Profile, spec.Role = like.Environ, like.Env, like.Profile, cmp.Or(like.Role, spec.Role)
	}
	return c.server.backlog.Add(c.ctx, c.by(), add)
}

// tellOfTasks gives a console that has just attached the counts, unless there is nothing to count.
func (c *console) tellOfTasks() {
	if counts := c.conn.server.backlog.Counts(); counts != (wire.TaskCounts{Limit: counts.Limit}) {
		c.news.Post(wire.Event{Kind: wire.KindBacklog, Tasks: &counts})
	}
}
