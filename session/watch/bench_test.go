package watch_test

import (
	"fmt"
	"testing"
	"time"
)

// Each operation is one second of one pane, emulation included.
func BenchmarkPaneSecond(b *testing.B) {
	b.Run("agent", func(b *testing.B) {
		p := newPane(b, "claude")
		var said []string
		for i := 0; b.Loop(); i++ {
			said = append(said[max(0, len(said)-30):], "● Now for "+name(i)+".", "", "● Bash(go test ./"+name(i)+")", "  ⎿ ok")
			p.every(second/10, second, func(int) { p.draw(said, busy(p)...) })
		}
	})
	b.Run("build", func(b *testing.B) {
		p, n := newPane(b, "make"), 0
		for b.Loop() {
			p.every(10*time.Millisecond, second, func(int) {
				n++
				p.print("%s Compiling src/%s/unit_%d.c\n", p.clock(), name(n), n)
			})
		}
	})
	b.Run("loop", func(b *testing.B) {
		p := newPane(b, "job")
		for i := 0; b.Loop(); i++ {
			p.every(second/10, second, func(int) { p.print("%s", fmt.Sprintln(p.clock(), "ERROR connection refused, attempt", i)) })
		}
	})
}
