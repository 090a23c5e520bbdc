package server

import (
	"errors"
	"maps"
	"slices"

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
	wire.TypeDiff: slow(onAgent(func(c *conn, a *session.Agent, _ wire.Target) (wire.Diff, error) {
		return c.server.team.Diff(c.ctx, a)
	})).that(looks),
	wire.TypeRemoveWorktree: slow((*conn).removeWorktree),
}

func (c *conn) removeWorktree(remove wire.RemoveWorktree) (*none, error) {
	trees := worktree.List()
	at := slices.IndexFunc(trees, func(t *worktree.Tree) bool { return t.Root == string(remove.Path) })
	if at < 0 {
		return nil, &wire.Error{Code: wire.CodeRefused, Message: "tiller did not make it; `tiller worktree` lists those that it did"}
	}
	for _, a := range c.server.ws.Agents() {
		if info := a.Info(); info.State != wire.Exited && trees[at].Holds(info.Cwd) {
			return nil, &wire.Error{Code: wire.CodeRefused, Message: info.Name + " is running in it; `tiller rm " + info.Name + "` ends that"}
		}
	}
	if c.server.team.Runner.Uses(trees[at].Holds) {
		return nil, &wire.Error{Code: wire.CodeRefused, Message: "a running workflow uses it; wait for that, or cancel it"}
	}
	err := trees[at].Remove(c.ctx)
	if kept, ok := errors.AsType[*worktree.KeptError](err); ok {
		err = &wire.Error{Code: wire.CodeRefused, Message: kept.Reason}
	}
	return nil, err
}
