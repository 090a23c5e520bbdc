package start

import (
	"context"
	"errors"
	"time"

	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/service"
	"tiller/tui/internal/text"
)

// Age words how long ago a conversation was last added to.
func Age(e wire.Earlier) string { return text.Age(max(0, time.Since(e.UpdatedAt))) }

// offerEarlier lists the conversations of the form's repository. The task, if there is one, is the next prompt of the one that is chosen.
func (d *Desk) offerEarlier(f *form) {
	if f.way == inBacklog { // a conversation goes on now, or not at all
		f.way = inPlace
	}
	o, ok := d.complete(f)
	if !ok {
		return
	}
	o.way, o.texts = inPlace, nil
	if f.agent.typed() == "" { // the conversation says which agent
		o.spec.CLI, o.spec.Args = "", nil
	}
	list := func(ctx context.Context, req wire.ListEarlier) (wire.EarlierList, error) {
		return d.Server.Earlier(ctx, o.spec.Name, req)
	}
	service.Await(d.Services, list, wire.ListEarlier{Dir: o.spec.Cwd, Environ: o.spec.Environ, Env: o.spec.Env}, f.reject, func(found wire.EarlierList) {
		var choices []dialog.Choice
		for _, e := range found.Conversations {
			detail := e.Profile + " · " + Age(e)
			if e.Open {
				detail += " · open"
			}
			choices = append(choices, dialog.Choice{Name: e.Title, Search: detail + " " + e.ID, Detail: text.Label(detail), Pick: func() { d.spawn(f, o, e.ID) }})
		}
		if len(choices) == 0 {
			f.reject(errors.New("no agent has stored a conversation of that directory's repository"))
			return
		}
		d.Services.Overlays.Open(dialog.NewPicker("Go on with a conversation", choices))
	})
}
