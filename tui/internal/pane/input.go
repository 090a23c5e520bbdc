package pane

import (
	tea "charm.land/bubbletea/v2"

	"tiller/session/wire"
	"tiller/tui/internal/host"
	"tiller/tui/internal/layout"
	"tiller/tui/internal/scroll"
)

// MouseIn returns a mouse event as the program sees it, in a pane whose inside is at area.
func (m *Model) MouseIn(area layout.Rect, at tea.Mouse, action wire.MouseAction) *wire.Mouse {
	return &wire.Mouse{
		X: at.X - area.X + m.Left(area.W), Y: at.Y - area.Y + m.Top(area.H), Button: uint8(at.Button), Action: action, Mods: host.Mods(at.Mod),
	}
}

// OpenScroll begins scroll mode on a screen with its history. Opened by the wheel, it is a peek that starts a notch up.
func (m *Model) OpenScroll(screen wire.Screen, area layout.Rect, byWheel bool) {
	s := scroll.New(screen, area.W, area.H)
	s.Peek = byWheel
	if byWheel {
		s.Wheel(true)
	}
	if !s.Resting() {
		m.Scroll = s
	}
}

// ScrollKey gives scroll mode a key or a paste, and reports whether that is to go on to the program.
func (m *Model) ScrollKey(msg tea.Msg, copyText func(string)) (forward bool) {
	outcome := m.Scroll.Update(msg)
	if outcome == scroll.Copy {
		copyText(m.Scroll.Take())
	}
	if outcome != scroll.Stay {
		m.Scroll = nil
	}
	return outcome == scroll.Forward
}
