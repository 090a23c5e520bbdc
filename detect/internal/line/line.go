// Package line takes one row of a terminal apart: its shape (borders, leading
// glyph, text) and its template (the text less what varies without meaning).
// It knows nothing of any one program.
package line

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"tiller/config/plain"
)

const (
	sides   = "│┃║▎▌▏┆┊"
	corners = "╭╮╰╯┌┐└┘┏┓┗┛╔╗╚╝├┤╹╻+"
	strokes = "─━═╌┄╍▔▁▀▄"
	prompts = ">❯›»➜λ▶"
	// spinners leaves out braille, which is tested as a range.
	spinners = "✻✽✶✳✢✺✹✸✷·∙*◐◓◑◒◴◷◶◵◜◝◞◟◰◳◲◱▖▘▝▗⊶⊷|/-\\"
	// minRule is the fewest strokes in a rule; fewer are a tree branch or a dash.
	minRule = 4
)

// Line is the shape of a row. Columns count runes.
type Line struct {
	Raw     string
	Text    string // Raw without borders, scroll bar and outer spaces; empty for a rule
	Body    string // Text without Lead
	Lead    rune   // a bullet, spinner or prompt glyph that stands before the words, or 0
	Indent  int    // the column of Text
	BodyCol int    // the column of Body
	Depth   int    // how many borders stand to the left
	Rule    rune   // the first rune, if the row is a horizontal rule or the edge of a box
}

// Parse finds the shape of a row.
func Parse(raw string) Line {
	l := Line{Raw: raw}
	text := strings.ReplaceAll(raw, "\u00a0", " ")
	if t := strings.TrimSpace(text); len(t) > minRule && t[0] == '|' && strings.HasSuffix(t, " |") {
		text = strings.Replace(strings.TrimRight(text, "| "), "|", "│", 1)
	}
	text = strings.TrimLeftFunc(text, func(r rune) bool {
		side := in(sides, r)
		if side {
			l.Depth++
		}
		if side || r == ' ' {
			l.Indent++
		}
		return side || r == ' '
	})
	text = trimRight(withoutSparkle(text))
	if text == "" {
		l.Depth = (l.Depth + 1) / 2 // an empty row of a box has its right borders too
	}
	if isRule(text) {
		l.Rule, _ = utf8.DecodeRuneInString(text)
		return l
	}
	l.Text, l.Body, l.BodyCol = text, text, l.Indent
	r, size := utf8.DecodeRuneInString(text)
	alone := size > 0 && (size == len(text) || text[size] == ' ') && !strings.HasPrefix(text, "[ ] ") // an empty tick box
	if alone && (!isWord(r) || r == 'λ') {
		l.Lead, l.Body = r, strings.TrimLeft(text[size:], " ")
		l.BodyCol += 1 + len(text) - size - len(l.Body)
	}
	return l
}

// withoutSparkle blanks braille that is scattered over a row, and keeps a spinner at its start.
func withoutSparkle(text string) string {
	lead, first := utf8.DecodeRuneInString(text)
	if next, _ := utf8.DecodeRuneInString(text[first:]); Braille(lead) && isWord(next) {
		text = text[:first] + " " + text[first:]
	}
	if !strings.ContainsFunc(text[first:], Braille) {
		return text
	}
	return text[:first] + strings.Map(func(r rune) rune {
		if Braille(r) {
			return ' '
		}
		return r
	}, text[first:])
}

func trimRight(text string) string {
	text = strings.TrimRightFunc(text, func(r rune) bool { return r == ' ' || in(sides, r) })
	if r, size := utf8.DecodeLastRuneInString(text); in("█▀▄▐", r) {
		if rest := text[:len(text)-size]; rest == "" || strings.HasSuffix(rest, "  ") {
			return strings.TrimRight(rest, " ")
		}
	}
	return text
}

// isRule accepts a title inside a drawn rule, but not inside an ASCII one:
// "=== 3 failed ===" is a result.
func isRule(text string) bool {
	if r, size := utf8.DecodeRuneInString(text); strings.ContainsRune(corners, r) {
		text = text[size:]
		if text == "" {
			return r != '+'
		}
	}
	if len(text) >= 2*minRule && strings.Trim(text, "-=_+") == "" {
		return true
	}
	first, _ := utf8.DecodeRuneInString(text)
	return in(strokes, first) && strings.Contains(text, strings.Repeat(string(first), minRule))
}

// Title returns the words that are set into a plain rule, or "".
func (l *Line) Title() string {
	if !in(strokes, l.Rule) {
		return ""
	}
	return strings.Trim(l.Raw, " "+string(l.Rule))
}

// Blank reports whether the row has neither text nor a rule. It may have borders.
func (l *Line) Blank() bool { return l.Text == "" && l.Rule == 0 }

// ClosesBox reports whether the row is the bottom edge of a box, or a wrapped part of one.
func (l *Line) ClosesBox() bool {
	return l.Rule != 0 && strings.ContainsAny(l.Raw, "╰╯└┘┗┛╚╝")
}

// Prompts reports whether the row starts with a glyph that points at input or at a choice.
func (l *Line) Prompts() bool { return l.Lead != 0 && strings.ContainsRune(prompts, l.Lead) }

// Spins reports whether the row starts with a frame of some spinner. Several are also bullets.
func (l *Line) Spins() bool { return Braille(l.Lead) || strings.ContainsRune(spinners, l.Lead) }

// Braille reports whether r is a braille pattern, which programs use for little but spinners.
func Braille(r rune) bool { return r > 0x2800 && r <= 0x28ff }

// Sentence reports whether the row ends as a sentence does, and not as "./..." or "git add ." do.
func (l *Line) Sentence() bool {
	rest := strings.TrimRight(l.Body, ".:!?")
	marks := len(l.Body) - len(rest)
	if strings.Contains(rest, "  ") {
		rest = strings.TrimSuffix(rest, " ") // some agents pad `code` with a space at each end
	}
	last, _ := utf8.DecodeLastRuneInString(rest)
	return strings.HasSuffix(l.Body, "。") || marks == 1 && (isWord(last) || strings.ContainsRune("`)\"'”%", last))
}

// HasWords reports whether s holds a letter or a digit.
func HasWords(s string) bool { return strings.ContainsFunc(s, isWord) }

// Clean makes a program's text safe to show: one line of at most limit runes,
// with no control or direction characters.
func Clean(s string, limit int) string {
	s = strings.Join(strings.Fields(plain.Spaced(s)), " ")
	if utf8.RuneCountInString(s) <= limit {
		return s
	}
	return string([]rune(s)[:limit-1]) + "…"
}

func isWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// in is for sets with no ASCII, which most text then need not be searched for.
func in(set string, r rune) bool { return r >= utf8.RuneSelf && strings.ContainsRune(set, r) }
