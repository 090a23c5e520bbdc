// Package syntax colours source code.
//
// chroma runs the rules, and the rules are ours. Importing chroma's own lexers would have every
// command, hooks included, parse some 250 XML files before main. These are compiled on first use.
package syntax

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"charm.land/lipgloss/v2"
	"github.com/alecthomas/chroma/v2"

	"tiller/tui/internal/roster"
	"tiller/tui/internal/theme"
)

// maxLine is the length in bytes from which a line is data or minified code, and stays plain.
const maxLine = 500

// Span is a piece of a line.
type Span struct {
	Text string
	Kind chroma.TokenType
}

// Language is one that can be coloured.
type Language struct {
	names    string // its names, its files' extensions, and whole names of files
	comments []string
	strings  []string
	keywords string
	anyCase  bool

	once  sync.Once
	lexer chroma.Lexer
}

// Named returns the language of a name such as "python" or "py", or nil.
func Named(name string) *Language {
	name = strings.ToLower(name)
	for _, l := range languages {
		if slices.Contains(strings.Fields(l.names), name) {
			return l
		}
	}
	return nil
}

// OfFile returns a file's language, or nil.
func OfFile(file string) *Language {
	base := path.Base(file)
	return Named(base[strings.LastIndexByte(base, '.')+1:])
}

func (l *Language) rules() chroma.Rules {
	var root []chroma.Rule
	add := func(kind chroma.TokenType, patterns ...string) {
		for _, pattern := range patterns {
			root = append(root, chroma.Rule{Pattern: pattern, Type: kind})
		}
	}
	add(chroma.Text, `\s+`)
	add(chroma.Comment, l.comments...)
	add(chroma.String, l.strings...)
	add(chroma.Number, `\d[\w.]*`)
	if l.keywords != "" {
		add(chroma.Keyword, `(?<!\.)(?:`+strings.ReplaceAll(regexp.QuoteMeta(l.keywords), " ", "|")+`)\b`)
	}
	add(chroma.Text, `\w+`, `.`)
	return chroma.Rules{"root": root}
}

// Split parts each of some consecutive lines into spans, which add up to it. The language may be nil.
func (l *Language) Split(lines []string) [][]Span {
	split := make([][]Span, len(lines))
	y := 0
	for _, token := range l.tokens(lines) {
		for i, piece := range strings.Split(token.Value, "\n") {
			if i > 0 {
				y++
			}
			if piece != "" && y < len(split) {
				split[y] = append(split[y], Span{piece, token.Type})
			}
		}
	}
	for y, spans := range split {
		var whole strings.Builder
		for _, span := range spans {
			whole.WriteString(span.Text)
		}
		if whole.String() != lines[y] { // colour must never change what is read
			split[y] = []Span{{lines[y], chroma.Text}}
		}
	}
	return split
}

func (l *Language) tokens(lines []string) []chroma.Token {
	if l == nil {
		return nil
	}
	l.once.Do(func() {
		l.lexer = chroma.Coalesce(chroma.MustNewLexer(&chroma.Config{CaseInsensitive: l.anyCase}, l.rules))
	})
	var source strings.Builder
	for _, line := range lines {
		if len(line) <= maxLine {
			source.WriteString(line)
		}
		source.WriteByte('\n')
	}
	tokens, _ := chroma.Tokenise(l.lexer, &chroma.TokeniseOptions{State: "root"}, source.String()) // with none, the lines are plain
	return tokens
}

// Render draws a line whose text is clean. What is nothing special gets the base style.
func Render(spans []Span, t *theme.Theme, base lipgloss.Style) string {
	var b strings.Builder
	for _, span := range spans {
		style := base
		switch span.Kind {
		case chroma.Keyword:
			style = t.Accent.Bold(false)
		case chroma.String:
			style = t.Of(roster.Done)
		case chroma.Number:
			style = t.Of(roster.Waiting).Bold(false)
		case chroma.Comment:
			style = t.Muted
		}
		b.WriteString(style.Render(span.Text))
	}
	return b.String()
}
