// Package popup shows the operator's own commands, each in a live terminal over the panes.
//
// A pop-up is a pane of the server's, so it outlasts the console. It lies under the overlays and
// not among them: the prefix closes those, and must not hide an editor with unsaved work.
package popup

import (
	"context"
	"fmt"
	"slices"

	"tiller/config"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/layout"
	"tiller/tui/internal/pane"
	"tiller/tui/internal/service"
)

// A pop-up is no smaller than this, if the window has the room.
const minWidth, minHeight = 44, 12

// window is one pop-up.
type window struct {
	wire.Agent
	screen pane.Model
	listed bool // a roster has had it
	used   bool // the operator has typed or clicked in it, or asked to end it
}

func (w *window) target() wire.Target { return wire.Target{ID: w.ID} }

// Model is the pop-ups of a workspace, of which a console shows its own.
type Model struct {
	svc  *service.Services
	send func(id string, in wire.Input)

	area  layout.Rect
	known map[string]wire.Agent // every pop-up of the last roster
	hosts map[string]bool       // those whose panes have been seen
	open  []*window             // the top one last
	held  bool                  // a mouse button went down in the top one
}

// New returns a model that types at a pop-up through send.
func New(svc *service.Services, send func(id string, in wire.Input)) *Model {
	return &Model{svc: svc, send: send, known: map[string]wire.Agent{}, hosts: map[string]bool{}}
}

// Shows reports whether a pop-up is over the panes, and so has the keyboard.
func (m *Model) Shows() bool { return len(m.open) > 0 }

func (m *Model) top() *window { return m.open[len(m.open)-1] }

func (m *Model) close(id string) {
	m.open = slices.DeleteFunc(m.open, func(w *window) bool { return w.ID == id })
}

// Run opens a command for an agent, or with no id for the console's directory. If that is running already, it shows it.
func (m *Model) Run(c *config.OwnCommand, agentID string) {
	svc := m.svc
	if svc.ReadOnly {
		svc.NothingToOpen(service.ReadOnlyNotice)
		return
	}
	popup := &wire.Popup{Run: c.Run, Title: c.Title, Width: c.Size.Width, Height: c.Size.Height}
	inner := m.box(popup).Inner()
	open := wire.OpenShell{Target: wire.Target{ID: agentID}, Popup: popup, Cols: inner.W, Rows: inner.H}
	service.Submit(svc, svc.Client.OpenShell, open, svc.Notices.Complain, m.raise)
}

func (m *Model) raise(a wire.Agent) {
	w := &window{Agent: a}
	if at := slices.IndexFunc(m.open, func(w *window) bool { return w.ID == a.ID }); at >= 0 {
		w = m.open[at]
	} else if latest, listed := m.known[a.ID]; listed {
		w.Agent, w.listed = latest, true
	} else {
		m.closeIfMissed(w)
	}
	m.close(a.ID)
	m.open = append(m.open, w)
}

// closeIfMissed is for a command so quick that it comes and goes between two rosters.
func (m *Model) closeIfMissed(w *window) {
	exit := func(ctx context.Context, id string) ([]wire.Met, error) {
		return m.svc.Client.Wait(ctx, wire.Wait{IDs: []string{id}, For: []string{string(wire.Exited)}})
	}
	service.Request(m.svc, exit, w.ID, func(met []wire.Met, err error) {
		endedWell := len(met) > 0 && met[0].ExitCode != nil && *met[0].ExitCode == 0
		if !w.listed && (err != nil || endedWell) {
			m.close(w.ID)
			m.ended(w)
		}
	})
}

// ended speaks for a command that only prints, whose key would else seem to do nothing.
func (m *Model) ended(w *window) {
	if !w.used {
		m.svc.Notices.Inform(w.Popup.Title + ` has ended; to read what it prints, add "| less" to its line in the settings`)
	}
}

// Sift takes the pop-ups out of a roster, and returns the rest.
func (m *Model) Sift(change *wire.Roster) *wire.Roster {
	rest := *change
	rest.Changed = slices.DeleteFunc(slices.Clone(change.Changed), func(a wire.Agent) bool {
		if a.Popup != nil {
			m.known[a.ID] = a
		}
		return a.Popup != nil
	})
	listed := map[string]wire.Agent{}
	rest.Order = slices.DeleteFunc(slices.Clone(change.Order), func(id string) bool {
		a, isPopup := m.known[id]
		if isPopup {
			listed[id] = a
			m.adopt(a)
		}
		return isPopup
	})
	m.known, m.hosts[""] = listed, true
	for _, id := range change.Order {
		m.hosts[fleet.HostOf(id)] = true
	}
	m.open = slices.DeleteFunc(m.open, func(w *window) bool {
		a, stays := listed[w.ID]
		if stays {
			w.Agent, w.listed = a, true
		}
		if w.listed && !stays {
			m.ended(w)
		}
		return w.listed && !stays
	})
	return &rest
}

// adopt shows what an earlier console left open. One that another console opens later is not ours, and must not take our keys.
func (m *Model) adopt(a wire.Agent) {
	switch {
	case m.hosts[fleet.HostOf(a.ID)] || m.svc.ReadOnly:
	case m.svc.Input.Delivered() == 0:
		m.raise(a)
	default: // its host was slow to answer, and the operator has begun to type
		m.svc.Notices.Inform(fmt.Sprintf("%s is still open on %s; its key shows it again", a.Popup.Title, fleet.HostOf(a.ID)))
	}
}

// Apply takes a frame, and reports whether it was a pop-up's.
func (m *Model) Apply(id string, f *wire.Frame) bool {
	at := slices.IndexFunc(m.open, func(w *window) bool { return w.ID == id })
	if at >= 0 {
		m.open[at].screen.Apply(f)
	}
	return at >= 0
}

func (m *Model) box(p *wire.Popup) layout.Rect {
	const whole = 100
	w := min(m.area.W, max(m.area.W*p.Width/whole, minWidth))
	h := min(m.area.H, max(m.area.H*p.Height/whole, minHeight))
	return layout.Rect{X: (m.area.W - w) / 2, Y: (m.area.H - h) / 2, W: w, H: h}
}

// Arrange takes the room over the panes, and adds the top pop-up to what the server is told.
func (m *Model) Arrange(view *wire.View, width, height int) {
	m.area = layout.Rect{W: width, H: height}
	if m.Shows() {
		inner := m.box(m.top().Popup).Inner()
		view.Panes = append(view.Panes, wire.Pane{ID: m.top().ID, Cols: inner.W, Rows: inner.H})
		view.Looking = false // what it covers has not been seen
	}
}

// Do reports whether it has dealt with an action. A pop-up keeps out those that would act on what it hides.
func (m *Model) Do(action config.Action) bool {
	if !m.Shows() {
		return false
	}
	switch w := m.top(); action {
	case config.Detach, config.Help, config.Palette, config.Inbox:
		return false
	case config.Close:
		m.offerClose(w)
	case config.Scroll:
		m.openScroll(w, false)
	default:
		m.svc.Notices.Inform(fmt.Sprintf("%s is open; quit it first, or end it with %s", w.Popup.Title, m.svc.KeysFor(config.Close)))
	}
	return true
}

func (m *Model) offerClose(w *window) {
	w.used = true
	remove := func() { service.Tell(m.svc, fleet.Bind(m.svc.Client, wire.ReqRelease), w.target()) }
	switch {
	case w.StaleSince != nil:
		m.close(w.ID)
		m.svc.Notices.Inform(w.Popup.Title + " goes on where it is; its key shows it again")
	case w.State == wire.Exited:
		remove()
	default:
		m.svc.Overlays.Open(&dialog.Confirm{Title: "End " + w.Popup.Title + "?", Question: "It is still running, and may have work that is not saved.", Yes: remove})
	}
}
