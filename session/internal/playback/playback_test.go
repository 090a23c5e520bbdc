package playback

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"tiller/config"
	"tiller/ptyio/screen"
	"tiller/session/record"
)

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// recordOutput records pieces of output a step apart, as a live agent's are. It calls each after every one.
func recordOutput(tb testing.TB, step time.Duration, count int, piece func(int) string, each func(int, *screen.Screen)) record.Recording {
	store := &record.Store{
		Dir: tb.TempDir(), Live: func(string) bool { return true }, Warn: func(err error) { tb.Error(err) },
		Limits: func() config.Recording { return config.Defaults().Recording },
	}
	w := record.NewWriter(record.Options{Archive: store.Folder("a"), Journal: tb.TempDir(), Store: store, Time: epoch.Add})
	s, checkpoint := screen.New(screen.Options{Cols: 120, Rows: 40}), func() []byte { return nil }
	w.Keyframe(0, s.Snapshot(false).Encode, checkpoint)
	for i := 1; i <= count; i++ {
		now, output := time.Duration(i)*step, []byte(piece(i))
		if w.Add(record.Output, now, output); s.Write(output) != nil {
			tb.Fatal("the screen failed")
		}
		if due, _ := w.Due(now); due {
			w.Keyframe(now, s.Snapshot(false).Encode, checkpoint)
			w.Sync(time.Minute)
		}
		if each != nil {
			each(i, s)
		}
	}
	w.Sync(time.Minute)
	return record.Open(store.Folder("a"))
}

func TestAnyMomentIsTheScreenAsItWas(t *testing.T) {
	random, was := rand.New(rand.NewPCG(3, 4)), map[int][]string{}
	bits := []string{"\x1b[?1049h", "\x1b[?1049l", "\x1b[5;20r", "\x1b[r", "\x1b[3", "1m", "\xe6\x97", "\xa5", "\x1b[10;10H", "\r\n", "\r\n", "some words "}
	r := recordOutput(t, time.Second, 12_000, func(i int) string { return fmt.Sprint(i, bits[random.IntN(len(bits))], bits[random.IntN(len(bits))]) },
		func(i int, s *screen.Screen) {
			if i%499 == 0 || i%4096 <= 1 {
				was[i] = shownLines(s, "")
			}
		})
	for i, want := range was {
		at := epoch.Add(time.Duration(i) * time.Second)
		m := At(r, at.Add(time.Millisecond), "")
		if got := shownLines(m.Screen, ""); !slices.Equal(got, want) || !m.After.Equal(at.Add(time.Second)) {
			t.Fatalf("at %d it shows %q, then %v; want %q", i, got, m.After, want)
		}
	}
}

func TestEachLineIsFoundOnceAcrossKeyframesAndADamagedSidecar(t *testing.T) {
	const count = 10_000
	r := recordOutput(t, 20*time.Millisecond, count, func(i int) string { return fmt.Sprintf("item %d %s.\r\n", i, strings.Repeat("x", i%200)) }, nil)
	for round := range 3 {
		found := Search(t.Context(), r, Query{Pattern: regexp.MustCompile(`^item \d+ x*\.$`), Limit: 2 * count})
		for i, l := range found {
			if !strings.HasPrefix(l.Text, fmt.Sprint("item ", i+1, " ")) || !l.At.Equal(epoch.Add(time.Duration(i+1)*20*time.Millisecond)) {
				t.Fatalf("round %d: match %d is %v", round, i+1, l)
			}
		}
		info, err := os.Stat(r.Segments[0].Sidecar())
		if len(found) != count || err != nil {
			t.Fatalf("round %d: %d matches, %v", round, len(found), err)
		}
		if round == 1 && os.Truncate(r.Segments[0].Sidecar(), info.Size()-5) != nil {
			t.Fatal("it could not be cut")
		}
	}
}

func TestLinesOfOneWriteAreFoundInTheirOrder(t *testing.T) {
	output := "\x1b[?1049hx1\r\nx2\x1b[?1049lx3" + strings.Repeat("\r\n", 100) + "x4"
	var got string
	for _, l := range Search(t.Context(), recordOutput(t, time.Second, 1, func(int) string { return output }, nil), Query{Pattern: regexp.MustCompile("x"), Limit: 9}) {
		got += l.Text
	}
	if got != "x1x2x3x4" {
		t.Errorf("it finds %s", got)
	}
}

// BenchmarkSeek seeks in an hour of an agent that repaints 12 rows of colour ten times a second.
func BenchmarkSeek(b *testing.B) {
	const step, count = 100 * time.Millisecond, 36_000
	random := rand.New(rand.NewPCG(5, 6))
	r := recordOutput(b, step, count, func(i int) string {
		frame := "\x1b[?2026h"
		for row := range 12 {
			frame += fmt.Sprintf("\x1b[%d;1H\x1b[K\x1b[38;2;%d;120;80mstep %d\x1b[m reads src/file%d.go, and thinks about it", row+20, random.IntN(256), i, random.Int())
		}
		return frame + "\x1b[?2026l"
	}, nil)
	var slowest time.Duration
	for b.Loop() {
		start := time.Now()
		if At(record.Recording{Segments: r.Segments}, epoch.Add(time.Duration(random.IntN(count))*step), "").Screen == nil {
			b.Fatal("no screen")
		}
		slowest = max(slowest, time.Since(start))
	}
	b.ReportMetric(float64(slowest.Milliseconds()), "slowest-ms")
}
