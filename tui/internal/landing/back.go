package landing

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"tiller/config"
	"tiller/session/client"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/service"
	"tiller/tui/internal/text"
)

func ago(at time.Time) string { return text.Age(time.Since(at)) + " ago" }

// offerRollback proposes the turn on show, or a stuck agent's from before its loop. Otherwise it lists them.
func (d *Desk) offerRollback(w Work) {
	svc := d.Services
	service.Await(svc, fleet.Bind(svc.Client, wire.ReqSnapshots), w.target(), svc.Notices.Complain, func(list wire.Snapshots) {
		var choices []dialog.Choice
		for _, shot := range slices.Backward(list.Snapshots) {
			ask := func() { d.confirmRollback(w, shot, shot.Turn == list.BeforeLoop) }
			if shot.Turn == cmp.Or(w.Turn, list.BeforeLoop) {
				ask()
				return
			}
			choices = append(choices, dialog.Choice{
				Name: fmt.Sprint("turn ", shot.Turn), Search: shot.Prompt, Detail: fmt.Sprintf("%7s  %s", ago(shot.At), text.Label(shot.Prompt)), Pick: ask,
			})
		}
		if len(choices) == 0 {
			svc.NothingToOpen(w.Name + " has no snapshot to go back to")
			return
		}
		svc.Overlays.Open(dialog.NewPicker("Roll "+w.Name+" back to before", choices))
	})
}

func (d *Desk) confirmRollback(w Work, shot wire.Snapshot, beforeLoop bool) {
	svc := d.Services
	question := "Its files go back to how they were " + ago(shot.At)
	if beforeLoop {
		question = "It is interrupted, and its files go back to how they were " + ago(shot.At) + ", before it got stuck"
	}
	if shot.Prompt != "" {
		question += fmt.Sprintf(", when it was told: “%s”", shot.Prompt)
	}
	question += ". Its branch and conversation stay, so tell it. " + svc.KeysFor(config.Undo) + " takes this back."
	svc.Overlays.Open(&dialog.Confirm{Title: fmt.Sprintf("Roll %s back to before turn %d?", w.Name, shot.Turn), Question: question, Yes: func() {
		d.lastID = w.ID
		service.Request(svc, fleet.Bind(svc.Client, wire.ReqRollback), wire.Rollback{Target: w.target(), Turn: shot.Turn}, func(step wire.UndoStep, err error) {
			if err != nil {
				d.complain(err)
			} else {
				d.done(step.Did)
			}
		})
	}})
}

// step is one that can be taken back, and the host that has it.
type step struct {
	wire.UndoStep
	host string // with its slash; empty for the home host
}

// listSteps asks the hosts of some agents, and the home host. It runs off the main loop.
func (d *Desk) listSteps(ctx context.Context, ids []string) (steps []step, err error) {
	var asked []*client.Client
	for _, id := range append(ids, "") {
		host := id[:len(id)-len(fleet.Bare(id))]
		c, err := d.Services.Client.Client(ctx, host)
		if err != nil {
			return nil, err
		}
		if slices.Contains(asked, c) {
			continue
		}
		asked = append(asked, c)
		list, err := c.UndoSteps(ctx, wire.ListUndo{})
		if err != nil {
			return nil, err
		}
		for _, s := range list {
			steps = append(steps, step{s, host})
		}
	}
	slices.SortStableFunc(steps, func(a, b step) int { return b.At.Compare(a.At) })
	return steps, nil
}

// OfferUndo lists what can be taken back, newest first. The agent in view, if there is one, adds its host's.
func (d *Desk) OfferUndo(id string) {
	svc := d.Services
	if d.readOnly() {
		return
	}
	service.Await(svc, d.listSteps, []string{id, d.lastID}, svc.Notices.Complain, func(steps []step) {
		var choices []dialog.Choice
		for _, s := range steps {
			where := s.host + text.Path(string(s.Repository))
			choices = append(choices, dialog.Choice{Name: s.Did, Search: where, Detail: text.Label(ago(s.At) + " in " + where), Pick: func() { d.confirmUndo(s, where) }})
		}
		if len(choices) == 0 {
			svc.NothingToOpen("there is nothing to undo")
			return
		}
		svc.Overlays.Open(dialog.NewPicker("Undo", choices))
	})
}

func (d *Desk) confirmUndo(s step, where string) {
	svc := d.Services
	if s.Problem != nil {
		svc.Notices.Complain(fmt.Errorf("that cannot be taken back: %s", *s.Problem))
		return
	}
	undo := func(ctx context.Context, undo wire.Undo) (wire.UndoStep, error) {
		c, err := svc.Client.Client(ctx, s.host)
		if err != nil {
			return wire.UndoStep{}, err
		}
		return c.Undo(ctx, undo)
	}
	question := fmt.Sprintf("This takes back the step that %s, %s in %s.", s.Did, ago(s.At), where)
	if len(s.Worktrees) > 0 {
		question += " A worktree comes back without its agent. To start one there, press r on its task in the backlog, or run `tiller new NAME --worktree`."
	}
	svc.Overlays.Open(&dialog.Confirm{Title: "Undo?", Question: question, Yes: func() {
		service.Request(svc, undo, wire.Undo{ID: s.ID}, func(_ wire.UndoStep, err error) {
			if err != nil {
				svc.Notices.Complain(err)
			} else {
				svc.Notices.Inform("took back the step that " + s.Did)
			}
		})
	}})
}
