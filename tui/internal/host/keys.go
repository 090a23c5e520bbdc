package host

import (
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"tiller/config"
	"tiller/session/wire"
)

// Mods converts modifier keys. The lock keys are already in a key's text.
func Mods(m tea.KeyMod) wire.Mods {
	return wire.Mods{
		Shift: m&tea.ModShift != 0, Alt: m&(tea.ModAlt|tea.ModMeta) != 0,
		Ctrl: m&tea.ModCtrl != 0, Super: m&(tea.ModSuper|tea.ModHyper) != 0,
	}
}

// Key converts a key press for an agent.
func Key(k tea.KeyPressMsg) wire.Key {
	k = LatinChord(k)
	key := wire.Key{Text: k.Text, Mods: Mods(k.Mod)}
	switch {
	case k.Code == tea.KeyExtended:
	case k.Code > unicode.MaxRune || k.Code <= ' ' || k.Code == tea.KeyBackspace:
		key.Name = tea.Key{Code: k.Code}.Keystroke()
	default:
		key.Name = string(unicode.ToLower(k.Code))
		switch {
		case key.Text != "":
		case key.Shift && k.ShiftedCode != 0:
			key.Text = string(k.ShiftedCode)
		case unicode.IsUpper(k.Code):
			key.Text = string(k.Code)
		}
	}
	return key
}

// Binding converts a key press for looking it up in the settings, where "?" is
// a key of its own and not Shift with "/".
func Binding(k tea.KeyPressMsg) config.Key {
	key := Key(k)
	if key.Text != "" && key.Text != " " && !key.Ctrl {
		key.Name = strings.ToLower(key.Text)
		key.Shift = key.Name != key.Text
	}
	return config.Key{Name: key.Name, Shift: key.Shift, Alt: key.Alt, Ctrl: key.Ctrl, Super: key.Super}
}
