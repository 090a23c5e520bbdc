package screen

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestDrawing(t *testing.T) {
	for name, c := range map[string]struct{ output, want string }{
		"wide characters take two cells":      {"日本\x1b[5Gx", "日本x"},
		"a mark joins its letter":             {"e\u0301\x1b[2Gx", "e\u0301x"},
		"a joined emoji is one wide cell":     {"👨‍👩‍👧\x1b[3Gx", "👨‍👩‍👧x"},
		"a flag is one wide cell":             {"🇯🇵🇫🇷\x1b[5Gx", "🇯🇵🇫🇷x"},
		"a selector widens its symbol":        {"⚠\ufe0f\x1b[3Gx", "⚠\ufe0fx"},
		"a widened symbol wraps":              {"\x1b[10G⚠\ufe0f", "\n⚠\ufe0f"},
		"a wide character wraps whole":        {"123456789日", "123456789\n日"},
		"overwriting half blanks the rest":    {"日本\x1b[2Gx", " x本"},
		"a title with byte 0x9c stays off":    {"\x1b]0;✳ Claude\ahi", "hi"},
		"kitty flags do not move the cursor":  {"\x1b7ab\x1b[>1u\x1b[?u\x1b[<uc", "abc"},
		"an omitted row is the first":         {"\n\x1b[;5Hx", "    x"},
		"erasing above includes row one":      {"top\r\nabc\b\x1b[1J", ""},
		"leaving no alternate screen":         {"main\x1b[?1049l", "main"},
		"the alternate screen comes and goes": {"ab\x1b[?1049hXYZ\x1b[?1049lc", "abc"},
		"a reset clears a wide screen":        {"\x1b[10Gx\x1bc", ""},
		"insert mode":                         {"ac\b\x1b[4hb", "abc"},
		"repeat":                              {"─\x1b[3bx\x1b[2b", "────xxx"},
		"line drawing in G0 and G1":           {"\x1b(0lq\x1b(Bq\x1b)0\x0ek\x0fk", "┌─q┐k"},
		"tab stops":                           {"\x1b[3g\x1b[4G\x1bH\r\tx", "   x"},
		"origin mode":                         {"\x1b[2;3r\x1b[?6h\x1b[9;1Hx", "\n\nx"},
		"erasing after a full row keeps it":   {"0123456789\x1b[K", "0123456789"},
		"strings are swallowed":               {"a\x1bP+q4d73\x1b\\\x1b_Gi=1\x1b\\\x1b]1337;x\ab", "ab"},
		"absurd parameters":                   {"ab\x1b[-9@\x1b[-9P\x1b[200000000Ic", "ab       c"},
		"broken UTF-8":                        {"a\xe6\x97b\xff", "a\ufffd\ufffdb\ufffd"},
		"C1 and bidi controls are dropped":    {"a\u009b\u202eb", "ab"},
		"our own markers are not text":        {"\uffff\U00040001", "\ufffd\ufffd"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := newTerm(t, 10, 4, c.output).text(); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

// The expected screens follow xterm's util.c and cursor.c.
func TestProtectedCellsAndPendingWraps(t *testing.T) {
	const form = "a\x1b[1\"qB\x1b[m日\x1b[0\"qc\r\nd\x1b[1\"qE\x1b[2\"qf"
	for name, c := range map[string]struct{ output, want string }{
		"selective erase of the screen":     {form + "\x1b[?2J", " B日\n E"},
		"of what is below":                  {form + "\x1b[1;2H\x1b[?J", "aB日\n E"},
		"of what is above":                  {form + "\x1b[2;1H\x1b[?1J", " B日\n Ef"},
		"of a row":                          {form + "\x1b[?2K", "aB日c\n E"},
		"plain erase takes what DECSCA has": {form + "\x1b[2J", ""},
		"but not what SPA has":              {"a\x1bVB\x1bWc\r\x1b[3X\x1b[K\x1b[2J", " B"},
		"writing over ends protection":      {form + "\x1b[Hxy\x1b[?2J", "  日\n E"},
		"the saved cursor has protection":   {"\x1b[1\"q\x1b7\x1b[\"q\x1b8A\x1b[?2K", "A"},
		"a soft reset ends it":              {"\x1b[1\"q\x1b[!pA\x1b[?2K", ""},
		"a wrap outlasts the other screen":  {"0123456789\x1b[?1049h\x1b[Hx\x1b[?1049ly", "0123456789\ny"},
		"also in mode 47":                   {"0123456789\x1b[?47h\x1b[?47ly", "0123456789\ny"},
		"none comes from the other screen":  {"ab\x1b[?1049h\r0123456789\x1b[?1049lc", "abc"},
	} {
		t.Run(name, func(t *testing.T) {
			// Each screen goes through a snapshot before its last sequence.
			cut := strings.LastIndex(c.output, "\x1b")
			x := restored(t, newTerm(t, 10, 4, c.output[:cut]).Snapshot(true).Encode())
			x.feed(t, c.output[cut:])
			if got := x.text(); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestStyles(t *testing.T) {
	for output, want := range map[string]Style{
		"\x1b[1;2;3;9mx":                     {Attrs: Bold | Dim | Italic | Strike},
		"\x1b[1;2;22;7mx":                    {Attrs: Reverse},
		"\x1b[38;2;0;0;9mx":                  {FG: rgbColor | 9},
		"\x1b[38;5;9;48:2::1:2:3mx":          {FG: paletteColor | 9, BG: rgbColor | 0x010203},
		"\x1b[1m\x1b[4:3;58:5:1m\x1b[>4;2mx": {Attrs: Bold, Underline: 3, UnderlineColor: paletteColor | 1},
		"\x1b[1;44m\x1b[K":                   {BG: paletteColor | 4},
		"\x1b]8;id=1;http://a/é b\a\x1b[mx":  {Link: "http://a/%C3%A9%20b"},
	} {
		runs := newTerm(t, 10, 2, output).View().Lines[0].Runs
		if len(runs) != 1 || runs[0].Style != want {
			t.Errorf("%q gives %+v, want %+v", output, runs, want)
		}
	}
}

func TestCursorShapeAndPosition(t *testing.T) {
	got := newTerm(t, 10, 4, "\x1b[3;2H日\x1b[5 q\x1b[?25l").View().Cursor
	if want := (Cursor{X: 3, Y: 2, Shape: 5}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestHalfAFrameIsNeverShown(t *testing.T) {
	x := newTerm(t, 10, 2, "one", "\x1b[?2026h\x1b[2J")
	first := x.Hold()
	if x.text() != "one" || first == 0 {
		t.Fatalf("an open frame shows %q, hold %d", x.text(), first)
	}
	x.feed(t, "\x1b[Htwo\x1b[?2026l\x1b[?2026h\x1b[Hthr")
	if x.text() != "two" || x.Hold() == first {
		t.Fatalf("a read that ends one frame and opens the next shows %q, hold %d", x.text(), x.Hold())
	}
	if x.Release(); x.text() != "thr" || x.Hold() != 0 {
		t.Fatalf("a released frame shows %q, hold %d", x.text(), x.Hold())
	}
}

func TestQueriesAreAnsweredInOrder(t *testing.T) {
	x := newTerm(t, 10, 4)
	x.SetColors(Colors{Foreground: 0x102030, Background: 0xffffff})
	x.feed(t, "\x1b]7501;?\a\x1b[c\x1b[>c\x1b[2;3H\x1b[6", "n\x1b[>q\x1b[>7u\x1b[?u\x1b]10;?\a\x1b]11;?\x1b\\",
		"\x1b[?2004h\x1b[?2004$p\x1b[?2026$p\x1b[?2027$p\x1b[?1016$p\x1b[4$p\x1b[?996n\x1b]52;c;?\a\x1b[21t")
	want := []string{
		"\x1b]7501;?\x1b\\", "\x1b[?62;22;52c", "\x1b[>1;10;0c", "\x1b[2;3R", "\x1bP>|tiller 1.2\x1b\\",
		"\x1b[?5u", // not 7: we report no key releases
		"\x1b]10;rgb:1010/2020/3030\a", "\x1b]11;rgb:ffff/ffff/ffff\x1b\\",
		"\x1b[?2004;1$y", "\x1b[?2026;2$y", "\x1b[?2027;3$y", "\x1b[?1016;0$y", "\x1b[4;2$y", "\x1b[?997;2n",
	}
	if !slices.Equal(x.replies, want) {
		t.Errorf("got  %q\nwant %q", x.replies, want)
	}
}

func TestEventsCarryNoControlCharacters(t *testing.T) {
	x := newTerm(t, 10, 2, "\x1b]2;a\u009b\tb\a\a\x1b]52;c;aGk=\a\x1b]9;done\u009d\x1b\\")
	want := []Event{{Title, 0, "ab"}, {Bell, 0, ""}, {Clipboard, 0, "hi"}, {Command, 9, "done"}}
	if !slices.Equal(x.events, want) {
		t.Errorf("got %+v, want %+v", x.events, want)
	}
}

func TestUnchangedRowsKeepTheirLine(t *testing.T) {
	x := newTerm(t, 10, 3, "a\r\nb\r\nc")
	before := x.View()
	x.feed(t, "\r\nd")
	if after := x.View(); after.Lines[0] != before.Lines[1] || after.Lines[2].Text != "d" {
		t.Errorf("scrolling rebuilt a row that only moved")
	}
}

func TestRowsThatNobodySawNeverReachVT10x(t *testing.T) {
	x := newTerm(t, 20, 3, strings.Join(numbered(50, " \x1b[31m日本\x1b[m"), "\r\n"), "\x1b[Hfirst\x1b[K\x1b[Hagain")
	if got := strings.TrimSpace(x.main.store.vt.String()); got != "" {
		t.Errorf("before a look vt10x holds %q", got)
	}
	x.View()
	if got := x.main.store.vt.String(); !strings.HasPrefix(got, "again ") || !strings.Contains(got, "line 49") {
		t.Errorf("after a look vt10x holds %q", got)
	}
}

func TestEveryStyleSurvivesVT10x(t *testing.T) {
	const cols, rows = 100, 60 // enough ids for each form of colour
	x := newTerm(t, cols, rows)
	for round := range 3 {
		x.feed(t, "\x1b[H")
		for i := range cols * rows {
			x.feed(t, fmt.Sprintf("\x1b[38;2;%d;%d;%dmx", round, i>>8, i&255))
		}
		for y, l := range x.View().Lines {
			for i := range cols {
				if got, want := l.Runs[i].Style.FG, rgbColor|Color(round<<16+y*cols+i); got != want {
					t.Fatalf("cell %d,%d has colour %x, want %x", y, i, got, want)
				}
			}
		}
	}
}

func TestAFailingEmulatorResetsItself(t *testing.T) {
	x := newTerm(t, 10, 2, "old\r\n\r\n\x1b[?2004h")
	x.main.meta = nil
	if err := x.Write([]byte("boom")); err == nil {
		t.Fatal("the failure was not reported")
	}
	x.feed(t, "new")
	if got := x.transcript(); got != "old\nnew" || !reflect.DeepEqual(x.modes, defaultModes) {
		t.Errorf("after the reset: %q, %+v", got, x.modes)
	}
}

func TestNoStreamBloatsTheScreen(t *testing.T) {
	long := strings.Repeat("x", 2000)
	for name, c := range map[string]struct {
		start string
		n     int
		piece func(i int) string
	}{
		"an endless OSC":       {"\x1b]0;", 8000, func(int) string { return long }},
		"an endless clipboard": {"\x1b]52;c;", 8000, func(int) string { return long }},
		"an endless DCS":       {"\x1bP", 8000, func(int) string { return long }},
		"ever new colours":     {"", 100_000, func(i int) string { return fmt.Sprintf("\r\x1b[38;2;%d;%d;%dmx", i>>16, i>>8&255, i&255) }},
		"ever new clusters":    {"", 150_000, func(i int) string { return fmt.Sprintf("\r%c%c", 0x4e00+i%20000, 0x300+i/20000) }},
		"ever new links":       {"", 6000, func(i int) string { return fmt.Sprintf("\x1b]8;;%d%s\ax", i, long) }},
	} {
		t.Run(name, func(t *testing.T) {
			before := heapInUse()
			x := newTerm(t, 80, 24, "\x1b[31mke\u0301pt\x1b[m\r\n\x1b[2;24r\n", c.start)
			for i := range c.n {
				x.feed(t, c.piece(i))
			}
			x.scrolled = nil
			if grown := heapInUse() - before; grown > 6<<20 {
				t.Errorf("the screen holds %d KiB", grown>>10)
			}
			x.main.meta[0].fresh = false
			if l := x.View().Lines[0]; l.Text != "ke\u0301pt" || l.Runs[0].Style.FG != paletteColor|1 {
				t.Errorf("a sweep damaged a live row: %+v", l)
			}
		})
	}
}
