package handoff

import (
	"slices"
	"strings"
	"testing"

	"tiller/session/wire"
	"tiller/tui/internal/roster"
)

func finished() work {
	return work{
		agent:  wire.Agent{Name: "api", Profile: "claude", Cwd: "/trees/my api", Branch: new("tiller/api")},
		turns:  []wire.Turn{{Prompt: "Add tax\nat 8%"}, {Prompt: "Round it"}},
		answer: wire.LastAnswer{Text: "!rm -rf .\x1b[2J"},
		diff:   wire.Diff{Root: "/trees/my api", Base: "main", Files: []wire.ChangedFile{{Path: "cart.md", Added: 2, Removed: 1}}, Patch: "+```\n+tax\n"},
		review: wire.ReviewReport{Command: "make test", Result: &wire.CheckResult{State: wire.CheckFailed, Output: "want 1080\n"}},
	}
}

func expect(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("it lacks %q:\n%s", part, text)
		}
	}
}

func TestASummaryTellsTheTaskThePlaceTheChangesAndTheCheck(t *testing.T) {
	expect(t, finished().summary(), "api (claude)", "Its task:\nAdd tax\nat 8%", "Round it", "Checkout: /trees/my api", "Branch: tiller/api", "- cart.md +2 -1",
		"`make test` fails", "want 1080", "!rm -rf .", "````diff\n+```\n+tax\n````")
}

func TestALongPatchGivesWayToHowToSeeItAndAStaleCheckIsNoResult(t *testing.T) {
	w := finished()
	w.diff.Patch, w.review.Result.Stale = wire.Bytes(strings.Repeat("+line\n", 151)), true
	expect(t, w.summary(), "git -C '/trees/my api' diff --merge-base main", "has no result")
	if strings.Contains(w.summary(), "+line") || strings.Contains(w.summary(), "1080") {
		t.Errorf("it has too much:\n%s", w.summary())
	}
}

func TestNoTextBeginsWithTheAgentsWordsOrHasAnEscape(t *testing.T) {
	for _, text := range []string{finished().summary(), finished().quoted(), work{}.summary()} {
		if !strings.HasPrefix(text, "This is") || strings.Contains(text, "\x1b") {
			t.Errorf("it is %q", text)
		}
	}
}

func TestOnlyOtherRunningAgentsAreOfferedAndAnotherKindComesFirst(t *testing.T) {
	agent, shop := new(wire.RoleAgent), new("shop")
	all := &wire.Roster{Order: []string{"self", "far", "shell", "server", "gone", "near"}, Changed: []wire.Agent{
		{ID: "self", Role: agent, Project: shop, Profile: "claude"}, {ID: "far", Role: agent}, {ID: "shell", Role: new(wire.RoleShell)},
		{ID: "server", Role: new(wire.RoleProgram)}, {ID: "gone", State: wire.Exited}, {ID: "near", Role: agent, Project: shop},
	}}
	offers := kinds([]string{"claude", "codex"}, all.Changed[0])
	for _, e := range readers(new(roster.Roster).Apply(all), all.Changed[0]) {
		offers = append(offers, e.ID)
	}
	if !slices.Equal(offers, []string{"codex", "claude", "near", "far"}) {
		t.Errorf("it offers %q", offers)
	}
}
