package server

import (
	"slices"
	"sync"
	"time"

	"tiller/session"
	"tiller/session/wire"
)

// maxUntold bounds the notices about agents that are kept while no console is attached.
const maxUntold = 8

// consoles is the set of attached consoles.
type consoles struct {
	mu     sync.Mutex
	list   []*console // the one used last is last
	notes  session.Notes
	untold []wire.Event
}

// add returns what a new console starts from.
func (cs *consoles) add(c *console) (session.Notes, []wire.Event) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	untold := cs.untold
	if c.readOnly {
		cs.list = slices.Insert(cs.list, 0, c)
	} else {
		cs.list, cs.untold = append(cs.list, c), nil
	}
	return cs.notes, untold
}

// remembered rounds the time, so that typing does not have it saved every second.
func (cs *consoles) remembered() session.Notes {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return session.Notes{Arrangement: cs.notes.Arrangement, LastUsed: cs.notes.LastUsed.Truncate(time.Minute)}
}

func (cs *consoles) remove(c *console) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.list = slices.DeleteFunc(cs.list, func(other *console) bool { return other == c })
}

// used notes that the operator is at this console.
func (cs *consoles) used(c *console, view wire.View) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if i := slices.Index(cs.list, c); i >= 0 {
		cs.list, cs.notes.Arrangement = append(slices.Delete(cs.list, i, i+1), c), view.Arrangement
	}
	if view.Looking {
		cs.notes.LastUsed = time.Now().UTC()
	}
}

// tell sends a notice to every console, and copied text to the one in use.
func (cs *consoles) tell(e wire.Event) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	to := cs.list
	if e.Kind == wire.KindClipboard {
		to = to[max(0, len(to)-1):]
	} else if len(to) == 0 && e.Kind == wire.KindNotice && (e.ID != "" || e.Reason == session.Warning) && len(cs.untold) < maxUntold {
		cs.untold = append(cs.untold, e)
	}
	for _, c := range to {
		c.post(e)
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
