package start

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tiller/config"
	"tiller/session/fleet"
	"tiller/session/kind"
	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/service"
)

// Try gives one task to a new agent like each of some, which stay as they are.
func (d *Desk) Try(like []*roster.Entry, started func([]wire.Agent)) {
	svc, host := d.Services, fleet.HostOf(like[0].ID)
	var names []string
	for _, e := range like {
		if !e.TakesProse() || fleet.HostOf(e.ID) != host {
			svc.Notices.Inform(e.Name + " is no running agent, or is not on the first one's host; unmark it")
			return
		}
		names = append(names, e.Name)
	}
	composer := &dialog.Composer{Title: "One task for new agents like " + strings.Join(names, ", ") + ", a worktree each", Verb: "start"}
	composer.Submit = func(task string) {
		svc.Overlays.Close(composer)
		svc.Notices.Inform("making the worktrees…")
		agents, typed := d.Roster(), svc.Input.Delivered()
		start := func(ctx context.Context, task string) ([]wire.Agent, error) {
			return d.startTwins(ctx, like, agents, task)
		}
		service.Request(svc, start, task, func(twins []wire.Agent, err error) {
			if len(twins) > 0 && svc.Input.Delivered() == typed { // or the rest of a sentence would go to one of them
				started(twins)
			}
			if err != nil {
				svc.Copy(task, err.Error()+". Your task: ")
				return
			}
			svc.Notices.Inform(fmt.Sprintf("started %d; %s compares them", len(twins), svc.KeysFor(config.Compare)))
		})
	}
	svc.Overlays.Open(composer.Start(""))
}

// freeStem returns one that no agent or branch has. Agents are compared by the stem of their names, so each task has its own.
func freeStem(agents *roster.Roster, branches []string) string {
	taken := slices.Clone(branches)
	for _, e := range agents.All {
		taken = append(taken, fleet.Bare(e.Name))
	}
	stem := "try"
	for n := 2; slices.ContainsFunc(taken, func(name string) bool { return strings.HasPrefix(name, stem+"-") }); n++ {
		stem = "try" + strconv.Itoa(n)
	}
	return stem
}

// startTwins runs off the main loop. All get the first one's directory, base and check, or they could not be compared.
// It returns those that it started, even with an error.
func (d *Desk) startTwins(ctx context.Context, like []*roster.Entry, agents *roster.Roster, task string) (twins []wire.Agent, err error) {
	host, dir := fleet.HostOf(like[0].ID), wire.Bytes(like[0].Cwd)
	first, err := d.Server.Review(ctx, wire.Target{ID: like[0].ID})
	if err != nil {
		return nil, err
	}
	place, err := d.Server.Place(ctx, host, wire.ReadPlace{Dir: dir})
	if err != nil {
		return nil, err
	}
	if why := cmp.Or(place.Problem, place.NoWorktree); why != "" {
		return nil, errors.New("there can be no worktrees, as " + why)
	}
	stem := freeStem(agents, place.Taken)
	for i, e := range like {
		argv := wire.Convert[wire.Bytes](kind.Blank(e.Argv, e.Cwd))
		spec := wire.Spec{Name: qualified(host, fmt.Sprint(stem, "-", i+1)), CLI: argv[0], Args: argv[1:], Cwd: dir, Check: first.Command}
		if e.Profile == "generic" {
			spec.Role = wire.RoleAgent // nothing else tells that it is one
		}
		added, err := d.Server.Add(ctx, wire.AddTasks{Texts: []string{task}, Agent: spec, Base: first.Base, Like: fleet.Bare(e.ID), Now: true})
		if err != nil {
			return twins, fmt.Errorf("%s was not started: %w", spec.Name, err)
		}
		twins = append(twins, added.Agents...)
	}
	return twins, nil
}
