package text

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"tiller/session/wire"
)

func TestARowIsExactlyAsWideAsAskedAndOnlyText(t *testing.T) {
	pieces := []string{
		"a", " ", "日", "e\u0301", "\u0301", "⚠\ufe0f", "\ufe0f", "👨‍👩‍👧", "👨\u200d", "🇯", "🇯🇵", "1\ufe0f\u20e3", "ᄀ", "ᅡ", "कि",
		"\x1b[2J", "\u009b", "\u202e", "\xff", "\t", "\u0d4e", "🏽", "──", "a│b", "#",
	}
	styles := []wire.Style{{}, {}, {FG: "9"}, {BG: "#ff\x1b]"}, {Link: "x\a\x1b[2J"}, {Link: "https://x", Underline: 200}}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var row wire.Row
		for range random.IntN(12) {
			text := pieces[random.IntN(len(pieces))] + pieces[random.IntN(len(pieces))]
			row.Spans = append(row.Spans, wire.Span{Text: text, Style: styles[random.IntN(len(styles))]})
		}
		width, p := 1+random.IntN(30), Painter{Graphemes: random.IntN(2) == 0}
		drawn := "│" + p.Row(row, width, random.IntN(5), random.IntN(9)) + "│"
		// A terminal joins clusters across escape sequences.
		bare, measure := ansi.Strip(drawn), ansi.StringWidthWc
		if p.Graphemes {
			measure = ansi.StringWidth
		}
		if measure(bare) != width+2 || measure(drawn) != width+2 || strings.ContainsFunc(bare, unicode.IsControl) || strings.Contains(drawn, "\x1b[2J") {
			t.Fatalf("%+q in %d columns (%+v) is %+q", row.Text(), width, p, drawn)
		}
	}
}

func TestAnOverlayKeepsTheWidthWhereItCutsWideCharacters(t *testing.T) {
	for x := range 6 {
		got := Splice("\x1b[31m日本語漢字\x1b[m", "[ok]", x, 10)
		if left, _, _ := strings.Cut(got, "[ok]"); Width(got) != 10 || Width(left) != x {
			t.Errorf("at %d: %q", x, got)
		}
	}
}

func TestASimpleCharacterTakesOneColumnAndJoinsNothing(t *testing.T) {
	for r := range unicode.MaxRune {
		if s := string(r); isSimple(r) && (ansi.StringWidth(s) != 1 || ansi.StringWidthWc(s) != 1 || fuses(s, s) || fuses("👨\u200d", s)) {
			t.Errorf("%U is not simple", r)
		}
	}
}
