package roster

import (
	"strings"
	"testing"
	"time"

	"tiller/session/wire"
)

func ids(entries []*Entry) string {
	var list []string
	for _, e := range entries {
		list = append(list, e.ID)
	}
	return strings.Join(list, " ")
}

func TestWhoNeedsTheOperatorComesFirstByLongestWait(t *testing.T) {
	change := wire.Roster{Changed: []wire.Agent{
		{ID: "ended", State: wire.Exited, Signal: new("SIGTERM")},
		{ID: "idle", State: wire.Idle},
		{ID: "future", State: "dreaming"},
		{ID: "working", State: wire.Working},
		{ID: "done", State: wire.Done},
		{ID: "failed", State: wire.Exited, ExitCode: new(3)},
		{ID: "stuck", State: wire.Working, Stuck: &wire.Stuck{}},
		{ID: "server", State: wire.Working, Role: new(wire.RoleProgram), Stuck: &wire.Stuck{}},
		{ID: "asks", State: wire.Waiting, StateSince: time.Unix(20, 0)},
		{ID: "asked", State: wire.Waiting, StateSince: time.Unix(10, 0)},
	}}
	for _, a := range change.Changed {
		change.Order = append(change.Order, a.ID)
	}
	r := new(Roster).Apply(&change)
	if got := ids(r.ByRank); got != "asked asks stuck server failed done working future idle ended" {
		t.Errorf("ranked %s", got)
	}
	if got := ids(r.Alerts()); got != "stuck asked asks server failed" {
		t.Errorf("alerts for %s", got)
	}
	if r = r.Apply(&wire.Roster{Order: []string{"idle", "done"}}); r.Get("done").Number != 5 || ids(r.Needy()) != "done" {
		t.Errorf("after removals: %s", ids(r.All))
	}
}

func TestAnAnswerIsShownWithoutTheMarksOfItsHeading(t *testing.T) {
	for doing, want := range map[string]string{"## Done I added it": "Done I added it", "#12 is fixed": "#12 is fixed"} {
		if got := (&Entry{Agent: wire.Agent{Doing: &doing}}).Step(); got != want {
			t.Errorf("%q is shown as %q", doing, got)
		}
	}
}

func TestAttemptsAreComparedOnlyWithinTheirRepository(t *testing.T) {
	var change wire.Roster
	for id, root := range map[string]string{"try-1": "/a/shop", "try-2": "/a/shop", "try-3": "/b/shop"} {
		change.Changed = append(change.Changed, wire.Agent{ID: id, Name: id, Project: new("shop"), ProjectRoot: root, Review: &wire.Review{}})
	}
	change.Order = []string{"try-1", "try-2", "try-3"}
	r := new(Roster).Apply(&change)
	if got := ids(r.Siblings(r.Get("try-1"))); got != "try-1 try-2" {
		t.Errorf("the attempts are %s", got)
	}
}
