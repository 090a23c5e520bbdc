package screen

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func numbered(n int, tail string) []string {
	lines := make([]string, n)
	for i := range lines {
		lines[i] = fmt.Sprintf("line %d%s", i, tail)
	}
	return lines
}

func TestLinesLeavingATopRegionReachHistory(t *testing.T) {
	lines := numbered(300, "")
	x := newTerm(t, 40, 20, "\x1b[1;10r\x1b[10;1H", strings.Join(lines, "\r\n"))
	if got := strings.TrimLeft(x.transcript(), "\n"); got != strings.Join(lines, "\n") {
		t.Errorf("history and screen hold %q", got)
	}
	before := x.History().Len()
	x.feed(t, "\x1b[2;10r\x1b[10;1H\n\n\x1b[r\x1b[?1049h", strings.Join(lines, "\r\n"))
	if added := x.History().Len() - before; added != 0 {
		t.Errorf("an inner region and the alternate screen added %d rows", added)
	}
}

func TestResizingLosesAndRepeatsNothing(t *testing.T) {
	lines := numbered(200, strings.Repeat(" long 日本", 14))
	x := newTerm(t, 80, 24, strings.Join(lines, "\r\n"), "\r\n$ ")
	before := x.View()
	for _, size := range [][2]int{{31, 10}, {200, 50}, {2, 1}, {80, 24}} {
		x.Resize(size[0], size[1])
		if d := firstDifference(x.transcript(), strings.Join(lines, "\n")+"\n$"); d != "" {
			t.Fatalf("at %v: %s", size, d)
		}
	}
	if after := x.View(); after.Cursor != before.Cursor || after.Lines[0].Text != before.Lines[0].Text {
		t.Errorf("back at the first size the cursor is %+v, was %+v", after.Cursor, before.Cursor)
	}
}

func TestResizingUnderAFullScreenProgramKeepsTheShell(t *testing.T) {
	x := newTerm(t, 20, 4, "0123456789abcde\r\n$ \x1b[?1049hvim")
	x.Resize(10, 4)
	x.feed(t, "\x1b[?1049lx")
	if got := x.text(); got != "0123456789\nabcde\n$ x" {
		t.Errorf("got %q", got)
	}
}

func TestHistoryKeepsStylesAndCountsWrappedLinesOnce(t *testing.T) {
	x := &term{Screen: New(Options{Cols: 4, Rows: 1, Scrollback: 2})}
	x.feed(t, "gone\r\n\x1b[4:3;38;2;1;2;3m\x1b]8;;x:y\aabcdef\x1b]8;;\a\x1b[m\r\nghijkl\r\n")
	want := Style{FG: rgbColor | 0x010203, Underline: 3, Link: "x:y"}
	if got := x.transcript(); got != "abcdef\nghijkl" || x.all()[1].Runs[0].Style != want {
		t.Errorf("got %q, %+v", got, x.all()[1])
	}
	if x.feed(t, "\x1b[3J"); x.History().Len() != 0 {
		t.Error("ED 3 left history")
	}
}

func TestHistoryIsExactlyTheNewestLines(t *testing.T) {
	tails := []string{"", " and more", " \x1b[1m" + strings.Repeat("long 日本", 40) + "\x1b[m"}
	unstyle := strings.NewReplacer("\x1b[1m", "", "\x1b[m", "")
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.SampledFrom([]int{0, 1, 90, 400}).Draw(t, "limit")
		x := &term{Screen: New(Options{Cols: 80, Rows: 1, Scrollback: limit})}
		var lines []string
		for round := range 5 {
			more := numbered(rapid.IntRange(1, 200).Draw(t, "lines"), fmt.Sprint("/", round, rapid.SampledFrom(tails).Draw(t, "tail")))
			lines = append(lines, more...)
			x.feed(t, strings.Join(more, "\r\n")+"\r\n")
			switch rapid.IntRange(0, 3).Draw(t, "then") {
			case 0:
				x.Rest()
			case 1:
				x.Resize(rapid.IntRange(10, 400).Draw(t, "cols"), 1)
			case 2:
				x.History()
			}
		}
		want := unstyle.Replace(strings.Join(lines[max(0, len(lines)-limit):], "\n"))
		if d := firstDifference(x.transcript(), want); d != "" {
			t.Fatal(d)
		}
	})
}

func TestHistoryOnceTakenNeverChanges(t *testing.T) {
	lines := numbered(5000, " and the rest")
	x := newTerm(t, 40, 1, strings.Join(lines, "\r\n"), "\r\n")
	taken := x.History()
	x.feed(t, "more\r\n")
	x.Rest()
	x.Resize(7, 9)
	x.feed(t, "\x1b[3J", strings.Repeat("other\r\n", 9000))
	for _, i := range []int{4999, 0, 2500, 2499, 1} {
		if got := taken.Line(i).Text; got != lines[i] || taken.Len() != len(lines) {
			t.Errorf("row %d of %d is %q", i, taken.Len(), got)
		}
	}
}

func TestAnEndlessLineIsBounded(t *testing.T) {
	x := &term{Screen: New(Options{Cols: 100, Rows: 2, Scrollback: 10})}
	x.feed(t, strings.Repeat("x", 2*historyBytesExtra))
	if rows := x.History().Len(); rows*100 > historyBytesExtra+10*historyBytesPerLine {
		t.Errorf("history holds %d rows", rows)
	}
}
