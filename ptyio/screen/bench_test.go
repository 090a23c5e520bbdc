package screen

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"tiller/ptyio/cast"
)

// ptyRead is about the most that one read of a PTY gives.
const ptyRead = 4095

// prose returns a line of made-up words, each after what before returns.
func prose(r *rand.Rand, before func() string) string {
	syllables := strings.Fields("a an be com de er for in ing is lo ma no on per re sta te tion un")
	var b strings.Builder
	for range 4 + r.IntN(14) {
		b.WriteString(before())
		for range 1 + r.IntN(3) {
			b.WriteString(syllables[r.IntN(len(syllables))])
		}
		b.WriteByte(' ')
	}
	return b.String()
}

// load returns lines of one kind, at least n of them and size bytes.
func load(kind string, n, size int) []byte {
	r := rand.New(rand.NewPCG(1, 2))
	nothing := func() string { return "" }
	colour := func() string { return fmt.Sprintf("\x1b[38;2;%d;%d;%dm", r.IntN(256), r.IntN(256), r.IntN(256)) }
	var out bytes.Buffer
	for i := 0; i < n || out.Len() < size; i++ {
		switch kind {
		case "yes":
			out.WriteString("y\r\n")
		case "plain":
			fmt.Fprintf(&out, "%07d %s\r\n", i, prose(r, nothing))
		case "wide":
			fmt.Fprintf(&out, "│ %s\r\n", prose(r, func() string { return "日本é" }))
		case "colour":
			fmt.Fprintf(&out, "%s\x1b[m\r\n", prose(r, colour))
		case "repaint":
			fmt.Fprintf(&out, "\x1b[%d;1H│ %s%s\x1b[m│\x1b[K", i%50+1, colour(), prose(r, nothing))
		}
	}
	return out.Bytes()
}

func benchScreen(b *testing.B, output []byte) *Screen {
	s := New(Options{Cols: 200, Rows: 50, Scrollback: 10_000, Scrolled: func(string, bool) {}})
	if err := s.Write(output); err != nil {
		b.Fatal(err)
	}
	return s
}

// BenchmarkWrite looks at the screen never, or as a console does in a flood.
func BenchmarkWrite(b *testing.B) {
	const readsPerLook = 100
	for _, name := range []string{"yes", "plain", "wide", "colour", "repaint", "plain/watched", "colour/watched", "repaint/watched"} {
		b.Run(strings.Replace(name, "/", "-", 1), func(b *testing.B) {
			kind, _, watched := strings.Cut(name, "/")
			s, output, reads := benchScreen(b, nil), load(kind, 0, 1<<20), 0
			b.SetBytes(int64(len(output)))
			for b.Loop() {
				for read := range slices.Chunk(output, ptyRead) {
					if err := s.Write(read); err != nil {
						b.Fatal(err)
					}
					if reads++; watched && reads%readsPerLook == 0 {
						s.View()
					}
				}
			}
		})
	}
}

func recordedWrites(b *testing.B, path string) (writes [][]byte, size int64) {
	f, err := os.Open(path)
	if err != nil {
		b.Fatal(err)
	}
	defer f.Close()
	r, err := cast.NewReader(f)
	for err == nil {
		var e cast.Event
		if e, err = r.Next(); err == nil && e.Kind == cast.Output {
			writes, size = append(writes, []byte(e.Data)), size+int64(len(e.Data))
		}
	}
	if !errors.Is(err, io.EOF) {
		b.Fatal(err)
	}
	return writes, size
}

// BenchmarkRecording looks after every write, which is the worst case.
func BenchmarkRecording(b *testing.B) {
	for _, agent := range []string{"claude", "codex", "gemini", "opencode"} {
		b.Run(agent, func(b *testing.B) {
			writes, size := recordedWrites(b, shared(b, "recordings/"+agent+"-long-tool.cast.gz")[0])
			s := New(Options{Cols: 100, Rows: 30, Scrollback: 10_000})
			b.SetBytes(size)
			for b.Loop() {
				for _, p := range writes {
					if err := s.Write(p); err != nil {
						b.Fatal(err)
					}
					s.View()
				}
			}
		})
	}
}

func heapInUse() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

// BenchmarkRest reports the memory of an idle screen with a full history.
func BenchmarkRest(b *testing.B) {
	for _, kind := range []string{"plain", "colour"} {
		b.Run(kind, func(b *testing.B) {
			output := load(kind, 12_000, 0)
			benchScreen(b, output).Rest() // the shared encoder is not a screen's own
			var screens []*Screen
			before := heapInUse()
			for b.Loop() {
				b.StopTimer()
				s := benchScreen(b, output)
				s.View()
				b.StartTimer()
				s.Rest()
				screens = append(screens, s)
			}
			b.ReportMetric(float64(heapInUse()-before)/float64(len(screens))/1024, "KiB/screen")
			runtime.KeepAlive(output)
		})
	}
}

func BenchmarkFullHistory(b *testing.B) {
	s := benchScreen(b, load("plain", 12_000, 0))
	s.Rest()
	data, narrow := s.Snapshot(true).Encode(), false
	for _, op := range []struct {
		name string
		run  func()
	}{
		{"snapshot", func() { s.Snapshot(true) }},
		{"encode", func() { s.Snapshot(true).Encode() }},
		{"restore", func() { _, _ = Restore(s.opt, data) }},
		{"rewrap", func() {
			if narrow = !narrow; narrow {
				s.Resize(60, 50)
			} else {
				s.Resize(200, 50)
			}
		}},
	} {
		b.Run(op.name, func(b *testing.B) {
			for b.Loop() {
				op.run()
			}
		})
	}
}
