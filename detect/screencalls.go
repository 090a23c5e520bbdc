package detect

import (
	"slices"
	"strings"
	"time"

	"tiller/detect/internal/history"
	"tiller/detect/internal/line"
	"tiller/detect/internal/progress"
)

// screenCalls makes steps of the calls that an agent draws, for when nothing better tells of them.
type screenCalls struct {
	worker
	readTo time.Duration // calls that appeared up to then have been entered
	seenAt time.Duration // the content as of then has nothing more to give
}

// readCalls enters each call on the screen once the next has begun, and its rows can no longer change.
func (d *Detector) readCalls() {
	c, s := &d.calls.screen, &d.screen
	if !s.showsWork || s.contentAt <= c.seenAt {
		return
	}
	if !d.within(s.contentAt, rowSettle) {
		c.seenAt = s.contentAt
	}
	outrankedAt := never
	if d.calls.toldAt > 0 {
		outrankedAt = d.calls.toldAt
	}
	for _, rows := range s.history.Calls(max(c.readTo, d.turn.start-1), d.now-rowSettle) {
		c.readTo = rows[0].At
		if c.batchAt != c.readTo {
			c.batch, c.batchAt = c.batch+1, c.readTo
		}
		entry := d.drawnStep(rows)
		entry.At, entry.Batch = c.readTo, c.batch
		d.enter(&c.worker, entry, outrankedAt)
	}
}

// drawnStep reads a call's row and those of its result. A screen may hide
// what differs, so only a failure that is shown whole can be the same as another.
func (d *Detector) drawnStep(rows []history.Entry) progress.Step {
	head := rows[0]
	var result []string
	for _, e := range rows[1:] {
		result = append(result, line.Parse(e.Text).Body)
	}
	s := Step{Subject: head.Subject, Shell: head.Kind == history.Action, Edit: head.Kind == history.Edit}
	call := head.Subject
	if s.Edit {
		s.Subject, call = editedFile().FindString(head.Text), strings.Join(result, "\n")
		changed := slices.ContainsFunc(rows, func(e history.Entry) bool { return e.Kind == history.Diff })
		s.Failed = !changed && len(result) > 0 && d.profile.matches(ruleError, result[0])
		if !changed {
			call = head.At.String()
		}
	}
	if !slices.ContainsFunc(result, func(text string) bool { return d.profile.matches(ruleElision, text) }) || s.Edit {
		s.SetResult(call, result)
	} else {
		s.SetResult(head.At.String(), nil)
	}
	s.Digest = head.At.String() + head.Text // calls that merely repeat are found among the rows
	return d.profile.entryOf(s)
}

var editedFile = lazyRegexp(`[\w./-]*\w\.\w+`)
