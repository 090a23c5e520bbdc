package tui

import (
	"fmt"
	"slices"
	"time"

	"tiller/config"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui/internal/bars"
	"tiller/tui/internal/grid"
	"tiller/tui/internal/layout"
	"tiller/tui/internal/pane"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/runs"
	"tiller/tui/internal/service"
	"tiller/tui/internal/text"
	"tiller/tui/internal/uplink"
)

const (
	// typingTime is how long after a key the operator may be in mid-sentence.
	typingTime = 3 * time.Second
	// narrow is the width of a phone, under which a console resizes no agent.
	narrow = 80
)

var directions = map[config.Action][2]int{
	config.Left: {-1, 0}, config.Right: {1, 0}, config.Up: {0, -1}, config.Down: {0, 1},
	config.Previous: {-1, -1}, config.Next: {1, 1},
}

// panes is what lies under the overlays: the sidebar, and the grid with its wall and
// scroll mode. It owns the focus and the marks, and is the only part that types at agents.
type panes struct {
	svc           *service.Services
	uplink        uplink.Uplink
	roster        *roster.Roster
	width, height int // of the window

	grid        grid.Model
	beforeWall  string          // the layout to go back to
	polling     map[string]bool // the hosts that the wall has asked
	sidebar     bars.Sidebar
	showSidebar bool
	marked      map[string]bool // the agents that the next prompt goes to
	markChanges int             // tells the sidebar to draw itself again

	openedOn  string // the id of the agent that the console was opened on
	arriving  string // the id of an agent just started, to focus once it is listed
	lastTyped time.Time
	pointer   pointer
}

func newPanes(svc *service.Services, link uplink.Uplink, last wire.Arrangement, openedOn string) panes {
	p := panes{
		svc: svc, uplink: link, roster: &roster.Roster{}, grid: grid.Model{Layout: last.Layout, Zoom: last.Zoom}, openedOn: openedOn,
		beforeWall: config.LayoutGrid, polling: map[string]bool{}, showSidebar: last.Sidebar, marked: map[string]bool{},
	}
	p.focus(last.Focus)
	return p
}

// area is all but the sidebar and the status bar. Everything else is drawn
// over it, so that nothing but the layout resizes an agent.
func (p *panes) area() layout.Rect {
	x := 0
	if p.showSidebar && !p.grid.Walled() {
		x = bars.SidebarWidth(p.width)
	}
	return layout.Rect{X: x, W: p.width - x, H: p.height - 1}
}

// crops reports whether this console leaves agents the size that they have.
func (p *panes) crops() bool { return p.svc.ReadOnly || p.width < narrow }

// arrange lays the agents out in a window, and returns what the server should know of that.
func (p *panes) arrange(width, height int) wire.View {
	p.width, p.height = width, height
	p.grid.Arrange(p.roster, p.area())
	wanted := p.grid.Wanted()
	if p.crops() {
		for i := range wanted {
			wanted[i].Cols, wanted[i].Rows = 0, 0
		}
	}
	return wire.View{Arrangement: wire.Arrangement{Layout: p.grid.Layout, Zoom: p.grid.Zoom, Sidebar: p.showSidebar, Focus: p.grid.Focus()}, Panes: wanted}
}

func (p *panes) sizeOfNext() (cols, rows int) {
	if p.width == 0 { // the window has never been large enough
		return 0, 0
	}
	return p.grid.SizeOfNext(p.roster, p.area())
}

func (p *panes) draw(canvas *text.Canvas, look pane.Look, list *runs.List, now time.Time) []string {
	area := p.area()
	canvas.Reset(area.H)
	if area.X > 0 {
		canvas.Add(0, p.sidebar.View(bars.SidebarLook{
			Roster: p.roster, Theme: look.Theme, Focus: p.grid.Focus(), Width: area.X, Height: area.H, Now: now, Marks: p.markChanges, Runs: list,
		}, p.marked))
	}
	p.grid.Draw(canvas, look, p.marked, now)
	return canvas.Rows()
}

// preview draws an agent's live screen for an overlay.
func (p *panes) preview(look pane.Look, e *roster.Entry, box layout.Rect) []string {
	look.Agent, look.Box = e, box
	return p.grid.Pane(e.ID).View(look, time.Now())
}

func (p *panes) countsSeconds(now time.Time) bool {
	return p.grid.Walled() || slices.ContainsFunc(p.roster.All, func(e *roster.Entry) bool { return e.CountsSeconds(now) })
}

// do runs an action that needs no agent, and reports whether it was one of the panes'.
func (p *panes) do(action config.Action) bool {
	switch action {
	case config.Zoom:
		p.grid.Zoom = !p.grid.Zoom
	case config.Sidebar:
		p.showSidebar = !p.showSidebar
	case config.Layout:
		layouts := []string{config.LayoutGrid, config.LayoutMain, config.LayoutWall}
		p.setLayout(layouts[(slices.Index(layouts, p.grid.Layout)+1)%len(layouts)])
	case config.Wall:
		if p.grid.Walled() {
			p.setLayout(p.beforeWall)
		} else {
			p.setLayout(config.LayoutWall)
		}
	case config.Attention:
		p.attend()
	case config.Last:
		if p.roster.Get(p.grid.Last()) != nil {
			p.focus(p.grid.Last())
		}
	default:
		d, ok := directions[action]
		if ok {
			p.moveFocus(d[0], d[1])
		}
		return ok
	}
	return true
}

func (p *panes) doTo(e *roster.Entry, action config.Action) {
	placed, shows := p.grid.Showing(e.ID)
	switch {
	case action == config.Mark:
		p.marked[e.ID] = !p.marked[e.ID]
		p.markChanges++
	case !shows:
	case action == config.Fit:
		service.Tell(p.svc, fleet.Bind(p.svc.Client, wire.ReqResize), wire.Resize{Target: wire.Target{ID: e.ID}, Cols: placed.Size.W, Rows: placed.Size.H})
	case action == config.Scroll && placed.Scroll != nil:
		placed.Scroll.Peek = false
	case action == config.Scroll:
		p.openScroll(placed, false)
	}
}

// markedOr returns the marked agents, or else the one given.
func (p *panes) markedOr(e *roster.Entry) []*roster.Entry {
	marked := slices.DeleteFunc(slices.Clone(p.roster.All), func(e *roster.Entry) bool { return !p.marked[e.ID] })
	if len(marked) == 0 {
		return []*roster.Entry{e}
	}
	return marked
}

func (p *panes) unmark(id string) {
	delete(p.marked, id)
	p.markChanges++
}

func (p *panes) setLayout(layout string) {
	if p.grid.Layout != config.LayoutWall {
		p.beforeWall = p.grid.Layout
	}
	p.grid.Layout, p.grid.Zoom = layout, false
	p.pollWall()
}

// pollWall fetches the cards' contents while they show.
func (p *panes) pollWall() {
	for _, host := range p.svc.Client.Hosts() {
		if p.grid.Walled() && !p.polling[host] {
			p.polling[host] = true
			service.Request(p.svc, p.svc.Client.Pulses, host, func(pulses []wire.Pulse, _ error) { // a lost server is noticed elsewhere
				p.polling[host] = false
				p.grid.Wall.SetPulses(pulses, p.roster)
			})
		}
	}
}

// openScroll fetches a pane's history. Opened by the wheel, it is a peek that starts a notch up.
func (p *panes) openScroll(placed grid.Placed, byWheel bool) {
	read := wire.Read{Target: wire.Target{ID: placed.Agent.ID}, History: true}
	service.Await(p.svc, fleet.Bind(p.svc.Client, wire.ReqRead), read, p.svc.Notices.Complain, func(screen wire.Screen) {
		placed.OpenScroll(screen, placed.Box.Inner(), byWheel)
	})
}

func (p *panes) focus(id string) { p.grid.SetFocus(id) }

// target returns the focused agent for a command, or says that there is none.
func (p *panes) target() *roster.Entry {
	e := p.roster.Get(p.grid.Focus())
	if e == nil {
		p.svc.Notices.Inform("no agent has the focus; " + p.svc.KeysFor(config.New) + " starts one")
	}
	return e
}

func (p *panes) focusNumber(n int) {
	if n <= len(p.roster.All) {
		p.focus(p.roster.All[n-1].ID)
	} else {
		p.svc.Notices.Inform(fmt.Sprint("there is no agent ", n))
	}
}

// pick focuses an agent from a list that may be out of date.
func (p *panes) pick(e *roster.Entry) {
	if p.roster.Get(e.ID) != nil {
		p.focus(e.ID)
	} else {
		p.svc.Notices.Complain(fmt.Errorf("%s has been removed", e.Name))
	}
}

// goTo puts an agent's pane before the operator.
func (p *panes) goTo(id string) {
	p.focus(id)
	p.grid.Zoom = p.grid.Zoom || p.grid.Walled()
}

// moveFocus goes to the neighbouring pane, or where there is none, along the numbers.
func (p *panes) moveFocus(dx, dy int) {
	from, all := p.roster.Get(p.grid.Focus()), p.roster.All
	straight := dx == 0 || dy == 0
	_, pages := p.grid.Page()
	to, found := p.grid.Neighbour(dx, dy)
	switch {
	case len(all) == 0:
	case from == nil:
		p.focus(p.grid.Nearest(p.roster).ID)
	case straight && p.grid.Walled():
		if card := p.grid.Wall.Step(from, dx, dy); card != nil {
			p.focus(card.ID)
		}
	case straight && found:
		p.focus(to.Agent.ID)
	case !straight || pages > 1 || p.grid.Zoom || p.grid.Layout == config.LayoutMain:
		step := max(-1, min(dx+dy, 1))
		p.focus(all[(from.Number-1+step+len(all))%len(all)].ID)
	}
}

// attend goes round the agents that need the operator, most urgent first.
func (p *panes) attend() {
	needy := p.roster.Needy()
	if len(needy) == 0 {
		p.svc.Notices.Inform("nobody needs you")
		return
	}
	at := slices.IndexFunc(needy, func(e *roster.Entry) bool { return e.ID == p.grid.Focus() })
	p.goTo(needy[(at+1)%len(needy)].ID)
}

// expect holds input for an agent that has just been started, until it is listed and has the focus.
func (p *panes) expect(id string) {
	p.arriving = id
	p.svc.Input.Hold()
	p.focusArrival()
}

func (p *panes) focusArrival() {
	if p.roster.Get(p.arriving) != nil {
		p.goTo(p.arriving)
		p.arriving = ""
		p.svc.Input.Release()
	}
}

func (p *panes) setRoster(r *roster.Roster) {
	old := p.roster
	p.roster = r
	p.keepFocus(old)
	p.focusArrival()
}

func (p *panes) stopTyping() { p.lastTyped = time.Time{} }

// keepFocus finds the focus a new place when its agent has gone. If the
// operator was typing, nobody gets it: the rest of the sentence is not for them.
func (p *panes) keepFocus(old *roster.Roster) {
	focus := p.grid.Focus()
	if p.roster.Get(focus) != nil || focus == "" && len(old.All) > 0 {
		return
	}
	// The agent that was asked for may be on a host that has yet to answer, and no other must get its keys.
	if focus == p.openedOn && fleet.HostOf(focus) != "" && old.Get(focus) == nil {
		return
	}
	next, gone := p.grid.Nearest(p.roster), old.Get(focus)
	switch {
	case next == nil:
		p.focus("")
	case gone != nil && time.Since(p.lastTyped) < typingTime:
		p.focus("")
		p.svc.Notices.Complain(fmt.Errorf("%s was removed while you typed; %s picks another agent", gone.Name, p.svc.KeysFor(config.Pick)))
	default:
		p.focus(next.ID)
	}
}
