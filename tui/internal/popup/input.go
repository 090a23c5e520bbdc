package popup

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"tiller/config"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui/internal/host"
	"tiller/tui/internal/service"
)

// Update gives a key, a paste or the mouse to the top pop-up. None of it goes further.
func (m *Model) Update(msg tea.Msg) {
	w := m.top()
	w.used = true
	if mouse, ok := msg.(tea.MouseMsg); ok {
		m.mouse(w, mouse)
		return
	}
	if w.screen.Scroll != nil && !w.screen.ScrollKey(msg, func(text string) { m.svc.Copy(text, "") }) {
		return
	}
	press, isKey := msg.(tea.KeyPressMsg)
	paste, _ := msg.(tea.PasteMsg)
	switch {
	case w.StaleSince != nil:
		m.svc.Notices.Complain(fmt.Errorf("%s is out of reach, so that was not typed; %s hides this", fleet.HostOf(w.ID), m.svc.KeysFor(config.Close)))
	case w.State == wire.Exited:
		if isKey && slices.Contains([]string{"q", "esc", "enter", "ctrl+c"}, host.Latin(press).String()) {
			m.offerClose(w)
		}
	case isKey:
		m.send(w.ID, wire.Input{Key: new(host.Key(press))})
	case paste.Content != "":
		m.send(w.ID, wire.Input{Paste: wire.Bytes(paste.Content)})
	}
}

// mouse follows a button that went down inside wherever it moves, and takes no other notice of what is outside.
func (m *Model) mouse(w *window, msg tea.MouseMsg) {
	at, inner, s := msg.Mouse(), m.box(w.Popup).Inner(), &w.screen
	inside, live := inner.Contains(at.X, at.Y), w.State != wire.Exited && s.Scroll == nil
	action, forward := wire.MousePress, live && s.Mouse
	switch msg.(type) {
	case tea.MouseWheelMsg:
		forward = inside && live && (s.Mouse || s.Alt)
		if inside && !forward {
			m.wheel(w, at.Button)
		}
	case tea.MouseClickMsg:
		m.held, forward = inside, forward && inside
	case tea.MouseMotionMsg:
		action, forward = wire.MouseMotion, forward && (m.held || inside && s.Hover)
	case tea.MouseReleaseMsg:
		action, forward, m.held = wire.MouseRelease, forward && m.held, false
	}
	if forward {
		m.send(w.ID, wire.Input{Mouse: s.MouseIn(inner, at, action)})
	}
}

func (m *Model) wheel(w *window, button tea.MouseButton) {
	switch up := button == tea.MouseWheelUp; {
	case w.screen.Scroll == nil && up:
		m.openScroll(w, true)
	case w.screen.Scroll != nil && (up || button == tea.MouseWheelDown) && w.screen.Scroll.Wheel(up):
		w.screen.Scroll = nil
	}
}

func (m *Model) openScroll(w *window, byWheel bool) {
	read := wire.Read{Target: w.target(), History: true}
	service.Await(m.svc, fleet.Bind(m.svc.Client, wire.ReqRead), read, m.svc.Notices.Complain, func(screen wire.Screen) {
		w.screen.OpenScroll(screen, m.box(w.Popup).Inner(), byWheel)
	})
}
