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
	"tiller/tui/internal/uplink"
)

const (
	// typingTime is how long after a key the operator may be in mid-sentence.
	typingTime = 3 * time.Second
	// leavingTime is how long a shell may take to go once it is told to.
	leavingTime = time.Second
)

var directions = map[config.Action][2]int{
	config.Left: {-1, 0}, config.Right: {1, 0}, config.Up: {0, -1}, config.Down: {0, 1},
	config.Previous: {-1, -1}, config.Next: {1, 1},
}

// panes is what lies under the overlays: the tabs, the sidebar, and the grid with its wall and
// scroll mode. It joins those parts, and is the only one that types at agents.
type panes struct {
	sender
	roster *roster.Roster

	frame     frame
	grid      *grid.Model
	arranging arranging
	pointer   pointer
	marks     marks
	polling   map[string]bool // the hosts that the wall has asked

	openedOn  string // the id of the agent that the console was opened on
	arriving  string // the id of an agent just started, to focus once it is listed
	lastTyped time.Time
	endedLine bool // that key was one that may end a shell
}

func newPanes(svc *service.Services, link uplink.Uplink, last wire.Arrangement, openedOn string) panes {
	g, out := grid.New(last), sender{svc, link}
	return panes{
		sender: out, roster: &roster.Roster{}, frame: frame{showSidebar: last.Sidebar}, grid: g, openedOn: openedOn,
		arranging: arranging{svc: svc, grid: g}, pointer: pointer{sender: out, grid: g},
		marks: marks{ids: map[string]bool{}}, polling: map[string]bool{},
	}
}

// crops reports whether this console leaves agents the size that they have.
func (p *panes) crops() bool { return p.svc.ReadOnly || p.frame.width < narrow }

// arrange lays the agents out in a window, and returns what the server should know of that.
func (p *panes) arrange(width, height int) wire.View {
	p.frame.fit(width, height, len(p.roster.Projects))
	p.grid.Arrange(p.roster, p.frame.area(p.grid.Walled()))
	view := wire.View{Arrangement: p.grid.Arrangement(), Panes: p.grid.Wanted()}
	view.Sidebar = p.frame.showSidebar
	if p.crops() {
		view.Own = nil // what suits a phone must not replace the desk's
		for i := range view.Panes {
			view.Panes[i].Cols, view.Panes[i].Rows = 0, 0
		}
	}
	return view
}

func (p *panes) sizeOfNext() (cols, rows int) {
	if p.frame.width == 0 { // the window has never been large enough
		return 0, 0
	}
	return p.grid.SizeOfNext()
}

// look is what every pane is drawn with.
func (p *panes) look(w *window) pane.Look {
	look := pane.Look{Theme: w.theme, Painter: w.painter, ExitHint: exitHint(p.svc), RewindKeys: p.svc.KeysFor(config.Rewind)}
	if p.crops() {
		look.FitKeys = p.svc.KeysFor(config.Fit)
	}
	return look
}

func (p *panes) draw(w *window, notes bars.Notes, list *runs.List, now time.Time) []string {
	canvas, area, look := &w.canvas, p.frame.area(p.grid.Walled()), p.look(w)
	look.ReadKeys, look.ReviewKeys = p.svc.KeysFor(config.Read), p.svc.KeysFor(config.Diff) // an overlay's preview has other keys
	if p.grid.HasGaps() {
		look.LayoutKeys = p.svc.KeysFor(config.Layout)
	}
	canvas.Reset(area.Y + area.H)
	if p.frame.showTabs {
		tabs := bars.TabsLook{Roster: p.roster, Theme: look.Theme, Current: p.grid.Project(), Notes: notes, Width: p.frame.width}
		canvas.Add(0, []string{p.frame.tabs.View(tabs)})
	}
	if area.X > 0 {
		canvas.Add(area.Y, p.frame.sidebar.View(bars.SidebarLook{
			Roster: p.roster, Theme: look.Theme, Focus: p.grid.Focus(), Own: p.grid.Own(), Seats: p.grid.Seats(),
			Width: area.X, Height: area.H, Now: now, Marks: p.marks.changes, Runs: list,
		}, p.marks.ids))
	}
	p.grid.Draw(canvas, look, p.marks.ids, now)
	return canvas.Rows()
}

func (p *panes) showsGaps() bool {
	return p.grid.HasGaps() || p.frame.area(p.grid.Walled()).X > 0 && p.grid.Seats().HasFree()
}

// mode words the layout for the status bar.
func (p *panes) mode() (words string) {
	switch isOwn, cramped := p.grid.IsOwn(); {
	case p.grid.Zoom:
		return "zoom"
	case p.arranging.repeating():
		words = "resizing"
	case cramped:
		words = "no room for own layout"
	case isOwn:
		words = "own layout"
	}
	if page, pages := p.grid.Page(); pages > 1 {
		words += fmt.Sprintf("  page %d/%d", page, pages)
	}
	return words
}

// preview draws an agent's live screen for an overlay.
func (p *panes) preview(w *window, e *roster.Entry, box layout.Rect) []string {
	look := p.look(w)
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
		p.frame.showSidebar = !p.frame.showSidebar
	case config.Layout:
		if p.showsGaps() {
			p.grid.CloseUp()
		} else {
			p.grid.NextLayout()
		}
		p.pollWall()
	case config.Wall:
		p.grid.ToggleWall()
		p.pollWall()
	case config.NextProject, config.PreviousProject:
		if !p.grid.Turn(action == config.NextProject) {
			p.svc.Notices.Inform("there is no other project; an agent started in another repository makes one")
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
			p.grid.Move(d[0], d[1])
		}
		return ok
	}
	return true
}

func (p *panes) doTo(e *roster.Entry, action config.Action) {
	placed, shows := p.grid.Showing(e.ID)
	switch {
	case action == config.Mark:
		p.marks.toggle(e.ID)
	case !shows:
	case action == config.Fit:
		service.Tell(p.svc, fleet.Bind(p.svc.Client, wire.ReqResize), wire.Resize{Target: wire.Target{ID: e.ID}, Cols: placed.Size.W, Rows: placed.Size.H})
	case action == config.Scroll && placed.Scroll != nil:
		placed.Scroll.Peek = false
	case action == config.Scroll:
		openScroll(p.svc, placed, false)
	}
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
func openScroll(svc *service.Services, placed grid.Placed, byWheel bool) {
	read := wire.Read{Target: wire.Target{ID: placed.Agent.ID}, History: true}
	service.Await(svc, fleet.Bind(svc.Client, wire.ReqRead), read, svc.Notices.Complain, func(screen wire.Screen) {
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
	if e := p.roster.Numbered(n); e != nil {
		p.focus(e.ID)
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

// justLeft reports whether the operator has ended a shell, by `exit` or Ctrl+D.
func (p *panes) justLeft(gone *roster.Entry) bool {
	return p.endedLine && time.Since(p.lastTyped) < leavingTime && gone.Minor && !gone.TakesProse()
}

// keepFocus finds the focus a new place when its agent has gone. If the
// operator was typing, nobody gets it: the rest of the sentence is not for them.
func (p *panes) keepFocus(old *roster.Roster) {
	focus := p.grid.Focus()
	if p.roster.ProjectOf(focus) != nil || focus == "" && len(old.All) > 0 {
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
	case gone != nil && time.Since(p.lastTyped) < typingTime && !p.justLeft(gone):
		p.focus("")
		p.svc.Notices.Complain(fmt.Errorf("%s was removed while you typed; %s picks another agent", gone.Name, p.svc.KeysFor(config.Pick)))
	default:
		p.focus(next.ID)
	}
}
