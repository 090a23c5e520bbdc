package tui

import (
	"image/color"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"tiller/config"
	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/roster"
)

func TestIn16ColoursNothingVanishesAndWaitingIsNotStuck(t *testing.T) {
	for _, ground := range []struct {
		color  color.Color
		hidden []ansi.BasicColor
	}{
		{nil, []ansi.BasicColor{0, 3, 4, 7, 11, 15}},
		{color.Black, []ansi.BasicColor{0, 4, 8}},
		{color.White, []ansi.BasicColor{3, 6, 7, 10, 11, 14, 15}},
	} {
		c := openConsole(t)
		c.Update(tea.BackgroundColorMsg{Color: ground.color})
		c.Update(tea.ColorProfileMsg{Profile: colorprofile.ANSI})
		look := c.window.theme
		shown := func(s lipgloss.Style) ansi.BasicColor { return ansi.Convert16(s.GetForeground()) }
		styles := []lipgloss.Style{look.Accent, look.Muted, look.Border, look.Error}
		for rank := range roster.Ranks {
			styles = append(styles, look.Of(rank))
		}
		for i, style := range styles {
			for _, hidden := range ground.hidden {
				if shown(style) == hidden {
					t.Errorf("on %v, style %d has the colour %d", ground.color, i, hidden)
				}
			}
		}
		c.want("waiting looks like stuck", shown(look.Of(roster.Waiting)) == shown(look.Of(roster.Stuck)), false)
	}
}

func narrowInbox(t *testing.T) console {
	c := newConsole(t)
	c.Update(tea.WindowSizeMsg{Width: 45, Height: 30})
	c.list(wire.Agent{ID: "a", Name: "api", State: wire.Waiting, Dialog: &wire.Dialog{
		ID: 1, Kind: "permission", Question: "Would you like to run the following command?", Subject: new("make lint"),
		Excerpt: "Folder settings can run code without a request.", Options: []wire.Option{{N: 1, Label: "Yes"}, {N: 2, Label: "No"}},
	}})
	c.run(config.Inbox)
	return c
}

func TestANarrowRowKeepsTheCommandAndNotOnlyTheQuestion(t *testing.T) {
	c := narrowInbox(t)
	rows := strings.Split(ansi.Strip(c.View().Content), "\n")
	for _, row := range []string{rows[1], rows[len(rows)-1]} {
		c.want(row, strings.Contains(row, "make lint"), true)
	}
	c.want("a word of the excerpt is whole", c.shows("request."), true)
}

func TestAPagesKeysShowUnderANoticeButNotUnderADialog(t *testing.T) {
	c := narrowInbox(t)
	c.svc.Notices.Inform("news")
	c.want("under a notice", c.shows("news") && c.shows("y approve once") && c.shows("Enter go"), true)
	c.overlays.Open(&dialog.Confirm{Title: "Sure?"})
	c.want("under a dialog", c.shows("y approve once") || c.shows("Enter go"), false)
}
