package review

import (
	"context"
	"fmt"

	"tiller/session"
	"tiller/session/audit"
	"tiller/session/wire"
	"tiller/session/worktree"
)

// Rollback puts an agent's files back as they were before a turn.
func (s *Service) Rollback(ctx context.Context, a *session.Agent, turn int, by audit.Actor) (step wire.UndoStep, err error) {
	if turn < 1 {
		return step, wire.Errorf(wire.CodeBadRequest, "name the turn to go back before, counted from 1")
	}
	t, err := s.trackerOf(a)
	if err != nil {
		return step, err
	}
	err = a.Audit.Do(by, "rollback", fmt.Sprint("turn ", turn), func() (err error) {
		step, err = t.rollback(ctx, turn, by)
		return err
	})
	if err != nil {
		return step, fmt.Errorf("%s was not rolled back: %w", t.name(), err)
	}
	return step, nil
}

func (t *tracker) rollback(ctx context.Context, turn int, by audit.Actor) (step wire.UndoStep, err error) {
	t.lookNow(ctx) // which finds a turn that has just been typed
	tree, done, err := t.claim(ctx, "rollback")
	if err != nil {
		return step, err
	}
	defer done()
	shot, _, err := t.snapshotOf(ctx, turn)
	if err != nil {
		return step, err
	}
	if err := t.service.opt.Unneeded(tree, t.agent); err != nil {
		return step, fmt.Errorf("others share its worktree: %w", err)
	}
	if working(t.agent) && t.agent.Info().Stuck != nil { // a loop does not end by itself
		if _, err := t.agent.Driver.Interrupt(by); err != nil {
			return step, err
		}
	}
	if err := t.checkAtRest(); err != nil {
		return step, err
	}
	own, err := t.at.Capture(ctx, t.scope())
	if err != nil {
		return step, err
	}
	to := worktree.Files{Tree: shot.Tree, Omitted: wire.Convert[string](shot.Omitted)}
	if step, err = tree.Rollback(ctx, to, t.scope(), fmt.Sprintf("rolled %s back to before turn %d", t.name(), turn)); err != nil {
		return step, err
	}
	t.closeTurn(ctx, own)
	t.turns.forget()
	t.look()
	return step, nil
}
