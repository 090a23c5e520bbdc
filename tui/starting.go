package tui

import (
	"context"
	"os"

	"tiller/config"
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

// Habit is the command and the directories that the form offers first.
type Habit = start.Habit

// starting gives agents their work: by the form, from the backlog, and by hand-off.
type starting struct {
	form    *start.Desk
	handOff *handoff.Desk
}

func newStarting(svc *service.Services, opt Options, current func() *roster.Roster, size func() (cols, rows int), started func(id string)) starting {
	f, environ := svc.Client, wire.Convert[wire.Bytes](os.Environ())
	dir, _ := os.Getwd() // one that is gone is not offered
	server := start.Server{Add: f.AddTasks, Spawn: f.SpawnIn, Earlier: f.Earlier, CheckName: f.CheckName}
	server.Place = func(ctx context.Context, host string, read wire.ReadPlace) (wire.Place, error) {
		if !f.Remote(host + "/") {
			read.Environ = environ
		}
		return fleet.On(ctx, f, host, wire.ReqPlace, read)
	}
	server.Backlog = func(ctx context.Context, host string) (wire.Backlog, error) {
		return fleet.On(ctx, f, host, wire.ReqBacklog, wire.None{})
	}
	return starting{
		form: &start.Desk{
			Services: svc, Server: server, Hosts: f.Hosts(), Dir: dir, Environ: environ, File: opt.FormFile, Habit: opt.Habit,
			Roster: current, Size: size, Started: started,
		},
		handOff: &handoff.Desk{Services: svc, Environ: environ, Place: server.Place, Receipt: Receipt, Roster: current, Size: size, Started: started},
	}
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

// threeSteps says how to start a task.
func threeSteps(svc *service.Services) string {
	return svc.KeysFor(config.New) + ", type a task, Enter"
}
