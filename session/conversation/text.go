package conversation

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"tiller/config/plain"
)

// The most that is kept of a text, in bytes. A longer one keeps its two ends.
const (
	maxText    = 1 << 20 // a prompt, an answer or a call's input
	maxOutput  = 32 << 10
	maxSubject = 4 << 10
	// maxHeadline is in characters: more than any sidebar or table shows.
	maxHeadline = 200
)

// clean makes a text safe to show.
func clean(text string, limit int) string {
	text = shorten(text, limit)
	if strings.Contains(text, "\x1b") {
		text = ansi.Strip(text)
	}
	return strings.TrimRight(strings.TrimLeft(plain.Text(text), "\n"), " \t\n")
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	head, tail := text[:limit/2], text[len(text)-limit/2:]
	return strings.ToValidUTF8(fmt.Sprintf("%s\n[%d bytes left out]\n%s", head, len(text)-len(head)-len(tail), tail), "")
}

// Headline returns the start of a text as one safe line.
func Headline(text string) string {
	const enough = 8 * maxHeadline // bytes, for wide characters and runs of spaces
	start := strings.ToValidUTF8(text[:min(len(text), enough)], "")
	line := []rune(strings.Join(strings.Fields(plain.Line(start)), " "))
	if len(line) > maxHeadline || len(text) > enough {
		return string(line[:min(len(line), maxHeadline-1)]) + "…"
	}
	return string(line)
}

// closingQuestion returns the last line, if it asks something. It looks past closing marks, and past a list of the choices that a question offers.
func closingQuestion(answer string) string {
	for answer != "" {
		start := strings.LastIndexByte(answer, '\n') + 1
		line := strings.TrimSpace(answer[start:])
		answer = answer[:max(0, start-1)]
		if strings.HasPrefix(line, "```") {
			return ""
		}
		bare := strings.TrimRightFunc(line, isClosing)
		if strings.HasSuffix(bare, "?") || strings.HasSuffix(bare, "？") || strings.HasSuffix(bare, "؟") {
			return line
		}
		if line != "" && !isListItem(line) {
			return ""
		}
	}
	return ""
}

// startsSentence tells what follows a full stop from what follows "e.g.".
func startsSentence(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsUpper(first)
}

func isClosing(r rune) bool {
	return strings.ContainsRune(`*_"')!」”`, r) || unicode.IsSpace(r) || unicode.In(r, unicode.So, unicode.Variation_Selector)
}

func isListItem(line string) bool {
	mark, _, _ := strings.Cut(line, " ")
	if mark == "-" || mark == "*" || mark == "•" {
		return true
	}
	return len(mark) >= 2 && len(mark) <= 3 && strings.ContainsAny(mark[len(mark)-1:], ".)") && (len(mark) == 2 || unicode.IsDigit(rune(mark[0])))
}
