package tui

import (
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"tiller/config"
	"tiller/session/wire"
)

func reviewedConsole(t *testing.T, review wire.Review, stuck *wire.Stuck) console {
	a := web
	review.Base = "main"
	a.Review, a.Stuck = &review, stuck
	c := newConsole(t)
	c.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
	c.list(a)
	return c
}

func TestAReviewShowsInTheSidebarTheBorderAndTheInbox(t *testing.T) {
	c := reviewedConsole(t, wire.Review{Check: new(wire.CheckPassed), Conflicts: []string{}, Flags: []string{"a test is skipped"}}, nil)
	c.wantShown("   merges cleanly", "passes, merges cleanly, 1 to look at")
	c.run(config.Inbox)
	c.wantShown("! a test is skipped", "g review · L land")

	c = reviewedConsole(t, wire.Review{Conflicts: []string{"cart.py"}}, nil)
	c.wantShown("   in cart.py", "conflicts with main in cart.py")
	c.run(config.Inbox)
	c.wantShown("H hand back")
	c.want("land is on offer", c.shows("L land"), false)

	c = reviewedConsole(t, wire.Review{PullRequest: &wire.PullRequest{Number: 12, State: "open", Checks: new(wire.CheckFailed), Failing: []string{"lint"}}}, nil)
	c.wantShown("   PR #12 fails")
	c.run(config.Inbox)
	c.wantShown("in the pull request: lint", "H hand back")
}

func TestAFullSidebarHasAWordForEachReview(t *testing.T) {
	var agents []wire.Agent
	for _, name := range strings.Split("abcdefghijklmnopqrstuv", "") {
		agents = append(agents, wire.Agent{ID: name, Name: name, State: wire.Done, StateSince: time.Now(), Review: &wire.Review{Check: new(wire.CheckFailed)}})
	}
	c := reviewedConsole(t, wire.Review{}, nil)
	c.list(agents...)
	c.wantShown("22 ✓ v     fails <1m")
}

func TestTheHintBarOffersALandOnlyIfThereIsWorkToLand(t *testing.T) {
	for want, c := range map[bool]console{true: reviewedConsole(t, wire.Review{}, nil), false: openConsole(t)} {
		c.prefix()
		c.want("land is on offer", c.shows("L land"), want)
	}
}

func TestAStuckAlertOffersARollback(t *testing.T) {
	c := reviewedConsole(t, wire.Review{}, &wire.Stuck{Reason: "error_loop"})
	c.run(config.Inbox)
	c.wantShown("R roll back")
}

func TestAReadOnlyConsoleLandsNothing(t *testing.T) {
	for _, key := range []string{"L", "H", "S", "D", "R", "U"} {
		c := reviewedConsole(t, wire.Review{Conflicts: []string{}}, nil)
		c.svc.ReadOnly = true
		c.run(config.Inbox)
		c.press(key)
		c.wantShown("this console is read-only")
	}
}
