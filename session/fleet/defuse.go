package fleet

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// inert makes one line of text with no control characters.
func inert(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return -1
		}
		return r
	}, text)
}

// defuse takes the control characters, other than line feeds and tabs, out of
// every string in a line of JSON. So no field of a remote server's can become an
// escape sequence, wherever it is printed. Raw output and patches are left as they
// are: they must be exact, and whoever reads them expects control characters.
func defuse(line []byte) []byte {
	out := make([]byte, 0, len(line)+1)
	for i := 0; i < len(line); {
		r, size := utf8.DecodeRune(line[i:])
		switch {
		case bytes.HasPrefix(line[i:], rawOutput) && isKey(out):
			size = len(rawOutput) + stringLength(line[i+len(rawOutput):])
		case bytes.HasPrefix(line[i:], patch) && isKey(out):
			size = len(patch) + stringLength(line[i+len(patch):])
		case r == '\\':
			r, size = unescape(line[i:])
		case r == utf8.RuneError && size == 1:
			r = 0 // two halves must not meet and make one
		}
		if !unicode.IsControl(r) || r == '\n' || r == '\t' {
			out = append(out, line[i:i+size]...)
		}
		i += size
	}
	return append(out, '\n')
}

var rawOutput, patch = []byte(`"chunk":"`), []byte(`"patch":"`)

func isKey(before []byte) bool { return bytes.HasSuffix(before, []byte(",")) }

// stringLength counts up to and including a string's closing quote.
func stringLength(rest []byte) int {
	for i := 0; i < len(rest); i++ {
		switch rest[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(rest)
}

// unescape returns the control character that an escape stands for, or else a backslash.
func unescape(p []byte) (r rune, size int) {
	if len(p) >= 6 && p[1] == 'u' {
		if code, err := strconv.ParseUint(string(p[2:6]), 16, 16); err == nil {
			return rune(code), 6
		}
	}
	if len(p) >= 2 && slices.Contains([]byte("bfr"), p[1]) {
		return 0, 2
	}
	if len(p) >= 2 && p[1] < utf8.RuneSelf && p[1] != 'u' {
		return '\\', 2
	}
	return 0, 1 // it is no escape, and must not become one with what follows a removal
}
