package server

import (
	"maps"

	"tiller/session"
	"tiller/session/wire"
	"tiller/session/worktree"
)

func init() { maps.Copy(handlers, teamHandlers) }

var teamHandlers = map[wire.Type]handler{
	wire.TypeStartRun:  slow(func(c *conn, start wire.StartRun) (wire.Run, error) { return c.server.team.Runner.Start(start) }),
	wire.TypeResumeRun: slow(func(c *conn, resume wire.ResumeRun) (wire.Run, error) { return c.server.team.Runner.Resume(resume) }),
	wire.TypeCancelRun: slow(func(c *conn, run wire.RunID) (wire.Run, error) {
		return c.server.team.Runner.Cancel(c.ctx, run.ID, c.by().By)
	}),
	wire.TypeRuns:       slow(func(c *conn, list wire.ListRuns) (wire.Runs, error) { return c.server.team.Runner.List(list) }).that(looks),
	wire.TypeStepOutput: slow(func(c *conn, read wire.ReadStep) (wire.StepOutput, error) { return c.server.team.Runner.Output(read) }).that(looks),
	wire.TypeDiff: slow(onAgent(func(c *conn, a *session.Agent, read wire.ReadDiff) (wire.Diff, error) {
		if read.Whole {
			return c.server.team.Diff(c.ctx, a, worktree.Whole)
		}
		return c.server.team.Diff(c.ctx, a, worktree.Readable)
	})).that(looks),

	wire.TypeRemoveWorktree: slow((*conn).removeWorktree),
	wire.TypeRemoveWorktrees: slow(func(c *conn, remove wire.RemoveWorktrees) (wire.Removals, error) {
		return wire.Removals{Worktrees: c.server.team.RemoveWorktrees(c.ctx, remove)}, nil
	}),
	wire.TypeListUndo: slow(func(c *conn, list wire.ListUndo) (wire.UndoSteps, error) {
		steps, err := worktree.Steps(c.ctx, string(list.Dir))
		return wire.UndoSteps{Steps: steps}, err
	}).that(looks),
	wire.TypeUndo: slow(func(c *conn, undo wire.Undo) (wire.UndoStep, error) {
		return worktree.Undo(c.ctx, string(undo.Dir), undo.ID)
	}),
	wire.TypePurgeUndo: slow(func(c *conn, purge wire.PurgeUndo) (*none, error) { return nil, worktree.Purge(c.ctx, purge.IDs) }),
}

func (c *conn) removeWorktree(remove wire.RemoveWorktree) (*none, error) {
	removals := c.server.team.RemoveWorktrees(c.ctx, wire.RemoveWorktrees{Paths: []wire.Bytes{remove.Path}})
	if kept := removals[0].Kept; kept != nil {
		return nil, kept
	}
	return nil, nil
}
