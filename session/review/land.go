package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"tiller/session"
	"tiller/session/audit"
	"tiller/session/wire"
	"tiller/session/worktree"
)

const (
	// Of a failed check's output, an error has so much.
	refusedLines, refusedBytes = 20, 2 << 10
	maxTitle                   = 72 // characters
)

// claim begins a job that changes an agent's files: its prompts wait, its check stops, and it must be at rest.
func (t *tracker) claim(ctx context.Context, job string) (tree *worktree.Tree, done func(), err error) {
	if tree = t.at.Tree(); tree == nil {
		return nil, nil, wire.Errorf(wire.CodeRefused, "it works in %s, which is no worktree of tiller's, so others may share it; `tiller new --worktree` gives an agent its own", t.at.Root)
	}
	release, err := t.take(ctx)
	if err != nil {
		return nil, nil, err
	}
	if t.ctx.Err() != nil || !slices.Contains(t.service.ws.Agents(), t.agent) {
		release()
		return nil, nil, wire.Errorf(wire.CodeNotFound, "it has been removed meanwhile")
	}
	resume := t.agent.Driver.Hold("its " + job + " to end")
	t.checks.stop()
	return tree, func() {
		resume()
		release()
		t.poke()
	}, nil
}

// working holds only for an agent that takes prose. A shell or another program may run for ever.
func working(a *session.Agent) bool {
	info := a.Info()
	return isAgent(info) && busy(info)
}

// neighbours returns the other panes that run in the agent's checkout.
func (t *tracker) neighbours() []*session.Agent {
	return slices.DeleteFunc(slices.Clone(t.service.ws.Agents()), func(a *session.Agent) bool {
		return a == t.agent || a.Info().State == wire.Exited || !t.at.Holds(a.Info().Dir())
	})
}

func (t *tracker) checkAtRest() error {
	for _, a := range append(t.neighbours(), t.agent) {
		life := a.Status.Life()
		justPrompted := isAgent(life.Info) && life.Busy && life.Info.Queued == 0
		if working(a) || justPrompted {
			return wire.Errorf(wire.CodeRefused, "%s is in the middle of a turn; wait for it, or `tiller interrupt %[1]s`", life.Info.Name)
		}
	}
	return nil
}

// Land merges an agent's work into its base, or opens a pull request for it.
func (s *Service) Land(ctx context.Context, a *session.Agent, land wire.Land, by audit.Actor) (landed wire.Landed, err error) {
	if land.PR && land.Squash {
		return landed, wire.Errorf(wire.CodeBadRequest, "a pull request is squashed where it is merged; leave out --squash")
	}
	if strings.ContainsRune(land.Message, 0) || land.Message != "" && strings.TrimSpace(land.Message) == "" {
		return landed, wire.Errorf(wire.CodeBadRequest, "the message is blank or holds a NUL; write one, or leave it out")
	}
	s.ws.Tuning.Reload()
	t, err := s.trackerOf(a)
	if err != nil {
		return landed, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(t.ctx, cancel)()
	err = a.Audit.Do(by, "land", land.Message, func() (err error) {
		landed, err = t.land(ctx, land, by)
		return err
	})
	if err != nil {
		return landed, fmt.Errorf("%s has not landed: %w", t.name(), err)
	}
	return landed, nil
}

func (t *tracker) land(ctx context.Context, land wire.Land, by audit.Actor) (out wire.Landed, err error) {
	tree, done, err := t.claim(ctx, "land")
	if err != nil {
		return out, err
	}
	defer done()
	if err := t.checkAtRest(); err != nil {
		return out, err
	}
	progress := func(step string) {
		t.view.setLanding(step)
		t.publish()
	}
	progress("starting")
	defer progress("")
	out = wire.Landed{Name: t.name(), Notes: []string{}}
	landing := worktree.Landing{
		Scope: t.scope(), Squash: land.Squash, Message: land.Message, Title: t.title(), Tree: land.Tree, Runner: t.runner(land.Environ), Progress: progress,
	}
	own, err := t.at.Capture(ctx, t.scope())
	if err != nil {
		return out, err
	}
	landing.Check = func(ctx context.Context, work worktree.Candidate) (err error) {
		if t.command() != "" {
			progress("checking")
			out.Check, err = t.checkCandidate(ctx, work)
		}
		return cmp.Or(err, t.checkAtRest())
	}
	if land.PR {
		err = t.openPull(ctx, tree, landing, &out)
		return out, err
	}
	if !land.Keep {
		landing.Leaver = worktree.Leaver{Workspace: t.service.opt.Paths.ID(), Agent: t.agent.ID()}
	}
	landed, err := tree.Land(ctx, landing)
	if err != nil {
		return out, err
	}
	defer t.service.BaseMoved()
	out.Branch, out.Base, out.Commit, out.Step = landed.Branch, landed.Base, landed.Commit, landed.Step
	t.closeTurn(ctx, own)
	if !land.Keep {
		progress("putting it away")
		warn := func(text string) { out.Notes = append(out.Notes, text) }
		if err := t.leaveLanded(tree, landed.Step, leaver{by, land.EndShell, warn}); err != nil {
			out.Notes = append(out.Notes, "its worktree stays: "+err.Error())
		} else {
			out.Removed = true
		}
	}
	return out, nil
}

// title is for a commit that has no message: the agent's first prompt, which is its task.
func (t *tracker) title() string {
	title := "Work of " + t.name()
	if shots := t.record.get().Snapshots; len(shots) > 0 && shots[0].Prompt != "" {
		title = shots[0].Prompt
	} else if task := t.agent.Info().Task; task != nil && *task != "" {
		title = *task
	}
	if runes := []rune(title); len(runes) > maxTitle {
		return string(runes[:maxTitle-1]) + "…"
	}
	return title
}

// checkCandidate runs the check on what is about to land, and refuses unless it passes on just that.
func (t *tracker) checkCandidate(ctx context.Context, work worktree.Candidate) (*wire.CheckResult, error) {
	result, left, err := t.runCheck(ctx)
	if err != nil {
		return nil, err
	}
	changes, err := t.at.Changes(ctx, work.Tree, result.Tree)
	if err != nil {
		return nil, err
	}
	if result.Stale || slices.ContainsFunc(changes, func(c worktree.Change) bool { return !c.Added }) {
		return nil, wire.Errorf(wire.CodeRefused, "its files changed while they were being checked; if the check itself rewrites them, have git ignore those")
	}
	what := "the check `" + result.Command + "` fails"
	t.record.note(func(s *stored) {
		s.Refused = nil
		if work.Own == work.Tree || result.State == wire.CheckPassed {
			s.Result, s.Tried = &result, left
		} else {
			s.Refused = &refusal{Tree: work.Own, Base: work.Base, Result: result}
			what += " on the merged result"
		}
	})
	if result.State != wire.CheckPassed {
		return &result, wire.Errorf(wire.CodeRefused, "%s. %s", what, wordOutput(result.Output, refusedLines, refusedBytes))
	}
	return &result, nil
}
