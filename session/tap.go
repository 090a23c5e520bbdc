package session

import (
	"regexp"
	"slices"
	"sync"
	"sync/atomic"

	"tiller/session/internal/term"
)

// maxTapped is how much of one wrapped line a tap keeps, in bytes.
const maxTapped = 16 << 10

// tap looks for a pattern on a screen, and in the lines that scroll off it between two looks.
type tap struct {
	pattern *regexp.Regexp

	mu    sync.Mutex
	line  string // the start of a wrapped line
	found *string
}

func (t *tap) search(text string) {
	if at := t.pattern.FindStringIndex(text); at != nil && t.found == nil {
		t.found = new(text[at[0]:at[1]])
	}
}

func (t *tap) scrolled(text string, wrapped bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.line += text
	if !wrapped || len(t.line) > maxTapped {
		t.search(t.line)
		t.line = ""
	}
}

// match returns the text that the tap has found.
func (t *tap) match(terminal *term.Term) *string {
	screen := terminal.Text()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.search(t.line + screen)
	return t.found
}

// taps are an agent's. They outlast its runs, and cost a flood next to nothing while there is none.
type taps struct {
	changing sync.Mutex
	list     atomic.Pointer[[]*tap] // replaced, never modified
}

func (ts *taps) all() []*tap {
	if list := ts.list.Load(); list != nil {
		return *list
	}
	return nil
}

func (ts *taps) scrolled(text string, wrapped bool) {
	for _, t := range ts.all() {
		t.scrolled(text, wrapped)
	}
}

func (ts *taps) add(t *tap) (remove func()) {
	ts.changing.Lock()
	defer ts.changing.Unlock()
	ts.list.Store(new(append(slices.Clone(ts.all()), t)))
	return func() {
		ts.changing.Lock()
		defer ts.changing.Unlock()
		ts.list.Store(new(slices.DeleteFunc(slices.Clone(ts.all()), func(other *tap) bool { return other == t })))
	}
}
