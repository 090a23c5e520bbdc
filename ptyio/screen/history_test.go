package screen

import (
	"fmt"
	"strings"
	"testing"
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

func TestAnEndlessLineIsBounded(t *testing.T) {
	x := &term{Screen: New(Options{Cols: 100, Rows: 2, Scrollback: 10})}
	x.feed(t, strings.Repeat("x", 2*historyBytesExtra))
	if rows := x.History().Len(); rows*100 > historyBytesExtra+10*historyBytesPerLine {
		t.Errorf("history holds %d rows", rows)
	}
}
