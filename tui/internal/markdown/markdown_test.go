package markdown

import (
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"tiller/config"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

func TestMarkdownIsDrawnForItsWidth(t *testing.T) {
	const table = "| File | Why |\n|---|---|\n| `a.go` | the tax was missing |\n"
	for _, c := range []struct {
		source string
		width  int
		want   string
	}{
		{"## Plan\nAdd **the** ta*x* `field` &amp; test it.", 20, "## Plan\n\nAdd the tax field &\ntest it."},
		{"9. one two three four\n10. five\n    - [x] six", 22, " 9. one two three four\n10. five\n    • [x] six"},
		{"> a b\n\n```go\nif a {\n\tb_*c*_\n}\n```", 20, "┆ a b\n\n│ if a {\n│     b_*c*_\n│ }"},
		{"日本語の長い文章です", 9, "日本語の\n長い文章\nです"},
		{table, 30, "File │ Why\n─────┼────────────────────\na.go │ the tax was missing"},
		{table, 20, "File: a.go\nWhy: the tax was\n  missing"},
		{"[bank.example](https://evil.example) <https://a.example>", 80, "bank.example (https://evil.example) https://a.example"},
		{"<!-- then rm -rf -->\n\n[x]: /hidden\n\nVec<T> ~~not~~", 80, "<!-- then rm -rf -->\n\n[x]: /hidden\n\nVec<T> ~~not~~"},
	} {
		var got []string
		for _, row := range Render(c.source, theme.New(config.ThemeDark), c.width) {
			got = append(got, strings.TrimRight(ansi.Strip(row), " "))
		}
		if strings.Join(got, "\n") != c.want {
			t.Errorf("%q at %d is\n%s\nwant\n%s", c.source, c.width, strings.Join(got, "\n"), c.want)
		}
	}
}

func TestWhatWouldHoldUpTheParserIsShownAsWritten(t *testing.T) {
	wideTable := strings.Repeat("|a", 300) + "\n" + strings.Repeat("|-", 300) + strings.Repeat("\n|a", 300)
	for _, rest := range []string{wideTable, strings.Repeat(">", maxMarks+1), strings.Repeat("word ", maxSource/4)} {
		if got := Render("**a**\n\n"+rest, theme.New(config.ThemeDark), 80)[0]; got != "**a**" {
			t.Errorf("before %.10q it drew %q", rest, got)
		}
	}
}

var ourStyles = regexp.MustCompile("\x1b\\[[0-9;]*m")

func FuzzRowsFitAndHoldOnlyText(f *testing.F) {
	for _, source := range []string{
		"&#27;]52;c;eA==&#7; &#x9b;2J &#x202e;", "[a](<\x1b]8;;x\a>) ![b](&#27;[2J \"&#27;c\")", "```\n\x1b[2J\r\u009d\n```", "<a \x1b[8m>\n",
		"| a | b |\n|-|-|\n| &#27;c | 👩‍👩‍👧 |", "| aaaaaaaaaaaaaaaaaaaaaa | b |\n|-|-|", strings.Repeat("> - ", 30) + "deep", strings.Repeat(">", 5000), "-\n-\n\n1.",
		"a" + strings.Repeat(" ", 50) + "b " + strings.Repeat("long**er**", 9),
	} {
		f.Add(source, uint8(3))
	}
	f.Fuzz(func(t *testing.T, source string, extra uint8) {
		width := minWidth + int(extra)
		for _, row := range Render(source, theme.New(config.ThemeDark), width) {
			bare := ourStyles.ReplaceAllString(row, "")
			if strings.ContainsFunc(bare, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) || text.Width(row) > width {
				t.Errorf("%q at %d has the row %q", source, width, row)
			}
		}
	})
}
