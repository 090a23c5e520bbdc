package server

import (
	"context"

	"tiller/session"
	"tiller/session/rights"
	"tiller/session/wire"
)

var reviewHandlers = []handler{
	slow(wire.ReqReview, onAgent(func(c *conn, a *session.Agent, _ wire.Target) (wire.ReviewReport, error) {
		return c.server.review.Report(c.ctx, a)
	})),
	slow(wire.ReqCheck, byRight(rights.Manage, func(c *conn, a *session.Agent, _ wire.Target) (wire.ReviewReport, error) {
		if err := rights.CheckRuns(c.by()); err != nil {
			return wire.ReviewReport{}, err
		}
		return c.server.review.Check(c.ctx, a)
	})),
	slow(wire.ReqDiff, onAgent(func(c *conn, a *session.Agent, read wire.ReadDiff) (wire.Diff, error) {
		diff, err := c.server.review.Diff(c.ctx, a, read)
		if err == nil {
			diff.Overlaps = c.server.team.Overlaps(c.ctx, a)
		}
		return diff, err
	})),
	slow(wire.ReqSnapshots, onAgent(func(c *conn, a *session.Agent, _ wire.Target) (wire.Snapshots, error) {
		return c.server.review.Snapshots(c.ctx, a)
	})),
	slow(wire.ReqMarkSeen, onAgent(func(c *conn, a *session.Agent, seen wire.MarkSeen) (*wire.None, error) {
		return nil, c.server.review.MarkSeen(c.ctx, a, seen.Tree)
	})),

	slow(wire.ReqComments, onAgent(func(c *conn, a *session.Agent, _ wire.Target) (wire.Comments, error) {
		return c.server.review.Comments(a)
	})),
	slow(wire.ReqAddComment, onAgent(func(c *conn, a *session.Agent, add wire.AddComment) (wire.Comment, error) {
		return c.server.review.AddComment(a, add)
	})),
	slow(wire.ReqEditComment, onAgent(func(c *conn, a *session.Agent, edit wire.EditComment) (wire.Comments, error) {
		return c.server.review.EditComment(a, edit)
	})),
	slow(wire.ReqSendComments, onAgent(func(c *conn, a *session.Agent, send wire.SendComments) (wire.Prompt, error) {
		return c.server.review.SendComments(c.ctx, a, c.by(), send.Until)
	})),
	slow(wire.ReqHandBack, onAgent(func(c *conn, a *session.Agent, hand wire.HandBack) (wire.Prompt, error) {
		return c.server.review.HandBack(c.ctx, a, c.by(), hand.Until)
	})),

	replying(wire.ReqLand, (*conn).land),
	slow(wire.ReqDiscard, onAgent(func(c *conn, a *session.Agent, discard wire.Close) (wire.UndoStep, error) {
		defer c.server.backlog.Claim(a.ID())()
		return c.server.review.Discard(c.ctx, a, c.by(), discard.EndShell)
	})),
	slow(wire.ReqRollback, onAgent(func(c *conn, a *session.Agent, back wire.Rollback) (wire.UndoStep, error) {
		return c.server.review.Rollback(c.ctx, a, back.Turn, c.by())
	})),
}

// land goes on after a console has detached. Any other client that leaves, as on Ctrl+C, calls it off.
func (c *conn) land(land wire.Land, reply func(wire.Landed, error)) {
	a, err := c.server.ws.Find(land.Target)
	if err == nil {
		err = rights.CheckRuns(c.by())
	}
	if err != nil {
		reply(wire.Landed{}, err)
		return
	}
	ctx := c.ctx
	if c.console != nil {
		ctx = context.WithoutCancel(ctx)
	}
	c.aside(func() {
		done := c.server.backlog.Claim(a.ID())
		landed, err := c.server.review.Land(ctx, a, land, c.by())
		done()
		reply(landed, err)
	})
}

// list is slow only if it is not merely finding agents by name, and some have reviews that may be out of date.
func (c *conn) list(list wire.List, reply func(wire.Agents, error)) {
	answer := func() {
		agents, err := session.Select(c.server.ws.Roster, list)
		reply(wire.Agents{Agents: c.dress(agents...)}, err)
	}
	var wait func()
	if !list.Strict && !c.relay {
		wait = c.server.review.Freshen()
	}
	if wait == nil {
		answer()
		return
	}
	c.aside(func() {
		wait()
		answer()
	})
}
