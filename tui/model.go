package tui

import (
	"context"
	"fmt"
	"image/color"
	"reflect"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"tiller/config"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui/internal/bars"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/digest"
	"tiller/tui/internal/grid"
	"tiller/tui/internal/inbox"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
	"tiller/tui/internal/uplink"
)

const (
	// resizeQuiet is how long the window must keep its size before agents get
	// it, so that a drag costs them one repaint.
	resizeQuiet = 150 * time.Millisecond
	// lookingTime is how long after a key the operator counts as looking.
	lookingTime = time.Minute
	// narrow is the width under which a console opens on the inbox and resizes no agent, as on a phone.
	narrow = 80
)

type (
	eventBatch   []wire.Event
	disconnected struct{}
	failure      struct{ err error }
	// later is run by Update. It is how a command hands back its result.
	later func()
)

// window is what is known of the operator's terminal.
type window struct {
	width, height int
	resizes       int // counts changes of size
	dragging      bool
	blurred       bool
	painter       text.Painter
}

type model struct {
	ctx    context.Context
	opt    Options
	client *fleet.Fleet
	uplink uplink.Uplink
	paste  func() string
	cmds   []tea.Cmd // to return from this Update
	result Result

	attached     wire.Attached
	reconnecting bool
	outages      []fleet.Outage

	window      window
	theme       *theme.Theme
	roster      *roster.Roster
	loaded      bool // a roster has come
	arranged    bool
	shown       wire.View // as the server last heard it
	sizes       map[string]givenSize
	showSidebar bool
	marked      map[string]bool // the agents that the next prompt goes to
	marks       int
	unsent      string
	ticking     bool            // a second's tick is on its way
	polling     map[string]bool // the hosts that the wall has asked
	beating     bool            // for a rewind that plays
	beforeWall  string          // the layout to go back to

	canvas    text.Canvas
	grid      grid.Model
	inbox     *inbox.Model // nil while it is closed
	sidebar   bars.Sidebar
	status    bars.Status
	dialog    dialog.Dialog
	notice    notice
	digest    digest.Model
	workflows workflows
	keyboard  keyboard
	pointer   pointer
	clipboard clipboard
}

func newModel(ctx context.Context, c *fleet.Fleet, opt Options, attached wire.Attached, paste func() string) *model {
	last := attached.Arrangement
	if last.Layout == "" {
		last = wire.Arrangement{Layout: opt.Settings.Layout, Sidebar: opt.Settings.Sidebar}
	}
	if opt.Zoom != "" {
		last.Focus, last.Zoom = opt.Zoom, true
	}
	m := &model{
		ctx: ctx, opt: opt, client: c, uplink: uplink.New(c.Hosts()), paste: paste, attached: attached,
		theme: theme.New(opt.Settings.Theme), roster: &roster.Roster{}, showSidebar: last.Sidebar,
		sizes: map[string]givenSize{}, marked: map[string]bool{}, polling: map[string]bool{}, beforeWall: config.LayoutGrid,
		grid: grid.Model{Layout: last.Layout, Zoom: last.Zoom},
	}
	m.grid.SetFocus(last.Focus)
	return m
}

// Init asks the terminal as little as it can. Every terminal answers the last
// query, which tells the input filter that no more replies are on their way.
func (m *model) Init() tea.Cmd {
	if m.opt.Demo {
		m.inform(fmt.Sprintf("Four scripted agents; type at any. C- means Ctrl: %s goes to who needs you, %s says why, %s ends the demo.",
			m.keysFor(config.Attention), m.keysFor(config.Explain), m.keysFor(config.Detach)))
	}
	return tea.Batch(nextSlowTick(), tea.Raw(ansi.RequestForegroundColor+ansi.RequestBackgroundColor+ansi.RequestPrimaryDeviceAttributes))
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	m.cmds = nil
	switch msg := msg.(type) {
	case tea.PasteMsg:
		m.input(tea.PasteMsg{Content: m.paste()})
	case tea.KeyPressMsg, tea.MouseMsg:
		m.input(msg)
	case eventBatch:
		for _, e := range msg {
			m.event(e)
		}
	case later:
		msg()
	case failure:
		m.complain(msg.err)
	case tick:
		m.ticked(msg)
	case disconnected:
		if m.result.Outcome == Detached {
			m.result.Outcome = Lost
		}
		return m, tea.Quit
	default:
		m.terminalSaid(msg)
	}
	m.arrange()
	m.releaseHeld()
	m.keepTime()
	m.keepPlaying()
	return m, tea.Batch(m.cmds...)
}

func (m *model) after(d time.Duration, do later) {
	m.cmds = append(m.cmds, tea.Tick(d, func(time.Time) tea.Msg { return do }))
}

func (m *model) terminalSaid(msg tea.Msg) {
	w := &m.window
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		w.width, w.height, w.dragging = msg.Width, msg.Height, w.resizes > 0
		w.resizes++
		count := w.resizes
		m.after(resizeQuiet, func() { w.dragging = w.dragging && w.resizes != count })
	case tea.FocusMsg:
		w.blurred = false
	case tea.BlurMsg:
		w.blurred = true
	case tea.ForegroundColorMsg:
		w.painter.Foreground = colorOf(msg.Color)
	case tea.BackgroundColorMsg:
		if w.painter.Background = colorOf(msg.Color); m.opt.Settings.Theme == config.ThemeAuto && msg.Color != nil {
			if m.theme = theme.New(config.ThemeLight); msg.IsDark() {
				m.theme = theme.New(config.ThemeDark)
			}
		}
	case tea.ModeReportMsg:
		// The same test as Bubble Tea's, as both must measure alike.
		if msg.Mode == ansi.ModeUnicodeCore && (msg.Value.IsSet() || msg.Value == ansi.ModeReset) {
			w.painter.Graphemes = true
		}
	}
}

func colorOf(c color.Color) wire.Color {
	if c == nil {
		return ""
	}
	r, g, b, _ := c.RGBA()
	return wire.Color(fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8))
}

func (m *model) event(e wire.Event) {
	switch {
	case e.Kind == wire.KindFrame && e.Frame != nil:
		m.grid.Pane(e.ID).Apply(e.Frame)
	case e.Kind == wire.KindRoster && e.Roster != nil:
		if !m.loaded {
			m.fetchRuns()
		}
		old := m.roster
		m.roster, m.loaded = old.Apply(e.Roster), true
		m.keepFocus(old)
		m.noteOutages()
		m.welcomeLatecomers(old)
	case e.Kind == wire.KindClipboard && m.roster.Get(e.ID) != nil:
		m.copy(string(e.Text), m.roster.Get(e.ID).Name+": ")
	case e.Kind == wire.KindNotice:
		m.inform(string(e.Text))
	case e.Kind == wire.KindNotify:
		m.notify(e)
	case e.Kind == wire.KindRun, e.Kind == wire.KindStep:
		m.runChanged(e)
	case e.Kind == wire.KindStopped:
		m.result.Outcome = Stopped
	case e.Kind == wire.KindReconnecting:
		m.reconnecting = true
	case e.Kind == wire.KindReconnected:
		m.reconnecting = false
		m.fetchRuns()
	}
}

func (w *window) usable() bool { return w.width >= minWidth && w.height >= minHeight }

// arrange lays out the panes, and tells the server of any change.
func (m *model) arrange() {
	w := &m.window
	if !m.loaded || !w.usable() {
		return
	}
	if !m.arranged {
		m.arranged = true
		m.greet()
	}
	m.grid.Arrange(m.roster, m.paneArea())
	view := wire.View{
		Arrangement: wire.Arrangement{Layout: m.grid.Layout, Zoom: m.grid.Zoom, Sidebar: m.showSidebar, Focus: m.grid.Focus()},
		Panes:       m.grid.Wanted(),
		Active:      !w.blurred,
		Looking:     !w.blurred && time.Since(m.keyboard.lastUsed) < lookingTime,
		Foreground:  w.painter.Foreground, Background: w.painter.Background,
	}
	for i := range view.Panes {
		if m.crops() {
			view.Panes[i].Cols, view.Panes[i].Rows = 0, 0
		}
	}
	if m.inbox != nil {
		m.inbox.Sync(m.roster, time.Now())
		if view.Panes = nil; m.inbox.Selected() != nil {
			view.Panes = []wire.Pane{{ID: m.inbox.Selected().ID}} // with no size, so it is cropped
		}
	}
	view.Looking = view.Looking && m.inbox == nil && !m.grid.Walled()
	if w.dragging {
		view.Panes = m.shown.Panes
	} else {
		m.paceSizes(view.Panes, time.Now())
	}
	if !reflect.DeepEqual(view, m.shown) {
		m.shown = view
		m.uplink.Show(view)
	}
}

// pollWall fetches the cards' contents while they show.
func (m *model) pollWall() {
	for _, host := range m.client.Hosts() {
		if m.grid.Walled() && !m.polling[host] {
			m.polling[host] = true
			request(m, m.client.Pulses, host, func(pulses []wire.Pulse, _ error) { // a lost server is noticed elsewhere
				m.polling[host] = false
				m.grid.Wall.SetPulses(pulses, m.roster)
			})
		}
	}
}
