package playback

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"tiller/ptyio/screen"
	"tiller/session/record"
)

// glance is how long a screen must have stood for anyone to have seen it.
const glance = 15 * time.Millisecond

// Line is a line of text, and when it appeared.
type Line struct {
	At   time.Time
	Text string

	order int // of appearance, among lines of one time
}

// sighting is a line that is on the screen.
type sighting struct {
	Line
	written bool // it has been given out already
}

// lineReader turns output into the lines that it showed. A line is written
// down when it leaves the screen, so one that grew word by word is there once.
type lineReader struct {
	screen *screen.Screen
	now    time.Time // of the last output
	lookAt time.Time
	dirty  bool
	count  int    // of lines so far
	head   string // the start of a wrapped line that has scrolled off

	shown    map[string][]sighting
	scrolled []string // since the last look, and not in shown
	lines    []Line
}

// begin starts from a keyframe. With known, what it shows has been written down before.
func (t *lineReader) begin(e record.Entry, known bool) {
	t.screen, _ = screen.Restore(screen.Options{Scrolled: t.scroll}, e.Data) // then the next one is tried
	t.now, t.head, t.shown = e.Time, "", map[string][]sighting{}
	if t.screen == nil {
		return
	}
	for _, text := range shownLines(t.screen, "") {
		t.shown[text] = append(t.shown[text], sighting{t.appeared(text), known})
	}
}

func (t *lineReader) play(e record.Entry) {
	if t.screen == nil || e.Kind != record.Output && e.Kind != record.Resize {
		return
	}
	// Output that never pauses is looked at all the same.
	if e.Time.Sub(t.now) >= glance || e.Time.Sub(t.lookAt) >= 4*glance || e.Kind == record.Resize {
		t.look()
	}
	if e.Kind == record.Resize {
		t.now, t.dirty = e.Time, true
		t.screen.Resize(e.Size())
		return
	}
	for p := e.Data; len(p) > 0; {
		if isErasure(p) {
			t.look()
		}
		n := untilErasure(p)
		t.now, t.dirty = e.Time, true
		_ = t.screen.Write(p[:n]) // it recovers, as it did then
		p = p[n:]
	}
}

func (t *lineReader) appeared(text string) Line {
	t.count++
	return Line{t.now, text, t.count}
}

func (t *lineReader) write(l Line) {
	if n := len(t.lines); n == 0 || t.lines[n-1].Text != l.Text || !t.lines[n-1].At.Equal(l.At) { // so a flood of one line takes no room
		t.lines = append(t.lines, l)
	}
}

func (t *lineReader) scroll(text string, wrapped bool) {
	if t.head += text; wrapped && joins(t.head) {
		return
	}
	text, t.head = strings.TrimSpace(t.head), ""
	switch seen := t.shown[text]; {
	case len(seen) > 0:
		if t.shown[text] = seen[1:]; !seen[0].written {
			t.write(seen[0].Line)
		}
	case text != "":
		if t.write(t.appeared(text)); len(t.scrolled) < screen.MaxRows {
			t.scrolled = append(t.scrolled, text)
		}
	}
}

func (t *lineReader) look() {
	if !t.dirty || t.screen == nil {
		return
	}
	shown, fresh := map[string][]sighting{}, t.scrolled
	for _, text := range shownLines(t.screen, t.head) {
		s := sighting{Line: t.appeared(text)}
		if seen := t.shown[text]; len(seen) > 0 {
			s, t.shown[text] = seen[0], seen[1:]
		} else {
			fresh = append(fresh, text)
		}
		shown[text] = append(shown[text], s)
	}
	t.writeShown(func(text string) bool {
		return slices.ContainsFunc(fresh, func(longer string) bool { return strings.HasPrefix(longer, text) })
	})
	t.shown, t.scrolled, t.dirty, t.lookAt = shown, t.scrolled[:0], false, t.now
}

func (t *lineReader) writeShown(skip func(text string) bool) {
	for text, seen := range t.shown {
		for i := range seen {
			if !seen[i].written && !skip(text) {
				t.lines, seen[i].written = append(t.lines, seen[i].Line), true
			}
		}
	}
}

// take returns all that has been shown since the last take, oldest first.
func (t *lineReader) take() (lines []Line) {
	t.look()
	t.writeShown(func(string) bool { return false })
	lines, t.lines = t.lines, nil
	slices.SortFunc(lines, func(a, b Line) int { return cmp.Compare(a.order, b.order) })
	return lines
}
