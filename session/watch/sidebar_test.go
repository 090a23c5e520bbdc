package watch

import (
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

func TestASidebarIsCutByColumnsWhateverTheScript(t *testing.T) {
	for _, main := range []string{"plain", "┃ café", "日本語の文章です", "e\u0301 ✓"} {
		row := func(column int) string { return main + strings.Repeat(" ", column-ansi.StringWidth(main)) + "Files" }
		side := looseSidebar(40)
		if got := side.cut(row(side.edge)); got != main {
			t.Errorf("beside a sidebar, %q became %q", main, got)
		}
		if near := row(side.edge - 1); side.cut(near) != near {
			t.Errorf("%q was cut to %q", near, side.cut(near))
		}
	}
}

func TestNarrowSymbolsTakeOneColumn(t *testing.T) {
	for r := range rune(0x3000) {
		if unicode.Is(narrowSymbols, r) && ansi.StringWidth(string(r)) != 1 {
			t.Errorf("%U does not", r)
		}
	}
}
