package detect

import (
	"path"
	"reflect"
	"slices"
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
	// resizeLinger does so for an agent that clears its screen at a new size, and takes a while to fill it.
	resizeLinger = 1500 * time.Millisecond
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

// update follows the screen's sighting, s. With vouched, some signal also says that the program waits.
func (t *dialogTracker) update(c *clock, screen *screenReader, s *sighting, inputAt time.Duration, vouched bool) (closed bool) {
	typed := inputAt >= t.since
	onlyResized := screen.page.Resized && inputAt < screen.reflowedAt-resizeLinger
	if s == nil {
		if t.last == nil {
			return false
		}
		if !t.gone {
			t.gone, t.goneAt = true, c.now
		}
		if t.shown != nil && (!typed && c.within(t.goneAt, dialogLinger) || onlyResized && c.within(t.goneAt, resizeLinger)) {
			return false
		}
		closed = t.shown != nil
		t.last, t.shown = nil, nil
		return closed
	}
	t.gone = false
	length := screen.history.Len()
	switch {
	case t.last != nil && screen.page.Resized && sameAtNewSize(t.last, s, onlyResized):
		t.last, t.length = s, length
	case t.last == nil || !sameDialog(t.last, s) || typed && !s.plain && length > t.length:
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

// sameAtNewSize leaves out what wraps differently at another width, and what a size hides.
// If no key can have answered it, even the question may differ, as in a frame that is half drawn.
func sameAtNewSize(a, b *sighting, noKeys bool) bool {
	bothWhole := !a.Truncated && !b.Truncated && a.Subject != "" && b.Subject != ""
	if bothWhole && !a.File && squeeze(a.Subject) != squeeze(b.Subject) {
		return false
	}
	if bothWhole && a.File && path.Base(a.Subject) != path.Base(b.Subject) {
		return false
	}
	asMany := len(a.Options) == len(b.Options) || a.MoreOptions || b.MoreOptions
	return noKeys || a.Kind == b.Kind && asMany && a.Question == b.Question
}

// sameDialog is a test of identity that lets a list scroll.
func sameDialog(a, b *sighting) bool {
	if !a.MoreOptions || !b.MoreOptions {
		return identity(a) == identity(b)
	}
	differs := func(o Option) bool {
		return slices.ContainsFunc(b.Options, func(other Option) bool { return other.N == o.N && other.Label != o.Label && o.fixed() && other.fixed() })
	}
	return a.Question == b.Question && a.Subject == b.Subject && !slices.ContainsFunc(a.Options, differs)
}

// fixed reports whether an option keeps its number and its label while the dialog is open.
func (o Option) fixed() bool { return o.Meaning != MeaningText && o.Meaning != MeaningSubmit }

// identity is what must stay the same for an answer to go to the question that was read.
func identity(s *sighting) string {
	var b strings.Builder
	b.WriteString(s.Question + "\x00" + s.Subject)
	last := len(s.Options) - 1
	if last > 0 && s.Options[last].Meaning == MeaningSubmit {
		last--
	}
	for i, o := range s.Options {
		// The label of a text option, which comes last, is the draft itself.
		if i < last {
			b.WriteString("\x00" + o.Label)
		}
	}
	return b.String()
}
