package tui

import (
	"context"
	"os"

	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui/internal/backlog"
	"tiller/tui/internal/handoff"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/service"
	"tiller/tui/internal/start"
)

// EarlierAge words how long ago a conversation was last added to.
func EarlierAge(e wire.Earlier) string { return start.Age(e) }

// Playground is the demo's repository, and the agent that the form offers for it.
type Playground struct {
	Dir, Command string
	Environ      []string // of its tasks, with none of the user's git settings
}

// confine keeps worktrees out of the user's repositories, as those of the demo go when it ends.
func (p *Playground) confine(d *start.Desk) {
	free := d.Server
	d.Habit = start.Habit{Command: p.Command, Dirs: []string{p.Dir}}
	d.Server.Place = func(ctx context.Context, host string, read wire.ReadPlace) (wire.Place, error) {
		place, err := free.Place(ctx, host, read)
		if string(place.Dir) != p.Dir {
			place.Base, place.NoWorktree = "", "the demo makes them only in its own repository"
		}
		return place, err
	}
	d.Server.Add = func(ctx context.Context, add wire.AddTasks) (wire.AddedTasks, error) {
		add.Agent = p.pin(add.Agent)
		add.Agent.Environ = wire.Convert[wire.Bytes](p.Environ)
		return free.Add(ctx, add)
	}
	d.Server.Spawn = func(ctx context.Context, conversation string, spec wire.Spec) (wire.Agent, error) {
		return free.Spawn(ctx, conversation, p.pin(spec))
	}
}

// pin says that the scripted agent is one, as nothing on its screen does.
func (p *Playground) pin(spec wire.Spec) wire.Spec {
	if string(spec.CLI) == p.Command {
		spec.Role = wire.RoleAgent
	}
	return spec
}

// starting gives agents their work: by the form, from the backlog, and by hand-off.
type starting struct {
	form    *start.Desk
	handOff *handoff.Desk
}

func newStarting(svc *service.Services, opt Options, current func() *roster.Roster, size func() (cols, rows int), started func(id string)) starting {
	f, environ := svc.Client, wire.Convert[wire.Bytes](os.Environ())
	dir, _ := os.Getwd() // one that is gone is not offered
	server := start.Server{Add: f.AddTasks, Spawn: f.SpawnIn, Earlier: f.Earlier, Review: fleet.Bind(f, wire.ReqReview), CheckName: f.CheckName}
	server.Place = func(ctx context.Context, host string, read wire.ReadPlace) (wire.Place, error) {
		if !f.Remote(host + "/") {
			read.Environ = environ
		}
		return fleet.On(ctx, f, host, wire.ReqPlace, read)
	}
	server.Backlog = func(ctx context.Context, host string) (wire.Backlog, error) {
		return fleet.On(ctx, f, host, wire.ReqBacklog, wire.None{})
	}
	s := starting{
		form: &start.Desk{
			Services: svc, Server: server, Hosts: f.Hosts(), Dir: dir, Environ: environ, File: opt.FormFile,
			Roster: current, Size: size, Started: started,
		},
		handOff: &handoff.Desk{Services: svc, Environ: environ, Place: server.Place, Receipt: Receipt, Roster: current, Size: size, Started: started},
	}
	if opt.Playground != nil {
		opt.Playground.confine(s.form)
	}
	return s
}

// openBacklog takes the focused agent, which may be nil.
func (s starting) openBacklog(focus *roster.Entry, goTo func(id string), work func(key string, e *roster.Entry)) {
	d := s.form
	page := &backlog.Model{
		Services: d.Services, Hosts: d.Hosts, Roster: d.Roster, GoTo: goTo, Work: work,
		ServerOn: func(host string) backlog.Server { return backlog.ServerOn(d.Services.Client, host, d.Environ) },
		Add:      func(host string) { d.OpenForBacklog(focus, host) },
	}
	page.Open()
}
