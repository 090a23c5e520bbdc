package tui

import (
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"tiller/config"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui/internal/digest"
	"tiller/tui/internal/host"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/scroll"
)

const (
	// typingTime is how long after a key the operator may be in mid-sentence.
	typingTime = 3 * time.Second
	// holdLimit gives the keyboard back if an answer that it waits for is lost.
	holdLimit = 5 * time.Second
)

// keyboard is where the operator's input goes.
type keyboard struct {
	prefixed  bool
	lastUsed  time.Time
	awaySince time.Time // the same, or the console's start
	lastTyped time.Time // at an agent

	// While a request decides where input belongs, input is held, not guessed at.
	holding   bool
	holdSince time.Time
	held      []tea.Msg
	arriving  string // the id of an agent just started, to focus once it is listed
}

func (m *model) hold() { m.keyboard.holding, m.keyboard.holdSince = true, time.Now() }

// dropHeld forgets input that was meant for something that did not happen.
func (m *model) dropHeld() { m.keyboard.holding, m.keyboard.held = false, nil }

func (m *model) ready() bool { return m.loaded && m.window.resizes > 0 && !m.keyboard.holding }

func (m *model) releaseHeld() {
	k := &m.keyboard
	if m.roster.Get(k.arriving) != nil {
		m.goTo(k.arriving)
		k.arriving, k.holding = "", false
		m.arrange()
	}
	if k.holding && time.Since(k.holdSince) > holdLimit {
		m.dropHeld()
	}
	for m.ready() && len(k.held) > 0 {
		msg := k.held[0]
		k.held = k.held[1:]
		m.route(msg)
		m.arrange()
	}
}

func (m *model) input(msg tea.Msg) {
	if m.ready() {
		m.route(msg)
	} else {
		m.keyboard.held = append(m.keyboard.held, msg)
	}
}

func (m *model) route(msg tea.Msg) {
	if mouse, ok := msg.(tea.MouseMsg); ok {
		m.mouse(mouse)
		return
	}
	k := &m.keyboard
	m.present()
	m.window.blurred = false
	press, isKey := msg.(tea.KeyPressMsg)
	key, prefixed := host.Binding(press), k.prefixed
	k.prefixed = false
	switch d := m.dialog; {
	case isKey && key == m.opt.Settings.Prefix && !prefixed:
		k.prefixed, m.dialog, m.notice = true, nil, notice{}
	case isKey && key != m.opt.Settings.Prefix && prefixed:
		m.command(key)
	case d != nil:
		if d.Update(msg) && m.dialog == d { // its answer may have opened another
			m.dialog = nil
		}
	case m.inbox != nil:
		if isKey {
			m.inboxKey(press)
		}
	case m.grid.Walled() && len(m.roster.All) > 0:
		m.wallKey(key)
	default:
		m.toPane(msg)
	}
}

// wallKey needs no prefix for what moves about the wall, as no agent has the keyboard there.
func (m *model) wallKey(key config.Key) {
	for _, action := range []config.Action{config.Left, config.Right, config.Up, config.Down} {
		if slices.Contains(m.opt.Settings.Keys[action], key) {
			m.do(action)
			return
		}
	}
	switch key.Name {
	case "enter":
		m.grid.Zoom = true
	case "space":
		m.do(config.Mark)
	case "esc":
		m.do(config.Wall)
	default:
		m.inform("this is the wall, so that was not typed: arrows move, Enter opens an agent, Space marks it, Esc leaves")
	}
}

// goTo puts an agent's pane before the operator.
func (m *model) goTo(id string) {
	m.grid.SetFocus(id)
	m.grid.Zoom = m.grid.Zoom || m.grid.Walled()
}

func (m *model) command(key config.Key) {
	m.digest = digest.Model{}
	if !slices.Contains(m.opt.Settings.Keys[config.Help], key) && key.Name != "esc" {
		// A command acts on the agent that the operator sees selected.
		if m.inbox != nil && m.inbox.Selected() != nil {
			m.grid.SetFocus(m.inbox.Selected().ID)
		}
		m.inbox = nil
	}
	for action, keys := range m.opt.Settings.Keys {
		if slices.Contains(keys, key) {
			m.do(action)
			return
		}
	}
	plain := key == config.Key{Name: key.Name}
	switch {
	case plain && len(key.Name) == 1 && key.Name >= "1" && key.Name <= "9":
		if n := int(key.Name[0] - '0'); n <= len(m.roster.All) {
			m.grid.SetFocus(m.roster.All[n-1].ID)
		} else {
			m.inform("there is no agent " + key.Name)
		}
	case key.Name != "esc":
		m.inform(fmt.Sprintf("%s %s does nothing; %s shows the keys", m.opt.Settings.Prefix, key, m.keysFor(config.Help)))
	}
}

// keysFor spells how to do an action, through the palette if it has no key.
func (m *model) keysFor(action config.Action) string {
	s := m.opt.Settings
	if keys := s.Keys[action]; len(keys) > 0 {
		return s.Prefix.String() + " " + keys[0].String()
	}
	if action == config.Palette {
		return "(no key)"
	}
	return m.keysFor(config.Palette) + " " + string(action)
}

// toPane gives a key or a paste to the focused pane.
func (m *model) toPane(msg tea.Msg) {
	e := m.roster.Get(m.grid.Focus())
	if e == nil {
		if len(m.roster.All) > 0 {
			m.complain(fmt.Errorf("no agent has the focus, so that was not typed; %s picks one", m.keysFor(config.Pick)))
		}
		return
	}
	if p := m.grid.Pane(e.ID); p.Scroll != nil {
		outcome := p.Scroll.Update(msg)
		if outcome == scroll.Copy {
			m.copy(p.Scroll.Take(), "")
		}
		if outcome != scroll.Stay {
			p.Scroll = nil
		}
		if outcome != scroll.Forward {
			return
		}
	}
	if e.StaleSince != nil {
		m.complain(fmt.Errorf("%s is out of reach, so that was not typed; %s says why", fleet.HostOf(e.ID), m.keysFor(config.Hosts)))
		return
	}
	if e.State == wire.Exited {
		m.complain(fmt.Errorf("%s has exited, so that was not typed; %s", e.Name, m.exitHint()))
		return
	}
	m.keyboard.lastTyped = time.Now()
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		m.send(e.ID, wire.Input{Key: new(host.Key(msg))})
	case tea.PasteMsg:
		if msg.Content != "" {
			m.send(e.ID, wire.Input{Paste: wire.Bytes(msg.Content)})
		}
	}
}

func (m *model) exitHint() string {
	return m.keysFor(config.Restart) + " restart · " + m.keysFor(config.Close) + " close"
}

func (m *model) send(agent string, in wire.Input) {
	if m.attached.ReadOnly {
		if in.Mouse == nil {
			m.inform("this console is read-only, so that was not typed")
		}
	} else if err := m.uplink.Input(agent, in); err != nil {
		m.complain(err)
	}
}

// keepFocus finds the focus a new place when its agent has gone. If the
// operator was typing, nobody gets it: the rest of the sentence is not for them.
func (m *model) keepFocus(old *roster.Roster) {
	focus := m.grid.Focus()
	if m.roster.Get(focus) != nil || focus == "" && len(old.All) > 0 {
		return
	}
	// The agent that was asked for may be on a host that has yet to answer, and no other must get its keys.
	if focus == m.opt.Zoom && fleet.HostOf(focus) != "" && old.Get(focus) == nil {
		return
	}
	next, gone := m.grid.Nearest(m.roster), old.Get(focus)
	switch {
	case next == nil:
		m.grid.SetFocus("")
	case gone != nil && time.Since(m.keyboard.lastTyped) < typingTime:
		m.grid.SetFocus("")
		m.complain(fmt.Errorf("%s was removed while you typed; %s picks another agent", gone.Name, m.keysFor(config.Pick)))
	default:
		m.grid.SetFocus(next.ID)
	}
}
