package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"tiller/session/client"
	"tiller/session/wire"
)

const (
	// maxAgents bounds what a host can put in the roster. No server of ours has more.
	maxAgents   = 1000
	eventBuffer = 64
)

// Outage is a host that a console cannot reach.
type Outage struct {
	Host    string
	Since   time.Time
	Problem string // with the way out; empty until the first attempt has ended
}

func (o *Outage) refusal() error {
	return &wire.Error{Code: wire.CodeRefused, Retryable: true,
		Message: fmt.Sprintf("%s has been out of reach since %s, so nothing was sent", o.Host, o.Since.Format(time.TimeOnly))}
}

// console joins the hosts' events.
type console struct {
	attach    wire.Attach
	events    <-chan wire.Event
	joined    chan wire.Event
	following sync.WaitGroup
	telling   sync.Mutex // keeps rosters in the order in which they were made
	begun     bool       // the home has sent its first; guarded by telling
}

// Attach makes the fleet a console. It waits only for the home host; the others
// join as they answer, and are kept connected.
func (f *Fleet) Attach(ctx context.Context, attach wire.Attach) (wire.Attached, error) {
	con, first := &f.console, attach
	con.attach = wire.Attach{ReadOnly: attach.ReadOnly}
	var (
		c   *client.Client
		err error
	)
	if f.home.remote() {
		first = con.attach
		c, err = f.home.connect(ctx, namedTimeout, 0)
	} else {
		c, err = f.home.get(ctx, false)
	}
	if err != nil {
		return wire.Attached{}, f.home.blame(err)
	}
	f.home.client = c
	attached, err := c.Attach(ctx, first)
	con.events = c.Events()
	if err != nil || len(f.members()) == 1 && !f.home.remote() {
		return attached, err
	}
	attached.Focus = f.home.qualify(attached.Focus)
	con.joined = make(chan wire.Event, eventBuffer)
	con.events = con.joined
	for _, m := range f.members() {
		m.followed = true
		if m != f.home {
			m.down = &Outage{Host: m.host.Name, Since: time.Now()}
		}
	}
	for _, m := range f.members() {
		con.following.Go(m.follow)
	}
	go func() {
		con.following.Wait()
		close(con.joined)
	}()
	return attached, nil
}

// Events is closed when this machine's workspace ends.
func (f *Fleet) Events() <-chan wire.Event { return f.console.events }

// Outages returns the hosts that are down. Each change comes with a roster.
func (f *Fleet) Outages() (list []Outage) {
	for _, m := range f.members() {
		m.mu.Lock()
		if m.down != nil && m.down.Problem != "" {
			list = append(list, *m.down)
		}
		m.mu.Unlock()
	}
	return list
}

// Show tells one host its part of a view. One that is down is told when it is back.
func (f *Fleet) Show(ctx context.Context, host string, view wire.View) error {
	m, err := f.memberOf(host + "/")
	if err != nil {
		return err
	}
	all := view.Panes
	view.Panes = nil
	for _, p := range all {
		if HostOf(p.ID) == host {
			view.Panes = append(view.Panes, wire.Pane{ID: Bare(p.ID), Cols: p.Cols, Rows: p.Rows})
		}
	}
	if HostOf(view.Focus) == host {
		view.Focus = Bare(view.Focus)
	} else if m.remote() {
		view.Focus = ""
	}
	if m != f.home {
		view.Own = nil // it keeps those of its own consoles
	}
	m.mu.Lock()
	c, down := m.client, m.down
	m.view = view
	m.mu.Unlock()
	if down != nil {
		return nil
	}
	if err = c.Show(ctx, view); m.remote() && errors.Is(err, client.ErrClosed) {
		return nil
	}
	return m.blame(err)
}

func (m *member) tell(e wire.Event) {
	select {
	case m.fleet.console.joined <- e:
	case <-m.fleet.life.Done():
	}
}

// update changes the member under its lock, and tells the console of the agents that that has changed.
func (m *member) update(change func() []wire.Agent) {
	m.fleet.console.telling.Lock()
	defer m.fleet.console.telling.Unlock()
	m.mu.Lock()
	roster := wire.Roster{Changed: change()}
	m.mu.Unlock()
	// A console takes its first roster for the whole, so that must have the home's agents.
	if m == m.fleet.home && !m.fleet.console.begun {
		m.fleet.console.begun = true
		for _, other := range m.fleet.members()[1:] {
			other.mu.Lock()
			roster.Changed = append(roster.Changed, other.agents...)
			other.mu.Unlock()
		}
	}
	for _, each := range m.fleet.members() {
		each.mu.Lock()
		for _, a := range each.agents {
			roster.Order = append(roster.Order, a.ID)
		}
		each.mu.Unlock()
	}
	if m.fleet.console.begun {
		m.tell(wire.Event{Kind: wire.KindRoster, Roster: &roster})
	}
}

// apply needs m.mu.
func (m *member) apply(r *wire.Roster) (changed []wire.Agent) {
	known := map[string]wire.Agent{}
	for _, a := range m.agents {
		known[a.ID] = a
	}
	for _, a := range r.Changed {
		m.qualifyAgent(&a)
		known[a.ID], changed = a, append(changed, a)
	}
	m.agents = nil
	for _, id := range r.Order[:min(len(r.Order), maxAgents)] {
		if a, ok := known[m.qualify(id)]; ok {
			delete(known, a.ID)
			m.agents = append(m.agents, a)
		}
	}
	return changed
}

// setUp reports false if the view has changed since the host was told it.
func (m *member) setUp(told wire.View) (current bool) {
	m.update(func() []wire.Agent {
		current = told.Arrangement == m.view.Arrangement && slices.Equal(told.Panes, m.view.Panes)
		if current {
			m.down = nil
		}
		return nil
	})
	return current
}

func (m *member) setDown(cause error) {
	m.update(func() []wire.Agent {
		outage := Outage{m.host.Name, time.Now(), cause.Error()}
		if m.down != nil {
			outage.Since = m.down.Since
		}
		m.down = &outage
		for i := range m.agents {
			m.agents[i].StaleSince = &outage.Since
		}
		return slices.Clone(m.agents)
	})
}
