package screen

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Mods is a set of modifier keys, with the bit values that xterm and kitty use.
type Mods uint8

// The modifier keys.
const (
	Shift Mods = 1 << iota
	Alt
	Ctrl
	Super
)

// Key is a key press.
type Key struct {
	Name string // the unshifted character, or a name such as "enter", "pgup" or "f5"
	Mods Mods
	Text string // what the key types with this Shift state, if known
}

// The kitty keyboard flags that we implement. Releases (2) are not reported.
const (
	kittyDisambiguate = 1
	kittyAlternates   = 4
	kittyAllKeys      = 8
	kittyText         = 16
	kittySupported    = kittyDisambiguate | kittyAlternates | kittyAllKeys | kittyText
)

// function is a key sent as CSI number ; modifiers final.
type function struct {
	number int
	final  byte
}

var functionKeys = map[string]function{
	"up": {1, 'A'}, "down": {1, 'B'}, "right": {1, 'C'}, "left": {1, 'D'},
	"begin": {1, 'E'}, "end": {1, 'F'}, "home": {1, 'H'},
	"insert": {2, '~'}, "delete": {3, '~'}, "pgup": {5, '~'}, "pgdown": {6, '~'},
	"f1": {1, 'P'}, "f2": {1, 'Q'}, "f3": {1, 'R'}, "f4": {1, 'S'},
	"f5": {15, '~'}, "f6": {17, '~'}, "f7": {18, '~'}, "f8": {19, '~'},
	"f9": {20, '~'}, "f10": {21, '~'}, "f11": {23, '~'}, "f12": {24, '~'},
}

var characterKeys = map[string]rune{"enter": '\r', "tab": '\t', "esc": esc, "backspace": del, "space": ' '}

// EncodeKey returns what a terminal in the screen's current modes sends for a
// key, which is nothing for a key that it does not have.
func (s *Screen) EncodeKey(k Key) []byte {
	k.Mods &= Shift | Alt | Ctrl | Super
	k.Text = printable(k.Text)
	if f, ok := functionKeys[k.Name]; ok {
		return s.encodeFunction(f, k.Mods)
	}
	code, named := characterKeys[k.Name]
	if !named {
		var size int
		code, size = utf8.DecodeRuneInString(k.Name)
		if size != len(k.Name) || code == utf8.RuneError || unicode.IsControl(code) {
			return []byte(k.Text) // composed text, which is no key
		}
	}
	if k.Text == "" && !unicode.IsControl(code) {
		if k.Text = string(code); k.Mods&Shift != 0 {
			k.Text = strings.ToUpper(k.Text)
		}
	}
	if flags := s.kittyFlags(); flags&(kittyDisambiguate|kittyAllKeys) != 0 {
		return encodeKitty(code, k, flags)
	}
	if needsOtherKeys(code, k.Mods, s.modes.otherKeys) {
		if k.Text != "" {
			code, _ = utf8.DecodeRuneInString(k.Text)
		}
		return fmt.Appendf(nil, "\x1b[27;%d;%d~", k.Mods+1, code)
	}
	return s.encodeLegacy(code, k)
}

func (s *Screen) encodeFunction(f function, mods Mods) []byte {
	kitty := s.kittyFlags()&(kittyDisambiguate|kittyAllKeys) != 0
	if kitty && f.final == 'R' { // CSI R would read as a cursor position
		f = function{13, '~'}
	}
	switch {
	case mods != 0:
		return fmt.Appendf(nil, "\x1b[%d;%d%c", f.number, mods+1, f.final)
	case f.final == '~':
		return fmt.Appendf(nil, "\x1b[%d~", f.number)
	case !kitty && (f.final >= 'P' || s.modes.appCursor):
		return []byte{esc, 'O', f.final}
	}
	return []byte{esc, '[', f.final}
}

func encodeKitty(code rune, k Key, flags int) []byte {
	typed := k.Text != "" && k.Mods&^Shift == 0
	if flags&kittyAllKeys == 0 {
		if typed {
			return []byte(k.Text)
		}
		if k.Mods == 0 && code != esc { // Enter, Tab and Backspace, so that "reset" can be typed
			return []byte{byte(code)}
		}
	}
	seq := fmt.Appendf(nil, "\x1b[%d", code)
	if shifted, _ := utf8.DecodeRuneInString(k.Text); flags&kittyAlternates != 0 &&
		k.Mods&Shift != 0 && k.Text != "" && shifted != code {
		seq = fmt.Appendf(seq, ":%d", shifted)
	}
	withText := typed && flags&kittyText != 0
	if k.Mods != 0 || withText {
		seq = fmt.Appendf(seq, ";%d", k.Mods+1)
	}
	if withText {
		separator := ';'
		for _, r := range k.Text {
			seq, separator = fmt.Appendf(seq, "%c%d", separator, r), ':'
		}
	}
	return append(seq, 'u')
}

// needsOtherKeys reports whether xterm's modifyOtherKeys form is due: at level
// 1 where the legacy form would lose a modifier, at level 2 for any chord.
func needsOtherKeys(code rune, mods Mods, level int) bool {
	switch {
	case level == 0, mods == 0, mods == Shift && (code == '\t' || !unicode.IsControl(code)):
		return false
	case level == 2:
		return true
	case mods == Alt, code == del:
		return false
	}
	_, hasControl := controlCode(code)
	return unicode.IsControl(code) || mods&Super != 0 || mods&Ctrl != 0 && !hasControl
}

// controlCode returns what Ctrl turns a character into.
func controlCode(code rune) (byte, bool) {
	switch {
	case code >= 'a' && code <= 'z', code >= '@' && code <= '_', code == ' ':
		return byte(code) & 0x1f, true
	case code == '2':
		return 0, true
	case code >= '3' && code <= '7':
		return byte(code-'3') + esc, true
	case code == '8', code == '?':
		return del, true
	case code == '/', code == '-':
		return 0x1f, true
	case code == del:
		return '\b', true
	}
	return 0, false
}

func (s *Screen) encodeLegacy(code rune, k Key) []byte {
	var seq []byte
	if k.Mods&Alt != 0 {
		seq = append(seq, esc)
	}
	control, hasControl := controlCode(code)
	switch {
	case k.Mods&Super != 0:
		return nil // a desktop shortcut must not type its letter
	case k.Mods&Ctrl != 0 && hasControl:
		return append(seq, control)
	case code == '\t' && k.Mods&Shift != 0:
		return append(seq, "\x1b[Z"...)
	case code == '\r' && s.modes.newline:
		return append(seq, "\r\n"...)
	case unicode.IsControl(code):
		return append(seq, byte(code))
	}
	return append(seq, k.Text...)
}
