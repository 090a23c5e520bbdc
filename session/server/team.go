package server

import (
	"tiller/session/wire"
	"tiller/session/worktree"
)

var teamHandlers = []handler{
	slow(wire.ReqStartRun, func(c *conn, start wire.StartRun) (wire.Run, error) { return c.server.team.Runner.Start(start) }),
	slow(wire.ReqResumeRun, func(c *conn, resume wire.ResumeRun) (wire.Run, error) { return c.server.team.Runner.Resume(resume) }),
	slow(wire.ReqCancelRun, func(c *conn, run wire.RunID) (wire.Run, error) {
		return c.server.team.Runner.Cancel(c.ctx, run.ID, c.by().By)
	}),
	slow(wire.ReqRuns, func(c *conn, list wire.ListRuns) (wire.Runs, error) { return c.server.team.Runner.List(list) }),
	slow(wire.ReqStepOutput, func(c *conn, read wire.ReadStep) (wire.StepOutput, error) { return c.server.team.Runner.Output(read) }),

	slow(wire.ReqRemoveWorktree, (*conn).removeWorktree),
	slow(wire.ReqRemoveWorktrees, func(c *conn, remove wire.RemoveWorktrees) (wire.Removals, error) {
		defer c.server.backlog.Refresh()
		return wire.Removals{Worktrees: c.server.team.RemoveWorktrees(c.ctx, remove)}, nil
	}),
	slow(wire.ReqListUndo, func(c *conn, list wire.ListUndo) (wire.UndoSteps, error) {
		steps, err := worktree.Steps(c.ctx, string(list.Dir))
		return wire.UndoSteps{Steps: steps}, err
	}),
	slow(wire.ReqUndo, func(c *conn, undo wire.Undo) (wire.UndoStep, error) {
		defer c.server.review.BaseMoved()
		defer c.server.backlog.Refresh()
		return worktree.Undo(c.ctx, string(undo.Dir), undo.ID)
	}),
	slow(wire.ReqPurgeUndo, func(c *conn, purge wire.PurgeUndo) (*wire.None, error) { return nil, worktree.Purge(c.ctx, purge.IDs) }),
}

func (c *conn) removeWorktree(remove wire.RemoveWorktree) (*wire.None, error) {
	defer c.server.backlog.Refresh()
	removals := c.server.team.RemoveWorktrees(c.ctx, wire.RemoveWorktrees{Paths: []wire.Bytes{remove.Path}})
	if kept := removals[0].Kept; kept != nil {
		return nil, kept
	}
	return nil, nil
}
