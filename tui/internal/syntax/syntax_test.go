package syntax

import (
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/chroma/v2"
)

func TestEachKindOfTokenIsFound(t *testing.T) {
	for _, c := range []struct {
		file, source string
		want         []string
	}{
		{"a/cart.go", "func f(x2 int) { return \"a // b\" } // why\n/* if\nelse */ 42", []string{"func", "return", `"a // b"`, "// why", "/* if", "else */", "42"}},
		{"cart.py", "def f():\n    '''it's\n    for'''\n    x.pass_on(a.if)", []string{"def", "'''it's", "    for'''"}},
		{"lib.rs", "fn f<'a>(s: &'a str) -> char { 'x' }", []string{"fn", "'x'"}},
		{"Makefile", "n=${#a} # count", []string{"# count"}},
		{"q.SQL", "Select 1 -- one", []string{"Select", "1", "-- one"}},
		{"notes.txt", "if 1", nil},
	} {
		var got []string
		for _, spans := range OfFile(c.file).Split(strings.Split(c.source, "\n")) {
			for _, span := range spans {
				if span.Kind != chroma.Text {
					got = append(got, span.Text)
				}
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.file, got, c.want)
		}
	}
}

func TestEveryLanguageColoursAndKeepsTheText(t *testing.T) {
	lines := []string{"7", "", `"open \`, strings.Repeat("1 ", maxLine), "é\xff 日本 `", "/* <!-- '''", ""}
	for _, l := range languages {
		split := l.Split(lines)
		if split[0][0].Kind != chroma.Number {
			t.Errorf("the rules of %s do not work", l.names)
		}
		for i, spans := range split {
			whole := ""
			for _, span := range spans {
				whole += span.Text
			}
			if whole != lines[i] {
				t.Errorf("%s: %q became %q", l.names, lines[i], whole)
			}
		}
	}
}
