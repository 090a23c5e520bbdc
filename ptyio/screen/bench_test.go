package screen

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
)

func BenchmarkWrite(b *testing.B) {
	for name, line := range map[string]func(i int) string{
		"plain": func(i int) string {
			return fmt.Sprintf("%07d the quick brown fox jumps over the lazy dog, and then does it all again\r\n", i)
		},
		"colour": func(i int) string {
			return fmt.Sprintf("\x1b[38;2;%d;9;9mthe \x1b[38;2;9;%[1]d;9mquick \x1b[38;2;9;9;%[1]dmfox\x1b[m\r\n", i%256)
		},
		"repaint": func(i int) string {
			return fmt.Sprintf("\x1b[%d;1H│ row %07d of a full-screen program │\x1b[K", i%50+1, i)
		},
	} {
		var load bytes.Buffer
		for i := 0; load.Len() < 1<<20; i++ {
			load.WriteString(line(i))
		}
		b.Run(name, func(b *testing.B) {
			s := New(Options{Cols: 200, Rows: 50, Scrollback: 10_000})
			b.SetBytes(int64(load.Len()))
			for b.Loop() {
				for read := range slices.Chunk(load.Bytes(), 4096) {
					if err := s.Write(read); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
