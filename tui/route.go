package tui

import (
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"tiller/config"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/digest"
	"tiller/tui/internal/host"
	"tiller/tui/internal/landing"
	"tiller/tui/internal/layout"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/service"
)

// accept takes a key, a paste or a mouse event from the terminal.
func (m *model) accept(msg tea.Msg) {
	if m.ready() && !m.input.Holding() {
		m.route(msg)
	} else {
		m.input.Keep(msg)
	}
}

func (m *model) routeHeld() {
	now := time.Now()
	for msg := m.input.Next(now); msg != nil; msg = m.input.Next(now) {
		m.route(msg)
		m.arrange()
	}
}

// route gives input to the prefix's commands, the top overlay or the panes.
func (m *model) route(msg tea.Msg) {
	top, prefixed := m.overlays.Top(), m.input.Prefixed
	_, isMouse := msg.(tea.MouseMsg)
	_, isClick := msg.(tea.MouseClickMsg)
	if !isMouse || isClick {
		m.input.Deliver()
		m.panes.pointer.letGo()
	}
	if !isMouse || isClick && top == nil {
		m.presence.noteInput(m.roster, time.Now())
		m.input.Prefixed = false
	}
	if !isMouse {
		m.window.blurred = false
	}
	press, isKey := msg.(tea.KeyPressMsg)
	key, prefix := host.Binding(press), m.svc.Settings.Prefix
	switch {
	case (!isMouse || isClick) && m.panes.arranging.repeat(key):
	case isKey && key == prefix && !prefixed:
		m.input.Prefixed, *m.svc.Notices = true, service.Notices{}
		m.overlays.CloseDialogs()
	case isKey && key != prefix && prefixed:
		m.command(commandKey(m.svc.Settings, press))
	case top != nil:
		m.overlays.Send(top, msg)
	case m.popups.Shows():
		m.popups.Update(msg)
	default:
		m.panes.update(msg)
	}
}

// commandKey reads a letter of another script as the Latin one in its place, unless it has a binding of its own.
func commandKey(settings *config.Settings, press tea.KeyPressMsg) config.Key {
	key := host.Binding(press)
	for _, keys := range settings.Keys {
		if slices.Contains(keys, key) {
			return key
		}
	}
	if settings.OwnCommandFor(key) != nil {
		return key
	}
	return host.Binding(host.Latin(press))
}

// command runs the key after the prefix.
func (m *model) command(key config.Key) {
	settings := m.svc.Settings
	m.presence.digest = digest.Model{}
	keepsPage := key.Name == "esc" || slices.Contains(settings.Keys[config.Help], key)
	if page := m.overlays.Page(); page != nil && !keepsPage {
		// A command acts on the agent that the operator sees selected.
		if id := page.Traits().Agent; id != "" {
			m.panes.focus(id)
			m.arrange()
		}
		m.overlays.CloseAll()
	}
	for action, keys := range settings.Keys {
		if slices.Contains(keys, key) {
			if m.popups.Shows() || !m.panes.arranging.resize(action, key) {
				m.do(action)
			}
			return
		}
	}
	if own := settings.OwnCommandFor(key); own != nil {
		m.popups.Run(own, m.panes.grid.Focus())
		return
	}
	isDigit := len(key.Name) == 1 && key.Name >= "1" && key.Name <= "9"
	if isDigit && key == (config.Key{Name: key.Name}) {
		if !m.popups.Do(config.Pick) {
			m.panes.focusNumber(int(key.Name[0] - '0'))
		}
	} else if key.Name != "esc" {
		m.svc.Notices.Inform(fmt.Sprintf("%s %s does nothing; %s shows the keys", settings.Prefix, key, m.svc.KeysFor(config.Help)))
	}
}

// do hands an action, from its key or from the palette, to the part that does it.
func (m *model) do(action config.Action) {
	svc := m.svc
	// The server would refuse these too, but only after the operator had typed it all.
	if svc.ReadOnly && slices.Contains([]config.Action{config.New, config.Shell, config.SplitRight, config.SplitDown, config.Send, config.Rename, config.HandOff, config.Try}, action) {
		svc.Notices.Inform(service.ReadOnlyNotice)
		return
	}
	if m.popups.Do(action) {
		return
	}
	switch action {
	case config.Detach:
		svc.Quit()
	case config.New:
		m.starting.form.Open(m.roster.Get(m.panes.grid.Focus()))
	case config.Backlog:
		m.starting.openBacklog(m.roster.Get(m.panes.grid.Focus()), m.panes.goTo, m.reviewing.press)
	case config.Help:
		openHelp(svc)
	case config.Palette:
		openPalette(svc, m.window.theme, m.do, func(c *config.OwnCommand) { m.popups.Run(c, m.panes.grid.Focus()) })
	case config.Pick:
		openPicker(svc, m.window.theme, m.roster, m.panes.pick)
	case config.Number:
		openNumber(svc, m.currentRoster, m.panes.pick)
	case config.Inbox:
		openInbox(&m.steering, &m.reviewing, m.roster, m.panes.goTo, func(e *roster.Entry) { m.doTo(e, config.Read) }, func(e *roster.Entry, box layout.Rect) []string {
			return m.panes.preview(&m.window, e, box)
		})
	case config.Workflow:
		m.workflows.open(m.panes.grid.Focus())
	case config.Search:
		openSearch(svc, m.window.theme, m.window.painter, m.window.width)
	case config.Switch:
		openWorkspaces(svc, m.window.theme, m.opt, func(id string) { m.result = Result{Switched, id} })
	case config.Undo:
		m.reviewing.desk.OfferUndo(m.panes.grid.Focus())
	case config.Hosts:
		m.hosts.open()
	case config.Resume:
		openResume(svc)
	case config.Queue:
		openQueue(svc)
	default:
		if m.panes.do(action) {
			return
		}
		if e := m.panes.target(); e != nil {
			m.doTo(e, action)
		}
	}
}

// doTo runs an action on one agent, which stays its target wherever the focus goes.
func (m *model) doTo(e *roster.Entry, action config.Action) {
	if !slices.Contains(paneActions, action) {
		e = m.roster.Worker(e)
	}
	svc, target := m.svc, wire.Target{ID: e.ID}
	confirm := func(verb, consequence string, yes func()) {
		if e.State != wire.Exited {
			consequence = "It is still running; its processes will be ended. " + consequence
		}
		svc.Overlays.Open(&dialog.Confirm{Title: verb + " " + e.Name + "?", Question: consequence, Yes: func() {
			m.panes.stopTyping() // the operator expects the focus to move on
			yes()
		}})
	}
	switch action {
	case config.Close:
		withBusyShell(svc, m.roster, e, func(busy landing.BusyShells) {
			confirm("Close", "Its screen and scrollback go; its files stay."+busy.Warning(e.ID),
				func() { service.Tell(svc, fleet.Bind(svc.Client, wire.ReqClose), busy.Agreed(e.ID)) })
		})
	case config.Kill:
		confirm("End", "Its pane stays.", func() { service.Tell(svc, fleet.Bind(svc.Client, wire.ReqKill), target) })
	case config.Restart:
		confirm("Restart", "Its command starts again on a clean screen, in the same conversation.",
			func() { service.Tell(svc, fleet.Bind(svc.Client, wire.ReqRestart), wire.Restart{Target: target}) })
	case config.Shell:
		goToShell(&m.panes, e)
	case config.Reset:
		service.Tell(svc, fleet.Bind(svc.Client, wire.ReqReset), target)
	case config.Ack:
		service.Tell(svc, fleet.Bind(svc.Client, wire.ReqAck), wire.Ack{Target: target})
	case config.Mute:
		service.Tell(svc, fleet.Bind(svc.Client, wire.ReqMute), wire.Mute{Target: target, Off: e.Muted})
	case config.Send:
		m.steering.send(m.panes.marks.or(e, m.roster), m.panes.marks.remove)
	case config.HandOff:
		m.starting.handOff.Open(m.window.theme, e)
	case config.Interrupt:
		m.steering.interrupt(e, hideNothing)
	case config.Rename:
		openRename(svc, e)
	case config.Explain:
		openExplanation(svc, target)
	case config.Read:
		openReader(&m.steering, m.window.theme, e, m.currentRoster)
	case config.Diff:
		m.reviewing.open(e)
	case config.Check, config.HandBack, config.Land, config.Discard, config.Rollback:
		m.panes.stopTyping()
		m.reviewing.desk.Do(workVerbs[action], landing.Work{Entry: e})
	case config.Compare:
		m.reviewing.compare(e, m.panes.marks.or(e, m.roster))
	case config.Try:
		like := m.panes.marks.or(e, m.roster)
		m.starting.form.Try(like, func(started []wire.Agent) {
			for _, old := range like {
				m.panes.marks.remove(old.ID)
			}
			m.panes.expect(started[0].ID)
		})
	case config.Rewind:
		openRewind(svc, m.window.painter, wire.Rewind{Target: target}, svc.Notices.Complain, nil)
	default:
		if !m.panes.arranging.do(action, e, m.roster, m.window.theme, m.panes.expect) {
			m.panes.doTo(e, action)
		}
	}
}
