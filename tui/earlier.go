package tui

import (
	"context"
	"errors"
	"time"

	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/service"
	"tiller/tui/internal/text"
)

// EarlierAge words how long ago a conversation was last added to.
func EarlierAge(e wire.Earlier) string { return text.Age(max(0, time.Since(e.UpdatedAt))) }

// openEarlier offers the conversations of the repository in which a spec would start.
func openEarlier(svc *service.Services, spec wire.Spec, failed func(error), pick func(id string)) {
	list := func(ctx context.Context, req wire.ListEarlier) (wire.EarlierList, error) {
		return svc.Client.Earlier(ctx, spec.Name, req)
	}
	service.Await(svc, list, wire.ListEarlier{Dir: spec.Cwd, Environ: spec.Environ, Env: spec.Env}, failed, func(found wire.EarlierList) {
		var choices []dialog.Choice
		for _, e := range found.Conversations {
			detail := e.Profile + " · " + EarlierAge(e)
			if e.Open {
				detail += " · open"
			}
			choices = append(choices, dialog.Choice{Name: e.Title, Search: detail + " " + e.ID, Detail: text.Label(detail), Pick: func() { pick(e.ID) }})
		}
		if len(choices) == 0 {
			failed(errors.New("no agent has stored a conversation of that directory's repository"))
			return
		}
		svc.Overlays.Open(dialog.NewPicker("Go on with a conversation", choices))
	})
}
