package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
)

// lineMaker dresses the words of line number n.
type lineMaker func(r *rand.Rand, n int, words []string) string

func lineNumber(n int) string { return fmt.Sprintf("#%07d", n) }

func plainLine(_ *rand.Rand, _ int, words []string) string { return strings.Join(words, " ") + "\n" }

func trueColour(r *rand.Rand) string {
	return fmt.Sprintf("\x1b[38;2;%d;%d;%dm", r.IntN(256), r.IntN(256), r.IntN(256))
}

func colourLine(r *rand.Rand, _ int, words []string) string {
	for i := range words {
		words[i] = trueColour(r) + words[i]
	}
	return strings.Join(words, " ") + "\x1b[m\n"
}

// repaintedLine keeps to the rows that every multiplexer's pane has.
func repaintedLine(r *rand.Rand, n int, words []string) string {
	const height = rows - 10
	return fmt.Sprintf("\x1b[%d;1H%s%s\x1b[m\x1b[K", n%height+1, trueColour(r), strings.Join(words, " "))
}

// load is a file of numbered lines.
type load struct {
	path        string
	lines, size int
}

// writeLoad writes at least so many lines and bytes, the same ones every time.
// A line is some 80 columns of made-up words, and never wraps in a zoomed pane.
func (b *bench) writeLoad(dress lineMaker, lines, size int) (load, error) {
	r := rand.New(rand.NewPCG(1, 1))
	vocabulary := make([]string, 4096)
	for i := range vocabulary {
		for range 2 + r.IntN(8) {
			vocabulary[i] += string(rune('a' + r.IntN(26)))
		}
	}
	l := load{path: b.dir + "/load"}
	var text []byte
	for ; l.lines < lines || len(text) < size; l.lines++ {
		words := []string{lineNumber(l.lines)}
		for range 6 + r.IntN(11) {
			words = append(words, vocabulary[r.IntN(len(vocabulary))])
		}
		text = append(text, dress(r, l.lines, words)...)
	}
	l.size = len(text)
	return l, os.WriteFile(l.path, text, 0o600)
}

func (l load) lastLine() string { return lineNumber(l.lines - 1) }
