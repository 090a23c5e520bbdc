package tui

import (
	"context"
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"tiller/config"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui/internal/host"
	"tiller/tui/internal/input"
	"tiller/tui/internal/overlay"
	"tiller/tui/internal/popup"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/service"
	"tiller/tui/internal/theme"
	"tiller/tui/internal/uplink"
)

// slowTick keeps times in minutes current. Any message keeps Bubble Tea's
// renderer awake for half a second, so a console at rest does not tick each second.
const slowTick = 20 * time.Second

type (
	eventBatch   []wire.Event
	disconnected struct{}
	minutesTick  struct{}
)

func (b eventBatch) onlyFrames() bool {
	return !slices.ContainsFunc(b, func(e wire.Event) bool { return e.Kind != wire.KindFrame })
}

// model is the root.
type model struct {
	opt     Options
	result  Result
	svc     *service.Services
	roster  *roster.Roster // nil until the first has come
	ticking bool           // a second's tick is on its way

	input     input.Model
	overlays  overlay.Stack
	window    window
	panes     panes
	popups    *popup.Model
	showing   showing
	summary   summary
	presence  presence
	steering  steering
	reviewing reviewing
	starting  starting
	workflows workflows
	hosts     hosts
}

func newModel(ctx context.Context, c *fleet.Fleet, opt Options, attached wire.Attached, paste func() string) *model {
	last := attached.Arrangement
	if last.Layout == "" {
		last.Layout, last.Sidebar = opt.Settings.Layout, opt.Settings.Sidebar
	}
	if opt.Zoom != "" {
		last.Focus, last.Zoom = opt.Zoom, true
	}
	m := &model{opt: opt, presence: presence{attached: attached}}
	svc := &service.Services{
		Context: ctx, Client: c, Settings: opt.Settings, ReadOnly: attached.ReadOnly,
		Notices: &service.Notices{}, Overlays: &m.overlays, Input: &m.input,
	}
	link := uplink.New(c.Hosts())
	m.svc, m.steering, m.workflows, m.hosts = svc, steering{svc: svc}, workflows{svc: svc}, hosts{svc: svc}
	m.summary.spending = spending{svc: svc}
	m.reviewing = newReviewing(svc, opt, func() *roster.Roster { return m.roster })
	m.window = window{svc: svc, paste: paste, theme: theme.New(opt.Settings.Theme)}
	m.showing = showing{svc: svc, uplink: link, sizes: map[string]givenSize{}}
	m.panes = newPanes(svc, link, last, opt.Zoom)
	m.starting = newStarting(svc, opt, m.currentRoster, m.panes.sizeOfNext, func(id string) {
		m.overlays.CloseAll() // the backlog may be under the form
		m.panes.expect(id)
	})
	m.popups = popup.New(svc, m.panes.send)
	return m
}

// Init asks the terminal as little as it can. Every terminal answers the last
// query, which tells the input filter that no more replies are on their way.
func (m *model) Init() tea.Cmd {
	if m.opt.Demo {
		m.svc.Notices.Inform(fmt.Sprintf("Scripted agents; type at any. C- means Ctrl. Start your own: %s, type a task, Enter. %s lists who needs you, %s says why, %s ends the demo.",
			m.svc.KeysFor(config.New), m.svc.KeysFor(config.Inbox), m.svc.KeysFor(config.Explain), m.svc.KeysFor(config.Detach)))
	}
	return tea.Batch(nextMinutesTick(), tea.Raw(ansi.RequestForegroundColor+ansi.RequestBackgroundColor+ansi.RequestPrimaryDeviceAttributes))
}

func nextMinutesTick() tea.Cmd {
	return tea.Tick(slowTick, func(time.Time) tea.Msg { return minutesTick{} })
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.PasteMsg:
		m.accept(tea.PasteMsg{Content: m.window.paste()})
	case tea.KeyPressMsg:
		m.accept(host.LatinChord(msg))
	case tea.MouseMsg:
		m.accept(msg)
	case eventBatch:
		before := m.roster
		for _, e := range msg {
			m.event(e)
		}
		if msg.onlyFrames() {
			return m, nil // they move no pane, and an echo should not wait to find that out
		}
		if m.roster != before {
			m.overlays.Broadcast(m.roster)
			m.summary.spending.follow(m.currentRoster)
		}
	case service.Continuation:
		msg()
	case minutesTick:
		m.svc.Run(nextMinutesTick())
		m.summary.spending.follow(m.currentRoster)
	case overlay.Tick:
		m.ticking = false
		m.panes.pollWall()
		m.overlays.Broadcast(msg)
	case disconnected:
		if m.result.Outcome == Detached {
			m.result.Outcome = Lost
		}
		return m, tea.Quit
	default:
		m.window.update(msg)
	}
	if m.ready() {
		m.arrange()
		m.routeHeld()
	}
	if !m.ticking && m.countsSeconds(time.Now()) {
		m.ticking = true
		m.svc.Run(tea.Every(time.Second, func(time.Time) tea.Msg { return overlay.Tick{} }))
	}
	m.overlays.KeepBeat(m.svc.After)
	return m, m.svc.Flush()
}

func (m *model) currentRoster() *roster.Roster { return m.roster }

// ready reports whether the agents and the window's size are known.
func (m *model) ready() bool { return m.roster != nil && m.window.resizes > 0 }

// countsSeconds reports whether anything needs a tick on the next second.
func (m *model) countsSeconds(now time.Time) bool {
	_, _, notice := m.svc.Notices.Current(now)
	expires := notice || m.input.Holding() || m.showing.last.Looking || m.presence.digest.Shows(now)
	return expires || m.overlays.Top() != nil || m.panes.countsSeconds(now) || m.workflows.running()
}

func (m *model) event(e wire.Event) {
	switch e.Kind {
	case wire.KindFrame:
		if e.Frame != nil && !m.popups.Apply(e.ID, e.Frame) {
			m.panes.grid.Pane(e.ID).Apply(e.Frame)
		}
		return
	case wire.KindRoster:
		if e.Roster != nil {
			m.applyRoster(e.Roster)
		}
		return
	case wire.KindClipboard:
		if from := m.panes.roster.Get(e.ID); from != nil {
			m.svc.Copy(string(e.Text), from.Name+": ")
		}
	case wire.KindNotice:
		m.svc.Notices.Inform(string(e.Text))
	case wire.KindNotify:
		notify(m.svc, e)
	case wire.KindRun, wire.KindStep:
		m.workflows.changed(e)
	case wire.KindBacklog:
		m.summary.queued.note(e.Tasks)
	case wire.KindStopped:
		m.result.Outcome = Stopped
	case wire.KindReconnecting:
		m.hosts.reconnecting = true
	case wire.KindReconnected:
		m.hosts.reconnecting = false
		m.workflows.fetch()
	}
	m.overlays.Broadcast(e)
}

func (m *model) applyRoster(change *wire.Roster) {
	if m.roster == nil {
		m.roster = &roster.Roster{Hosts: m.svc.Client.Hosts()}
		m.workflows.fetch()
	}
	old := m.roster
	m.roster = old.Apply(m.popups.Sift(change))
	m.panes.setRoster(m.roster)
	m.hosts.noteOutages()
	m.presence.addLateHost(old, m.roster)
}

// arrange lays out the panes, and tells the server of any change.
func (m *model) arrange() {
	w := &m.window
	if !w.usable() {
		return
	}
	if m.presence.arrive(time.Now()) {
		m.greet()
	}
	view := m.panes.arrange(w.width, w.height)
	view.Active, view.Foreground, view.Background = !w.blurred, w.painter.Foreground, w.painter.Background
	view.Looking = !w.blurred && m.presence.looking() && !m.panes.grid.Walled()
	if page := m.overlays.Page(); page != nil {
		view.Panes, view.Looking = nil, false
		if id := page.Traits().Agent; id != "" {
			view.Panes = []wire.Pane{{ID: id}} // with no size, so it is cropped
		}
	}
	m.popups.Arrange(&view, w.width, w.height-1)
	m.showing.tell(view, m.roster, w.dragging || m.panes.pointer.down.pulling)
}
