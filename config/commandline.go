package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
	"mvdan.cc/sh/v3/syntax"
)

// commandLine takes a list as it stands, and gives text to sh only if it needs
// one: behind a shell, an agent gets no hooks and cannot resume its conversation.
func commandLine(target *[]string) setter {
	return func(v value) error {
		if v.kind != unstable.String {
			return command(target)(v)
		}
		file, err := syntax.NewParser().Parse(strings.NewReader(v.text), "")
		if err != nil {
			return fmt.Errorf("this is not a valid command line (%w); mend its quotes, or write a list of words", err)
		}
		var plain bool
		if *target, plain = plainWords(file); !plain {
			*target = []string{"sh", "-c", v.text}
		}
		return nil
	}
}

// plainWords returns the words of a line that is one program with literal arguments.
func plainWords(file *syntax.File) (words []string, ok bool) {
	if len(file.Stmts) != 1 {
		return nil, len(file.Stmts) == 0
	}
	stmt := file.Stmts[0]
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Assigns)+len(stmt.Redirs) > 0 || stmt.Background || stmt.Negated || slices.Contains([]string{"exec", ".", "source"}, call.Args[0].Lit()) {
		return nil, false
	}
	for _, arg := range call.Args {
		word, ok := plainText(arg.Parts, `\*?[{~`)
		if !ok {
			return nil, false
		}
		words = append(words, word)
	}
	return words, true
}

// plainText takes the quotes off a word in which nothing expands and no character is special.
func plainText(parts []syntax.WordPart, special string) (text string, ok bool) {
	for _, part := range parts {
		piece := ""
		switch p := part.(type) {
		case *syntax.Lit:
			piece, ok = p.Value, !strings.ContainsAny(p.Value, special)
		case *syntax.SglQuoted:
			piece, ok = p.Value, !p.Dollar
		case *syntax.DblQuoted:
			piece, ok = plainText(p.Parts, `\`)
		default:
			ok = false
		}
		if text += piece; !ok {
			return "", false
		}
	}
	return text, true
}
