package config

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"tiller/config/plain"
)

// Key is a key with its modifiers.
type Key struct {
	Name                    string // one character, or a name in lower case such as "enter"
	Shift, Alt, Ctrl, Super bool
}

// keyNames gives each named key tmux's spelling first, then others that people use.
var keyNames = map[string][]string{
	"enter": {"Enter", "Return", "CR"}, "esc": {"Escape", "Esc"}, "tab": {"Tab"}, "space": {"Space"},
	"backspace": {"BSpace", "Backspace"}, "insert": {"IC", "Insert"}, "delete": {"DC", "Delete", "Del"},
	"up": {"Up"}, "down": {"Down"}, "left": {"Left"}, "right": {"Right"}, "home": {"Home"}, "end": {"End"},
	"pgup": {"PageUp", "PPage", "PgUp"}, "pgdown": {"PageDown", "NPage", "PgDn", "PgDown"},
	"f1": {"F1"}, "f2": {"F2"}, "f3": {"F3"}, "f4": {"F4"}, "f5": {"F5"}, "f6": {"F6"},
	"f7": {"F7"}, "f8": {"F8"}, "f9": {"F9"}, "f10": {"F10"}, "f11": {"F11"}, "f12": {"F12"},
}

// ParseKey reads a key by tmux's name ("C-c", "M-Enter") or spelled out ("ctrl+c").
func ParseKey(text string) (Key, error) {
	var k Key
	rest := text
	for {
		at := strings.IndexAny(rest, "-+")
		if at <= 0 || at == len(rest)-1 || !k.setModifier(strings.TrimSpace(rest[:at])) {
			break
		}
		rest = strings.TrimSpace(rest[at+1:])
	}
	if len(rest) == 2 && rest[0] == '^' {
		k.Ctrl, rest = true, rest[1:]
	}
	if rest == " " {
		rest = "Space"
	}
	if r, size := utf8.DecodeRuneInString(rest); size == len(rest) && r != utf8.RuneError && unicode.IsGraphic(r) {
		k.Name = strings.ToLower(rest)
		// As in tmux, C-Q is C-q, but Q and M-Q are shifted.
		k.Shift = k.Shift || k.Name != rest && !k.Ctrl
		return k, nil
	}
	if strings.EqualFold(rest, "BTab") {
		k.Shift, rest = true, "Tab"
	}
	var known []string
	for name, spellings := range keyNames {
		for _, s := range spellings {
			if strings.EqualFold(s, rest) {
				k.Name = name
				return k, nil
			}
		}
		known = append(known, spellings...)
	}
	return k, fmt.Errorf("%q is not a key%s", text, plain.Suggest(rest, known, `write one like "a", "Enter" or "C-q"`))
}

func (k *Key) setModifier(word string) bool {
	switch strings.ToLower(word) {
	case "c", "ctrl", "control":
		k.Ctrl = true
	case "m", "alt", "meta", "option":
		k.Alt = true
	case "s", "shift":
		k.Shift = true
	case "super", "cmd":
		k.Super = true
	default:
		return false
	}
	return true
}

// String spells the key as tmux does.
func (k Key) String() string {
	name := k.Name
	if spellings, ok := keyNames[name]; ok {
		name = spellings[0]
	} else if upper := strings.ToUpper(name); k.Shift && !k.Ctrl && upper != name {
		name, k.Shift = upper, false
	}
	for _, m := range []struct {
		on     bool
		prefix string
	}{{k.Shift, "S-"}, {k.Alt, "M-"}, {k.Ctrl, "C-"}, {k.Super, "Super-"}} {
		if m.on {
			name = m.prefix + name
		}
	}
	return name
}

// MarshalText implements encoding.TextMarshaler.
func (k Key) MarshalText() ([]byte, error) { return []byte(k.String()), nil }
