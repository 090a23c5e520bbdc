package review

import (
	"context"
	"fmt"
	"log/slog"

	"tiller/session"
	"tiller/session/audit"
	"tiller/session/internal/store"
	"tiller/session/wire"
	"tiller/session/worktree"
)

// leaver is who has an agent leave, and whether they have agreed to end what runs in its shells.
type leaver struct {
	by       audit.Actor
	endShell bool
	warn     func(string) // may be nil
}

// leave ends the agent and puts its tree aside. It ends nothing if it can tell that the tree would have to stay.
func (t *tracker) leave(tree *worktree.Tree, step string, terms worktree.Terms, who leaver) error {
	ctx := context.WithoutCancel(t.ctx) // which ends with the agent
	shells, endShell := session.ShellsOf(t.service.ws.Roster, t.agent, true), who.endShell && who.by.Agent == ""
	if !endShell {
		if err := shells.CheckIdle(who.by); err != nil {
			return err
		}
	}
	if err := t.service.opt.Unneeded(tree, t.agent); err != nil {
		return err
	}
	terms.Teardown = t.service.ws.Teardown(t.agent.Environ(), who.warn)
	before := terms
	var err error
	if before.PIDs, err = session.Processes(t.agent); err != nil {
		return err
	}
	for _, shell := range shells {
		pids, err := session.Processes(shell)
		if err != nil {
			return err
		}
		before.PIDs = append(before.PIDs, pids...)
	}
	if err := tree.CheckRemovable(ctx, before); err != nil {
		return err
	}
	// They go first, so that no crash leaves one in a tree that has no agent. The checks take time, in which a job may have begun.
	if err := shells.Close(who.by, endShell); err != nil {
		return err
	}
	if err := t.agent.Close(who.by, endShell); err != nil {
		return err
	}
	return tree.Remove(ctx, step, terms)
}

// leaveLanded keeps an agent that still has something to be told.
func (t *tracker) leaveLanded(tree *worktree.Tree, step string, who leaver) error {
	defer worktree.FinishLand(step)
	if n := t.agent.Info().Queued; n > 0 {
		return fmt.Errorf("it has prompts queued (%d)", n)
	}
	if n := unsent(t.record.get().Comments); n > 0 {
		return fmt.Errorf("it has comments that have not reached it (%d)", n)
	}
	return t.leave(tree, step, worktree.Terms{Files: t.scope().Except}, who)
}

// finishLands puts away the agents and trees that had landed when the last server was cut off.
func (s *Service) finishLands() {
	for _, t := range s.all() { // each has then ended what that server left running
		if done, err := t.take(s.ctx); err == nil {
			done()
		}
	}
	worktree.Recover(s.ctx)
	for _, land := range worktree.UnfinishedLands(s.ctx, s.opt.Paths.ID(), s.started) {
		if err := s.finishLand(land); err != nil {
			slog.Warn("the worktree of a land stays", "step", land.Step, "error", err)
		}
		worktree.FinishLand(land.Step)
	}
	s.BaseMoved()
}

func (s *Service) finishLand(land worktree.Unfinished) error {
	if land.Tree == nil {
		return nil
	}
	a, err := s.ws.Find(wire.Target{ID: land.Agent})
	if err != nil || a.Status.Life().Ending == store.Remove {
		if a != nil {
			_ = a.Remove() // this waits for the removal that is under way; Unneeded tells if it failed
		}
		if err := s.opt.Unneeded(land.Tree, nil); err != nil {
			return err
		}
		return land.Tree.Remove(s.ctx, land.Step, worktree.Terms{Teardown: s.ws.Teardown(nil, nil)})
	}
	t, err := s.trackerOf(a)
	if err != nil {
		return err
	}
	tree, done, err := t.claim(s.ctx, "land")
	if err != nil {
		return err
	}
	defer done()
	return t.leaveLanded(tree, land.Step, leaver{})
}

// Discard ends an agent, and puts its tree aside with all that is in it.
func (s *Service) Discard(ctx context.Context, a *session.Agent, by audit.Actor, endShell bool) (wire.UndoStep, error) {
	t, err := s.trackerOf(a)
	if err != nil {
		return wire.UndoStep{}, err
	}
	step, warning := worktree.NewStep(), ""
	err = a.Audit.Do(by, "discard", "", func() error {
		tree, done, err := t.claim(ctx, "discard")
		if err != nil {
			return err
		}
		defer done()
		return t.leave(tree, step, worktree.Terms{Discard: true}, leaver{by, endShell, func(text string) { warning = text }})
	})
	if err != nil {
		return wire.UndoStep{}, fmt.Errorf("the worktree of %s was not discarded: %w", t.name(), err)
	}
	discarded, err := worktree.Step(ctx, step)
	discarded.Warning = warning
	return discarded, err
}
