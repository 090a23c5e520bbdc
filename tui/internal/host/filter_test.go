package host

import (
	"slices"
	"strings"
	"testing"

	"tiller/session/wire"
)

func TestAnySplitOfTheInputReadsTheSame(t *testing.T) {
	const input = "a日\x1b[A\x1bx\x1bX\x1b]11;rgb:0/0/0\x1b\\\x1b[200~p\x1b[Aq\x1b[201~\x1bOP\x1b\x1b[3~\x1b]k\x1b[?62c"
	const want = "a日\x1b[A\x1b[120;3u\x1b[120:88;4u\x1b]11;rgb:0/0/0\x1b\\\x1b[200~\x1b[201~\x1bOP\x1b[27u\x1b[3~\x1b[93;3uk\x1b[?62c"
	for size := 1; size <= len(input); size++ {
		var f filter
		var got []byte
		for piece := range slices.Chunk([]byte(input), size) {
			got = append(got, f.feed(piece)...)
		}
		if paste := f.pastes.take(); string(got) != want || paste != "p\x1b[Aq" || !f.answered {
			t.Errorf("in pieces of %d: %q with paste %q", size, got, paste)
		}
	}
}

func TestWhatNeverEndsIsSettled(t *testing.T) {
	for input, want := range map[string]string{
		"\x1b": escapeKey, "\x1b[": "\x1b[91;3u", "\x1b]11;rgb:ff": "", "\x1b[?62;": "", "\xe6": "",
		"\x1b[200~text": "\x1b[200~\x1b[201~",
	} {
		var f filter
		if got := string(f.feed([]byte(input))) + string(f.expire()) + string(f.feed([]byte("k"))); got != want+"k" {
			t.Errorf("%q gives %q, want %q", input, got, want+"k")
		}
	}
}

func TestEscAndALaterKeyAreNoChord(t *testing.T) {
	var f filter
	f.feed([]byte{esc})
	f.paused = true
	if got := string(f.feed([]byte("x"))); got != escapeKey+"x" {
		t.Errorf("got %q", got)
	}
}

func TestAHugePasteIsBoundedButStillTooLong(t *testing.T) {
	var f filter
	f.feed([]byte("\x1b[200~"))
	for range 20 {
		f.feed([]byte(strings.Repeat("x", 1<<20)))
	}
	after := string(f.feed([]byte("\x1b[201~k")))
	if n := len(f.pastes.take()); n <= wire.MaxPaste || n > wire.MaxPaste+100 || !strings.HasSuffix(after, "k") {
		t.Errorf("kept %d bytes, then %q", n, after)
	}
}
