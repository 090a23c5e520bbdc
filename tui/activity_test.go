package tui

import (
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"tiller/config"
	"tiller/session/wire"
)

func (c console) wantShown(texts ...string) {
	c.t.Helper()
	for _, s := range texts {
		if !c.shows(s) {
			c.t.Errorf("no %q in\n%s", s, c.View().Content)
		}
	}
}

func busyConsole(t *testing.T, width int) console {
	working, done, asking := api, web, wire.Agent{ID: "c", Name: "docs", State: wire.Done, Asks: new(true)}
	working.Task, working.Doing = new("Fix the login"), new("go test ./cart")
	working.Usage = &wire.Usage{ContextTokens: new(int64(41)), ContextWindow: new(int64(100))}
	done.Task, done.Doing, done.StateSince = new("Add a tax field"), new("It is in."), time.Now()
	asking.Task, asking.Question = new("Tidy up"), "Drop them?"
	c := newConsole(t)
	c.Update(tea.WindowSizeMsg{Width: width, Height: 24})
	c.list(working, done, asking)
	return c
}

func TestTasksAndStepsShowInTheSidebarTheDigestAndTheWall(t *testing.T) {
	c := busyConsole(t, 80)
	c.wantShown("   Fix the login", "   go test ./cart", "ctx 41%", "Add a tax field → It is in.")
	c.run(config.Wall)
	c.wantShown("› Fix the login", "go test ./cart", "› Add a tax field", "It is in.")
}

func TestAnAnswerThatAsksIsRankedAsAQuestion(t *testing.T) {
	c := busyConsole(t, 80)
	c.wantShown("◆ docs: Drop them?")
	c.run(config.Attention)
	c.want("the focus", c.panes.grid.Focus(), "c")
}

func TestTheStatusBarHasTodaysMoneyAndTheNearestLimit(t *testing.T) {
	c := openConsole(t)
	c.summary.spending.today = wire.Spending{Total: wire.Usage{CostUSD: new(4.12)}, Limits: []wire.Limit{
		{Profile: "codex", WindowMinutes: 300, UsedPercent: 99, ResetsAt: new(time.Now().Add(-time.Hour))},
		{Profile: "codex", WindowMinutes: 7 * 24 * 60, UsedPercent: 30},
		{Profile: "claude", WindowMinutes: 300, UsedPercent: 12},
	}}
	c.wantShown("codex 30% of 7d · $4.12 today")
	c.Update(tea.WindowSizeMsg{Width: 45, Height: 24})
	c.wantShown("$4.12 today")
	c.summary.spending.today.Limits[2].UsedPercent = 90
	c.wantShown("! claude 90% of 5h")
}

func TestTheHelpFitsOneScreen(t *testing.T) {
	c := busyConsole(t, 80)
	for _, key := range "ABDEFGIJKM" {
		c.svc.Settings.OwnCommands = append(c.svc.Settings.OwnCommands, config.OwnCommand{Key: new(config.Key{Name: string(key)}), Title: "run " + string(key)})
	}
	c.run(config.Help)
	c.want("a key is in no group", c.shows("More"), false)
	c.wantShown("run A", "run M", "C-←↓↑→ resize", "read conversation", "drag to copy")
	c.want("it scrolls", c.shows("↑↓ more"), false)
}
