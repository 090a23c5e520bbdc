// Package backlog is the console's page of tasks. It shows one host's at a time, as each has its own numbers and limit.
package backlog

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/host"
	"tiller/tui/internal/inbox"
	"tiller/tui/internal/overlay"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/service"
)

const pageStep = 10 // tasks

// Server is the requests about one host's backlog.
type Server struct {
	List   func(context.Context, wire.None) (wire.Backlog, error)
	Edit   func(context.Context, wire.EditTask) (wire.Task, error)
	Move   func(context.Context, wire.MoveTask) (wire.Backlog, error)
	Remove func(context.Context, wire.TaskID) (wire.Task, error)
	Retry  func(context.Context, wire.RetryTask) (wire.Task, error)
	Limit  func(context.Context, wire.LimitTasks) (wire.Backlog, error)
}

// ServerOn returns those of a fleet's host. A task that is tried again on this machine gets the environment given.
func ServerOn(f *fleet.Fleet, host string, environ []wire.Bytes) Server {
	return Server{
		List: on(f, host, wire.ReqBacklog), Edit: on(f, host, wire.ReqEditTask), Move: on(f, host, wire.ReqMoveTask),
		Remove: on(f, host, wire.ReqRemoveTask), Limit: on(f, host, wire.ReqLimitTasks),
		Retry: func(ctx context.Context, retry wire.RetryTask) (wire.Task, error) {
			retry.Environ = environ
			return f.RetryTask(ctx, host, retry)
		},
	}
}

func on[Payload, Result any](f *fleet.Fleet, host string, request wire.Request[Payload, Result]) func(context.Context, Payload) (Result, error) {
	return func(ctx context.Context, payload Payload) (Result, error) {
		return fleet.On(ctx, f, host, request, payload)
	}
}

// Model is the page. Set its exported fields, and then Open it.
type Model struct {
	Services *service.Services
	Hosts    []string // the home first
	ServerOn func(host string) Server
	Roster   func() *roster.Roster
	Add      func(host string)
	GoTo     func(id string)
	// Work takes the keys for reviewing and landing an agent's work, which are the inbox's.
	Work func(key string, e *roster.Entry)

	*list
}

// list is the console's copy of one host's backlog. An event only says that it is out of date.
type list struct {
	host   string
	server Server

	loaded   bool
	problem  string // why it could not be fetched
	limit    int
	tasks    []wire.Task
	sunk     map[int]bool // those that had finished when it was opened, and go last. No other changes its place by finishing
	selected int          // a task's id, so that no other slides under the operator's finger
	movedAt  time.Time    // when the selection last moved by itself
	edits    map[int]*dialog.Composer

	fetching  bool
	stale     bool // there has been an event since that fetch began
	overtaken bool // and a reply that is newer than its result
}

// Open shows the home host's backlog. Keys wait until it is there.
func (m *Model) Open() {
	m.Services.Overlays.Open(m)
	m.visit(m.Hosts[0])
}

func (m *Model) visit(host string) {
	l := &list{host: host, server: m.ServerOn(host), edits: map[int]*dialog.Composer{}, fetching: true}
	m.list = l
	m.Services.Input.Hold()
	service.Request(m.Services, l.server.List, wire.None{}, func(b wire.Backlog, err error) {
		m.Services.Input.Release()
		m.fetched(l, b, err)
	})
}

func (m *Model) fetch(l *list) {
	if l.stale = l.fetching; !l.fetching {
		l.fetching = true
		service.Request(m.Services, l.server.List, wire.None{}, func(b wire.Backlog, err error) { m.fetched(l, b, err) })
	}
}

func (m *Model) fetched(l *list, b wire.Backlog, err error) {
	l.fetching = false
	if err != nil {
		l.problem = err.Error()
	} else if !l.overtaken {
		l.set(b)
	}
	if l.stale || l.overtaken {
		l.overtaken = false
		m.fetch(l)
	}
}

func (l *list) set(b wire.Backlog) {
	at, had := l.index(), len(l.tasks) > 0
	if !l.loaded {
		l.sunk = map[int]bool{}
		for _, t := range b.Tasks {
			l.sunk[t.ID] = t.State.Finished()
		}
	}
	var open, finished []wire.Task
	for _, t := range b.Tasks {
		if l.sunk[t.ID] && t.State.Finished() {
			finished = append(finished, t)
		} else {
			open = append(open, t)
		}
	}
	slices.Reverse(finished)
	l.tasks, l.limit, l.loaded, l.problem = slices.Concat(open, finished), b.Limit, true, ""
	if l.index() < 0 {
		l.choose(at)
		if had {
			l.movedAt = time.Now()
		}
	}
}

func (l *list) index() int {
	return slices.IndexFunc(l.tasks, func(t wire.Task) bool { return t.ID == l.selected })
}

func (l *list) choose(at int) {
	if len(l.tasks) > 0 {
		l.selected = l.tasks[max(0, min(at, len(l.tasks)-1))].ID
	}
}

func (l *list) find(id int) (wire.Task, bool) {
	for _, t := range l.tasks {
		if t.ID == id {
			return t, true
		}
	}
	return wire.Task{}, false
}

// agentOf returns nil unless the task's agent has a pane.
func (m *Model) agentOf(t wire.Task) *roster.Entry {
	if t.AgentID == nil {
		return nil
	}
	return m.Roster().Get(*t.AgentID)
}

// Traits implements overlay.Overlay.
func (m *Model) Traits() overlay.Traits {
	t, _ := m.find(m.selected)
	if e := m.agentOf(t); e != nil {
		return overlay.Traits{Shape: overlay.Page, Agent: e.ID}
	}
	return overlay.Traits{Shape: overlay.Page}
}

// Update implements overlay.Overlay.
func (m *Model) Update(msg tea.Msg) (done bool) {
	switch msg := msg.(type) {
	case wire.Event:
		changed := msg.Kind == wire.KindBacklog && msg.Tasks != nil && msg.Tasks.Host == m.host
		if changed || msg.Kind == wire.KindReconnected {
			m.fetch(m.list)
		}
	case *roster.Roster: // which also tells that a host is back
		if m.problem != "" {
			m.fetch(m.list)
		}
	case tea.MouseWheelMsg:
		m.choose(m.index() + map[tea.MouseButton]int{tea.MouseWheelUp: -1, tea.MouseWheelDown: 1}[msg.Button])
	case tea.PasteMsg:
		if m.press("a"); m.Services.Overlays.Top() != m {
			m.Services.Overlays.Top().Update(msg)
		}
	case tea.KeyPressMsg:
		return m.press(host.Latin(msg).String())
	}
	return false
}

func (m *Model) press(key string) (done bool) {
	steps := map[string]int{
		"up": -1, "k": -1, "down": 1, "j": 1, "pgup": -pageStep, "pgdown": pageStep, "home": -len(m.tasks), "end": len(m.tasks),
	}
	t, selected := m.find(m.selected)
	switch {
	case key == "esc", key == "q", key == "ctrl+c":
		return true
	case steps[key] != 0:
		m.choose(m.index() + steps[key])
		m.movedAt = time.Time{}
	case key == "tab" && len(m.Hosts) > 1:
		m.visit(m.Hosts[(slices.Index(m.Hosts, m.host)+1)%len(m.Hosts)])
	case m.Services.ReadOnly && !slices.Contains([]string{"enter", "g", "O"}, key):
		m.Services.Notices.Inform(service.ReadOnlyNotice)
	case key == "a":
		m.Add(m.host)
	case key == "+", key == "=":
		m.changeLimit(1)
	case key == "-":
		m.changeLimit(-1)
	case !selected:
	case time.Since(m.movedAt) < inbox.ReadingTime:
		m.movedAt = time.Now() // a key that is held down never gets through
	default:
		return m.act(key, t)
	}
	return false
}
