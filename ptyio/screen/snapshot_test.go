package screen

import (
	"encoding/binary"
	"hash/crc32"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"
)

// restored returns the screen in data, keeping what it replies and notifies.
func restored(t fataler, data []byte) *term {
	t.Helper()
	x := newTerm(t, 2, 1)
	s, err := Restore(x.opt, data)
	if err != nil || x.replies != nil || x.events != nil {
		t.Fatalf("restoring gave %v, replies %q and events %v", err, x.replies, x.events)
	}
	x.Screen = s
	return x
}

func (x *term) inputs() [][]byte {
	return [][]byte{
		x.EncodeKey(Key{Name: "up"}), x.EncodeKey(Key{Name: "enter", Mods: Shift}), x.EncodePaste("p"),
		x.EncodeFocus(true), x.EncodeMouse(Mouse{Button: ansi.MouseWheelUp}), x.EncodeMouse(Mouse{Action: Motion}),
	}
}

// checkSame compares all that can be seen of two screens.
func checkSame(t fataler, got, want *term) {
	t.Helper()
	for _, pair := range [][2]any{
		{got.transcript(), want.transcript()}, {got.all(), want.all()}, {got.View(), want.View()}, {got.Hold(), want.Hold()},
		{got.replies, want.replies}, {got.events, want.events}, {got.scrolled, want.scrolled}, {got.inputs(), want.inputs()},
	} {
		if !reflect.DeepEqual(pair[0], pair[1]) {
			t.Fatalf("got %#v, want %#v\nin %q", pair[0], pair[1], want.transcript())
		}
	}
}

func TestARestoredScreenGoesOnAsTheOriginalDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 14)
		want := newTerm(t, n.Draw(t, "cols"), n.Draw(t, "rows"))
		want.SetColors(Colors{Foreground: 1, Background: 0xffffff})
		got := restored(t, want.Snapshot(true).Encode())
		for range 2 {
			for piece := range slices.Chunk(streams().Draw(t, "stream"), rapid.IntRange(1, 60).Draw(t, "piece")) {
				want.replies, want.events, want.scrolled = nil, nil, nil
				sn := got.Snapshot(true)
				got.feed(t, string(piece)) // must not change sn
				got = restored(t, sn.Encode())
				got.feed(t, string(piece))
				want.feed(t, string(piece))
				checkSame(t, got, want)
			}
			cols, rows := n.Draw(t, "cols"), n.Draw(t, "rows")
			got.Resize(cols, rows)
			want.Resize(cols, rows)
		}
	})
}

// storedStream drew the snapshots in testdata. It ends inside a frame and a sequence.
const storedStream = "one\r\n\x1b[1;4:3;38;2;1;2;3;48;5;9mtwo\x1b[m 日本語 and 👍🏽 wrap\r\n\x1b]8;;x:y\alink\x1b]8;;\a\r\n" +
	"a\r\nb\r\n$ \x1bH\x1b[>1u\x1b[?1;2004;1002;1006;1049h\x1b[2;3r\x1b)0\x1b[32mbefore\x1b[?2026h\rafter \x1b[4:"

func TestStoredSnapshotsStillOpen(t *testing.T) {
	for _, path := range []string{"testdata/snapshot.v1", "testdata/snapshot.v2"} {
		got, want := restored(t, []byte(readFile(t, path))), newTerm(t, 12, 4, storedStream)
		want.replies, want.events, want.scrolled = nil, nil, nil
		for _, more := range []string{"", "2m\x0eq\x0f\n\n\n\x1b[?2026l", "\x1b[?1049l\r\tx\x1b[6n"} {
			got.feed(t, more)
			want.feed(t, more)
			checkSame(t, got, want)
		}
	}
}

func TestRestoreKeepsAsMuchHistoryAsAsked(t *testing.T) {
	x := newTerm(t, 20, 2, strings.Join(numbered(50, ""), "\r\n"))
	if n := restored(t, x.Snapshot(false).Encode()).History().Len(); n != 0 {
		t.Errorf("a snapshot without history has %d rows of it", n)
	}
	s, err := Restore(Options{Scrollback: 3}, x.Snapshot(true).Encode())
	if err != nil || s.History().Len() != 3 || s.History().Line(0).Text != "line 45" {
		t.Errorf("with a limit of 3: %v", err)
	}
}

func TestRestoreRefusesDamagedAndNewerData(t *testing.T) {
	data := newTerm(t, 12, 4, storedStream).Snapshot(true).Encode()
	for i := range data {
		flipped := slices.Clone(data)
		flipped[i] ^= 2
		for _, bad := range [][]byte{data[:i], flipped} {
			if _, err := Restore(Options{}, bad); err == nil {
				t.Fatalf("damage at byte %d went unnoticed", i)
			}
		}
	}
	data[0]++
	if _, err := Restore(Options{}, data); err == nil || !strings.Contains(err.Error(), "format 3") {
		t.Errorf("a newer format gives %v", err)
	}
}

// FuzzRestore mends the checksum, to reach the checks behind it.
func FuzzRestore(f *testing.F) {
	for i := range 10 {
		data := newTerm(f, 3+i, 1+i/2, string(streams().Example(i)), storedStream[:i*18]).Snapshot(true).Encode()
		f.Add(data[:len(data)-crc32.Size], streams().Example(i+1))
	}
	f.Fuzz(func(t *testing.T, data, stream []byte) {
		s, err := Restore(Options{Scrollback: 100}, binary.BigEndian.AppendUint32(slices.Clip(data), crc32.ChecksumIEEE(data)))
		if err != nil {
			return
		}
		x := &term{Screen: s}
		x.feed(t, string(stream))
		x.Release()
		checkSound(t, x)
		x.Resize(7, 3)
		checkSound(t, restored(t, x.Snapshot(true).Encode()))
	})
}
