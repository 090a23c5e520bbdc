package tui

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"tiller/config"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui/internal/overlay"
	"tiller/tui/internal/service"
	"tiller/tui/internal/theme"
)

// console is a root model with no terminal and no server. Its commands are never run.
type console struct {
	*model
	t *testing.T
}

var (
	api = wire.Agent{ID: "a", Name: "api", State: wire.Working}
	web = wire.Agent{ID: "b", Name: "web", State: wire.Done}
)

func newConsole(t *testing.T) console {
	return console{newModel(t.Context(), fleet.New(fleet.Options{}), Options{Settings: config.Defaults()}, wire.Attached{}, nil), t}
}

func openConsole(t *testing.T) console {
	c := newConsole(t)
	c.Update(tea.WindowSizeMsg{Width: 120, Height: 40})
	c.list(api, web)
	return c
}

func (c console) list(agents ...wire.Agent) {
	change := &wire.Roster{Changed: agents}
	for _, a := range agents {
		change.Order = append(change.Order, a.ID)
	}
	c.Update(eventBatch{{Kind: wire.KindRoster, Roster: change}})
}

func (c console) press(keys string) {
	for _, r := range keys {
		c.Update(tea.KeyPressMsg{Code: r, Text: string(r)})
	}
}

func (c console) prefix() {
	c.Update(tea.KeyPressMsg{Code: rune(c.svc.Settings.Prefix.Name[0]), Mod: tea.ModCtrl})
}

func (c console) run(action config.Action) {
	c.prefix()
	c.press(strings.Replace(c.svc.Settings.Keys[action][0].String(), "Space", " ", 1))
}

func (c console) want(what string, got, want any) {
	c.t.Helper()
	if !reflect.DeepEqual(got, want) {
		c.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (c console) shows(s string) bool { return strings.Contains(ansi.Strip(c.View().Content), s) }

func TestKeysAfterThePrefixWorkInOtherLayouts(t *testing.T) {
	for _, letters := range []string{"йт", "qν", "qמ"} {
		latin, other := openConsole(t), openConsole(t)
		latin.prefix()
		latin.press("n")
		keys := []rune(letters)
		other.Update(tea.KeyPressMsg{Code: keys[0], Mod: tea.ModCtrl})
		other.press(string(keys[1]))
		other.want(letters, other.View().Content, latin.View().Content)
	}
}

// spy is an overlay that notes what it gets, and ends on q.
type spy struct {
	traits overlay.Traits
	got    []string
}

func (s *spy) Traits() overlay.Traits                         { return s.traits }
func (s *spy) Content(*theme.Theme, int, int) overlay.Content { return overlay.Content{} }

func (s *spy) Update(msg tea.Msg) bool {
	name := fmt.Sprintf("%T", msg)
	if key, ok := msg.(tea.KeyPressMsg); ok {
		name = key.Text
	}
	s.got = append(s.got, name)
	return name == "q"
}

func (c console) spy(traits overlay.Traits) *spy {
	s := &spy{traits: traits}
	c.overlays.Open(s)
	return s
}

func TestInputGoesOnlyToTheTopOverlay(t *testing.T) {
	c := openConsole(t)
	under, top := c.spy(overlay.Traits{}), c.spy(overlay.Traits{})
	c.Update(tea.MouseClickMsg{X: 2, Y: 2, Button: tea.MouseLeft})
	c.press("xqyq")
	c.want("the top", top.got, []string{"tea.MouseClickMsg", "x", "q"})
	c.want("the one under it", under.got, []string{"y", "q"})
	c.want("an agent was typed at", !c.panes.lastTyped.IsZero(), false)
	c.press("z")
	c.want("an agent was typed at once both had closed", !c.panes.lastTyped.IsZero(), true)
}

func TestEveryOverlayGetsTicksRostersAndEventsButNoFrames(t *testing.T) {
	c := openConsole(t)
	spies := []*spy{c.spy(overlay.Traits{}), c.spy(overlay.Traits{})}
	c.Update(overlay.Tick{})
	c.list(api)
	c.Update(eventBatch{{Kind: wire.KindFrame, ID: "a", Frame: &wire.Frame{}}, {Kind: wire.KindNotice}})
	for _, s := range spies {
		c.want("messages", s.got, []string{"overlay.Tick", "*roster.Roster", "wire.Event"})
	}
}

func TestBeatsComeOneAtATimeAndStopWithTheirOverlay(t *testing.T) {
	c := openConsole(t)
	s := c.spy(overlay.Traits{Beat: time.Second})
	var timers []func()
	after := func(_ time.Duration, do func()) { timers = append(timers, do) }
	c.overlays.KeepBeat(after)
	c.overlays.KeepBeat(after)
	c.want("timers", len(timers), 1)
	timers[0]()
	c.overlays.KeepBeat(after)
	c.overlays.Close(s)
	timers[1]()
	c.want("messages", s.got, []string{"overlay.Beat"})
}

func TestAPageOutlastsThePrefixAndTheHelp(t *testing.T) {
	c := openConsole(t)
	c.run(config.Inbox)
	c.want("on show", c.showing.last.Panes, []wire.Pane{{ID: "b"}})
	c.run(config.Help)
	c.want("the help shows over the inbox", c.shows("Keys: press") && c.shows("INBOX"), true)
	c.prefix()
	c.want("the prefix leaves only the inbox", !c.shows("Keys: press") && c.shows("INBOX"), true)
}

func TestACommandOnAPageActsOnItsAgent(t *testing.T) {
	c := openConsole(t)
	c.want("the first focus", c.panes.grid.Focus(), "a")
	c.run(config.Inbox)
	c.run(config.Close)
	c.want("asks of web", c.shows("Close web?"), true)
	c.want("the inbox shows", c.shows("INBOX"), false)
}

func TestTheInboxFollowsTheRoster(t *testing.T) {
	c := openConsole(t)
	c.run(config.Inbox)
	c.list(api)
	c.want("it is empty", c.shows("Nobody needs you"), true)
	c.want("panes on show", len(c.showing.last.Panes), 0)
}

func TestInputWaitsForTheFirstRoster(t *testing.T) {
	c := newConsole(t)
	c.prefix()
	c.press("2")
	c.Update(tea.WindowSizeMsg{Width: 120, Height: 40})
	c.list(api, web)
	c.want("the focus", c.panes.grid.Focus(), "b")
}

func TestInputHeldForARequestGoesToWhatItOpensOrNowhere(t *testing.T) {
	for _, failure := range []error{nil, errors.New("no such luck")} {
		c, opened := openConsole(t), &spy{}
		call := func(context.Context, int) (int, error) { return 0, failure }
		service.Await(c.svc, call, 0, c.svc.Notices.Complain, func(int) { c.overlays.Open(opened) })
		answer := c.svc.Flush()
		c.press("abc")
		c.Update(answer())
		c.want("an agent was typed at", !c.panes.lastTyped.IsZero(), false)
		c.want("the failure shows", c.shows("no such luck"), failure != nil)
		c.want("the overlay got the keys in order", strings.Join(opened.got, "") == "abc", failure == nil)
	}
}

func TestInputWaitsForANewAgentToBeListed(t *testing.T) {
	c := openConsole(t)
	c.panes.expect("c")
	c.press("x")
	c.list(api, web)
	c.want("typed before it was listed", !c.panes.lastTyped.IsZero(), false)
	c.list(api, web, wire.Agent{ID: "c", Name: "new", State: wire.Exited})
	c.want("the key went to it", c.shows("new has exited, so that was not typed"), true)
}

func TestAKeyInATinyWindowDoesNotCostTheGreeting(t *testing.T) {
	c := newConsole(t)
	c.Update(tea.WindowSizeMsg{Width: 5, Height: 2})
	c.list(api, web)
	c.press("x")
	c.Update(tea.WindowSizeMsg{Width: 45, Height: 30})
	c.want("a narrow console opens on the inbox", c.shows("INBOX"), true)
}
