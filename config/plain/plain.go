// Package plain makes text from outside safe to show, and words errors about it.
// It imports nothing of ours, so every package may use it.
package plain

import (
	"strings"
	"unicode"
)

// BOM is the byte order mark with which some editors begin a UTF-8 file.
const BOM = "\ufeff"

// TrimBOM returns text without a byte order mark at its start.
func TrimBOM[T ~string | ~[]byte](text T) T {
	if len(text) >= len(BOM) && string(text[:len(BOM)]) == BOM {
		return text[len(BOM):]
	}
	return text
}

// Text drops the control characters, other than line feeds and tabs.
func Text(text string) string {
	return strings.Map(func(r rune) rune {
		if isCommand(r) {
			return -1
		}
		return r
	}, text)
}

// Line makes one line, with no control or direction characters.
func Line(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n', r == '\t':
			return ' '
		case isHidden(r):
			return -1
		}
		return r
	}, text)
}

// Spaced puts spaces in the place of control and direction characters, other
// than line feeds, so that the words on either side stay apart.
func Spaced(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && isHidden(r) {
			return ' '
		}
		return r
	}, text)
}

func isCommand(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }

func isHidden(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)
}
