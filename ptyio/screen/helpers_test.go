package screen

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// term is a screen that keeps what it replies and notifies.
type term struct {
	*Screen
	replies  []string
	events   []Event
	scrolled []Line
}

// fataler is what testing.T and rapid.T have in common.
type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

func newTerm(t fataler, cols, rows int, output ...string) *term {
	t.Helper()
	x := &term{}
	x.Screen = New(Options{
		Cols: cols, Rows: rows, Scrollback: 10_000, Version: "1.2",
		Reply:    func(p []byte) { x.replies = append(x.replies, string(p)) },
		Notify:   func(e Event) { x.events = append(x.events, e) },
		Scrolled: func(text string, wrapped bool) { x.scrolled = append(x.scrolled, Line{Text: text, Wrapped: wrapped}) },
	})
	x.feed(t, output...)
	return x
}

func (x *term) feed(t fataler, output ...string) {
	t.Helper()
	for _, o := range output {
		if err := x.Write([]byte(o)); err != nil {
			t.Fatalf("writing %q: %v", o, err)
		}
	}
}

// text returns the rows on show, without trailing blanks.
func (x *term) text() string {
	var rows []string
	for _, l := range x.View().Lines {
		rows = append(rows, l.Text)
	}
	return trimRows(strings.Join(rows, "\n"))
}

func trimRows(text string) string {
	rows := strings.Split(text, "\n")
	for i := range rows {
		rows[i] = strings.TrimRight(rows[i], " ")
	}
	return strings.TrimRight(strings.Join(rows, "\n"), "\n")
}

// all returns history followed by the screen.
func (x *term) all() []*Line {
	var lines []*Line
	for h, i := x.History(), 0; i < h.Len(); i++ {
		lines = append(lines, h.Line(i))
	}
	return append(lines, x.View().Lines...)
}

// transcript returns history and screen with wrapped rows joined.
func (x *term) transcript() string {
	var b strings.Builder
	for _, l := range x.all() {
		if b.WriteString(l.Text); !l.Wrapped {
			b.WriteByte('\n')
		}
	}
	return trimRows(b.String())
}

// shared lists files in the reference folder beside the checkout.
func shared(t testing.TB, pattern string) []string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join("../../../shared", pattern))
	if len(paths) == 0 {
		t.Skipf("needs ../shared/%s, which is not part of this repository", pattern)
	}
	return paths
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
