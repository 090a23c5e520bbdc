package tui

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"tiller/config"
	"tiller/session/wire"
	"tiller/tui/internal/layout"
)

func agentIn(project, id string, number int) wire.Agent {
	return wire.Agent{ID: id, Name: id, Number: number, State: wire.Idle, Project: &project, ProjectRoot: "/" + project}
}

var ant, bee, cow, owl = agentIn("shop", "ant", 1), agentIn("shop", "bee", 2), agentIn("shop", "cow", 3), agentIn("web", "owl", 4)

func consoleOf(t *testing.T, width, height int, agents ...wire.Agent) console {
	c := newConsole(t)
	c.size(width, height)
	c.list(agents...)
	return c
}

func (c console) size(width, height int) {
	c.Update(tea.WindowSizeMsg{Width: width, Height: height})
	c.window.dragging = false
}

func (c console) rows() []string { return strings.Split(ansi.Strip(c.View().Content), "\n") }

func (c console) box(id string) layout.Rect {
	placed, _ := c.panes.grid.Showing(id)
	return placed.Box
}

func (c console) arrow(code rune, mod tea.KeyMod) { c.Update(tea.KeyPressMsg{Code: code, Mod: mod}) }

func (c console) typedAt() bool { return !c.panes.lastTyped.IsZero() }

func TestTheGridShowsTheProjectOfTheFocus(t *testing.T) {
	asking := owl
	asking.State = wire.Waiting
	c := consoleOf(t, 200, 50, ant, bee, asking)
	c.wantShown("[shop]│ web ◆1", " shop ──", " web ──", "4 ◆ owl")
	c.want("the other project's pane", c.box("owl"), layout.Rect{})
	c.run(config.Next)
	c.run(config.Attention)
	c.wantShown(" shop │[web ◆1]", "┏ 4 owl")
	c.Update(tea.MouseClickMsg{X: 2, Button: tea.MouseLeft})
	c.want("the focus that the project had", c.panes.grid.Focus(), "bee")
	c.list(ant, asking)
	c.want("the focus after a close", c.panes.grid.Focus(), "ant")
}

func TestTabsTakeARowOnlyWhenNeededAndResizeNobodyByGoing(t *testing.T) {
	for height, first := range map[int]int{24: 0, 50: 1} {
		c := consoleOf(t, 80, height, ant)
		c.want("the top with one project", c.box("ant").Y, first)
		c.list(ant, owl)
		c.list(ant)
		c.want("the top once a second has been", c.box("ant").Y, 1)
	}
}

func TestTheCurrentTabShowsAmongManyOnAPhone(t *testing.T) {
	var agents []wire.Agent
	for i := range 20 {
		agents = append(agents, agentIn(fmt.Sprintf("repo%02d", i), fmt.Sprint("a", i), i+1))
	}
	agents[19].State = wire.Waiting
	c := consoleOf(t, 45, 20, agents...)
	c.prefix()
	c.press("0")
	c.press("11")
	c.arrow(tea.KeyEnter, 0)
	if row := c.rows()[0]; !strings.Contains(row, "[repo10]") || !strings.HasPrefix(row, "‹") || !strings.Contains(row, "◆") {
		t.Errorf("the tabs are %q", row)
	}
}

func TestNoChangeOfStateMovesARowOfTheSidebar(t *testing.T) {
	first := ant
	first.Changes = &wire.Changes{}
	c := consoleOf(t, 100, 30, first, bee)
	row := func() int {
		return slices.IndexFunc(c.rows(), func(s string) bool { return strings.HasPrefix(s, " 2 ") })
	}
	before, second := row(), bee
	first.Task, first.State, first.Review = new("Fix it"), wire.Done, &wire.Review{Check: new(wire.CheckPassed), Conflicts: []string{}}
	second.State = wire.Waiting
	c.list(first, second)
	c.wantShown("   passes", "   Fix it")
	c.want("the second agent's row", row(), before)
}

func TestShellsLeaveACrowdedSidebarBeforeAgentsDo(t *testing.T) {
	var agents []wire.Agent
	for i := range 30 {
		a := agentIn("shop", fmt.Sprint("p", i), i+1)
		a.Minor = i < 10
		agents = append(agents, a)
	}
	consoleOf(t, 80, 24, agents...).wantShown("11 ○ p10", "30 ○ p29", "and 9 more")
}

func TestResizingRepeatsForItsOwnKeysOnly(t *testing.T) {
	c := consoleOf(t, 200, 30, ant, bee)
	before := c.box("ant").W
	c.prefix()
	c.arrow(tea.KeyRight, tea.ModAlt)
	c.arrow(tea.KeyRight, tea.ModAlt)
	c.want("the width", c.box("ant").W, before+10)
	c.want("a resize reached the agent", c.typedAt(), false)
	c.wantShown("resizing")
	for name, end := range map[string]func(){
		"a letter":        func() { c.press("x") },
		"another chord":   func() { c.arrow(tea.KeyLeft, tea.ModAlt) },
		"a plain arrow":   func() { c.arrow(tea.KeyLeft, 0) },
		"a second's rest": func() { c.panes.arranging.until = time.Now() },
	} {
		c.prefix()
		c.arrow(tea.KeyLeft, tea.ModCtrl)
		width := c.box("ant").W
		end()
		c.panes.stopTyping()
		c.arrow(tea.KeyLeft, tea.ModCtrl)
		c.want("after "+name+", the width and whether the key was typed", []any{c.box("ant").W, c.typedAt()}, []any{width, true})
	}
	c.want("the width at last", c.box("ant").W, before+6)
}

func TestAnOwnLayoutTakesInNewAgentsAndComesBackAfterASmallWindow(t *testing.T) {
	c := consoleOf(t, 200, 50, ant, bee)
	left, right := c.box("ant"), c.box("bee")
	c.run(config.SwapNext)
	c.want("swapped", []layout.Rect{c.box("bee"), c.box("ant")}, []layout.Rect{left, right})
	c.list(ant, bee, cow)
	c.want("a bystander's box", c.box("bee"), left)
	c.want("the newcomer's height", c.box("cow").H, right.H/2)
	c.size(80, 24)
	c.wantShown("┏ 1 ant", "no room")
	c.size(200, 50)
	c.list()
	c.list(cow, bee, ant)
	c.want("after a stop and a resume", c.box("bee"), left)
	c.list(ant, bee)
	c.want("after a close", c.box("ant"), right)

	c.run(config.Layout)
	c.want("once the sidebar is closed up", c.box("ant"), right)
	c.run(config.Layout)
	c.want("in the grid again", c.box("ant"), left)
	for range 3 {
		c.run(config.Layout)
	}
	c.want("round to its own again", c.box("ant"), right)
}

func TestAShellStaysWithItsAgent(t *testing.T) {
	shell := wire.Agent{ID: "sh", Name: "ant-sh", Beside: "ant", Minor: true}
	c := consoleOf(t, 260, 30, ant, bee, shell)
	touches := func() bool { a, s := c.box("ant"), c.box("sh"); return a.W > 0 && s.X == a.X+a.W && s.Y == a.Y }
	c.want("beside it", touches(), true)
	c.wantShown("└ ? shell")
	c.run(config.SwapNext)
	c.want("beside it after a swap", touches() && c.box("bee").X < c.box("ant").X, true)
	c.run(config.Hide)
	c.want("hidden with it", c.box("sh"), layout.Rect{})
	c.wantShown("1 ○ (ant)")
	c.prefix()
	c.press("1")
	c.want("back in its place", touches() && c.box("bee").X < c.box("ant").X, true)
	c.panes.focus("sh")
	c.list(ant, bee)
	c.want("the focus once the shell has closed", c.panes.grid.Focus(), "ant")

	c = consoleOf(t, 80, 24, ant, bee, shell)
	c.want("below it when narrow", c.box("sh").Y, c.box("ant").H)
}

func TestLeavingAShellGivesTheFocusBackButLosingOneInMidLineDoesNot(t *testing.T) {
	shell := agentIn("shop", "sh", 5)
	shell.Minor, shell.Role = true, new(wire.RoleShell)
	for last, focus := range map[rune]string{tea.KeyEnter: "ant", 't': ""} {
		c := consoleOf(t, 200, 50, ant, bee, shell)
		c.prefix()
		c.press("5exi")
		c.arrow(last, 0)
		c.list(ant, bee)
		c.want("the focus", c.panes.grid.Focus(), focus)
	}
}

func TestAnotherAgentCanBeBroughtBelow(t *testing.T) {
	c := consoleOf(t, 100, 23, ant, bee, cow)
	c.run(config.BringDown)
	c.press("cow")
	c.arrow(tea.KeyEnter, 0)
	c.want("its top", c.box("cow").Y, c.box("ant").H)
	c.wantShown("┏ 3 cow", "page 1/2")
}

func TestAnyKeysAndAgentsLeaveAWholePictureWithTheFocusInIt(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	pool := []wire.Agent{{ID: "sh", Name: "sh", Beside: "p1", Minor: true}, {ID: "pop", Popup: &wire.Popup{}}}
	for i := range 12 {
		a := agentIn([]string{"shop", "shop", "web"}[i%3], fmt.Sprint("p", i), i+1)
		a.Minor = i%4 == 0
		pool = append(pool, a)
	}
	c := consoleOf(t, 200, 50, pool...)
	const keys = "{}!()npzvb 123hjkl;"
	for range 800 {
		width, height := c.window.width, c.window.height
		switch x, y := random.IntN(width), random.IntN(height); random.IntN(12) {
		case 0:
			c.list(slices.DeleteFunc(slices.Clone(pool), func(wire.Agent) bool { return random.IntN(4) == 0 })...)
		case 1:
			c.size(minWidth+random.IntN(220), minHeight+random.IntN(60))
		case 2:
			c.prefix()
			c.arrow([]rune{tea.KeyLeft, tea.KeyRight, tea.KeyUp, tea.KeyDown}[random.IntN(4)], tea.ModAlt)
		case 3:
			box := c.box(c.panes.grid.Focus())
			c.Update(tea.MouseClickMsg{X: box.X, Y: box.Y, Button: tea.MouseLeft})
			c.Update(tea.MouseMotionMsg{X: x, Y: y, Button: tea.MouseLeft})
			c.Update(tea.MouseReleaseMsg{X: x, Y: y, Button: tea.MouseLeft})
		default:
			c.prefix()
			c.press(string(keys[random.IntN(len(keys))]))
		}
		rows := c.rows()
		if i := slices.IndexFunc(rows, func(row string) bool { return ansi.StringWidth(row) != c.window.width }); i >= 0 || len(rows) != c.window.height {
			t.Fatalf("row %d is not %d wide:\n%s", i, c.window.width, strings.Join(rows, "\n"))
		}
		if focus := c.panes.grid.Focus(); !c.panes.grid.Walled() && c.box(focus).W == 0 {
			t.Fatalf("%q has the focus, and does not show:\n%s", focus, strings.Join(rows, "\n"))
		}
		if err := c.panes.grid.Own().Check(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestTheHintsAreForWhatIsThere(t *testing.T) {
	c := consoleOf(t, 200, 30, ant)
	c.prefix()
	c.want("hints for one idle agent", c.shows("who needs me") || c.shows("next project") || c.shows("restart"), false)
	exited := ant
	exited.State, exited.ExitCode = wire.Exited, new(1)
	c.list(exited, owl)
	c.wantShown("who needs me", "next project", "r restart")
}
