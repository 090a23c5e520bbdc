// Package start is the form that starts a task: now, in a worktree or in place, or later from the backlog.
//
// The Desk outlives its forms. It keeps those that were closed with something in them, remembers
// the last command and directory, and makes the requests. A form asks the server about its
// directory as that is typed (survey.go), and Enter turns it into an order (order.go).
package start

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"tiller/config"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/service"
)

// patience is how long keys wait for a worktree's agent. Its set-up can take minutes, in which the console must be usable.
const patience = 1500 * time.Millisecond

// Server is the requests that the desk makes. A spec's name says on which host.
type Server struct {
	Place     func(ctx context.Context, host string, read wire.ReadPlace) (wire.Place, error)
	Backlog   func(ctx context.Context, host string) (wire.Backlog, error)
	Add       func(context.Context, wire.AddTasks) (wire.AddedTasks, error)
	Spawn     func(ctx context.Context, conversation string, spec wire.Spec) (wire.Agent, error)
	Earlier   func(ctx context.Context, name string, list wire.ListEarlier) (wire.EarlierList, error)
	Review    func(context.Context, wire.Target) (wire.ReviewReport, error)
	CheckName func(name string) error
}

// Desk opens forms, and carries them out. Its exported fields are set once.
type Desk struct {
	Services *service.Services
	Server   Server
	Hosts    []string // the home first
	Dir      string   // the console's own; empty if it is gone
	Environ  []wire.Bytes
	File     string // of the memory; with none it lasts as long as the console
	Habit    Habit  // offered where nothing else is remembered
	Roster   func() *roster.Roster
	Size     func() (cols, rows int) // of the next pane
	Started  func(id string)         // gives an agent the keyboard

	memory  memory
	private map[string]string // by host, a last command that sets variables. Their values are not for the disk
	focus   *roster.Entry     // when the form was opened; may be nil
	unsent  []*form           // the latest last
}

// Open shows the form, with what was last left in it if anything. The focused agent may be nil.
func (d *Desk) Open(focus *roster.Entry) {
	d.gather(focus)
	if len(d.unsent) == 0 {
		d.begin(d.memory.Host)
	}
	d.show(d.unsent[len(d.unsent)-1])
}

// OpenForBacklog is Open for adding to a host's backlog. A task that was meant for elsewhere stays out of it.
func (d *Desk) OpenForBacklog(focus *roster.Entry, host string) {
	d.gather(focus)
	if at := slices.IndexFunc(d.unsent, func(f *form) bool { return f.way == inBacklog && f.host == host }); at >= 0 {
		d.show(d.unsent[at])
		return
	}
	f := d.begin(host)
	f.way = inBacklog
	d.show(f)
}

func (d *Desk) show(f *form) {
	f.current, f.kept, f.survey.current = taskField, !f.blank(), false
	f.look()
	d.Services.Overlays.Open(f)
}

// begin makes a form for a host or, if that has left the settings, for the home.
func (d *Desk) begin(host string) *form {
	if !slices.Contains(d.Hosts, host) {
		host = d.Hosts[0]
	}
	f := newForm(d, host)
	d.unsent = append(d.unsent, f)
	return f
}

// gather forgets the forms that were left blank, and takes over the drafts of consoles that have ended.
func (d *Desk) gather(focus *roster.Entry) {
	d.focus, d.unsent = focus, slices.DeleteFunc(d.unsent, (*form).blank)
	d.refresh()
	if len(d.memory.Drafts) == 0 {
		return
	}
	own := d.unsent
	d.unsent = nil
	for _, left := range d.memory.Drafts {
		f := d.begin(left.Host)
		f.task.SetValue(left.Task)
		if f.host == left.Host {
			f.dir.picked = left.Dir
		}
		if left.Backlog {
			f.way = inBacklog
		}
	}
	d.unsent, d.memory.Drafts = append(d.unsent, own...), nil
	d.save()
}

// refresh reads the memory again, as another console may have added to it.
func (d *Desk) refresh() {
	if d.File != "" || d.memory.Habits == nil {
		d.memory = recall(d.File)
	}
}

func (d *Desk) save() {
	if err := d.memory.save(d.File); err != nil {
		d.Services.Notices.Complain(fmt.Errorf("the form cannot remember this: %w", err))
	}
}

// Close keeps the tasks that were not started for the next console.
func (d *Desk) Close() error {
	d.unsent = slices.DeleteFunc(d.unsent, func(f *form) bool { return f.text() == "" })
	if len(d.unsent) == 0 {
		return nil
	}
	d.refresh()
	for _, f := range d.unsent {
		left := draft{Task: f.text(), Host: f.target(), Dir: f.dir.given(), Backlog: f.way == inBacklog}
		if f.surveyed() {
			left.Dir = f.shown(f.survey.place.Dir) // the next console may have another directory
		}
		d.memory.Drafts = append(d.memory.Drafts, left)
	}
	return d.memory.save(d.File)
}

func (d *Desk) habit(host string) Habit {
	h := d.memory.Habits[host]
	h.Command, h.Dirs = cmp.Or(d.private[host], h.Command, d.Habit.Command), slices.Concat(h.Dirs, d.Habit.Dirs)
	return h
}

// known returns the directories to offer on a host, the likeliest first.
func (d *Desk) known(host string) []string {
	past := d.habit(host).Dirs
	dirs := slices.Clone(past[:min(1, len(past))])
	if d.focus != nil && fleet.HostOf(d.focus.ID) == host {
		dirs = append(dirs, d.focus.Cwd)
	}
	if host == "" && d.Dir != "" {
		dirs = append(dirs, d.Dir)
	}
	dirs = append(dirs, past...)
	for _, e := range d.Roster().All {
		if fleet.HostOf(e.ID) == host && !slices.Contains(dirs, e.Cwd) {
			dirs = append(dirs, e.Cwd)
		}
	}
	return append(dirs, "~")
}

func (d *Desk) learn(o order) {
	command := ""
	switch {
	case !o.habitual():
	case len(o.spec.Env) > 0:
		d.private = map[string]string{o.host: o.command}
	default:
		command = o.command
		delete(d.private, o.host)
	}
	d.refresh()
	d.memory.learn(o.host, command, string(o.spec.Cwd))
	d.save()
}

// complete gives an order what the console knows, or shows in the form why there is none.
func (d *Desk) complete(f *form) (o order, ok bool) {
	o, err := f.order()
	if err != nil {
		f.reject(err)
		f.survey.current = false // the operator may mend it in another terminal
		return o, false
	}
	o.spec.Environ = d.Environ
	o.spec.Cols, o.spec.Rows = d.Size()
	return o, true
}

func (d *Desk) submit(f *form) {
	o, ok := d.complete(f)
	switch {
	case !ok:
		d.Services.Input.Drop()
	case len(o.texts) > 0 && o.runsLines():
		d.Services.Input.Drop()
		f.current = agentField
		f.reject(errors.New("a shell would run the task as a command; name an agent here, or clear the task to open the shell"))
	case o.way == inPlace:
		if len(o.texts) > 0 {
			o.spec.Name = qualified(o.host, f.agentName(o.texts[0]))
		}
		d.spawn(f, o, "")
	default:
		d.add(f, o)
	}
}

// outcome is what came of an order.
type outcome struct {
	agent *wire.Agent // that has started
	tasks []wire.Task // that the backlog has taken, even if there is an error
}

func (d *Desk) spawn(f *form, o order, conversation string) {
	o.spec.Prompt = f.text()
	d.carryOut(f, o, "starting…", func(ctx context.Context, o order) (outcome, error) {
		agent, err := d.Server.Spawn(ctx, conversation, o.spec)
		return outcome{agent: &agent}, err
	})
}

func (d *Desk) add(f *form, o order) {
	doing := "adding…"
	if o.way == inWorktree {
		doing = "making its worktree and setting it up…"
	}
	d.carryOut(f, o, doing, func(ctx context.Context, o order) (outcome, error) {
		before, err := d.Server.Backlog(ctx, o.host)
		if err != nil {
			return outcome{}, err
		}
		added, err := d.Server.Add(ctx, wire.AddTasks{Texts: o.texts, Agent: o.spec, Now: o.way == inWorktree})
		if err != nil { // a task may have been taken all the same, and Enter must not add it twice
			after, _ := d.Server.Backlog(ctx, o.host)
			return outcome{tasks: newcomers(before, after, o.texts)}, err
		}
		if len(added.Agents) > 0 {
			return outcome{&added.Agents[0], added.Tasks}, nil
		}
		return outcome{tasks: added.Tasks}, nil
	})
}

func newcomers(before, after wire.Backlog, texts []string) []wire.Task {
	return slices.DeleteFunc(after.Tasks, func(t wire.Task) bool {
		return !slices.Contains(texts, t.Text) || slices.ContainsFunc(before.Tasks, func(old wire.Task) bool { return old.ID == t.ID })
	})
}

// carryOut holds input for a while, and then lets it go to the busy form, which takes none but Esc.
func (d *Desk) carryOut(f *form, o order, doing string, call func(context.Context, order) (outcome, error)) {
	svc, holding := d.Services, true
	endHold := func(how func()) {
		if holding {
			holding = false
			how()
		}
	}
	f.busy = doing
	d.unsent = slices.DeleteFunc(d.unsent, func(other *form) bool { return other == f })
	svc.Input.Hold()
	if o.way == inWorktree {
		svc.After(patience, func() { endHold(svc.Input.Release) })
	}
	service.Request(svc, call, o, func(out outcome, err error) {
		if err == nil {
			endHold(svc.Input.Release)
			d.succeed(f, o, out)
		} else {
			endHold(svc.Input.Drop)
			d.fail(f, out, err)
		}
	})
}

func (d *Desk) succeed(f *form, o order, out outcome) {
	svc := d.Services
	awaited := svc.Overlays.Top() == f
	svc.Overlays.Close(f)
	switch backlog := svc.KeysFor(config.Backlog); {
	case out.agent != nil && awaited:
		d.Started(out.agent.ID)
	case out.agent != nil: // the operator has gone on to something else
		svc.Notices.Inform(out.agent.Name + " has started")
	case len(out.tasks) == 1:
		svc.Notices.Inform(fmt.Sprintf("added task %d; %s shows the backlog", out.tasks[0].ID, backlog))
	default:
		svc.Notices.Inform(fmt.Sprintf("added %d tasks; %s shows the backlog", len(out.tasks), backlog))
	}
	d.learn(o)
}

// fail leaves the text in one place: the backlog if that has taken it, and else the form.
func (d *Desk) fail(f *form, out outcome, err error) {
	svc := d.Services
	if len(out.tasks) > 0 {
		f.reject(fmt.Errorf("%w. The backlog has it as task %d; %s shows that", err, out.tasks[0].ID, svc.KeysFor(config.Backlog)))
		f.spent = true
		if svc.Overlays.Top() != f {
			svc.Notices.Complain(errors.New(f.problem))
		}
		return
	}
	f.reject(err)
	d.unsent = append(d.unsent, f)
	if svc.Overlays.Top() != f {
		svc.Notices.Complain(fmt.Errorf("%w; %s has your task", err, svc.KeysFor(config.New)))
	}
}
