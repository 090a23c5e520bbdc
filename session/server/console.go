package server

import (
	"reflect"
	"slices"
	"sync"
	"time"

	"tiller/detect"
	"tiller/session"
	"tiller/session/audit"
	"tiller/session/internal/hub"
	"tiller/session/internal/launch"
	"tiller/session/internal/term"
	"tiller/session/internal/wake"
	"tiller/session/rights"
	"tiller/session/wire"
)

// The roster's first change goes out at once; later ones within this time are coalesced.
const rosterInterval = 50 * time.Millisecond

// console is an attached client. Its pump sends the latest state whenever the
// client has read the last, so a slow one skips frames and holds up nobody.
type console struct {
	conn     *conn
	readOnly bool
	news     *hub.Subscriber // what it is told beside rosters and frames
	wake     chan struct{}   // the view has changed
	change   chan struct{}   // the roster is out of date

	focused, others lane

	mu    sync.Mutex
	view  wire.View
	panes []*pane   // replaced, never modified
	typed time.Time // when the operator last did

	// The pump's own.
	line   []byte // room for a frame
	order  []string
	roster map[string]*wire.Agent
}

// pane is an agent that a console shows.
type pane struct {
	agent    *session.Agent
	unfollow func()
	sent     term.Sent // the pump's own
}

// attach can be repeated, as a client that has just reconnected may.
func (c *conn) attach(attach wire.Attach) (wire.Attached, error) {
	ws, by := c.server.ws, c.by()
	attached := wire.Attached{Version: c.server.version}
	if c.console != nil {
		return attached, nil
	}
	// A console can type, so an agent that may not only gets to look.
	c.defaults.ReadOnly = c.defaults.ReadOnly || attach.ReadOnly || ws.Rights.Check(by, rights.Keys, nil) != nil
	c.console = &console{conn: c, readOnly: c.defaults.ReadOnly, wake: make(chan struct{}, 1), change: make(chan struct{}, 1)}
	c.console.focused, c.console.others = newLane(focusedPause), newLane(othersPause)
	if by.Agent == "" {
		c.actor.Store(&audit.Actor{By: "console"})
	}
	ws.Tuning.Reload()
	if !c.console.readOnly {
		launch.FollowAuthSocket(c.server.paths, string(attach.AuthSocket))
	}
	c.console.news = ws.Events.Join()
	_, _ = c.console.news.Subscribe(wire.Subscribe{Filter: wire.Filter{Kinds: []wire.Kind{wire.KindNotice, wire.KindRun, wire.KindStep, wire.KindBacklog}}}) // only a full filter refuses
	notes := c.server.consoles.add(c.console)
	attached.Arrangement, attached.LastUsed, attached.ReadOnly = notes.Arrangement, notes.LastUsed, c.console.readOnly
	for _, r := range ws.Register.Resumables() {
		attached.Resumable = append(attached.Resumable, r.Name)
	}
	if problem := ws.Tuning.Current().Problem; problem != "" {
		c.console.news.Post(wire.Event{Kind: wire.KindNotice, Text: wire.Bytes(problem)})
	}
	c.console.tellOfTasks()
	c.running.Go(c.console.pump)
	return attached, nil
}

func (c *console) currentPanes() []*pane {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.panes
}

func (c *console) currentView() wire.View {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.view
}

// show replaces the view. It is called by the connection's reader, and by the
// pump once that has ended.
func (c *console) show(view wire.View) {
	ws, old, oldView := c.conn.server.ws, c.currentPanes(), c.currentView()
	if c.readOnly {
		view.Active, view.Looking = false, false
	} else {
		ws.SetColors(view.Foreground, view.Background)
	}
	var panes []*pane
	for _, want := range view.Panes {
		a, err := ws.Find(wire.Target{ID: want.ID})
		isIt := func(p *pane) bool { return p.agent == a }
		if err != nil || slices.ContainsFunc(panes, isIt) {
			continue // removed since the console's last roster, or named twice
		}
		// A view that changed in another way must not take the size from another console.
		if want.Cols > 0 && !c.readOnly && !slices.Contains(oldView.Panes, want) {
			a.Term().Resize(want.Cols, want.Rows)
		}
		if i := slices.IndexFunc(old, isIt); i >= 0 {
			panes = append(panes, old[i])
		} else {
			panes = append(panes, &pane{agent: a})
		}
	}
	for _, p := range old {
		p.unfollow()
	}
	for _, p := range panes {
		p.unfollow = p.agent.Follow(c.laneOf(p, view).painted)
	}
	c.mu.Lock()
	c.view, c.panes = view, panes
	c.mu.Unlock()

	if from, to := focusOf(oldView), focusOf(view); from != to {
		c.withAgent(from, func(a *session.Agent) { a.Term().Focus(false) })
		c.withAgent(to, func(a *session.Agent) { a.Term().Focus(true) })
	}
	if view.Own != nil && !c.readOnly && !reflect.DeepEqual(view.Own, oldView.Own) {
		c.conn.server.consoles.arranged(view.Own)
		ws.Remember(c.conn.server.consoles.remembered()) // at once, as no console may be left to tell the next server
	}
	if view.Active {
		c.conn.server.consoles.used(c, view)
	}
	c.markSeen()
	wake.One(c.wake)
}

func focusOf(view wire.View) string {
	if view.Active {
		return view.Focus
	}
	return ""
}

func (c *console) withAgent(id string, do func(*session.Agent)) {
	if a, err := c.conn.server.ws.Find(wire.Target{ID: id}); id != "" && err == nil {
		do(a)
	}
}

// claim gives an agent this console's size, as the operator types at it here.
func (c *console) claim(a *session.Agent) {
	c.mu.Lock()
	view := c.view
	c.typed = time.Now()
	c.mu.Unlock()
	c.conn.server.consoles.used(c, view)
	if i := slices.IndexFunc(view.Panes, func(p wire.Pane) bool { return p.ID == a.ID() && p.Cols > 0 }); i >= 0 {
		a.Term().Resize(view.Panes[i].Cols, view.Panes[i].Rows)
	}
}

func (c *console) markSeen() {
	if view := c.currentView(); view.Looking {
		c.withAgent(focusOf(view), func(a *session.Agent) {
			if a.Info().State == wire.Done {
				_ = a.Term().Observe(detect.Seen{}) // one that has exited is not waiting to be seen
			}
		})
	}
}

func (c *console) pump() {
	s := c.conn.server
	defer s.ws.Follow(c.change)()
	defer c.news.Leave()
	defer s.consoles.remove(c)
	wake.One(c.change)
	var rosterDue <-chan time.Time
	for change := c.change; ; {
		select {
		case <-c.conn.ctx.Done():
			c.show(wire.View{})
			return
		case <-change:
			c.markSeen()
			c.sendRoster()
			change, rosterDue = nil, time.After(rosterInterval)
		case <-rosterDue:
			change = c.change
		case <-c.news.Ready:
			c.news.Drain(c.sendNews)
		case <-c.wake:
			c.sendFrames(&c.focused)
			c.sendFrames(&c.others)
		case <-c.focused.open():
			c.sendFrames(&c.focused)
		case <-c.others.open():
			c.sendFrames(&c.others)
		case <-c.focused.resume:
			c.focused.resume = nil
		case <-c.others.resume:
			c.others.resume = nil
		}
	}
}

// sendNews keeps a console that has fallen far behind from missing events in silence.
func (c *console) sendNews(e wire.Event) bool {
	if e.Kind == wire.KindGap {
		e = wire.Event{Kind: wire.KindNotice, Text: "this console fell behind and missed some notices; `tiller events` has them"}
	}
	c.conn.emit(e)
	return true
}

func (c *console) sendRoster() {
	change := wire.Roster{Order: []string{}, Changed: []wire.Agent{}}
	latest := map[string]*wire.Agent{}
	for _, a := range c.conn.server.ws.Agents() {
		info := a.Info()
		change.Order, latest[info.ID] = append(change.Order, info.ID), info
		if c.roster[info.ID] != info {
			change.Changed = append(change.Changed, *info)
		}
	}
	if c.roster == nil || len(change.Changed) > 0 || !slices.Equal(change.Order, c.order) {
		c.conn.emit(wire.Event{Kind: wire.KindRoster, Roster: &change})
	}
	c.order, c.roster = change.Order, latest
}
