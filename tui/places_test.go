package tui

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"tiller/config"
	"tiller/session/wire"
	"tiller/tui/internal/layout"
)

func crowdOf(n int) (agents []wire.Agent) {
	for i := range n {
		agents = append(agents, agentIn("shop", fmt.Sprintf("p%02d", i+1), i+1))
	}
	return agents
}

// cell returns where a text first is on the screen.
func (c console) cell(text string) [2]int {
	c.t.Helper()
	for y, row := range c.rows() {
		if before, _, found := strings.Cut(row, text); found {
			return [2]int{len([]rune(before)), y}
		}
	}
	c.t.Fatalf("%q does not show:\n%s", text, strings.Join(c.rows(), "\n"))
	return [2]int{}
}

// places says where each agent is in the sidebar, the grid and its pages.
func (c console) places(agents []wire.Agent) map[string]string {
	places := map[string]string{}
	for _, a := range agents {
		c.panes.focus(a.ID)
		c.arrange()
		page, _ := c.panes.grid.Page()
		places[a.ID] = fmt.Sprint(c.cell("○ "+a.ID), c.box(a.ID), page)
	}
	return places
}

func TestNoPaneMovesWhileAgentsAreReplaced(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	agents := crowdOf(12)
	c := consoleOf(t, 150, 44, agents...) // two pages of six
	before := c.places(agents)
	stay := func(what string) {
		t.Helper()
		c.list(agents...)
		now := c.places(agents)
		for id, place := range now {
			if old, was := before[id]; was && old != place {
				t.Fatalf("as %s, %s went from %s to %s", what, id, old, place)
			}
		}
		before = now
	}
	for round := range 8 {
		closing := 1 + random.IntN(4)
		for range closing {
			at := random.IntN(len(agents))
			agents = slices.Delete(agents, at, at+1)
			stay("one closed")
		}
		for i := range closing {
			agents = append(agents, agentIn("shop", fmt.Sprintf("n%d%d", round, i), 20+4*round+i))
			stay("one came")
		}
	}
	agents = append(agents, agentIn("shop", "more", 99))
	stay("one began a new page")
}

func TestAGapIsPassedOverAndStaysUntilItIsClosedUp(t *testing.T) {
	agents := crowdOf(6)
	c := consoleOf(t, 150, 44, agents...)
	second, whole := c.box("p02"), c.panes.frame.area(false)
	c.list(slices.Delete(slices.Clone(agents), 2, 3)...)
	c.wantShown("free for the next agent", "closes up")
	c.prefix()
	c.arrow(tea.KeyDown, 0)
	c.want("below the gap", c.panes.grid.Focus(), "p05")
	cols, rows := c.panes.sizeOfNext()
	c.want("the next agent's size", []int{cols, rows}, []int{c.box("p04").Inner().W, c.box("p04").Inner().H})

	c.list(agents[1], agents[4])
	c.want("one of the last two", c.box("p02"), second)
	c.prefix()
	c.arrow(tea.KeyUp, 0)
	c.want("the one that no straight move reaches", c.panes.grid.Focus(), "p02")
	c.run(config.Layout)
	c.want("closed up, in the same layout", []any{c.shows("free for"), c.panes.grid.Layout, c.box("p02").X}, []any{false, config.LayoutGrid, whole.X})

	c.list(agents...)
	c.list(agents[3])
	c.want("the last one", c.box("p04"), whole)
}

func TestAGapThatOnlyTheSidebarShowsIsClosedUpInTheSameLayout(t *testing.T) {
	c := consoleOf(t, 80, 24, ant, bee, cow)
	second, third := c.cell("○ bee"), c.cell("○ cow")
	c.list(ant, cow)
	c.want("its row after a close", c.cell("○ cow"), third)
	c.run(config.Layout)
	c.want("its row and the layout", []any{c.cell("○ cow"), c.panes.grid.Layout}, []any{second, config.LayoutGrid})
}

func TestAPaneThatIsAloneOnItsPageFillsIt(t *testing.T) {
	agents := crowdOf(9)
	c := consoleOf(t, 150, 44, agents...)
	c.list(agents[5:]...)
	c.want("its box", c.box("p06"), c.panes.frame.area(false))
	c.wantShown("page 1/2")
	c.list(agents[6:]...)
	c.want("an empty page counts", c.shows("page "), false)
}

func TestAShellThatBecomesAnAgentKeepsItsPlace(t *testing.T) {
	shell := ant
	shell.Minor = true
	c := consoleOf(t, 200, 50, shell, bee, cow)
	before := c.box("ant")
	c.list(ant, bee, cow)
	c.want("its box", c.box("ant"), before)
}

func TestCardsKeepTheirPlacesOnTheWall(t *testing.T) {
	agents := crowdOf(9)
	c := consoleOf(t, 150, 30, agents...)
	c.run(config.Wall)
	second, third, last := c.cell("2 p02"), c.cell("3 p03"), c.cell("9 p09")
	agents = slices.Delete(agents, 1, 2)
	c.list(agents...)
	c.want("after a close", [][2]int{c.cell("3 p03"), c.cell("9 p09")}, [][2]int{third, last})
	c.arrow(tea.KeyRight, 0)
	c.want("past the gap", c.panes.grid.Focus(), "p03")
	c.Update(tea.MouseClickMsg{X: second[0], Y: second[1], Button: tea.MouseLeft})
	c.want("after a click on the gap", c.panes.grid.Focus(), "p03")
	c.list(append(agents, agentIn("shop", "new", 10))...)
	c.want("after an arrival", [][2]int{c.cell("10 new"), c.cell("9 p09")}, [][2]int{second, last})
}

func TestANewAgentTakesAClosedOnesTileInAnOwnLayout(t *testing.T) {
	agents := crowdOf(4)
	c := consoleOf(t, 200, 50, agents...)
	c.prefix()
	c.arrow(tea.KeyRight, tea.ModAlt)
	before := []layout.Rect{c.box("p01"), c.box("p02"), c.box("p03")}
	c.list(agents[1:]...)
	c.list(append(agents[1:], agentIn("shop", "new", 1))...)
	c.want("the boxes", []layout.Rect{c.box("new"), c.box("p02"), c.box("p03")}, before)
}
