package tui

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"tiller/tui/internal/dialog"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/service"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

const statusWidth = 20

// agentChoices can be narrowed by name, number, state, program, project, directory or branch.
func agentChoices(t *theme.Theme, r *roster.Roster, agents []*roster.Entry, pick func(*roster.Entry)) (choices []dialog.Choice) {
	for _, e := range agents {
		status, _ := e.Status()
		where, project := text.Place(e.Dir()), r.ProjectOf(e.ID).Name
		if e.Branch != nil {
			where += " " + *e.Branch
		}
		search := []string{status, e.Profile, project, where}
		if e.Project != nil {
			search = append(search, *e.Project)
		}
		if len(r.Projects) > 1 {
			where = project + " · " + where
		}
		state := t.Mark(e.Rank(), " "+text.Label(status)+" "+text.Age(time.Since(e.Since())))
		choices = append(choices, dialog.Choice{
			Name: e.Title(false), Search: strings.Join(search, " "),
			Detail: text.Fit(state, statusWidth) + t.Muted.Render(text.Label(where)),
			Pick:   func() { pick(e) },
		})
	}
	return choices
}

func openPicker(svc *service.Services, t *theme.Theme, r *roster.Roster, pick func(*roster.Entry)) {
	svc.Overlays.Open(dialog.NewPicker("Go to agent", agentChoices(t, r, r.ByRank, pick)))
}

// openNumber asks for a number of any length. After the prefix a second digit is the agent's, as it may answer a dialog.
func openNumber(svc *service.Services, current func() *roster.Roster, pick func(*roster.Entry)) {
	var prompt *dialog.Prompt
	prompt = dialog.NewPrompt("Go to agent", "its number", func(answer string) {
		n, _ := strconv.Atoi(answer) // none has the number 0
		if e := current().Numbered(n); e != nil {
			svc.Overlays.Close(prompt)
			pick(e)
		} else {
			prompt.Reject(fmt.Errorf("no agent has the number %.20q; the sidebar shows them", answer))
		}
	})
	svc.Overlays.Open(prompt)
}
