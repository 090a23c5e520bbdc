package screen

import (
	"bytes"

	"github.com/charmbracelet/x/ansi"
)

// MouseAction is what a mouse did.
type MouseAction uint8

// The mouse actions. A turn of the wheel is a Press.
const (
	Press MouseAction = iota
	Release
	Motion
)

// Mouse is a mouse event at a cell of the screen.
type Mouse struct {
	X, Y   int
	Button ansi.MouseButton
	Action MouseAction
	Mods   Mods
}

const (
	wheelRows    = 3   // arrow keys per notch, as in most terminals
	maxLegacyPos = 222 // the legacy encoding has a byte per coordinate
)

// TracksMouse reports whether the program has asked for mouse events, and
// whether even for motion with no button down.
func (s *Screen) TracksMouse() (buttons, hover bool) {
	return s.modes.mouse != 0, s.modes.mouse == modeMouseMotion
}

// EncodeMouse returns what the program asked to be sent for an event, if anything.
func (s *Screen) EncodeMouse(m Mouse) []byte {
	switch s.modes.mouse {
	case 0:
		return s.wheelAsArrows(m.Button)
	case modeMouseX10:
		if m.Mods = 0; m.Action != Press {
			return nil
		}
	case modeMouseClicks:
		if m.Action == Motion {
			return nil
		}
	case modeMouseDrags:
		if m.Action == Motion && m.Button == ansi.MouseNone {
			return nil
		}
	}
	if m.Action == Release && !s.modes.mouseSGR {
		m.Button = ansi.MouseNone
	}
	x, y := clamp(m.X, 0, s.cols-1), clamp(m.Y, 0, s.rows-1)
	code := ansi.EncodeMouseButton(m.Button, m.Action == Motion, m.Mods&Shift != 0, m.Mods&Alt != 0, m.Mods&Ctrl != 0)
	switch {
	case m.Button > ansi.MouseButton11:
		return nil
	case s.modes.mouseSGR:
		return []byte(ansi.MouseSgr(code, x, y, m.Action == Release))
	case x > maxLegacyPos || y > maxLegacyPos:
		return nil
	}
	return []byte{esc, '[', 'M', ' ' + code, '!' + byte(x), '!' + byte(y)}
}

// wheelAsArrows scrolls a full-screen program, such as less, that tracks no mouse.
func (s *Screen) wheelAsArrows(button ansi.MouseButton) []byte {
	if s.buf != &s.alt || !s.modes.altScroll {
		return nil
	}
	switch button {
	case ansi.MouseWheelUp:
		return bytes.Repeat(s.EncodeKey(Key{Name: "up"}), wheelRows)
	case ansi.MouseWheelDown:
		return bytes.Repeat(s.EncodeKey(Key{Name: "down"}), wheelRows)
	}
	return nil
}

// EncodeFocus returns the report of a change of focus, if the program wants it.
func (s *Screen) EncodeFocus(focused bool) []byte {
	switch {
	case !s.modes.focus:
		return nil
	case focused:
		return []byte(ansi.Focus)
	}
	return []byte(ansi.Blur)
}

var pasteMarkers = [][]byte{
	[]byte(ansi.BracketedPasteStart), []byte(ansi.BracketedPasteEnd), []byte("\u009b200~"), []byte("\u009b201~"),
}

// Pastes reports whether the program takes bracketed pastes.
func (s *Screen) Pastes() bool { return s.modes.bracketedPaste }

// EncodePaste returns pasted text, in brackets if the program wants them.
// Markers inside the text are dropped, so that it cannot end its own paste.
func (s *Screen) EncodePaste(text string) []byte {
	out := make([]byte, 0, len(text)+2*len(ansi.BracketedPasteEnd))
	if s.modes.bracketedPaste {
		out = append(out, ansi.BracketedPasteStart...)
	}
	start := len(out)
	for i := range len(text) {
		// Checking the output catches a marker that dropping another one forms.
		if out = append(out, text[i]); text[i] == '~' {
			for _, marker := range pasteMarkers {
				if bytes.HasSuffix(out[start:], marker) {
					out = out[:len(out)-len(marker)]
					break
				}
			}
		}
	}
	if s.modes.bracketedPaste {
		out = append(out, ansi.BracketedPasteEnd...)
	}
	return out
}
