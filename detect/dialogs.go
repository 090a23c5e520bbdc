package detect

import (
	"reflect"
	"strings"
	"time"
)

const (
	// firmDialogDelay outlasts a frame caught half drawn.
	firmDialogDelay = 200 * time.Millisecond
	// weakDialogDelay outlasts a pause in an answer that quotes a dialog.
	weakDialogDelay = time.Second
	// dialogLinger keeps a dialog, and so its ID, through a redraw.
	dialogLinger = 300 * time.Millisecond
)

// dialogTracker turns sightings into numbered occurrences.
type dialogTracker struct {
	shown *Dialog // nil while there is none, or it is too new to trust
	count int

	last   *sighting
	since  time.Duration // when last was first seen
	length int           // of the content then
	goneAt time.Duration // when it left the screen, if gone
	gone   bool
}

// update follows the screen's sighting. With vouched, some signal also says that the program waits.
func (t *dialogTracker) update(c *clock, screen *screenReader, inputAt time.Duration, vouched bool) (closed bool) {
	s, typed := screen.dialog, inputAt >= t.since
	if s == nil {
		if t.last == nil {
			return false
		}
		if !t.gone {
			t.gone, t.goneAt = true, c.now
		}
		if t.shown != nil && !typed && c.within(t.goneAt, dialogLinger) {
			return false
		}
		closed = t.shown != nil
		t.last, t.shown = nil, nil
		return closed
	}
	t.gone = false
	length := screen.history.Len()
	switch {
	case t.last != nil && screen.page.Resized && sameQuestion(t.last, s):
		t.last, t.length = s, length
	case t.last == nil || identity(t.last) != identity(s) || typed && !s.plain && length > t.length:
		t.last, t.since, t.length, t.shown = s, c.now, length, nil
	}
	delay := weakDialogDelay
	if s.firm {
		delay = firmDialogDelay
	}
	switch {
	case t.shown != nil:
		t.show(s.Dialog, t.shown.ID)
	case vouched || !c.within(t.since, delay):
		t.count++
		t.last = s
		t.show(s.Dialog, t.count)
	}
	return false
}

// pending reports whether a dialog is on the screen but not yet trusted.
func (t *dialogTracker) pending() bool { return t.last != nil && t.shown == nil }

// visible reports whether the dialog shown was read from the screen.
func (t *dialogTracker) visible() bool { return t.last != nil && t.shown != nil }

// signalled shows a dialog that only a signal has told of, or none if d is nil.
func (t *dialogTracker) signalled(d *Dialog) {
	switch {
	case d == nil:
		t.shown = nil
	case t.shown == nil || t.shown.Question != d.Question || t.shown.Subject != d.Subject:
		t.count++
		t.show(*d, t.count)
	}
}

// show keeps the same pointer while nothing changes.
func (t *dialogTracker) show(d Dialog, id int) {
	d.ID = id
	if t.shown == nil || !reflect.DeepEqual(*t.shown, d) {
		t.shown = &d
	}
}

// sameQuestion leaves out the subject and the labels, which wrap differently at another width.
func sameQuestion(a, b *sighting) bool {
	return a.Kind == b.Kind && len(a.Options) == len(b.Options) && a.Question == b.Question
}

// identity is what must stay the same for an answer to go to the question that was read.
func identity(s *sighting) string {
	var b strings.Builder
	b.WriteString(s.Question + "\x00" + s.Subject)
	for _, o := range s.Options {
		// The label of a text option is the draft itself.
		if o.N < len(s.Options) {
			b.WriteString("\x00" + o.Label)
		}
	}
	return b.String()
}
