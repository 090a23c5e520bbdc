package tui

import (
	"fmt"
	"strings"
	"time"

	"charm.land/lipgloss/v2"

	"tiller/config"
	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

const (
	helpKeyWidth    = 8
	helpColumnWidth = 37
	statusWidth     = 20 // in the picker
	labelWidth      = 9  // in an explanation
)

func (m *model) openPicker() {
	var choices []dialog.Choice
	for _, e := range m.roster.ByRank {
		status, _ := e.Status()
		where := text.Place(e.Cwd)
		if e.Branch != nil {
			where += " " + *e.Branch
		}
		state := m.theme.Mark(e.Rank(), " "+text.Label(status)+" "+text.Age(time.Since(e.Since())))
		choices = append(choices, dialog.Choice{
			Name: e.Name, Search: strings.Join([]string{status, e.Profile, where}, " "),
			Detail: text.Fit(state, statusWidth) + m.theme.Muted.Render(text.Label(where)),
			Pick: func() {
				if m.roster.Get(e.ID) != nil {
					m.grid.SetFocus(e.ID)
				} else {
					m.complain(fmt.Errorf("%s has been removed", e.Name))
				}
			},
		})
	}
	m.dialog = dialog.NewPicker("Go to agent", choices)
}

func (m *model) spell(action config.Action) string {
	var names []string
	for _, k := range m.opt.Settings.Keys[action] {
		names = append(names, k.String())
	}
	return strings.Join(names, " ")
}

func (m *model) openPalette() {
	var choices []dialog.Choice
	for _, c := range config.Commands {
		if c.Action != config.Palette {
			choices = append(choices, dialog.Choice{
				Name: string(c.Action), Search: c.Help,
				Detail: m.theme.Muted.Render(text.Fit(m.spell(c.Action), helpKeyWidth)) + c.Help,
				Pick:   func() { m.do(c.Action) },
			})
		}
	}
	m.dialog = dialog.NewPicker("Commands", choices)
}

func (m *model) helpRows(t *theme.Theme, width int) []string {
	var items []string
	add := func(keys, help string) {
		items = append(items, text.Fit(t.Accent.Render(text.Fit(keys, helpKeyWidth))+help, helpColumnWidth))
	}
	for _, c := range config.Commands {
		if keys := m.spell(c.Action); keys != "" {
			add(keys, c.Help)
		}
	}
	add("1-9", "focus by number")
	add(m.opt.Settings.Prefix.String(), "send "+m.opt.Settings.Prefix.String()+" itself")

	rows := items
	if width >= 2*helpColumnWidth {
		half := (len(items) + 1) / 2
		rows = items[:half]
		for i, item := range items[half:] {
			rows[i] += item
		}
	}
	var legend []string
	for rank, word := range [roster.Ranks]string{
		roster.Waiting: "needs you", roster.Stuck: "stuck", roster.Failed: "failed", roster.Done: "done",
		roster.Working: "working", roster.Idle: "idle", roster.Ended: "exited",
	} {
		if word != "" {
			legend = append(legend, t.Mark(roster.Rank(rank), " "+word))
		}
	}
	rows = append(rows, "", strings.Join(legend, "  "))
	return append(rows, dialog.Wrap("Every other key goes to the focused agent. Click to focus, drag to copy.", t.Muted, width)...)
}

func (m *model) openExplanation(e *roster.Entry) {
	m.hold()
	request(m, m.client.Explain, wire.Target{ID: e.ID}, func(why wire.Explanation, err error) {
		if err != nil {
			m.dropHeld()
			m.complain(err)
			return
		}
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
			sheet.Offer("a", "dismiss the alert", func() { m.doTo(e, config.Ack) })
		}
		m.dialog, m.keyboard.holding = sheet, false
	})
}
