package screen

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// Defaults that the command line may override.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "400")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

var (
	words = []string{"a", "word", "x y", "日本", "é", "e\u0301", "👍🏽", "👨‍👩‍👧", "🇯🇵", "⚠\ufe0f", "─", "\r\n"}
	parts = append([]string{
		"\r", "\n", "\b", "\t", "\x0e", "\x18", "\u200d", "\ufe0f", "\ufe0e", "\u0301", "🇯", "ᄀ", "\xe6", "\x9c",
		"\x1b", "\x1b7", "\x1b8", "\x1bM", "\x1bD", "\x1bc", "\x1b#8", "\x1b)0", "\x1b[", "\x1b]0;t", "\x1bP", "\a",
		"\x1b[?1049h", "\x1b[?1049l", "\x1b[?47h", "\x1b[?6h", "\x1b[?7l", "\x1b[?7h", "\x1b[?45h", "\x1b[4h", "\x1b[4l",
		"\x1b[?2026h", "\x1b[?2026l", "\x1b[41m", "\x1b[1m", "\x1b[m", "\x1b]8;;u\a", "\x1b[6n", "\x1b[ @", "\x1b['}",
		"\x1b[>1u", "\x1b[<u", "\x1b[>4;2m", "\x1b[?1;1004;2004h", "\x1b[?1003;1006h", "\x1bH", "\x1b[3g", "\x1b[20h",
		"\x1b[1\"q", "\x1b[\"q", "\x1bV", "\x1bW", "\x1b[?J", "\x1b[?1K",
		"\x1b]11;?\x1b\\", "\x1b[4:3;38:2::1:2:3m", "\x1b[?7$p", "\x1b[1?m", "\x1b]8;;\a", "\x0f", "\x1b[!p",
	}, words...)
)

func streams() *rapid.Generator[[]byte] {
	csi := rapid.Custom(func(t *rapid.T) string {
		n := rapid.IntRange(0, 14)
		final := rapid.SampledFrom([]byte("@ABCDEFGHIJKLMPSTXZbdr")).Draw(t, "final")
		return fmt.Sprintf("\x1b[%d;%d%c", n.Draw(t, "a"), n.Draw(t, "b"), final)
	})
	pieces := rapid.SliceOfN(rapid.OneOf(rapid.SampledFrom(parts), rapid.SampledFrom(words), csi), 20, 120)
	return rapid.Map(pieces, func(p []string) []byte { return []byte(strings.Join(p, "")) })
}

// checkSound holds for every screen: rows fit, hold only text, have no half
// characters, and the caches agree with vt10x.
func checkSound(t fataler, x *term) {
	t.Helper()
	v := x.View()
	if c := v.Cursor; c.X < 0 || c.X >= x.cols || c.Y < 0 || c.Y >= x.rows || len(v.Lines) != x.rows {
		t.Fatalf("cursor %+v and %d rows on %dx%d", c, len(v.Lines), x.cols, x.rows)
	}
	for _, l := range x.all() {
		width, length := 0, 0
		for c := range l.cells() {
			width, length = width+c.width, length+len(c.text)
		}
		if width > x.cols || length != len(l.Text) || !utf8.ValidString(l.Text) ||
			strings.ContainsFunc(l.Text, func(r rune) bool { return unicode.IsControl(r) || reserved(r) }) {
			t.Fatalf("unsound row on %d columns: %+v", x.cols, l)
		}
	}
	for y := range x.rows {
		cached, row := x.line(x.buf.grid, y), x.buf.meta[y]
		x.buf.commit()
		kept, stored := *row, x.buf.store.used[y]
		row.fresh, row.used, x.buf.store.used[y] = false, x.cols, x.cols
		if fresh := x.line(x.buf.grid, y); fresh != cached {
			t.Fatalf("row %d is cached as %+v but reads %+v", y, cached, fresh)
		}
		*row, x.buf.store.used[y] = kept, stored
		width := 0
		for c := range cached.cells() {
			width += c.width
		}
		if width != x.scratch.width {
			t.Fatalf("row %d takes %d cells but measures %d: %+q", y, x.scratch.width, width, cached.Text)
		}
	}
}

// checkSplit feeds a stream whole and in pieces, and resizes both.
func checkSplit(t fataler, stream []byte, cols, rows, piece, cols2, rows2 int) {
	t.Helper()
	whole, split := newTerm(t, cols, rows), newTerm(t, cols, rows)
	for range 2 {
		whole.feed(t, string(stream))
		for p := range slices.Chunk(stream, piece) {
			split.feed(t, string(p))
			split.View()
		}
		if !reflect.DeepEqual(whole.all(), split.all()) || whole.View().Cursor != split.View().Cursor ||
			!slices.Equal(whole.replies, split.replies) || !slices.Equal(whole.events, split.events) {
			t.Fatalf("whole gives %q, pieces give %q", whole.transcript(), split.transcript())
		}
		checkSound(t, whole)
		whole.Resize(cols2, rows2)
		split.Resize(cols2, rows2)
		checkSound(t, whole)
	}
}

func TestAnySplitGivesTheSameSoundScreen(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 14)
		checkSplit(t, streams().Draw(t, "stream"), n.Draw(t, "cols"), n.Draw(t, "rows"),
			n.Draw(t, "piece"), n.Draw(t, "cols2"), n.Draw(t, "rows2"))
	})
}

// floods are streams with runs of whole lines among the sequences.
func floods() *rapid.Generator[[]byte] {
	line := rapid.SampledFrom([]string{"", "y", "ab ", " ", "a longer line", "\tx", "日本", "\x1b[31mred\x1b[m", "x\x1b[K"})
	lines := rapid.Custom(func(t *rapid.T) []byte {
		some := strings.Join(rapid.SliceOfN(line, 1, 3).Draw(t, "lines"), "\r\n") + "\r\n"
		return []byte(strings.Repeat(some, rapid.IntRange(1, 30).Draw(t, "times")))
	})
	part := rapid.Map(rapid.SampledFrom(parts), func(p string) []byte { return []byte(p) })
	pieces := rapid.SliceOfN(rapid.OneOf(lines, part, lines, part, streams()), 2, 12)
	return rapid.Map(pieces, func(p [][]byte) []byte { return bytes.Join(p, nil) })
}

// The plain screen gets a byte at a time and tells vt10x of each, so nothing
// waits in a draft and no line goes straight to history.
func TestPuttingOffWorkChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cols, rows := rapid.IntRange(2, 40).Draw(t, "cols"), rapid.IntRange(1, 8).Draw(t, "rows")
		lazy, plain := newTerm(t, cols, rows), newTerm(t, cols, rows)
		for piece := range slices.Chunk(floods().Draw(t, "stream"), rapid.IntRange(20, 600).Draw(t, "piece")) {
			lazy.feed(t, string(piece))
			for _, b := range piece {
				plain.feed(t, string([]byte{b}))
				plain.buf.commit()
			}
			switch rapid.IntRange(0, 4).Draw(t, "then") {
			case 3:
				lazy.Rest()
			case 4:
				checkSame(t, lazy, plain)
			}
		}
		checkSame(t, lazy, plain)
		checkSound(t, lazy)
	})
}

func TestResizingMidStreamKeepsTheText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(2, 12)
		x, want := newTerm(t, size.Draw(t, "cols"), size.Draw(t, "rows")), ""
		for range 4 {
			text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(words), 0, 30).Draw(t, "text"), "")
			x.feed(t, text)
			x.Resize(size.Draw(t, "cols"), size.Draw(t, "rows"))
			want += strings.ReplaceAll(text, "\r", "")
		}
		if got := x.transcript(); got != trimRows(want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func FuzzScreen(f *testing.F) {
	for i := range 30 {
		f.Add(streams().Example(i), uint8(i), uint8(i*7), uint8(i*3))
	}
	f.Fuzz(func(t *testing.T, stream []byte, a, b, c uint8) {
		checkSplit(t, stream, int(a%16), int(a/16), int(c)+1, int(b%16), int(b/16))
	})
}

// FuzzInput checks that a key is text or at most one escape sequence, and that
// a paste has no markers but its own.
func FuzzInput(f *testing.F) {
	f.Add("\x1b[>31u", "a", "A", uint8(Shift), 0, 0)
	f.Add("\x1b[>4;2m\x1b[?2004h", "enter", "\x1b[201~", uint8(Ctrl|Alt), 1, 2)
	f.Add("\x1b[?1h\x1b[?1003h", "f3", "", uint8(0), 300, -1)
	f.Fuzz(func(t *testing.T, modes, name, text string, mods uint8, px, py int) {
		x := newTerm(t, 300, 2, modes)
		key := x.EncodeKey(Key{Name: name, Mods: Mods(mods), Text: text})
		if Mods(mods)&Alt != 0 {
			key = bytes.TrimPrefix(key, []byte{esc})
		}
		if !utf8.Valid(key) || bytes.LastIndexByte(key, esc) > 0 ||
			len(key) > 2 && bytes.ContainsFunc(key[1:], unicode.IsControl) {
			t.Fatalf("key encoded as %q", key)
		}

		paste, want := x.EncodePaste(text), 0
		if x.modes.bracketedPaste {
			want = 1
		}
		if bytes.Count(paste, pasteMarkers[0]) != want || bytes.Count(paste, pasteMarkers[1]) != want {
			t.Fatalf("paste encoded as %q", paste)
		}

		mouse := x.EncodeMouse(Mouse{X: px, Y: py, Button: ansi.MouseButton(mods % 16), Action: MouseAction(mods % 3)})
		if x.modes.mouse != 0 && len(mouse) > 0 && (mouse[0] != esc || slices.Min(mouse[1:]) < ' ' || bytes.ContainsRune(mouse, '-') && x.modes.mouseSGR) {
			t.Fatalf("mouse encoded as %q", mouse)
		}
	})
}
