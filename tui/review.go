package tui

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"tiller/config"
	"tiller/session/fleet"
	"tiller/session/kind"
	"tiller/session/wire"
	"tiller/tui/internal/compare"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/diff"
	"tiller/tui/internal/landing"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/service"
)

// Attempts starts agents on one task, in a new worktree each, from a directory of this machine and a base, which may be
// empty. It returns those that it started, even with an error.
type Attempts func(ctx context.Context, f *fleet.Fleet, dir, base string, spawns []wire.Spawn) ([]wire.Agent, error)

// workVerbs are the actions that the desk does.
var workVerbs = map[config.Action]landing.Verb{
	config.Check: landing.Output, config.HandBack: landing.HandBack, config.Land: landing.Land, config.Discard: landing.Discard, config.Rollback: landing.Rollback,
}

// reviewing opens reviews and comparisons.
type reviewing struct {
	svc      *service.Services
	desk     *landing.Desk
	roster   func() *roster.Roster
	attempts Attempts
}

func newReviewing(svc *service.Services, opt Options, current func() *roster.Roster) reviewing {
	desk := &landing.Desk{Services: svc, Receipt: Receipt}
	if !opt.Demo { // whose land must not meet the user's git settings
		desk.Environ = wire.Convert[wire.Bytes](os.Environ())
	}
	return reviewing{svc: svc, desk: desk, roster: current, attempts: opt.Attempts}
}

func (r *reviewing) open(e *roster.Entry) {
	f := r.svc.Client
	server := diff.Server{
		Diff: fleet.Bind(f, wire.ReqDiff), Snapshots: fleet.Bind(f, wire.ReqSnapshots), MarkSeen: fleet.Bind(f, wire.ReqMarkSeen),
		Comments: fleet.Bind(f, wire.ReqComments), Add: fleet.Bind(f, wire.ReqAddComment), Edit: fleet.Bind(f, wire.ReqEditComment),
	}
	diff.Open(r.svc, server, e, r.roster, r.desk.Do)
}

// press takes a key of the inbox that is about an agent's work. The agent is nil if the inbox is empty.
func (r *reviewing) press(key string, e *roster.Entry) {
	verb, isVerb := landing.VerbOf(key)
	switch {
	case isVerb && verb == landing.Undo && e == nil:
		r.desk.OfferUndo("")
	case e == nil:
	case isVerb:
		r.desk.Do(verb, landing.Work{Entry: e})
	case key == "g":
		r.open(e)
	case key == "C":
		r.compare(e, nil)
	}
}

// compare shows the marked agents if there are several, and else those that are named like one.
func (r *reviewing) compare(e *roster.Entry, marked []*roster.Entry) {
	svc, agents := r.svc, marked
	if len(agents) < 2 {
		agents = r.roster().Siblings(e)
	}
	if len(agents) < 2 {
		svc.Notices.Inform(fmt.Sprintf("nothing to compare %s with; mark agents with %s, and %s gives them one task. Or use `tiller new --count`",
			e.Name, svc.KeysFor(config.Mark), svc.KeysFor(config.Try)))
		return
	}
	view := &compare.Model{Review: r.open, Act: r.desk.Do}
	view.Fetch = func(e *roster.Entry, then func(wire.Diff, error)) {
		service.Request(svc, fleet.Bind(svc.Client, wire.ReqDiff), wire.ReadDiff{Target: wire.Target{ID: e.ID}}, then)
	}
	view.Keep = func(kept *roster.Entry, rest []*roster.Entry) {
		r.desk.OfferDiscard("Keep "+kept.Name+", and discard the rest?", rest)
	}
	svc.Overlays.Open(view.Start(agents, e))
}

// try gives one task to a new agent like each of some, which stay as they are.
func (r *reviewing) try(like []*roster.Entry, started func([]wire.Agent)) {
	svc := r.svc
	unfit := func(e *roster.Entry) bool { return !e.TakesProse() || svc.Client.Remote(e.ID) }
	if at := slices.IndexFunc(like, unfit); at >= 0 {
		svc.Notices.Inform(like[at].Name + " is no running agent of this machine; unmark it")
		return
	}
	if r.attempts == nil {
		svc.Notices.Inform("this console makes no worktrees")
		return
	}
	var names []string
	for _, e := range like {
		names = append(names, e.Name)
	}
	composer := &dialog.Composer{Title: "One task for new agents like " + strings.Join(names, ", ") + ", a worktree each", Verb: "start"}
	composer.Submit = func(task string) {
		svc.Overlays.Close(composer)
		svc.Notices.Inform("making the worktrees…")
		start := func(ctx context.Context, task string) ([]wire.Agent, error) { return r.startAttempts(ctx, like, task) }
		service.Request(svc, start, task, func(agents []wire.Agent, err error) {
			if len(agents) > 0 {
				started(agents)
			}
			if err != nil {
				svc.Copy(task, err.Error()+". Your task: ")
				return
			}
			svc.Notices.Inform(fmt.Sprintf("started %d; %s compares them", len(agents), svc.KeysFor(config.Compare)))
		})
	}
	svc.Overlays.Open(composer.Start(""))
}

// startAttempts runs off the main loop. All get the first one's directory, base and check, or they could not be compared.
func (r *reviewing) startAttempts(ctx context.Context, like []*roster.Entry, task string) ([]wire.Agent, error) {
	first, err := fleet.Do(ctx, r.svc.Client, wire.ReqReview, wire.Target{ID: like[0].ID})
	if err != nil {
		return nil, err
	}
	var spawns []wire.Spawn
	for _, e := range like {
		argv := wire.Convert[wire.Bytes](kind.Blank(e.Argv, e.Cwd))
		spec := wire.Spec{CLI: argv[0], Args: argv[1:], Prompt: task, Check: first.Command, Environ: wire.Convert[wire.Bytes](os.Environ())}
		if e.Profile == "generic" {
			spec.Role = wire.RoleAgent // nothing else tells that it is one
		}
		spawns = append(spawns, wire.Spawn{Agent: spec, Like: e.ID})
	}
	return r.attempts(ctx, r.svc.Client, like[0].Cwd, first.Base, spawns)
}
