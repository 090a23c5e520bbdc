package tui

import (
	"strings"
	"time"

	"charm.land/lipgloss/v2"

	"tiller/config"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/service"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

const (
	helpKeyWidth  = 8
	ownTitleWidth = 20 // in the palette
	labelWidth    = 9  // in an explanation
)

func spell(svc *service.Services, action config.Action) string {
	var names []string
	for _, k := range svc.Settings.Keys[action] {
		if len(names) == 0 || len(strings.Join(names, " ")+k.String()) < helpKeyWidth-1 {
			names = append(names, k.String())
		}
	}
	return strings.Join(names, " ")
}

func openPalette(svc *service.Services, t *theme.Theme, do func(config.Action), run func(*config.OwnCommand)) {
	var choices []dialog.Choice
	for _, c := range config.Commands {
		if c.Action != config.Palette {
			choices = append(choices, dialog.Choice{
				Name: string(c.Action), Search: c.Help,
				Detail: t.Muted.Render(text.Fit(spell(svc, c.Action), helpKeyWidth)) + c.Help,
				Pick:   func() { do(c.Action) },
			})
		}
	}
	for _, c := range svc.Settings.OwnCommands {
		choices = append(choices, dialog.Choice{
			Name: text.Cut(text.Label(c.Title), ownTitleWidth), Search: c.Title + " " + c.Run,
			Detail: t.Muted.Render(text.Fit(c.KeyName(), helpKeyWidth)) + text.Label("run "+c.Run),
			Pick:   func() { run(&c) },
		})
	}
	svc.Overlays.Open(dialog.NewPicker("Commands", choices))
}

func openExplanation(svc *service.Services, target wire.Target) {
	service.Await(svc, fleet.Bind(svc.Client, wire.ReqExplain), target, svc.Notices.Complain, func(why wire.Explanation) {
		verdict := string(why.State)
		if why.Stuck != nil {
			verdict = "stuck"
		}
		sheet := dialog.NewSheet("Why "+why.Name+" is "+verdict, func(t *theme.Theme, width int) (rows []string) {
			for _, fact := range Facts(why, time.Now()) {
				label := fact.Label
				for _, row := range dialog.Wrap(fact.Text, lipgloss.NewStyle(), width-labelWidth) {
					rows, label = append(rows, t.Muted.Render(text.Fit(label, labelWidth))+row), ""
				}
			}
			return rows
		})
		if why.Stuck != nil {
			sheet.Offer("a", "dismiss the alert", func() { service.Tell(svc, fleet.Bind(svc.Client, wire.ReqAck), wire.Ack{Target: target}) })
		}
		svc.Overlays.Open(sheet)
	})
}

func openRename(svc *service.Services, e *roster.Entry) {
	var prompt *dialog.Prompt
	prompt = dialog.NewPrompt("Rename "+e.Name, "new name", func(name string) {
		rename := wire.Rename{Target: wire.Target{ID: e.ID}, To: name}
		service.Submit(svc, svc.Client.Rename, rename, prompt.Reject, func(wire.Agent) { svc.Overlays.Close(prompt) })
	})
	svc.Overlays.Open(prompt)
}
