package line

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// wrapMargin is the most columns that a program leaves free on the right: padding and borders.
const wrapMargin = 8

// Wraps reports whether a program broke one line into these two rows: the first
// word below would not have fitted above. A capital starts a line of its own,
// unless the row above plainly has more to come.
func Wraps(above, below *Line, cols int) bool {
	if above.Text == "" || below.Text == "" || above.Depth != below.Depth {
		return false
	}
	first, _ := utf8.DecodeRuneInString(below.Text)
	word, _, _ := strings.Cut(below.Text, " ")
	if unspaced(first) {
		word = string(first)
	}
	full := above.Indent+ansi.StringWidth(above.Text+" "+word) > cols-wrapMargin
	last, _ := utf8.DecodeLastRuneInString(above.Text)
	return full && (!unicode.IsUpper(first) || strings.ContainsRune(",·|/", last))
}

// NearsEdge reports whether a row is as long as a program lets one be.
func (l *Line) NearsEdge(cols int) bool { return l.Indent+ansi.StringWidth(l.Text) > cols-wrapMargin }

// Join puts a wrapped line together, with the space that the break took, if it took one.
func Join(above, below string) string {
	last, _ := utf8.DecodeLastRuneInString(above)
	first, _ := utf8.DecodeRuneInString(below)
	if above == "" || last == '/' || last == '(' || unspaced(last) && unspaced(first) {
		return above + below
	}
	return above + " " + below
}

// unspaced reports whether r is of a script that puts no spaces between words, and so breaks anywhere.
func unspaced(r rune) bool {
	return r >= 0xe00 && (unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer) || in("ー、。？！", r))
}

// questionMarks are the Latin, full-width, Arabic, Greek and Ethiopic ones.
const questionMarks = "?？؟\u037e፧"

// Asks reports whether a text ends in a question mark, of any script.
func Asks(text string) bool { return text != "" && ThroughQuestion(text) == text }

// ThroughQuestion returns a text up to and with its last question mark, or "" if it has none.
func ThroughQuestion(text string) string {
	at := strings.LastIndexAny(text, questionMarks)
	if at < 0 {
		return ""
	}
	_, size := utf8.DecodeRuneInString(text[at:])
	return text[:at+size]
}
