package tui

import (
	"fmt"
	"os"

	"tiller/config"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui/internal/compare"
	"tiller/tui/internal/diff"
	"tiller/tui/internal/landing"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/service"
)

// workVerbs are the actions that the desk does.
var workVerbs = map[config.Action]landing.Verb{
	config.Check: landing.Output, config.HandBack: landing.HandBack, config.Land: landing.Land, config.Discard: landing.Discard, config.Rollback: landing.Rollback,
}

// reviewing opens reviews and comparisons.
type reviewing struct {
	svc    *service.Services
	desk   *landing.Desk
	roster func() *roster.Roster
}

func newReviewing(svc *service.Services, opt Options, current func() *roster.Roster) reviewing {
	desk := &landing.Desk{Services: svc, Receipt: Receipt, Roster: current}
	if !opt.Demo { // whose land must not meet the user's git settings
		desk.Environ = wire.Convert[wire.Bytes](os.Environ())
	}
	return reviewing{svc: svc, desk: desk, roster: current}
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
