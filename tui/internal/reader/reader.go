// Package reader shows an agent's conversation, and what it asks in full.
//
// The conversation is a list of blocks: its entries, of which only the latest are fetched at first, and
// last the agent's dialog if it has one. A block is drawn when it comes into sight. The view is tied to
// a row of a block, so nothing needs the height of the whole.
package reader

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"tiller/config/plain"
	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/host"
	"tiller/tui/internal/inbox"
	"tiller/tui/internal/overlay"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/theme"
)

const wheelRows = 3

// Options are what a reader needs of the console.
type Options struct {
	ReadOnly bool
	Theme    *theme.Theme
	// Fetch asks for a page, and calls back on the main loop.
	Fetch func(read wire.ReadConversation, then func(wire.Conversation, error))
	// Act answers the agent as it was shown.
	Act  func(action inbox.Action, e *roster.Entry)
	Copy func(text string)
	// HideNotice uncovers the rows that say how much is left to read.
	HideNotice func()
	// Elsewhere names the keys that help when there is no transcript.
	Elsewhere string
}

// Model is the reader.
type Model struct {
	opt   Options
	agent *roster.Entry
	pages pages
	port  port

	request *request // nil without a dialog
	query   dialog.Query
	search  search
	note    string // takes the place of the keys until the next one
	// resume goes on with a key that needs earlier entries, once they have come.
	resume func()
}

// New returns a reader on the latest page, which was asked for while the agent was as given.
func New(e *roster.Entry, latest wire.Conversation, opt Options) *Model {
	m := &Model{opt: opt, agent: e, port: port{look: look{opt.Theme, 80}, height: 20, following: true}}
	m.takeLatest(latest, e)
	if last := len(m.port.blocks) - 1; m.request == nil && e.State != wire.Working && last >= 0 {
		m.port.show(place{last, 0}) // an answer is read from its start
	}
	if len(m.port.blocks) < readAhead { // a page of long outputs is only a few rows
		m.fetchEarlier()
	}
	return m
}

// Traits implements overlay.Overlay.
func (m *Model) Traits() overlay.Traits {
	return overlay.Traits{Shape: overlay.Page, Agent: m.agent.ID}
}

// Update implements overlay.Overlay.
func (m *Model) Update(msg tea.Msg) (done bool) {
	switch msg := msg.(type) {
	case *roster.Roster:
		e := msg.Get(m.agent.ID)
		if e == nil {
			m.note = m.agent.Name + " has been removed"
			m.pages.gone = true
			m.setRequest(nil)
		} else if e != m.agent {
			m.agent = e
			m.dropOldRequest()
			m.fetchLatest()
		}
	case overlay.Tick:
		if m.agent.State == wire.Working || m.agent.State == wire.Waiting || m.pages.problem != nil {
			m.fetchLatest()
		}
	case tea.MouseWheelMsg:
		m.wheel(msg.Button)
	case tea.MouseClickMsg:
		if msg.Button == tea.MouseLeft && m.port.selectRow(msg.Y-m.port.screenTop) {
			m.port.toggle()
		}
	case tea.PasteMsg:
		if m.query.Open() {
			m.searchFor(msg)
		}
	case tea.KeyPressMsg:
		if !m.query.Open() {
			return m.press(host.Latin(msg).String())
		}
		m.searchFor(msg)
	}
	return false
}

func (m *Model) wheel(button tea.MouseButton) {
	switch button {
	case tea.MouseWheelUp:
		m.port.scroll(-wheelRows)
	case tea.MouseWheelDown:
		m.port.scroll(wheelRows)
	}
	m.fetchAhead()
}

func (m *Model) press(name string) (done bool) {
	m.note, m.resume = "", nil
	m.opt.HideNotice()
	if m.answer(name, time.Now()) {
		return false
	}
	p := &m.port
	switch name {
	case "esc", "q", "ctrl+c":
		return true
	case "down", "j":
		p.scroll(1)
	case "up", "k":
		p.scroll(-1)
	case "pgdown", "space", "f", "ctrl+f":
		p.scroll(max(1, p.height-1))
	case "pgup", "b", "ctrl+b":
		p.scroll(-max(1, p.height-1))
	case "home", "g":
		m.toStart()
	case "end", "G":
		p.following, p.selected = true, len(p.blocks)-1
	case "tab", "right", "l":
		p.step(1)
	case "shift+tab", "left", "h":
		p.step(-1)
	case "enter":
		p.toggle()
	case "a":
		p.toggleAll()
	case "c":
		if b := p.current(); b != nil {
			m.opt.Copy(plain.Text(b.source()))
		}
	case "/", "?":
		m.askQuery(name)
	case "n":
		m.find(m.search.direction)
	case "N":
		m.find(-m.search.direction)
	}
	m.fetchAhead()
	return false
}

func (m *Model) toStart() {
	m.port.show(place{})
	if m.pages.earlier {
		m.resume = m.toStart
		m.fetchEarlier()
	}
}
