package server

import (
	"slices"
	"sync"
	"time"

	"tiller/session"
	"tiller/session/internal/hub"
	"tiller/session/internal/store"
	"tiller/session/wire"
)

// consoles is the set of attached consoles.
type consoles struct {
	mu     sync.Mutex
	list   []*console // the one used last is last
	notes  store.Notes
	untold *hub.Subscriber // keeps the notices while no console is attached
}

var notices = wire.Filter{Kinds: []wire.Kind{wire.KindNotice}}

// open also takes the notices that the workspace gave as it opened.
func (cs *consoles) open(ws *session.Workspace) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.notes, cs.untold = ws.Notes(), ws.Events.Join()
	_, _ = cs.untold.Subscribe(wire.Subscribe{Filter: notices, Since: new(uint64)}) // only a full filter refuses
}

// add gives a new console the notices that still matter, and returns what it starts from.
func (cs *consoles) add(c *console) store.Notes {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if c.readOnly {
		cs.list = slices.Insert(cs.list, 0, c)
		return cs.notes
	}
	cs.list = append(cs.list, c)
	cs.untold.Drain(func(e wire.Event) bool {
		if e.ID != "" || e.Reason == hub.Warning {
			c.news.Post(e)
		}
		return true
	})
	_ = cs.untold.Unsubscribe(notices)
	return cs.notes
}

// remembered rounds the time, so that typing does not have it saved every second.
func (cs *consoles) remembered() store.Notes {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return store.Notes{Arrangement: cs.notes.Arrangement, LastUsed: cs.notes.LastUsed.Truncate(time.Minute)}
}

func (cs *consoles) remove(c *console) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.list = slices.DeleteFunc(cs.list, func(other *console) bool { return other == c })
	if !slices.ContainsFunc(cs.list, func(other *console) bool { return !other.readOnly }) {
		_, _ = cs.untold.Subscribe(wire.Subscribe{Filter: notices})
	}
}

// used notes that the operator is at this console.
func (cs *consoles) used(c *console, view wire.View) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if i := slices.Index(cs.list, c); i >= 0 {
		view.Own = cs.notes.Arrangement.Own
		cs.list, cs.notes.Arrangement = append(slices.Delete(cs.list, i, i+1), c), view.Arrangement
	}
	if view.Looking {
		cs.notes.LastUsed = time.Now().UTC()
	}
}

// arranged takes the layouts that a console has just changed. One that is only used leaves another's alone.
func (cs *consoles) arranged(own *wire.Layouts) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.notes.Arrangement.Own = own
}

// tell is for what is not on the event stream. It goes to every console, and copied text to the one in use.
func (cs *consoles) tell(e wire.Event) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	to := cs.list
	if e.Kind == wire.KindClipboard {
		to = to[max(0, len(to)-1):]
	}
	for _, c := range to {
		c.news.Post(e)
	}
}

func (cs *consoles) all() []*console {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return slices.Clone(cs.list)
}

// lookingAt reports whether the operator is watching an agent's pane.
func (cs *consoles) lookingAt(id string) bool {
	return slices.ContainsFunc(cs.all(), func(c *console) bool {
		view := c.currentView()
		return view.Looking && focusOf(view) == id
	})
}

// shown returns the agents that some console has on its screen.
func (cs *consoles) shown() (agents []*session.Agent) {
	for _, c := range cs.all() {
		for _, p := range c.currentPanes() {
			agents = append(agents, p.agent)
		}
	}
	return agents
}
